import asyncio

from starlette.responses import JSONResponse

from tests.importer.desk import long_note, note
from tests.support.scripted_provider import cut_off, error, too_large


def test_a_long_note_resumes_at_the_part_that_failed_and_sends_no_text_that_has_left_it(
    online, rig
):
    online.configure(on_change="keep")
    online.write("a.md", long_note("Eins", "Zwei", "Drei"))
    rig.provider.script.extend([None, error(429, retry_after=5)])
    online.run()
    previewed = online.ask("preview", "a.md")["episodes"]
    online.write("a.md", long_note("Eins", "Neu", "Drei"))
    online.run(wait=True)
    first, second, third = previewed
    *resumed, new = rig.service.posts
    assert [post["content"] for post in resumed] == [p["content"] for p in (first, second, third)]
    assert new["content"] == second["content"].replace("Zwei", "Neu")
    assert (len(rig.episode_names()), online.states()) == (3, [("a.md", "done")])


def test_an_opt_out_between_two_parts_stops_the_rest_and_takes_back_the_first(online, rig):
    text = long_note("Eins", "Zwei")
    online.write("a.md", text)
    rig.provider.script.append(lambda _: online.write("a.md", f"{text}draft: yes") and None)
    online.run()
    assert [post["name"] for post in rig.service.posts] == ["a (1/2)"]
    assert (rig.episode_names(), online.states()) == ([], [("a.md", "deleted")])


def test_success_with_nothing_in_neo4j_is_not_done(online, rig):
    online.write("a.md", note("A"))
    rig.service.script.append(JSONResponse({"queued": True}, 202))
    online.run()
    record = online.record("a.md")
    assert (record.state, record.error_class) == ("retry_wait", "not_stored")


def test_a_part_that_is_too_large_is_halved_at_once(online, rig):
    online.configure(episode_chars=12_000)
    online.write("a.md", long_note("Eins", "Zwei", "Drei"))
    rig.provider.script.append(too_large())
    assert online.run().done == 1
    assert rig.episode_names() == ["a (1.1/1)", "a (1.2/1)"]


def test_a_part_that_keeps_being_cut_off_is_halved(online, rig):
    online.configure(episode_chars=12_000)
    online.write("a.md", long_note("Eins", "Zwei", "Drei"))
    rig.provider.otherwise = lambda r: cut_off() if "Eins" in str(r) and "Drei" in str(r) else None
    for _ in range(3):
        online.run()
        online.clock.sleep(3600)
    assert [body["name"] for body in rig.service.posts] == ["a", "a", "a (1.1/1)", "a (1.2/1)"]


def test_a_refused_note_fails_for_good_until_it_is_retried(online, rig):
    online.configure(max_attempts=2)
    online.write("a.md", note("A"))
    rig.provider.script.extend([too_large(), too_large()])
    assert online.run(wait=True).needs_person
    assert online.states() == [("a.md", "failed_permanent")]
    online.cli("retry", "--failed")
    assert online.run().done == 1


def test_an_episode_stored_despite_a_failed_call_is_listed_as_degraded(online, rig):
    async def swallow_the_error(body):
        await rig.service.call_llm("when?")
        return JSONResponse({"uuid": await asyncio.to_thread(rig.service.store, body)})

    online.write("a.md", note("A"))
    rig.provider.script.append(too_large())
    rig.service.script.append(swallow_the_error)
    online.run()
    assert [(r["id"], r["state"]) for r in online.ask("list", "--degraded")] == [(1, "done")]


def test_reconcile_sends_only_the_part_that_differs(online, rig):
    online.configure(on_change="keep")
    online.write("a.md", long_note("Eins", "Zwei", "Drei"))
    online.run()
    online.write("a.md", long_note("Eins", "Neu", "Drei"))
    assert (online.run().done, online.ask("reconcile")["done"]) == (0, 1)
    assert ["## Neu" in body["content"] for body in rig.service.posts[3:]] == [True]
    assert online.states() == [("a.md", "done"), ("a.md", "superseded")]
