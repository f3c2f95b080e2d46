import pytest
from starlette.responses import JSONResponse, PlainTextResponse

from tests.support.neo4j_server import free_port
from tests.support.rig import failure
from tests.support.scripted_provider import KEY, cut_off, error, too_large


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
