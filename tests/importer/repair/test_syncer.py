"""Following the vault in front of a service of the user's own, whose facts have no quotes."""

import os
import threading
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import patch

import pytest
from starlette.responses import JSONResponse

from gateway.notes.text import Text
from importer.client.gateway import Gateway
from importer.queue.order import LONGEST_GATHER_SECONDS
from importer.queue.store import Store
from tests.importer.desk import VIDEO, long_note, note, snippets
from tests.support.rig import held_back
from tests.support.scripted_provider import error
from tests.support.threads import wait_until

SECRET = "\nDas Passwort ist Zaunkoenig.\n"


def contents(rig):
    rows = rig.cypher("MATCH (e:Episodic) RETURN e.content AS content ORDER BY content")
    return [row["content"] for row in rows]


def is_anywhere(word, desk, rig):
    files = [desk.config.queue_path, *rig.settings["gateway_state_dir"].iterdir()]
    in_files = any(word.encode() in file.read_bytes() for file in files)
    return in_files or word in str(rig.cypher("MATCH (n) RETURN n"))


def test_a_removed_line_is_erased_in_a_pause_and_its_part_is_replaced_afterwards(online, rig):
    text = long_note("Eins", "Zwei")
    online.write("a.md", text + SECRET)
    online.run()
    online.write("a.md", text)
    rig.provider.script.append(error(429, retry_after=5))

    online.run()
    assert not is_anywhere("Zaunkoenig", online, rig)
    online.run(wait=True)

    assert contents(rig) == [f"# a\n\n{long_note(topic).strip()}" for topic in ("Eins", "Zwei")]
    assert all("## Zwei" in post["content"] for post in rig.service.posts[2:])
    assert (online.states(), online.cli("verify").exit_code) == ([("a.md", "done")], 0)


def test_added_text_is_sent_alone_with_its_own_date_and_reordering_sends_nothing(online, rig):
    os.utime(online.write("a.md", note("A")), (1e9, 1e9))
    online.run()
    added = note("A") + "\nHeute war Sturm.\n"
    for text in (added, note("A").replace("\n\n", "\n\nHeute war Sturm.\n\n")):
        os.utime(online.write("a.md", text), (1.5e9, 1.5e9))
        online.run(wait=True)

    _, second = rig.service.posts
    assert (second["content"], second["reference_time"][:4]) == ("# A\n\nHeute war Sturm.", "2017")
    assert len(contents(rig)) == 2


def test_a_part_that_is_sent_again_keeps_its_date(online, rig):
    for text, moment in ((note("A"), 1e9), (note("A").replace("Tag 2", "Tag 9"), 1.5e9)):
        os.utime(online.write("a.md", text), (moment, moment))
        online.run()
    assert [post["reference_time"][:4] for post in rig.service.posts] == ["2001", "2001"]


def test_a_line_that_is_put_back_is_sent_again(online, rig):
    for text in (note("A") + SECRET, note("A"), note("A") + SECRET):
        online.write("a.md", text)
        rig.provider.otherwise = None if "Zaun" in text else error(429, retry_after=5)
        online.run(wait="Zaun" in text)
    assert contents(rig) == [(note("A") + SECRET).strip()]


def test_a_new_note_with_the_path_and_text_of_a_renamed_one_gets_its_own_episode(online, rig):
    online.write("a.md", note("A") + SECRET)
    online.run()
    online.move("a.md", "b.md")
    online.run()
    online.write("a.md", note("A") + SECRET)
    online.run()
    online.write("b.md", note("A"))
    online.run()
    assert contents(rig) == [note("A").strip(), (note("A") + SECRET).strip()]


def test_a_note_that_was_renamed_and_edited_is_forgotten_in_all_its_versions(online, rig):
    online.configure(on_change="reconcile")
    online.write("a.md", note("A") + SECRET)
    online.run()
    online.remove("a.md")
    online.write("b.md", note("A") + "Neu.")
    online.run()
    online.remove("b.md")
    online.write("c.md", note("A") + "Neu. #privat")
    online.run()
    assert (contents(rig), is_anywhere("Zaunkoenig", online, rig)) == ([], False)


def test_forgetting_a_deleted_note_leaves_the_new_one_at_its_path(online, rig):
    online.write("a.md", note("A"))
    online.run()
    online.remove("a.md")
    online.run()
    online.write("a.md", "Im Keller steht eine Pumpe, die seit März ohne Störung läuft. " * 2)
    online.run()
    online.cli("forget", "--deleted", "--yes")
    assert (rig.episode_names(), online.cli("verify").exit_code) == (["a"], 0)
    assert rig.cypher("MATCH (d:GatewayDocument) RETURN count(d) AS n") == [{"n": 1}]


