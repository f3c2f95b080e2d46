"""Choosing a free model, and what a provider's list changes about a request."""

import asyncio
import json
from contextlib import asynccontextmanager

import pytest
from starlette.responses import JSONResponse

from gateway.common.tasks import in_background
from gateway.graphiti_service.extraction import sample
from gateway.graphiti_service.extraction.prompts import NOTE_GRAPHS
from gateway.monitoring.chooser import Chooser
from gateway.providers.catalogue import listings_in
from gateway.settings import ANY_FREE_MODEL, DAY
from simulator.catalogue import Model, find, model_objection
from simulator.flaws import Flaw
from tests.support.scripted_provider import error, simulated
from tests.support.virtual_time import in_virtual_time, open_door, open_pool

OPENROUTER = "https://openrouter.ai/api/v1"  # the transport opens no socket
NOTE = "Atlas runs at Hetzner. Atlas has a backup in Helsinki."
PAID = Model(id="paid", price="0.000002")


def serving(models):
    def reply(request):
        if not request:
            return JSONResponse({"data": [model.listed() for model in models]})
        if objection := model_objection(models, request):
            return error(*objection)
        return simulated(find(models, request["model"]).flaw)(request)

    return reply


def choosing(door):
    gateway = door.gateway
    choosers = (Chooser(one, gateway.provider, gateway.settings) for one in gateway.pool)
    return in_background(*(chooser.keep_choosing for chooser in choosers))


@asynccontextmanager
async def offering(folder, models, **settings):
    async with open_door(folder, provider_base_url=OPENROUTER, **settings) as door:
        door.otherwise = serving(models)
        async with choosing(door):
            yield door


async def extract(door, text=NOTE, model=ANY_FREE_MODEL):
    given = {"notes": [{"id": "1", "date": "2024-03-01", "text": text}]}
    request = NOTE_GRAPHS.request(given, model, 4000, "json_schema")
    return await door.http.post("/v1/chat/completions", json=request)


def chats(door):
    return [sent.request for sent in door.sent if sent.request]


def asked(door):
    """The model of each chat call, in capitals if it got the note."""
    return [r["model"].upper() if "Hetzner" in json.dumps(r) else r["model"] for r in chats(door)]


@in_virtual_time
async def test_the_first_free_model_that_passes_gets_the_note_and_is_remembered(tmp_path):
    models = [
        PAID,
        Model(id="openrouter/free"),
        Model(id="prose", structured_outputs=False),
        Model(id="trains", trains=True),
        Model(id="agents", for_agents=True),
        Model(id="busy", is_busy=True),
        Model(id="empty", flaw=Flaw.FINDS_NOTHING),
        Model(id="judge", flaw=Flaw.ALL_THE_SAME),
        Model(id="good"),
        Model(id="spare"),
    ]
    async with offering(tmp_path, models) as door:
        assert (await extract(door)).status_code == 200
        assert door.gateway.pool.refusal() is None
    tried = ["trains", "agents", "busy", "empty", "judge", "judge", "good", "good"]
    assert asked(door) == [*tried, "GOOD"]

    async with offering(tmp_path, models) as door:
        await extract(door)

        assert (asked(door), door.statuses()[0].chosen_model) == (["GOOD"], "good")


@pytest.mark.parametrize(
    "change",
    [{"id": "another", "price": "1"}, {"trains": True}, {"price": "0.000001"}],
    ids=["withdrawn", "trains", "costs money"],
)
@in_virtual_time
async def test_a_call_goes_on_to_the_next_model_when_the_chosen_one_is_gone(tmp_path, change):
    models = [Model(id="first"), Model(id="second")]
    async with offering(tmp_path, models) as door:
        await extract(door)
        models[0] = models[0].model_copy(update=change)
        door.sent.clear()

        assert (await extract(door)).status_code == 200
        assert asked(door) == ["FIRST", "second", "second", "SECOND"]


@in_virtual_time
async def test_an_old_list_is_read_again_before_a_note_is_sent(tmp_path):
    models = [Model(id="first")]
    async with offering(tmp_path, models) as door:
        await extract(door)
        models[0] = Model(id="first", price="0.000001")
        await asyncio.sleep(4000)
        door.sent.clear()

        assert ((await extract(door)).status_code, asked(door)) == (503, [])


