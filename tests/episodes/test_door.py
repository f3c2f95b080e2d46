import asyncio
import json
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from starlette.responses import JSONResponse, PlainTextResponse

from tests.support.neo4j_server import free_port
from tests.support.scripted_provider import KEY, cut_off, error, too_large
from tests.support.threads import wait_until

TOKENS = "import_key=abc123 part=1/2 path=Notes/A%20B.md content_hash=fed987"


def failure(response):
    error = response.json()["error"]
    return response.status_code, error["class"], error["scope"]


def held_back(rig):
    """Script an episode whose work waits until the returned event is set."""
    release = threading.Event()

    async def step(body):
        await asyncio.to_thread(release.wait, 30)
        return await rig.service.work(body)

    rig.service.script.append(step)
    return release


def test_a_landed_episode_is_reported_with_its_node_and_its_cost(rig):
    response = rig.post("Note")

    [node] = rig.cypher("MATCH (e:Episodic) RETURN e.uuid AS uuid")
    assert response.status_code == 201
    assert response.json() == {
        "uuid": node["uuid"],
        "episode_uuid": node["uuid"],
        "duplicate": False,
        "degraded": False,
        "provider_calls": 2,
        "replayed_calls": 0,
    }


def test_the_body_reaches_graphiti_unchanged(rig):
    body = b'{ "name":"Note",\n "own_field": [1.0, "\\u00e4"] }'

    rig.http.post("/episodes", content=body, headers={"content-type": "application/json"})

    assert asyncio.run(rig.service.requests[0].body()) == body


def test_the_same_episode_twice_lands_once_also_across_a_restart(rig):
    first = rig.post("Note")
    rig.restart()
    second = rig.post("Note")

    assert (second.status_code, second.json()["duplicate"]) == (200, True)
    assert second.json()["episode_uuid"] == first.json()["episode_uuid"]
    assert len(rig.service.posts) == 1


def test_another_episode_with_the_same_name_lands_too(rig):
    assert rig.post("Note", content="one").status_code == 201
    assert rig.post("Note", content="two").status_code == 201
    assert rig.episode_names() == ["Note", "Note"]


def test_a_namesake_that_landed_meanwhile_is_not_taken_for_a_failed_episode(rig):
    rig.service.script.append(PlainTextResponse("broken", 500))
    rig.post("Note", content="one")
    rig.post("Note", content="two")

    assert rig.post("Note", content="one").status_code == 201
    assert rig.episode_names() == ["Note", "Note"]


def test_a_key_that_is_reused_for_another_body_is_refused(rig):
    rig.post("Note", key="k", content="one")

    assert failure(rig.post("Note", key="k", content="two")) == (422, "invalid_request", "record")


@pytest.mark.parametrize("field", ["source_description", "about"])
def test_tokens_identify_an_episode_when_the_ledger_is_lost(rig, field):
    rig.service.store({"name": "Old name", "source_description": TOKENS, "group_id": "g"})
    rig.stop_gateway()
    shutil.rmtree(rig.settings["gateway_state_dir"])
    rig.restart()

    assert rig.post("Note", group_id="g", **{field: TOKENS}).status_code == 200
    assert rig.post("Note", group_id="other", **{field: TOKENS}).status_code == 201


def test_a_note_that_mentions_tokens_is_not_that_episode(rig):
    rig.service.store({"name": "Note", "source_description": TOKENS})

    assert rig.post("Note", content=f"The log said {TOKENS}").status_code == 201


def test_several_matching_nodes_are_a_conflict(rig):
    for _ in range(2):
        rig.service.store({"name": "Note", "source_description": TOKENS})

    assert failure(rig.post(source_description=TOKENS)) == (409, "duplicate", "record")


def test_an_episode_that_was_deleted_from_neo4j_lands_again(rig):
    rig.post("Note")
    rig.cypher("MATCH (e:Episodic) DELETE e")

    assert rig.post("Note").status_code == 201


@pytest.mark.parametrize("status", [200, 202])
def test_success_with_nothing_stored_is_a_failure(rig, status):
    rig.service.script.append(JSONResponse({"success": True}, status))

    assert failure(rig.post()) == (502, "not_stored", "record")


