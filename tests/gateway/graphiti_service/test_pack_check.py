"""`pack-check` against the real gateway, in front of scripted models."""

import json
import re

import pytest
from starlette.responses import JSONResponse
from typer.testing import CliRunner

from gateway.app import Gateway, create_app
from gateway.cli import app
from gateway.graphiti_service.pack_tasks import DATE_CASES, FACT_CASES
from gateway.local.processes import free_ports
from gateway.settings import Settings, SetupError
from tests.support.rig import MovableClock
from tests.support.scripted_provider import KEY, ScriptedProvider, completion, error
from tests.support.threads import Served, stop

KNOWN_ANSWERS = {
    case.new: {"duplicate_facts": case.duplicates, "contradicted_facts": case.contradicted}
    for case in FACT_CASES
} | {
    case.fact: {
        "valid_at": f"{case.valid_on}T00:00:00Z",
        "invalid_at": case.invalid_on and f"{case.invalid_on}T23:59:59Z",
    }
    for case in DATE_CASES
}


def model(with_a_pack=lambda answers: answers):
    """Knows every answer; `with_a_pack` says what becomes of them in a pack."""

    def reply(request):
        asked = re.findall(r"^(.*)\n</(?:NEW )?FACT>", request["messages"][-1]["content"], re.M)
        answers = [KNOWN_ANSWERS[fact] for fact in asked]
        packed = {f"task_{n}": answer for n, answer in enumerate(with_a_pack(answers))}
        return JSONResponse(completion(json.dumps(packed if len(asked) > 1 else answers[0])))

    return reply


@pytest.fixture
def provider(tmp_path, monkeypatch, request):
    scripted = ScriptedProvider()
    scripted.otherwise = model()
    provider_server = Served(scripted.app)
    [nobody] = free_ports(1)
    settings = Settings(
        gateway_state_dir=tmp_path / "state",
        neo4j_uri=f"bolt://127.0.0.1:{nobody}",
        graphiti_url=f"http://127.0.0.1:{nobody}",
        provider_base_url=f"{provider_server.url}/v1",
        provider_api_key=KEY,
        gateway_token="a-token",
        limit_calls=1000,
        pack_size=getattr(request, "param", 1),
    )
    gateway = Served(lambda: create_app(Gateway(settings, MovableClock())))
    monkeypatch.setenv("GATEWAY_URL", gateway.url)
    monkeypatch.setenv("GATEWAY_TOKEN", "a-token")
    monkeypatch.setenv("MODEL_NAME", "scripted")
    yield scripted
    stop(gateway, provider_server)


def pack_check(*arguments, typed=None):
    return CliRunner().invoke(app, ["pack-check", *arguments], input=typed, catch_exceptions=False)


def row(name, result):
    """Right, wrong, unanswered and calls."""
    cells = re.search(rf"^{name} +(\S+) \S+ +(\d+) +(\d+) +(\d+) ", result.output, re.M)
    return cells[1], *map(int, cells.groups()[1:])


@pytest.mark.parametrize("provider", [1, 6], indirect=True)
def test_it_spends_the_calls_it_announces_whatever_the_gateways_pack_size(provider):
    result = pack_check(typed="y\n")

    assert result.exit_code == 0
    assert "It costs 28 provider calls" in result.output
    assert len(provider.calls) == 28
    assert row("singly", result) == ("24/24", 0, 0, 24)
    assert row("packed", result) == ("24/24", 0, 0, 4)
    assert "6.0 times fewer calls" in result.output
    assert "PACK_SIZE=6 turns packing on" in result.output


def test_nothing_is_spent_without_a_yes(provider):
    pack_check(typed="\n")

    assert provider.calls == []


def test_the_options_set_the_model_and_the_price(provider):
    result = pack_check("--yes", "--model", "another", "--tasks", "8", "--size", "3")

    # The fourth task of each kind would be a pack of one.
    assert "It costs 8 provider calls" in result.output
    assert [call.request["model"] for call in provider.calls] == ["another"] * 8


def test_a_model_that_shifts_its_answers_by_one_task_gets_none_right(provider):
    provider.otherwise = model(with_a_pack=lambda answers: answers[1:] + answers[:1])

    result = pack_check("--yes")

    assert row("packed", result) == ("0/24", 24, 0, 4)
    assert "Leave packing off" in result.output


def test_a_pack_that_is_not_answered_saves_nothing(provider):
    provider.otherwise = model(with_a_pack=lambda answers: [])

    result = pack_check("--yes", "--tasks", "12")

    assert row("singly", result) == ("12/12", 0, 0, 12)
    assert row("packed", result) == ("0/12", 0, 12, 14)
    assert "saves no calls" in result.output


def test_a_model_that_is_always_wrong_earns_no_recommendation(provider):
    wrong = {"duplicate_facts": [9], "contradicted_facts": []}
    pack = {f"task_{n}": wrong for n in range(6)}
    replies = [pack, *[wrong] * 6] * 2
    provider.script.extend(JSONResponse(completion(json.dumps(reply))) for reply in replies)

    result = pack_check("--yes", "--tasks", "12")

    assert row("singly", result)[:2] == row("packed", result)[:2] == ("0/12", 12)
    assert "cannot judge packing" in result.output


def test_when_the_quota_ends_the_finished_packs_are_still_reported(provider):
    provider.script.extend([model()] * 9 + [error(402, "Insufficient credits.")])

    result = pack_check("--yes")

    assert result.exit_code == 1
    assert len(provider.calls) == 10
    assert "Stopped after 1 of 4 packs" in result.output
    assert row("packed", result) == ("6/6", 0, 0, 1)


@pytest.mark.parametrize(
    ("variables", "complaint"),
    [
        ({}, "--model or MODEL_NAME"),
        ({"MODEL_NAME": "any", "STRUCTURED_OUTPUT": "json_object"}, "STRUCTURED_OUTPUT"),
        ({"MODEL_NAME": "any"}, "No gateway answers"),
    ],
)
def test_what_is_missing_is_named_before_the_question(monkeypatch, variables, complaint):
    for name, value in {"GATEWAY_PORT": str(*free_ports(1)), **variables}.items():
        monkeypatch.setenv(name, value)

    with pytest.raises(SetupError, match=complaint):
        pack_check()