@pytest.mark.parametrize("change", [{"flaw": Flaw.INVENTS}, {"is_busy": True}], ids=str)
@in_virtual_time
async def test_a_model_that_keeps_failing_makes_way_and_needs_no_person(tmp_path, change):
    models = [Model(id="first"), Model(id="second")]
    async with offering(tmp_path, models) as door:
        await extract(door)
        models[0] = models[0].model_copy(update=change)
        outcomes = []
        for number in range(6):
            reply = await extract(door, f"{NOTE} Atlas has {number} disks.")
            outcomes.append(reply.headers["x-gateway-outcome"])
            await asyncio.sleep(300)

        assert (outcomes[-1], asked(door)[-1]) == ("ok", "SECOND")
        assert "misconfigured" not in outcomes


@in_virtual_time
async def test_the_same_notes_set_only_one_model_aside(tmp_path):
    models = [Model(id="first"), Model(id="second")]
    async with offering(tmp_path, models) as door:
        for index in range(len(models)):
            await extract(door)
            models[index] = models[index].model_copy(update={"flaw": Flaw.INVENTS})
            for number in range(4):
                await extract(door, f"{NOTE} Atlas has {number} disks.")
        models[1] = Model(id="second")

        assert ((await extract(door)).status_code, asked(door)[-1]) == (200, "SECOND")


@in_virtual_time
async def test_resume_chooses_again_at_once_and_does_not_just_call_the_provider_usable(tmp_path):
    async with offering(tmp_path, [Model(id="trains", trains=True)]) as door:
        await extract(door)
        door.gateway.pool.resume()
        await asyncio.sleep(5)

        assert asked(door) == ["trains", "trains"]
        assert "No free model" in door.gateway.pool.first.catalogue.block.message


@in_virtual_time
async def test_trials_take_ten_requests_of_a_day_at_most_and_go_on_the_next(tmp_path):
    models = [*(Model(id=f"m{n}", trains=True) for n in range(12)), Model(id="good")]
    spent = 0
    for _ in range(3):
        async with offering(tmp_path, models) as door:
            await extract(door)
            await door.http.post("/admin/resume", json={})
            assert "trial requests are spent" in (await extract(door)).text
            spent += len(chats(door))
    assert spent == 9  # the tenth alone could not show that a model extracts and judges

    async with offering(tmp_path, models) as door:
        await asyncio.sleep(DAY + 60)
        await extract(door)

        assert asked(door) == ["m9", "m10", "m11", "good", "good", "GOOD"]


@in_virtual_time
async def test_a_spent_quota_or_a_bad_key_is_not_held_against_a_model(tmp_path):
    async with offering(tmp_path, [Model(id="only")]) as door:
        day_is_spent = error(429, "Rate limit exceeded: free-models-per-day.", retry_after=7200)
        door.script = [door.otherwise, day_is_spent]
        assert (await extract(door)).json()["error"]["class"] == "quota_exhausted"
        await asyncio.sleep(7300)
        door.script = [door.otherwise, error(401)]
        assert (await extract(door)).json()["error"]["class"] == "auth"
        await asyncio.sleep(100)

        assert (await extract(door)).status_code == 200


@in_virtual_time
async def test_with_none_left_the_choices_are_laid_out_and_the_first_of_them_works(tmp_path):
    models = [PAID, Model(id="trains", trains=True), Model(id="busy", is_busy=True)]
    report = {"last_run_at": 1, "queue": {}, "tokens_in": 4_000_000, "tokens_out": 1_000_000}
    async with offering(tmp_path, models, model_name=ANY_FREE_MODEL) as door:
        await door.http.post("/importer/report", json=report)
        failure = (await extract(door)).json()["error"]

        assert (failure["class"], asked(door)) == ("misconfigured", ["trains", "busy"])
        for words in ("1 is only at hosts", "1 is busy", "$10.00", "another provider", "Ollama"):
            assert words in failure["message"]
        assert failure["message"] in door.statuses()[0].reason
        assert (await extract(door, model="paid")).status_code == 200

    allowing = failure["message"].partition("PROVIDER_EXTRA_BODY=")[2].strip("'")
    async with offering(tmp_path, models, provider_extra_body=allowing) as door:
        assert (await extract(door)).status_code == 200