def test_a_service_that_writes_elsewhere_is_stopped_and_named_until_a_trial_lands(rig):
    rig.service.script.extend([JSONResponse({})] * 3)
    for name in "abc":
        rig.post(name)

    assert failure(rig.post("d")) == (503, "misconfigured", "global")
    assert len(rig.service.posts) == 3
    assert not rig.health()["ready"]
    assert "NEO4J_DATABASE" in rig.health()["reason"]
    rig.clock.advance(901)
    assert rig.post("d").status_code == 201


def test_a_service_that_points_to_its_earlier_node_is_believed_only_if_that_exists(rig):
    uuid = rig.service.store({"name": "Note"})
    rig.service.script.extend(JSONResponse({"episode_uuid": named}) for named in ("other", uuid))

    assert [rig.post("Note").status_code for _ in range(3)] == [502, 200, 200]
    assert len(rig.service.posts) == 2


def test_a_service_that_lacks_the_token_is_told_apart_from_a_bad_provider_key(rig):
    async def quote_the_error(_):
        refusal = await rig.service.call_llm("extract")
        return PlainTextResponse(f"Error code: {refusal.status_code} - {refusal.json()}", 500)

    rig.restart(gateway_token="the-gateways-token")
    rig.service.llm_headers = {}
    rig.service.script.append(quote_the_error)

    assert failure(response := rig.post()) == (503, "graphiti_unavailable", "global")
    assert "GATEWAY_TOKEN" in response.json()["error"]["message"]


def test_the_bundled_services_word_on_neo4j_is_not_taken_for_maintenance(rig):
    said = {"class": "neo4j_unavailable", "message": "The connection to Neo4j broke."}
    rig.service.script.append(JSONResponse({"error": said}, 503))

    assert failure(rig.post()) == (503, "neo4j_unavailable", "global")


def test_a_500_after_storing_is_a_success(rig):
    async def store_then_fail(body):
        rig.service.store(body)
        return PlainTextResponse("Internal Server Error", 500)

    rig.service.script.append(store_then_fail)

    assert rig.post().status_code == 201


def test_an_episode_stored_despite_a_failed_call_is_degraded_and_stays_so(rig):
    async def swallow_errors(body):
        await rig.service.call_llm("timestamp")
        return JSONResponse({"uuid": rig.service.store(body)})

    rig.service.script.append(swallow_errors)
    rig.provider.script.append(cut_off())

    assert [rig.post().json()["degraded"] for _ in range(2)] == [True, True]


def test_a_provider_429_reaches_the_importer_as_429_and_graphiti_as_503(rig):
    seen = []

    async def call_once(_):
        seen.append(await rig.service.call_llm("extract"))
        return PlainTextResponse("Internal Server Error", 500)

    rig.service.script.append(call_once)
    rig.provider.script.append(error(429, retry_after=600))

    response = rig.post()

    assert failure(response) == (429, "rate_limited", "global")
    assert 540 < int(response.headers["retry-after"]) <= 600
    assert (seen[0].status_code, seen[0].headers["x-should-retry"]) == (503, "false")
    assert seen[0].headers["x-gateway-outcome"] == "rate_limited"


def test_during_a_pause_graphiti_sees_nothing_and_check_tells_what_is_stored(rig):
    rig.post("stored")
    rig.provider.script.append(error(429, retry_after=600))
    rig.post("refused")
    sent, posted = len(rig.provider.calls), len(rig.service.posts)

    assert [rig.post(name).status_code for name in ("new", "stored")] == [429, 200]
    assert (len(rig.provider.calls), len(rig.service.posts)) == (sent, posted)
    for name, count in [("stored", 1), ("refused", 0)]:
        assert rig.http.get("/episodes/check", params={"name": name}).json()["count"] == count


def test_in_a_long_402_health_names_the_cause_and_all_episodes_arrive_later(rig):
    rig.provider.otherwise = error(402, "Insufficient credits.")
    for _minute in range(12):
        assert failure(rig.post("a")) == (429, "quota_exhausted", "global")
        assert "credit" in rig.health()["reason"]
        rig.clock.advance(60)
    assert len(rig.provider.calls) == 2

    rig.provider.otherwise = None
    rig.clock.advance(600)
    assert [rig.post(name).status_code for name in "abc"] == [201, 201, 201]


