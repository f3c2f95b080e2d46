import socket

import httpx
import pytest
from starlette.responses import JSONResponse

from tests.support.scripted_provider import error
from tests.support.threads import wait_until

FACTS = ("ready", "provider_configured", "provider_authenticated", "provider_rate_limited")


def facts(rig):
    health = rig.health()
    return tuple(health[name] for name in FACTS)


def test_a_healthy_gateway_counts_episodes_and_gives_no_reason(rig):
    rig.service.store({"name": "Note"})

    ready = rig.http.get("/ready")

    assert (ready.status_code, ready.json()["episodes"], ready.json()["reason"]) == (200, 1, None)
    assert (facts(rig), rig.provider.calls) == ((True, True, True, False), [])


def test_a_bad_key_is_found_at_the_start_and_health_says_what_to_do(rig):
    rig.provider.key_reply = error(401)
    rig.restart()

    assert facts(rig) == (False, True, False, False)
    assert "PROVIDER_API_KEY" in rig.health()["reason"]
    assert [rig.http.get(path).status_code for path in ("/health", "/ready")] == [200, 503]


def test_a_refused_key_is_still_named_when_its_block_has_ended(rig):
    rig.provider.script.append(error(401))
    rig.post()
    rig.clock.advance(61)

    assert facts(rig) == (True, True, False, False)
    assert "PROVIDER_API_KEY" in rig.health()["reason"]


def test_a_pause_alone_leaves_it_ready_and_shows_none_of_the_providers_words(rig):
    rig.provider.script.append(error(429, "Words of the provider", retry_after=600))
    rig.post()

    assert facts(rig) == (True, True, True, True)
    assert rig.health()["paused_until"]
    paths = ("/health", "/metrics", "/pages/status")
    assert not any("Words of" in rig.http.get(path).text for path in paths)


def test_our_own_day_cap_is_not_passed_off_as_the_providers_quota(rig):
    rig.restart(limit_calls_per_day=1)
    rig.post()

    assert rig.health()["reason"].startswith("LIMIT_CALLS_PER_DAY")
    assert rig.health()["limits"]["calls_left_today"] == 0


@pytest.mark.parametrize("reply", [JSONResponse({"ready": False}), JSONResponse({}, 500)])
def test_a_graphiti_that_is_not_ready_gets_no_episode_until_it_is(rig, reply):
    healthy, rig.service.health = rig.service.health, reply
    assert (rig.health()["graphiti"], rig.post().status_code) == (False, 503)

    rig.service.health = healthy

    assert rig.post().status_code == 201
    assert wait_until(lambda: rig.health()["ready"])


def test_health_and_metrics_answer_when_neo4j_hangs(rig, monkeypatch):
    monkeypatch.setattr("gateway.monitoring.readiness.PROBE_SECONDS", 0.3)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        rig.restart(neo4j_uri=f"bolt://127.0.0.1:{silent.getsockname()[1]}")

        assert "in time" in rig.health()["reason"]
        assert 'check{check="neo4j"} 0.0' in rig.http.get("/metrics").text


def test_episodes_that_land_with_no_calls_through_the_gateway_are_warned_of(rig):
    rig.service.calls_per_episode = 0
    rig.post("direct")
    rig.restart()
    assert "base URL" in rig.health()["warnings"][0]

    rig.service.calls_per_episode = 1
    rig.post("limited")
    assert rig.health()["warnings"] == []


def test_health_ready_and_metrics_need_no_token(rig):
    rig.restart(gateway_token="the-gateways-token")

    paths = ("/health", "/ready", "/metrics", "/", "/episodes/count")
    statuses = [httpx.get(rig.url + path, trust_env=False).status_code for path in paths]

    assert statuses == [200, 200, 200, 401, 401]
