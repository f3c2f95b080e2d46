import json

from tests.importer.desk import VIDEO, note


def test_search_shows_a_snippet_and_a_link_and_takes_filters(online):
    online.write("Dach/a.md", note("Wind", 20) + "Der Regenmesser \x1b[31m tropft. #wetter")
    online.write("b.md", note("Regenmesser"))
    online.run()

    shown = online.cli(
        "search", "Regen", "--tag", "wetter", "--path", "Dach", "--since", "2020-01-01"
    )
    *_, place, snippet, link = shown.stdout.splitlines()
    assert (place, link) == (
        "  - Dach/a.md > Wind",
        "    obsidian://open?vault=vault&file=Dach%2Fa.md",
    )
    assert snippet.startswith("    …")
    assert "Regenmesser \\x1b[31m tropft" in snippet
    assert "b.md" not in shown.stdout

    report = online.ask("search", "Regen", "--source", "youtube")
    assert [report[name] for name in ("query", "facts", "passages", "errors")] == [
        "Regen",
        [],
        [],
        {},
    ]
    refused = online.cli("search", "Regen", "--until", "May")
    assert (refused.exit_code, "--until" in refused.stderr) == (2, True)
    assert "unlike 'notes'" in online.cli("search", "Regen", "--group", "new").stderr


def test_a_hit_in_a_video_opens_at_its_passage(online):
    captions = [
        {"text": f"Satz {n} über das Wetter.", "start": n * 5, "duration": 5} for n in range(200)
    ]
    captions[150]["text"] = "Hier kommt der Regenmesser."
    (folder := online.folder / "videos").mkdir()
    (folder / f"{VIDEO}.json").write_text(json.dumps(captions))
    online.configure(youtube={"downloads": "videos"})
    online.run()

    hit = online.ask("search", "Regenmesser")["passages"][0]
    assert 450 < hit["second"] <= 750
    assert hit["url"] == f"https://www.youtube.com/watch?v={VIDEO}&t={hit['second']}s"


def test_without_a_gateway_search_fails(online, rig):
    rig.stop_gateway()
    result = online.cli("search", "Regen", "--json")
    assert (result.exit_code, list(json.loads(result.stdout)["errors"])) == (
        1,
        ["facts", "passages"],
    )