def test_a_refused_schema_blames_no_record(rig):
    rig.provider.otherwise = error(400, "Invalid schema for response_format 'ExtractedEdges'.")

    assert {failure(rig.post(name)) for name in "abc"} == {(503, "misconfigured", "global")}
    assert len(rig.provider.calls) == 1


def test_a_note_that_is_always_cut_off_is_named_and_costs_two_sends_an_attempt(rig):
    rig.restart(max_hold_seconds=1)
    rig.provider.script.extend([None, cut_off(), cut_off(), cut_off(), cut_off()])

    first, second = rig.post(), rig.post()

    assert failure(second) == (502, "bad_output", "record")
    assert second.json()["error"]["cause"] == "cut_off"
    assert [r.json()["provider_calls"] for r in (first, second)] == [3, 2]


def test_three_notes_in_a_row_that_are_too_large_mean_a_wrong_setting(rig):
    rig.provider.otherwise = too_large()
    halves = [f"import_key=k part={n}/3" for n in (1, 2, 3)]

    one_note = [failure(rig.post("a", source_description=tokens))[1] for tokens in halves]
    others = [failure(rig.post(name))[1] for name in "bc"]

    assert one_note + others == ["rejected"] * 4 + ["misconfigured"]


@pytest.mark.parametrize(
    ("detail", "expected"),
    [
        ("Error code: 429 - {'error': {'message': 'Slow down'}}", (429, "rate_limited", "global")),
        ("Rate limit exceeded. Please try again later.", (429, "rate_limited", "global")),
        ("Rate limit exceeded: free-models-per-day", (429, "quota_exhausted", "global")),
        (f"Error code: 401 - Incorrect API key provided: {KEY}", (503, "auth", "global")),
    ],
)
def test_a_provider_error_hidden_in_a_500_is_found_and_blocks(rig, detail, expected):
    rig.service.script.append(JSONResponse({"detail": detail}, 500))

    first, second = rig.post("a"), rig.post("b")

    assert failure(first) == failure(second) == expected
    assert len(rig.service.posts) == 1
    assert KEY not in first.text


@pytest.mark.parametrize(
    ("status", "expected"),
    [
        (429, (429, "rate_limited", "global")),
        (503, (503, "maintenance", "global")),
        (404, (503, "graphiti_unavailable", "global")),
        (500, (502, "graphiti_error", "record")),
        (422, (422, "invalid_request", "record")),
    ],
)
def test_graphitis_own_errors_get_their_verdicts(rig, status, expected):
    rig.service.script.append(JSONResponse({"detail": f"No, says {KEY}"}, status))

    response = rig.post()

    assert failure(response) == expected
    assert KEY not in response.text


@pytest.mark.parametrize(
    ("setting", "scheme", "kind"),
    [("graphiti_url", "http", "graphiti_unavailable"), ("neo4j_uri", "bolt", "neo4j_unavailable")],
)
def test_a_dead_neighbour_is_a_global_failure(rig, setting, scheme, kind):
    rig.restart(**{setting: f"{scheme}://127.0.0.1:{free_port()}"})

    assert failure(rig.post()) == (503, kind, "global")
    assert (rig.health()["blocked_by"], rig.service.posts) == (kind, [])


def test_an_episode_that_finishes_after_the_timeout_lands_once(rig):
    rig.restart(episode_timeout_seconds=0.2, settle_seconds=30)
    rig.service.calls_per_episode = 0
    release = held_back(rig)
    assert failure(rig.post()) == (504, "timeout", "record")

    with ThreadPoolExecutor() as pool:
        retry = pool.submit(rig.post)
        wait_until(lambda: "waiting_episodes 1.0" in rig.http.get("/metrics").text)
        release.set()

    assert retry.result().status_code == 200
    assert (rig.episode_names(), len(rig.service.posts)) == (["Note"], 1)