@in_virtual_time
async def test_a_pool_goes_on_to_the_next_provider_when_no_free_model_is_left(tmp_path):
    async with open_pool(tmp_path, {"a": "", "b": 'model = "named"'}) as door, choosing(door):
        door.always = {"a": serving([Model(id="trains", trains=True)]), "b": simulated()}

        assert (await extract(door)).headers["x-gateway-provider"] == "b"
        assert asked(door) == ["trains", "NAMED"]


@pytest.mark.parametrize(
    "change",
    [
        {"pricing": {"prompt": "-1", "completion": "-1"}},
        {"pricing": {"prompt": "0", "completion": "0", "request": "0.01"}},
        {"pricing": {"prompt": "0", "completion": "0", "overrides": [{"prompt": "1"}]}},
        {"pricing": {"prompt": "0"}},
        {"pricing": None},
        {"architecture": {"output_modalities": ["text", "audio"]}},
        {"id": "two\nlines"},
    ],
    ids=str,
)
def test_a_model_that_may_cost_money_or_is_listed_oddly_is_no_candidate(change):
    listed = listings_in({"data": [Model(id="odd").listed() | change, Model(id="m").listed(), 7]})

    assert [m.id for m in listed.values() if m.is_free and m.can_extract] == ["m"]


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (Model(id="m", for_agents=True), "reserved for the agent apps"),
        (Model(id="m", structured_outputs=False), "take `require_parameters`"),
    ],
)
@in_virtual_time
async def test_a_named_models_refusal_is_given_its_true_cause(tmp_path, model, cause):
    requiring = '{"provider": {"require_parameters": true}}'
    async with offering(tmp_path, [model], provider_extra_body=requiring) as door:
        failure = (await extract(door, model="m")).json()["error"]

        assert (failure["class"], cause in failure["message"]) == ("misconfigured", True)
        assert cause in door.statuses()[0].reason


@pytest.mark.parametrize(
    ("listed", "temperature", "reasoning"),
    [
        (Model(id="m").listed(), 0, None),
        (Model(id="m", thinks=True).listed(), None, {"effort": "low"}),
        (
            Model(id="m", thinks=True).listed() | {"reasoning": {"default_enabled": False}},
            None,
            None,
        ),
        (
            Model(id="m", thinks=True).listed()
            | {"reasoning": {"supported_efforts": ["max", "high", "none"]}},
            None,
            {"effort": "high"},
        ),
        (Model(id="m").listed() | {"supported_parameters": ["structured_outputs"]}, None, None),
    ],
)
@in_virtual_time
async def test_the_list_decides_on_thinking_and_temperature(
    tmp_path, listed, temperature, reasoning
):
    async with open_door(tmp_path) as door:
        door.script, door.otherwise = [JSONResponse({"data": [listed]})], simulated()
        await door.first.probe.probe()
        await extract(door, model="m")

    [request] = chats(door)
    assert (request.get("temperature"), request.get("reasoning")) == (temperature, reasoning)


@in_virtual_time
async def test_without_a_list_an_answer_shows_that_the_model_thinks(tmp_path):
    def thinking(request):
        if "reasoning_effort" in request:
            return error(400, "`reasoning_effort` must be one of `none` or `default`")
        usage = {"completion_tokens_details": {"reasoning_tokens": 6000}}
        return JSONResponse(json.loads(simulated()(request).body) | {"usage": usage})

    async with open_door(tmp_path) as door:
        door.otherwise = thinking
        replies = [await extract(door, sample.NOTE, model) for model in ("m", "m", "m", "gemini-3")]

    assert {reply.status_code for reply in replies} == {200}
    assert [(r.get("temperature"), r.get("reasoning_effort")) for r in chats(door)] == [
        *((0, None), (None, "low"), (None, None), (None, None)),
        *((None, "low"), (None, None)),
    ]
