import asyncio
import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from starlette.responses import JSONResponse

from tests.support.rig import held_back
from tests.support.scripted_provider import completion, error
from tests.support.threads import wait_until

MARKERS = "import_key=k1 part=1/1"
BUNDLED = JSONResponse({"ready": True, "names_calls": True})


def post_note(rig, name="Zorbex"):
    return rig.post(name, source_description=MARKERS, group_id="g")


def forget(rig):
    proof = {"episodes": [{"import_key": "k1", "label": "1/1", "group_id": "g"}]}
    note = {"key": "0" * 32, "source": "obsidian", "group_id": "g", "relative_path": "a.md"}
    return rig.http.post("/notes/forget", json={**note, "content_hash": "h", "proof": proof})


def purges(rig):
    return [request for request in rig.service.requests if request.url.path == "/forget"]


def test_a_note_is_forgotten_in_a_pause_with_no_call_and_no_byte_left_in_the_state(rig):
    post_note(rig)
    rig.provider.script.extend([None, error(429, retry_after=600)])
    rig.post("Zorbex", source_description="import_key=k1 part=2/2", group_id="g")
    calls = len(rig.provider.calls)
    files = list(rig.settings["gateway_state_dir"].iterdir())
    assert any(b"Zorbex" in file.read_bytes() for file in files)

    reply = forget(rig).json()

    assert (reply["episodes"], reply["cache_pending"], rig.episode_names()) == (1, False, [])
    assert not any(b"Zorbex" in file.read_bytes() for file in files)
    assert (len(rig.provider.calls), purges(rig)) == (calls, [])
    assert forget(rig).json()["episodes"] == 0


def test_forgetting_a_note_that_was_never_sent_keeps_the_answers_of_others(rig):
    rig.provider.script.extend([None, error(502)])
    rig.post("Unfinished")

    forget(rig)

    assert rig.post("Unfinished").json()["replayed_calls"] == 1


@pytest.mark.parametrize(("answer", "replayed"), [("It is unfinished.", 1), ("See Zorbex.", 0)])
def test_another_notes_answer_goes_only_if_it_quotes_the_forgotten_one(rig, answer, replayed):
    async def with_context(body):
        await rig.service.call_llm(f"The graph says: Text of Zorbex. Read: {body['content']}")
        return await rig.service.work(body)

    post_note(rig)
    rig.service.script.extend([with_context] * 2)
    rig.provider.script.extend([JSONResponse(completion(json.dumps({"echo": answer}))), error(502)])
    rig.post("Unfinished")

    forget(rig)

    assert not any(b"Zorbex" in f.read_bytes() for f in rig.settings["gateway_state_dir"].iterdir())
    assert rig.post("Unfinished").json()["replayed_calls"] == replayed


def test_an_episode_that_is_under_way_is_forgotten_once_it_has_landed(rig):
    release = held_back(rig)
    with ThreadPoolExecutor() as pool:
        pool.submit(post_note, rig)
        wait_until(lambda: rig.service.posts)
        forgetting = pool.submit(forget, rig)
        wait_until(lambda: "waiting_episodes 1.0" in rig.http.get("/metrics").text)
        release.set()

    assert (forgetting.result().json()["episodes"], rig.episode_names()) == (1, [])


def test_an_episode_that_proves_another_note_stays(rig):
    uuid = post_note(rig).json()["episode_uuid"]

    rig.cypher(
        "MATCH (e {uuid: $uuid}) CREATE (:GatewayNote {key: 'b'})-[:READ_AS]->(e)", uuid=uuid
    )

    assert forget(rig).json()["episodes"] == 0


def test_the_services_cache_is_purged_when_it_is_back_also_after_a_restart(rig):
    post_note(rig)
    rig.service.health = JSONResponse({}, 503)
    assert forget(rig).json()["cache_pending"]

    rig.service.health = BUNDLED
    rig.restart()

    assert wait_until(lambda: purges(rig))


def test_a_removal_passes_on_the_services_fields_and_a_shutdown_waits_for_it(rig):
    uuid = rig.post().json()["episode_uuid"]
    began, release = threading.Event(), threading.Event()

    async def remove(_):
        began.set()
        await asyncio.to_thread(release.wait, 30)
        rig.cypher("MATCH (e:Episodic) DELETE e")
        return JSONResponse({"removed": True, "blank_summaries": 2})

    rig.service.removal = remove
    with ThreadPoolExecutor() as pool:
        removal = pool.submit(rig.http.delete, f"/episodes/{uuid}")
        began.wait(30)
        draining = rig.drain()
        wait_until(lambda: rig.health()["blocked_by"] == "busy")
        assert not draining.done()
        release.set()

    assert removal.result().json() == {"removed": True, "blank_summaries": 2, "provider_calls": 0}
    assert draining.result(30) is None
