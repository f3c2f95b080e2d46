from unittest.mock import patch

import pytest
from starlette.responses import JSONResponse

from importer.client.gateway import Gateway
from importer.queue.store import Store
from tests.importer.desk import VIDEO, long_note, note, snippets
from tests.support.scripted_provider import error


def test_forget_says_what_goes_and_removes_nothing_unasked(online, rig):
    online.write("a.md", long_note("Eins", "Zwei"))
    online.run()
    result = online.cli("forget", "a.md")
    assert "a.md: 2 episodes" in result.stderr
    assert (result.exit_code, len(rig.episode_names())) == (2, 2)


def test_every_version_goes_and_stays_out_until_it_is_retried(online, rig):
    online.configure(on_change="reconcile")
    for topic in ("Alt", "Neu"):
        online.write("a.md", note(topic))
        online.run()
    assert online.ask("forget", "a.md", "--yes")["episodes"] == 2
    online.run()
    assert rig.cypher("MATCH (n) RETURN n") == []
    online.cli("retry", "a.md")
    online.run()
    assert rig.episode_names() == ["Neu"]


def test_a_deleted_note_that_was_forgotten_is_imported_again_when_it_returns(online, rig):
    online.write("a.md", note("A"))
    online.run()
    online.remove("a.md")
    online.run()
    online.cli("forget", "--deleted", "--yes")
    assert (rig.episode_names(), online.ask("list", "--left-in-graph")) == ([], [])
    online.write("a.md", note("A"))
    online.run()
    assert rig.episode_names() == ["A"]


@pytest.mark.parametrize(
    ("owner", "step", "left"), [(Gateway, "forget", 2), (Store, "set_episodes", 0)]
)
def test_the_next_run_finishes_a_forget_that_was_killed(online, rig, owner, step, left):
    online.write("a.md", long_note("Eins", "Zwei"))
    online.run()
    with patch.object(owner, step, side_effect=KeyboardInterrupt):
        online.cli("forget", "a.md", "--yes")
    assert (len(rig.episode_names()), online.ask("status")["left_in_graph"]) == (left, ["a.md"])

    online.cli("retry", "a.md")
    run = online.run()

    assert (run.done, len(rig.service.posts), len(rig.episode_names())) == (1, 4, 2)
    assert online.ask("verify")["missing_episodes"] == 0


@pytest.mark.parametrize("command", [["forget", "b.md", "--yes"], ["verify", "--repair"]])
def test_what_a_killed_forget_has_left_is_not_taken_for_an_orphan(online, rig, command):
    online.write("a.md", note("Zorbex"))
    online.write("b.md", note("B"))
    online.run()
    with patch.object(Gateway, "forget", side_effect=KeyboardInterrupt):
        online.cli("forget", "a.md", "--yes")

    online.cli(*command)

    assert not online.run().needs_person
    assert "Zorbex" not in str(rig.cypher("MATCH (n) RETURN n"))
    assert b"Zorbex" not in online.config.queue_path.read_bytes()


def test_forget_needs_neither_the_provider_nor_graphiti_and_leaves_no_text(online, rig):
    online.write("a.md", note("Zorbex"))
    online.run()
    online.write("b.md", note("B"))
    rig.provider.otherwise = error(429, retry_after=3600)
    online.run()
    rig.service.health, calls = JSONResponse({}, 503), len(rig.provider.calls)

    report = online.ask("forget", "a.md", "--yes")

    assert report == {"notes": 1, "episodes": 1, "provider_calls": 0}
    assert "Zorbex" not in str(rig.cypher("MATCH (n) RETURN n"))
    assert b"Zorbex" not in online.config.queue_path.read_bytes()
    assert len(rig.provider.calls) == calls


@pytest.mark.parametrize("opt_out", ["---\nprivate: true\n---\n", "#privat\n\n"])
@pytest.mark.parametrize("scan_first", [False, True])
def test_a_note_that_is_edited_to_opt_out_is_forgotten_by_the_next_run(
    online, rig, opt_out, scan_first
):
    online.write("a.md", note("A"))
    online.run()
    online.write("a.md", opt_out + note("A"))
    if scan_first:
        online.scan()
    online.run()
    assert (rig.cypher("MATCH (n) RETURN n"), online.ask("status")["left_in_graph"]) == ([], [])

    online.write("a.md", note("A"))
    online.run()
    assert rig.episode_names() == ["A"]


@pytest.mark.parametrize(
    "change",
    [
        lambda desk: desk.remove("a.md"),
        lambda desk: desk.configure(deny_patterns=["a.md"]),
        lambda desk: desk.configure(exclude_tags=["arbeit"]),
        lambda desk: (desk.configure(on_opt_out="keep"), desk.write("a.md", "private: true")),
    ],
    ids=["missing", "denied", "a new rule", "keep"],
)
def test_nothing_else_erases_an_episode_by_itself(online, rig, change):
    online.write("a.md", note("A") + "#arbeit")
    online.run()
    change(online)
    online.run()
    assert (rig.episode_names(), online.ask("status")["left_in_graph"]) == (["A"], ["a.md"])


def test_an_opt_out_that_is_undone_before_the_run_erases_nothing(online, rig):
    online.write("a.md", note("A"))
    online.run()
    for text in ("private: true", note("A")):
        online.write("a.md", text)
        online.scan()
    online.run()
    assert (rig.episode_names(), len(rig.service.posts)) == (["A"], 1)


@pytest.mark.parametrize(("rule_is_new", "left"), [(False, 0), (True, 1)])
def test_a_video_is_forgotten_when_a_note_about_it_opts_out(online, rig, rule_is_new, left):
    online.configure(youtube={"downloads": "downloads", "notes": "videos"})
    online.write(f"../downloads/{VIDEO}.json", snippets("Wind"))
    online.write("../videos/Wind.md", f"https://youtu.be/{VIDEO} #arbeit")
    online.run()
    if rule_is_new:
        online.configure(exclude_tags=["arbeit"])
    else:
        online.write("../videos/Wind.md", f"https://youtu.be/{VIDEO} #private")
    online.run()
    assert (len(rig.service.posts), len(rig.episode_names())) == (1, left)


def test_a_duplicate_of_our_own_episodes_can_be_forgotten_and_imported_afresh(online, rig):
    online.write("a.md", note("A"))
    [body] = online.ask("preview", "a.md")["episodes"]
    for _ in range(2):
        rig.service.store(body)
    online.run()
    assert online.states() == [("a.md", "duplicate")]
    assert online.ask("forget", "a.md", "--yes")["episodes"] == 2
    online.cli("retry", "a.md")
    assert (online.run().done, rig.episode_names()) == (1, ["A"])
