import json

import pytest

from tests.importer.desk import VIDEO, note
from tests.support import knowledge
from tests.support.documents import put
from tests.support.knowledge import fact
from tests.support.pages import AFTER, tell_of_a_move
from tests.support.scripted_provider import simulated


def test_search_shows_a_snippet_and_a_link_and_takes_filters(online):
    online.write("Dach/a.md", note("Wind", 20) + "Der Regenmesser \x1b[31m tropft. #wetter")
    online.write("b.md", note("Regenmesser"))
    online.run()

    shown = online.cli(
        "search", "Regen", "--tag", "wetter", "--path", "Dach", "--since", "2020-01-01"
    )
    *_, place, snippet, link = shown.stdout.splitlines()
    assert place.startswith("1. Dach/a.md (Wind | 20")
    assert link == "   obsidian://open?vault=vault&file=Dach%2Fa.md"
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


def test_search_lists_by_tasks_and_properties_without_a_query(online):
    for name, status in (("Dach", "aktiv"), ("Keller", "ruht")):
        head = f"---\nstatus: {status}\norte: [Bonn, Ulm]\n---\n"
        online.write(f"{name}.md", f"{head}{note(name)}\n\n- [ ] {name} messen\n- [x] Planen")
    online.run()
    filters = "--task", "open", "--property", "status:aktiv", "--property", "orte:ulm"
    assert [p["text"] for p in online.ask("search", *filters)["passages"]] == ["- [ ] Dach messen"]
    assert (online.cli("search").exit_code, online.cli("search", " ").exit_code) == (2, 2)
    assert "--property: must be KEY:VALUE" in online.cli("search", "--property", "x").stderr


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


@pytest.fixture
def lease(rig):
    ours = knowledge.note(rig, "Lease.md", "Fernway leases the mill.")
    video = knowledge.note(
        rig, "downloads:tour", source="youtube", title="A mill tour", youtube_id=VIDEO
    )
    ends = ["Fernway", "Mill"]
    leased = {"start": "2024-01-01", "end": "2999-01-01", "quote": "We lease\nit \x1b[31m."}
    fact(rig, "Fernway leases the mill.", ours, ends=ends, **leased)
    fact(rig, "Fernway owns the mill.", ours, ends=ends, start="2019-01-01", end="2024-01-01")
    fact(rig, "The mill is at the Aare.", video, ends=["Mill", "Aare"])


def test_an_entity_has_its_facts_with_dates_and_quotes_and_a_future_end_is_no_end(
    online, rig, lease
):
    knowledge.entity(rig, "Fernway Ltd", uuid="other")

    assert online.cli("entity", "fernway").stdout.splitlines() == [
        "Fernway",
        "Facts:",
        "- Fernway leases the mill. (from 2024-01-01 until 2999-01-01) [Lease.md | 1970-01-01]",
        '  "We lease it \\x1b[31m."',
        "- Fernway owns the mill. (no longer true since 2024-01-01, held from 2019-01-01)"
        " [Lease.md | 1970-01-01]",
        "Connected to: Mill",
        "Mentioned in:",
        "- Lease.md | 1970-01-01",
        "The name also fits these. Give the uuid as the name to read one:",
        "- Fernway Ltd (0 facts, uuid other)",
    ]
    then = online.ask("entity", "Fernway", "--as-of", "2020-03-01")["facts"]
    assert [(f["fact"], f["status"]) for f in then] == [("Fernway owns the mill.", "current")]
    videos = online.cli("entity", "Mill", "--source", "youtube").stdout
    assert f"| A mill tour | https://www.youtube.com/watch?v={VIDEO}" in videos.splitlines()[-1]
    assert online.cli("entity", "--limit", "1").stdout.splitlines()[1:] == [
        "- Mill (3 facts)",
        "[3 more entities. Ask again with offset 1.]",
    ]


