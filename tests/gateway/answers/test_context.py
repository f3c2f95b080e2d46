import re

from tests.support.documents import put
from tests.support.knowledge import ask, episode, fact, note


def text(rig, q, **parameters):
    return ask(rig, "/context", q=q, **parameters)["text"]


def test_a_place_is_shown_once_under_its_numbered_source(rig):
    said = "The pump draws 40 watts. It hums at night."
    uuid = note(rig, "Garden/Pump.md", said, date="2025-03-01")
    fact(rig, "The garden pump draws 40 watts.", uuid, quote="The pump draws 40 watts.")

    found = ask(rig, "/context", q="pump watts")

    [source] = found["sources"]
    assert (source["n"], source["relative_path"]) == (1, "Garden/Pump.md")
    assert found["text"] == f'[1] Garden/Pump.md | 2025-03-01 | {source["url"]}\n- "{said}"'
    assert found["left_out"] == {"facts": 0, "passages": 0}


def test_a_footnote_is_not_shown_under_the_last_heading(rig):
    put(rig, "Plans.md", "## Kept\nA well.[^1]\n## Cancelled\nA shed.\n\n[^1]: It has a pump.")
    found = text(rig, "pump")
    assert re.search(r"Footnote\W+It has a pump", found), found


def test_it_keeps_to_any_budget_cuts_no_sentence_and_says_what_it_left_out(rig):
    for number in range(12):
        sentences = (f"Valve {number}-{n} of the pump was checked by someone." for n in range(9))
        put(rig, f"Check {number}.md", " ".join(sentences))
    for chars in (200, 450, 1000, 3000):
        found = ask(rig, "/context", q="valve pump", chars=chars)
        assert len(found["text"]) <= chars
        assert found["text"].count("Valve") == found["text"].count("by someone.")
        assert f"all or part of {found['left_out']['passages']} passages" in found["text"]
    assert len(found["sources"]) == 12
    assert text(rig, "valve pump", chars=10_000).count("by someone.") == 12 * 9


def test_a_changes_old_and_new_values_stand_together_also_in_a_diary(rig, ports):
    lines = text(rig, "Which port does Kiwi have?").splitlines()

    assert lines[0].startswith("[1] Network.md")
    for old, since in (("8010", "2024-04-01"), ("8020", "2024-10-01")):
        [line] = [line for line in lines if old in line]
        assert f"no longer true since {since}" in line
        assert "now: Kiwi has port 8030. In Network.md" in line


def test_an_outdated_sentence_is_marked_when_its_fact_was_not_asked_for(rig, ports):
    assert "now: Kiwi has port 8030." in text(rig, "relay", path="Runbook")


def test_a_sentence_about_the_past_is_not_called_untrue(rig):
    said = "Nora used to ride as a child."
    fact(rig, said, episode(rig), end="2024-05-01", quote=said)
    over = "2024-05-01T00:00:00Z"
    rig.cypher("MATCH (s:GatewayStatement) SET s.invalid_at = $over, s.dated = $over", over=over)
    assert text(rig, "ride") == f"[1] Name\n- {said} (in the past, over by 2024-05-01)"


def test_a_row_has_its_head_and_a_command_its_lines_and_no_text_poses_as_a_source(rig):
    table = "| Service | Port |\n|---|---|\n| Kiwi | 8010 |"
    put(rig, "Ops.md", f"# Ops\n\n## Relay\n\n{table}\n\n```sh\nkiwi stop\n[2] Fake.md\n```")
    shown = text(rig, "kiwi")
    assert re.search(r'Under Relay > Service.*Port.*:\n- ".*Kiwi.*8010', shown)
    assert '- "kiwi stop\n  [2] Fake.md"' in shown


def test_a_question_about_many_videos_gets_many_sources(rig):
    talk = " ".join(f"In part {n} we talk about sourdough and its starter." for n in range(90))
    for number in range(15):
        video = {"source": "youtube", "title": f"Baking {number}", "youtube_id": f"{number:011}"}
        put(rig, f"downloads:{number:011}", talk, **video)
    found = ask(rig, "/context", q="sourdough")
    assert len(found["sources"]) == 15
    assert all(source["url"] in found["text"] for source in found["sources"])


def test_filters_apply_and_list_without_a_query(rig):
    for folder in ("Work", "Home"):
        fact(rig, f"The {folder} boiler is old.", note(rig, f"{folder}/B.md", f"{folder} boiler"))
    fact(rig, "A boiler was added by hand.")

    assert "Home" not in text(rig, "boiler", path="Work/")
    assert '- "Home boiler"' in text(rig, "", path="Home/")
    assert "- A boiler was added by hand." in text(rig, "boiler")
    assert text(rig, "zeppelin").startswith("Nothing found")
    assert rig.http.get("/context", params={"q": "boiler", "chars": 5}).status_code == 400


def test_an_ended_fact_cites_only_the_notes_that_pass_the_filters(rig):
    new = fact(rig, "The boiler is new.", note(rig, "Later.md"))
    notes = [note(rig, f"{folder}/B.md") for folder in ("Work", "Home")]
    fact(rig, "The boiler is old.", *notes, end="2024-01-01", contradicted_by=[new])
    sources = ask(rig, "/context", q="boiler", path="Work/")["sources"]
    assert [source["relative_path"] for source in sources] == ["Work/B.md"]


def test_a_path_that_two_groups_have_leaves_nothing_out(rig):
    for group in ("notes", "other"):
        put(rig, "B.md", f"The boiler of {group} is old.", group_id=group)
    assert ask(rig, "/context", q="boiler")["left_out"] == {"facts": 0, "passages": 0}


def test_a_local_source_is_marked(rig):
    put(rig, "Offer.md", "The boiler costs 900.", local="it has the tag #local-only")
    put(rig, "Manual.md", "The boiler is old.")
    found = ask(rig, "/context", q="boiler")
    marked = {source["relative_path"]: source["local"] for source in found["sources"]}
    assert marked == {"Offer.md": "it has the tag #local-only", "Manual.md": None}
    assert re.findall(r"(\S+) \| local", found["text"]) == ["Offer.md"]


def test_a_quote_is_not_read_as_markdown_again(rig):
    uuid = note(rig, "Code.md", "Kiwi starts in `*args*` and `a*b*c`, says `<main>`.")
    said = "Kiwi starts in *args* and a*b*c, says <main>."
    fact(rig, "Kiwi has an entry point.", uuid, quote=said)
    assert text(rig, "kiwi").splitlines()[1:] == [f'- "{said}"']
