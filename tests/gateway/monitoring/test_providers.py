"""A pool as health, the metrics, the status page and `doctor` show it."""

import json
import re

import pytest
from starlette.responses import JSONResponse
from typer.testing import CliRunner

from gateway.cli import app
from simulator.flaws import Flaw
from tests.support.scripted_provider import ScriptedProvider, completion, error, prose, simulated
from tests.support.threads import Served, stop


@pytest.fixture
def second(rig, tmp_path):
    provider = ScriptedProvider()
    served = Served(provider.app)
    (tmp_path / "key").write_text("the-secret-key")
    entries = [("one", rig.provider_server.url, 50), ("two", served.url, 20)]
    (file := tmp_path / "providers.toml").write_text(
        "".join(
            f'[[provider]]\nname = "{name}"\nbase_url = "{url}/v1"\napi_key_file = "key"\n'
            f'model = "model-{name}"\ncalls_per_day = {day}\n'
            for name, url, day in entries
        )
    )
    rig.restart(providers_file=file)
    yield provider
    stop(served)


def doctor(rig, *arguments, verdict="FAIL"):
    environment = {name.upper(): str(value) for name, value in rig.settings.items()}
    result = CliRunner().invoke(
        app, ["doctor", *arguments], env=environment | {"GATEWAY_URL": rig.url}
    )
    return [line for line in result.output.splitlines() if line.startswith(verdict)]


def extracting(context_tokens=10**6, counts=True):
    def reply(request):
        tokens = sum(len(message["content"]) for message in request["messages"]) // 4
        answer = json.loads(
            json.loads(simulated()(request).body)["choices"][0]["message"]["content"]
        )
        if tokens > context_tokens:
            answer = {"notes": [{"id": "2", "entities": [], "facts": []}]}
        usage = {"prompt_tokens": min(tokens, context_tokens)} if counts else None
        return JSONResponse(completion(json.dumps(answer)) | {"usage": usage})

    return reply


def test_the_days_quotas_add_up(rig, second):
    rig.post()

    limits = rig.health()["limits"]

    assert (limits["calls_per_day"], limits["calls_left_today"]) == (70, 68)
    assert [(p["name"], p["calls_left_today"]) for p in limits["providers"]] == [
        ("one", 48),
        ("two", 20),
    ]


def test_a_bad_key_at_one_stops_nothing_and_is_shown_everywhere(rig, second):
    rig.provider.otherwise = error(401)

    assert rig.post().status_code == 201

    health, metrics = rig.http.get("/ready"), rig.http.get("/metrics").text
    assert (health.status_code, health.json()["blocked_by"]) == (200, None)
    assert [p["blocked_by"] for p in health.json()["providers"]] == ["auth", None]
    assert "the key of provider one" in health.json()["warnings"][0]
    assert health.json()["limits"]["calls_per_day"] == 20
    assert 'provider_blocked{kind="auth",provider="one"} 1.0' in metrics
    assert 'provider_sends_total{outcome="ok",provider="two",route="chat"} 2.0' in metrics
    assert "the key of provider one" in rig.http.get("/pages/status").text
    assert [line.split()[1:3] for line in doctor(rig)] == [["pool", "one:"]]


def test_a_bad_key_and_a_spent_day_make_a_pause(rig, second):
    rig.provider.otherwise, second.otherwise = error(401), error(429, retry_after=7200)

    assert rig.post().status_code == 429

    health = rig.health()
    assert (health["ready"], health["blocked_by"]) == (True, "quota_exhausted")
    assert health["retry_after"] > 7000


def test_with_no_usable_model_it_is_not_ready_and_names_them(rig, second):
    rig.provider.otherwise = second.otherwise = prose()
    for name in "abcd":
        rig.post(name)

    ready = rig.http.get("/ready")

    assert (ready.status_code, ready.json()["blocked_by"]) == (503, "misconfigured")
    assert "model-one" in ready.json()["reason"] and "model-two" in ready.json()["reason"]


@pytest.mark.parametrize(
    ("reply", "failed"),
    [
        (extracting(), []),
        (extracting(counts=False), []),
        (prose(), [["model", "two:"]]),
        (extracting(4096), [["context", "two:"]]),
        (extracting(4096, counts=False), [["context", "two:"]]),
        (simulated(Flaw.FINDS_NOTHING), [["model", "two:"]]),
        (simulated(Flaw.ALL_CONTRADICT), [["judge", "two:"]]),
    ],
    ids=["sound", "no usage", "prose", "cuts", "cuts with no usage", "empty", "bad judge"],
)
def test_doctor_live_tries_each_provider(rig, second, reply, failed):
    rig.provider.otherwise, second.otherwise = extracting(), reply

    assert [line.split()[1:3] for line in doctor(rig, "--live")] == failed
    assert len(rig.provider.calls) == 3


def test_doctor_live_says_how_much_is_grounded_and_how_well_it_judges(rig):
    rig.provider.otherwise = extracting()

    report = "\n".join(doctor(rig, "--live", "--model", "simulated", verdict=""))

    assert re.search(r"([1-9]) of its \1 statements are grounded", report)
    assert "note judge     simulated passes the control questions, and judges 1 of 3" in report
