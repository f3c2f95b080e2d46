import time

import httpx
import openai
import pytest

from gateway.failure import Failure
from gateway.providers.classify.outcomes import classify
from gateway.providers.classify.output import Wanted
from gateway.providers.classify.replies import Reply
from simulator import record
from simulator.app import Simulator
from simulator.behaviour import Behaviour, Fault
from tests.support.in_process import serving

KEY = Behaviour().key
SCHEMA = {"type": "object", "properties": {"title": {"type": "string"}}, "required": ["title"]}
CHAT = {
    "model": "simulated",
    "messages": [{"role": "user", "content": "Hello"}],
    "response_format": {"type": "json_schema", "json_schema": {"name": "Answer", "schema": SCHEMA}},
}
CLASSES = {
    "rate_limited": [Fault.WINDOW_FULL, Fault.UPSTREAM_LIMITED, Fault.LIMITED_INSIDE_200],
    "quota_exhausted": [Fault.DAY_SPENT, Fault.NO_CREDIT],
    "auth": [Fault.BAD_KEY],
    "misconfigured": [Fault.NO_SUCH_MODEL],
    "unavailable": [Fault.BAD_GATEWAY, Fault.ONLY_PADDING, Fault.PLAIN_400],
    "rejected": [Fault.MODERATED, Fault.TOO_LARGE],
    "bad_output": [Fault.EMPTY, Fault.CUT_OFF, Fault.OFF_SCHEMA, Fault.PROSE],
    "ok": [Fault.FENCED, None],
}


@pytest.fixture
async def client(tmp_path):
    transport = httpx.ASGITransport(Simulator(log=tmp_path / "log"))
    headers = {"authorization": f"Bearer {KEY}"}
    async with httpx.AsyncClient(transport=transport, base_url="http://s", headers=headers) as made:
        yield made


@pytest.mark.parametrize(
    ("fault", "kind"), [(fault, kind) for kind, faults in CLASSES.items() for fault in faults]
)
async def test_each_fault_is_of_the_class_that_it_stands_for(client, fault, kind):
    await client.post("/control", json={"outage": fault})

    sent = await client.post("/v1/chat/completions", json=CHAT)

    reply = Reply(sent.status_code, dict(sent.headers), sent.content)
    outcome = classify(reply, Wanted.by(CHAT), time.time())
    assert (outcome.kind if isinstance(outcome, Failure) else "ok") == kind


async def test_the_log_holds_the_refused_call_with_the_reset_that_it_was_told(client, tmp_path):
    replies = [await client.post("/v1/chat/completions", json=CHAT) for _ in range(17)]

    calls = record.chat_calls(tmp_path / "log")
    told = replies[-1].json()["error"]["metadata"]["headers"]["X-RateLimit-Reset"]
    assert [call.status for call in calls] == [200] * 16 + [429]
    assert calls[-1].reset_at == pytest.approx(int(told) / 1000, abs=0.002)
    assert (record.most_in_a_window(calls, 60), record.most_at_once(calls)) == (17, 1)


@pytest.mark.parametrize(
    ("limit", "kind"), [("minute_tokens", "rate_limited"), ("day_tokens", "quota_exhausted")]
)
async def test_a_call_whose_budget_would_pass_a_token_limit_is_refused(client, limit, kind):
    await client.post("/control", json={limit: 102})

    first, second = [
        await client.post("/v1/chat/completions", json={**CHAT, "max_tokens": 100}) for _ in "ab"
    ]

    outcome = classify(Reply(second.status_code, {}, second.content), Wanted(), time.time())
    assert (first.status_code, outcome.kind) == (200, kind)


async def test_a_changed_key_locks_the_old_one_out(client):
    before = await client.get("/v1/key")
    await client.post("/control", json={"key": "another"})

    after = await client.get("/v1/models")

    assert (before.status_code, after.status_code) == (200, 401)


async def test_openais_own_client_reads_both_kinds_of_stream():
    async with (
        serving(Simulator()) as url,
        openai.AsyncOpenAI(base_url=f"{url}/v1", api_key=KEY) as sdk,
    ):
        chunks = await sdk.chat.completions.create(**CHAT, stream=True)
        chat = "".join([chunk.choices[0].delta.content or "" async for chunk in chunks])
        events = await sdk.responses.create(model="simulated", input="Hello", stream=True)
        last = [event async for event in events][-1]

    assert chat == '{"title": ""}'
    assert last.response.output_text == "A simulated answer to: Hello"