def test_after_a_restart_the_open_episode_settles_with_its_calls_refused(rig):
    rig.restart(settle_seconds=30)
    rig.service.calls_per_episode = 0
    release = held_back(rig)
    with ThreadPoolExecutor() as pool:
        pool.submit(rig.post)
        wait_until(lambda: rig.service.posts)
        rig.restart()
        stray = rig.http.post("/v1/chat/completions", json={})
        retry = pool.submit(rig.post)
        release.set()

    assert (stray.status_code, rig.provider.calls) == (503, [])
    assert retry.result().status_code == 200
    assert (rig.episode_names(), len(rig.service.posts)) == (["Note"], 1)


def test_stray_calls_after_a_failure_reach_neither_the_provider_nor_the_next_episode(rig):
    rig.restart(settle_seconds=30, limit_window_seconds=15)
    rig.provider.script.append(too_large())
    rig.post("a")

    stray = rig.http.post("/v1/chat/completions", json={})
    landed = rig.post("b").json()

    assert stray.status_code == 503
    assert (landed["provider_calls"], landed["degraded"], len(rig.provider.calls)) == (2, False, 3)


def test_the_work_outlives_its_caller_and_a_second_post_joins_it(rig):
    release = held_back(rig)
    body = {"name": "Note", "content": "Text of Note"}
    with pytest.raises(httpx.ReadTimeout):
        rig.http.post("/episodes", json=body, timeout=0.3)

    with ThreadPoolExecutor() as pool:
        second = pool.submit(rig.post)
        release.set()

    assert second.result().status_code == 200
    assert (rig.episode_names(), len(rig.service.posts)) == (["Note"], 1)


def test_episodes_go_one_at_a_time_in_order_and_a_full_line_refuses(rig, monkeypatch):
    monkeypatch.setattr("gateway.episodes.turns.MAX_WAITING", 2)
    release = held_back(rig)
    with ThreadPoolExecutor() as pool:
        pool.submit(rig.post, "a")
        wait_until(lambda: rig.service.posts)
        for waiting, name in enumerate("bc", start=1):
            pool.submit(rig.post, name)
            wait_until(lambda n=waiting: f"waiting_episodes {n}" in rig.http.get("/metrics").text)
        assert failure(rig.post("d")) == (503, "busy", "global")
        assert len(rig.service.posts) == 1
        release.set()

    assert [body["name"] for body in rig.service.posts] == ["a", "b", "c"]


def test_maintenance_lets_the_running_episode_finish_and_outlasts_a_restart(rig):
    release = held_back(rig)
    with ThreadPoolExecutor() as pool:
        running = pool.submit(rig.post, "a")
        wait_until(lambda: rig.service.posts)
        assert rig.http.post("/admin/maintenance", json={"on": True}).json()["episode_running"]
        release.set()
    rig.restart()

    assert running.result().status_code == 201
    assert failure(rig.post("b")) == (503, "maintenance", "global")
    rig.http.post("/admin/maintenance", json={"on": False})
    assert rig.post("b").status_code == 201


def test_a_forgotten_episode_is_gone_and_its_key_is_free(rig):
    uuid = rig.post(key="k").json()["episode_uuid"]

    answers = [rig.http.delete(f"/episodes/{uuid}").json()["removed"] for _ in range(2)]

    assert (answers, rig.episode_names()) == ([True, False], [])
    assert rig.post(key="k", content="new").status_code == 201


@pytest.mark.parametrize("body", [{}, {"name": 7}, {"name": " "}, {"name": "x" * 2001}, []])
def test_an_episode_needs_a_name(rig, body):
    response = rig.http.post("/episodes", json=body)

    assert (failure(response)[1], rig.service.posts) == ("invalid_request", [])


def test_logs_have_one_line_per_call_and_episode_and_no_note_text(rig, caplog):
    caplog.set_level("INFO", "gateway")

    request_id = rig.post("Secret title").headers["x-request-id"]

    lines = [(r.getMessage(), r.fields) for r in caplog.records if r.name == "gateway"]
    assert [event for event, _ in lines] == ["call", "call", "episode"]
    assert lines[0][1]["episode_request_id"] == lines[2][1]["request_id"] == request_id
    assert "Secret" not in json.dumps(lines)