@pytest.mark.parametrize(
    ("owner", "step"), [(Gateway, "put_note"), (Store, "set_phrases"), (Gateway, "read")]
)
def test_the_next_run_finishes_an_edit_that_was_killed(online, rig, owner, step):
    online.write("a.md", note("A") + SECRET)
    online.run()
    online.write("a.md", note("A"))
    with patch.object(owner, step, side_effect=KeyboardInterrupt):
        assert online.run().outcome == "interrupted"
    online.run()
    assert (contents(rig), len(rig.service.posts)) == ([note("A").strip()], 2)
    assert not is_anywhere("Zaunkoenig", online, rig)


def test_an_episode_that_landed_unheard_follows_an_edit_too(online, rig):
    online.write("a.md", note("A") + SECRET)
    rig.service.script.append(JSONResponse({}, 202))
    online.run()
    rig.service.store(rig.service.posts[0])
    online.write("a.md", note("A"))
    online.run()
    assert contents(rig) == [note("A").strip()]


def test_on_a_small_quota_a_plain_run_gathers_edits_once_some_have_cost_a_request(online, rig):
    def posts_after_an_edit(**options):
        online.write("a.md", note("A") + f"Stand {len(rig.service.posts)} um {online.clock.now()}")
        online.run(**options)
        return len(rig.service.posts)

    rig.restart(limit_calls_per_day=50)
    assert [posts_after_an_edit() for _ in range(4)] == [1, 2, 2, 2]
    assert "gathered" in online.ask("status")["waiting"]
    online.clock.sleep(LONGEST_GATHER_SECONDS)
    assert [posts_after_an_edit() for _ in range(2)] == [3, 3]
    assert online.ask("reconcile")["done"] == 1
    assert posts_after_an_edit(wait=True) == 5


def test_on_a_large_quota_each_edit_goes_at_once_and_takes_five_requests(online, rig):
    def counted(gateway, method, path, send=Gateway._send, **request):
        paths.append(path)
        return send(gateway, method, path, **request)

    rig.restart(limit_calls_per_day=1000)
    for number in range(3):
        online.write("a.md", f"{note('A')}Stand {number}")
        paths = []
        with patch.object(Gateway, "_send", counted):
            assert online.run().done == 1
    assert len([path for path in paths if path not in ("/health", "/importer/report")]) <= 5


def test_sixty_files_that_are_empty_for_one_run_cost_nothing_afterwards(online, rig):
    def run_with(text_of):
        for number in range(60):
            online.write(f"{number}.md", text_of(f"N{number}"))
        online.run()
        return rig.cypher("MATCH (e:Episodic) RETURN e.uuid, e.content ORDER BY e.uuid")

    rig.service.take_batches()
    rig.service.calls_per_episode = 0
    assert run_with(note) == run_with(lambda _: "") == run_with(note)
    assert (len(rig.service.posts), {state for _, state in online.states()}) == (60, {"done"})


@pytest.mark.parametrize(
    "text", ["---\nrole: hydrographer\n---\n", "# Edda\n\n## Treffen\n\n## Offene Fragen\n"]
)
def test_a_note_of_only_properties_or_headings_is_done_with_no_episode(online, rig, text):
    online.configure(min_chars=10)
    online.write("Edda.md", text)
    assert (online.run().done, rig.service.posts) == (1, [])
    assert online.ask("search", "Edda")["passages"][0]["relative_path"] == "Edda.md"
    assert online.cli("verify").exit_code == 0


def test_an_edit_goes_before_the_backlog(online, rig):
    online.write("a.md", note("A"))
    online.run()
    online.write("b.md", note("B"))
    online.scan()
    online.write("a.md", note("A") + "Neu.")
    online.run(limit=1)
    assert rig.service.posts[-1]["name"].startswith("A")


@pytest.mark.parametrize("on_change", ["follow", "keep"])
def test_refresh_replaces_the_episodes_of_a_note_that_has_not_changed(online, rig, on_change):
    online.configure(on_change=on_change)
    online.write("a.md", long_note("Eins", "Zwei"))
    online.run()
    before = contents(rig)
    assert online.ask("refresh", "--degraded") == []
    assert [record["state"] for record in online.ask("refresh", "a.md")] == ["queued"]
    online.run()
    assert [post["content"] for post in rig.service.posts[2:]] == before
    assert (contents(rig), online.cli("verify").exit_code) == (before, 0)


