import asyncio
import json

import pytest
from prometheus_client import generate_latest
from starlette.responses import JSONResponse

from gateway.graphiti_service.extraction import sample
from gateway.graphiti_service.extraction.prompts import NOTE_GRAPHS, VERDICTS
from simulator.flaws import Flaw
from tests.support.scripted_provider import completion, cut_off, error, prose, simulated
from tests.support.virtual_time import in_virtual_time, open_door, open_pool

BUDGET = 4000


async def ask(door, prompt, given, output="json_schema"):
    request = prompt.request(given, "weak", BUDGET, output)
    return await door.http.post("/v1/chat/completions", json=request)


async def extract(door, number=0, output="json_schema"):
    [note] = sample.NOTES["notes"]
    return await ask(door, NOTE_GRAPHS, {"notes": [note | {"date": f"{2000 + number}"}]}, output)


def outcome(response):
    return response.headers["x-gateway-outcome"], response.json().get("error", {}).get("cause")


def costing(tokens, finish="stop"):
    def reply(request):
        content = json.loads(simulated()(request).body)["choices"][0]["message"]["content"]
        text = content if finish == "stop" else content[:50]
        return JSONResponse(completion(text, finish) | {"usage": {"completion_tokens": tokens}})

    return reply


@pytest.mark.parametrize("output", ["json_schema", "json_object"])
@pytest.mark.parametrize("flaw", [Flaw.FINDS_NOTHING, Flaw.INVENTS])
@in_virtual_time
async def test_a_useless_extraction_is_refused_in_either_mode(tmp_path, flaw, output):
    async with open_door(tmp_path) as door:
        door.otherwise = simulated(flaw)

        assert outcome(await extract(door, output=output)) == ("bad_output", "useless")


@in_virtual_time
async def test_an_answer_is_assessed_as_mended(tmp_path):
    async with open_door(tmp_path) as door:
        door.otherwise = JSONResponse(completion('Here:\n```json\n{"verdicts": [],}\n```'))

        assert outcome(await ask(door, VERDICTS, sample.QUESTIONS)) == ("bad_output", "useless")


@in_virtual_time
async def test_the_next_provider_makes_up_for_one_that_is_then_set_aside(tmp_path):
    async with open_pool(tmp_path, {"a": 'model = "empty"', "b": ""}) as door:
        door.always = {"a": simulated(Flaw.FINDS_NOTHING), "b": simulated()}

        outcomes = {outcome(await extract(door, number)) for number in range(6)}

        assert (outcomes, door.route) == ({("ok", None)}, "ababababbb")
        assert "The model empty is set aside" in door.statuses()[0].reason


@in_virtual_time
async def test_good_extractions_do_not_redeem_a_bad_judge(tmp_path):
    async with open_door(tmp_path) as door:
        door.otherwise = simulated(Flaw.ALL_THE_SAME)
        for number in range(4):
            assert outcome(await extract(door, number)) == ("ok", None)
            await ask(door, VERDICTS, sample.QUESTIONS | {"number": number})

        assert not door.statuses()[0].usable


@in_virtual_time
async def test_statements_are_counted_in_the_metrics_and_across_a_restart(tmp_path):
    async with open_door(tmp_path) as door:
        door.script = [simulated(Flaw.INVENTS), simulated()]
        await extract(door)
        metrics = generate_latest(door.gateway.provider.counters.registry).decode()
        await door.restart()

        counted = door.first.profiles.of("weak").statements
        assert counted.kept == counted.dropped > 0
        assert f'{{provider="default",result="dropped"}} {counted.dropped}.0' in metrics


@pytest.mark.parametrize(("tokens", "seconds", "load"), [(1000, 3, 0.25), (1000, 150, 0.5)])
@in_virtual_time
async def test_the_load_is_the_larger_share_of_budget_and_time(tmp_path, tokens, seconds, load):
    async with open_door(tmp_path) as door:
        door.otherwise, door.latency = costing(tokens), seconds

        assert float((await extract(door)).headers["x-gateway-load"]) == load


@in_virtual_time
async def test_a_host_that_stops_below_the_budget_sets_the_load_until_it_writes_more(tmp_path):
    async with open_door(tmp_path) as door:
        door.script = [costing(2000, "length"), costing(1000), costing(3000), costing(1000)]

        loads = [(await extract(door, n)).headers.get("x-gateway-load") for n in range(4)]

        assert loads == [None, "0.5000", "0.7500", "0.2500"]


async def classes(door, texts, **fields):
    return [(await door.call(text, **fields)).headers["x-gateway-outcome"] for text in texts]


@pytest.mark.parametrize(("reply", "sends"), [(prose(), 8), (error(400), 4)])
@in_virtual_time
async def test_a_model_that_spoils_four_requests_is_set_aside_by_name(tmp_path, reply, sends):
    async with open_door(tmp_path) as door:
        door.otherwise = reply

        assert (await classes(door, "abcdef"))[3:] == ["misconfigured"] * 3
        assert len(door.sent) == sends
        assert "simulated" in (await door.call()).json()["error"]["message"]
        assert not door.statuses()[0].usable


@in_virtual_time
async def test_its_trials_take_little_of_a_day(tmp_path):
    async with open_door(tmp_path) as door:
        door.otherwise = prose()
        for run in range(96):
            await classes(door, [f"{run}{note}" for note in "abcd"])
            await asyncio.sleep(900)

    assert len(door.sent) <= 18


@in_virtual_time
async def test_bad_notes_among_good_ones_and_their_retries_stop_nothing(tmp_path):
    async with open_door(tmp_path) as door:
        door.otherwise = lambda r: prose() if r["messages"][0]["content"].isupper() else None

        assert "misconfigured" not in await classes(door, "ABCxDEFyABCDEFz")


@in_virtual_time
async def test_answers_that_are_cut_off_do_not_count(tmp_path):
    async with open_door(tmp_path) as door:
        door.otherwise = cut_off()

        assert await classes(door, "abcde", temperature=0) == ["bad_output"] * 5
        assert len(door.sent) == 5


@in_virtual_time
async def test_good_prose_for_another_caller_does_not_redeem_the_model(tmp_path):
    async with open_door(tmp_path) as door:
        door.otherwise = prose()
        for text in "abcd":
            await door.call("Tell me a story.", response_format=None)
            await door.call(text)

        assert door.gateway.pool.refusal().kind == "misconfigured"