def test_a_person_has_the_meeting_that_names_her_in_a_property(online):
    online.write("Anna Berg.md", f"---\nrolle: Statikerin\n---\n{note('Anna Berg')}")
    online.write("2025-06-02.md", f'---\nteilnehmer: "[[Anna Berg]]"\n---\n{note("Dach")}')
    online.run()
    shown = online.cli("entity", "anna berg").stdout.splitlines()
    assert shown[1].startswith("Its note: Anna Berg.md")
    assert shown[2:5] == ["  rolle: Statikerin", "Linked from:", "- 2025-06-02.md | 2025-06-02"]


def test_paths_and_changes_are_shown_with_their_facts(online, lease):
    path = online.cli("path", "Fernway", "aare", "--as-of", "2020-01-01").stdout.splitlines()
    assert path[:2] == [
        "Fernway > Mill > Aare",
        "- Fernway owns the mill. (from 2019-01-01 until 2024-01-01) [Lease.md | 1970-01-01]",
    ]
    unconnected = online.cli("path", "Fernway", "Aare", "--as-of", "2010-01-01")
    assert (unconnected.exit_code, unconnected.stdout[:12]) == (0, "No six facts")

    changes = online.cli("changes", "--since", "2025-01-01").stdout
    assert "- learned 2025-01-01: The mill is at the Aare. [" in changes
    assert online.cli("changes", "--since", "2999-01-01").stdout.endswith("0 notes, 0 facts.\n")


def test_a_bad_question_gets_a_message_that_names_what_was_typed(online, lease):
    for arguments, exit_code, message in [
        (("entity", "Nobody"), 1, "No entity is called 'Nobody'"),
        (("entity", "Mill", "--group", "other"), 1, "No entity is called 'Mill'"),
        (("path", "Mill", "Nobody"), 1, "No entity is called 'Nobody'"),
        (("path", "Mill", " "), 2, "The name is empty."),
        (("entity", "Mill", "--as-of", "March"), 2, "--as-of: "),
        (("entity", "--as-of", "2020-01-01"), 2, "need a NAME"),
        (("entity", "x" * 600), 2, "The words: "),
        (("search", "mill", "--as-of", "2020-13-01"), 2, "--as-of: "),
        (("search", "x", "--tag", "caf\udce9"), 2, "is not valid UTF-8"),
        (("search", "x" * 70_000), 2, "too long"),
        (("changes", "--since", "Monday"), 2, "--since: "),
    ]:
        result = online.cli(*arguments)
        assert (result.exit_code, message in result.stderr) == (exit_code, True), result.stderr


def test_review_lists_a_note_that_is_behind(online, rig):
    assert online.cli("review").stdout == "No note is behind.\n"
    tell_of_a_move(rig, None)
    shown = online.cli("review").stdout
    assert "- Tech/Servers.md" in shown
    assert f'in Falkenstein." Now: {AFTER} [Diary/Move.md' in shown
    assert AFTER in online.cli("search", "Falkenstein").stdout.partition("Passages:")[2]


def test_ask_shows_the_answer_its_sources_and_its_cost_or_else_the_reason(online, rig):
    put(rig, "Pump.md", "The pump draws 40 \x1b[31m watts.", date="2025-03-01")
    refused = online.cli("ask", "pump")
    assert (refused.exit_code, "MODEL_NAME" in refused.stdout) == (1, True)
    assert "[1] Pump.md" in refused.stdout

    rig.restart(model_name="simulated")
    rig.provider.otherwise = simulated()
    answer, _, heading, source, *_, cost = online.cli("ask", "pump").stdout.splitlines()
    assert (answer.startswith("The pump draws 40 \\x1b"), answer.endswith(" [1]")) == (True, True)
    assert (heading, source, cost) == (
        "Sources:",
        "[1] Pump.md | 2025-03-01",
        "This cost 1 request.",
    )
    assert online.cli("ask", "pump", "--path", "Work").stdout.startswith("The notes do not say.")
    assert online.cli("ask", "pump", "--since", "May").exit_code == 2