def test_forget_waits_for_the_batch_and_not_for_the_run(online, rig):
    online.write("a.md", note("A"))
    online.run()
    for name in "bcd":
        online.write(f"{name}.md", note(name))
    first, second, waits = held_back(rig), held_back(rig), threading.Event()
    with ThreadPoolExecutor() as pool, patch("importer.cli.session.warn", lambda _: waits.set()):
        run = pool.submit(online.run)
        wait_until(lambda: len(rig.service.posts) == 2)
        forget = pool.submit(online.cli, "forget", "a.md", "--yes")
        waits.wait(30)
        wait_until(lambda: online.config.queue_path.with_suffix(".db.ask.lock").exists())
        first.set()
        assert (forget.result(30).exit_code, rig.episode_names()) == (0, ["b"])
        second.set()
    assert run.result().done == 3


def test_a_cache_that_cannot_be_changed_is_named_and_needs_a_person(online, rig):
    online.write("a.md", note("A"))
    online.run()
    failure = {"class": "state_unavailable", "message": "database or disk is full"}
    rig.service.health = JSONResponse({"ready": True, "names_calls": True})
    rig.service.otherwise = JSONResponse({"error": failure}, 503)

    result = online.cli("forget", "a.md", "--yes")

    assert (result.exit_code, "disk is full" in result.stderr) == (1, True)
    assert "disk is full" in str(online.ask("status")["hints"])
    rig.service.otherwise = None
    assert online.cli("forget", "a.md", "--yes").exit_code == 0


def test_a_rename_leaves_nothing_of_the_old_path_in_the_queue(online):
    online.write("Zaunkoenig.md", note("A"))
    online.run()
    online.move("Zaunkoenig.md", "a.md")
    online.run()
    assert b"Zaunkoenig" not in online.config.queue_path.read_bytes()


def test_the_queue_is_rewritten_after_an_edit_only_if_words_have_left_it(online, rig):
    statements, execute = [], Store._execute

    def rewrites_after_edit(topic):
        statements.clear()
        online.write("a.md", note(topic))
        online.run()
        return statements.count("VACUUM")

    def noting(store, statement, /, **parameters):
        statements.append(statement)
        return execute(store, statement, **parameters)

    online.write("a.md", note("A"))
    online.run()
    with patch.object(Store, "_execute", noting):
        assert [rewrites_after_edit(topic) for topic in "BCD"] == [1, 0, 0]
        rig.service.script.append(JSONResponse({}, 500))
        assert [rewrites_after_edit(topic) for topic in "EFG"] == [0, 1, 0]


def test_a_run_of_named_records_first_erases_what_has_left_the_others(online, rig):
    online.write("a.md", note("Eins") + SECRET)
    online.write("b.md", note("Zwei"))
    online.run()
    online.write("a.md", note("Eins") + SECRET + "#local-only")
    online.write("b.md", note("Drei"))

    assert online.cli("reconcile", "b.md").exit_code == 0

    assert "Zaunkoenig" not in str(contents(rig))


def test_a_note_that_the_gateway_trips_over_stops_no_other(online, rig):
    def parse(text, *more):
        return Text(text, *more) if "Eins" not in text else {}[text]

    online.write("a.md", note("Eins"))
    online.write("b.md", note("Zwei"))
    with patch("gateway.notes.keeper.parsed", parse):
        online.run()

    assert dict(online.states())["b.md"] == "done"
    assert any("a.md" in line and "unexpected KeyError" in line for line in online.said)


@pytest.mark.parametrize("head", ["# Eins\n\n", "---\nstatus: offen\n---\n"])
def test_a_note_that_is_commented_out_below_its_head_is_erased(online, rig, head):
    online.write("a.md", head + SECRET * 4)
    online.run()
    online.write("a.md", f"{head}%%{SECRET * 4}%%")
    online.run()
    assert not is_anywhere("Zaunkoenig", online, rig)


def test_a_move_to_a_private_folder_erases_also_if_the_copy_comes_first(online, rig):
    online.write("a.md", note("Eins") + SECRET)
    online.run()
    online.write("Privat/a.md", note("Eins") + SECRET)
    online.run()
    online.remove("a.md")
    online.run()
    assert not is_anywhere("Zaunkoenig", online, rig)


def test_a_transcript_is_erased_once_a_note_about_its_video_is_local(online, rig):
    online.configure(youtube={"notes": "vault/Videos", "downloads": "downloads"})
    online.write("Videos/Anhang.png", "so that the folder is never empty")
    online.write(f"../downloads/{VIDEO}.json", snippets("Zaunkoenig"))
    online.run()
    assert is_anywhere("Zaunkoenig", online, rig)
    online.write(f"Videos/Vortrag [{VIDEO}].md", f"{note('Eins')}#local-only")
    online.run()
    assert not is_anywhere("Zaunkoenig", online, rig)
