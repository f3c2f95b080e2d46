import asyncio
from functools import partial

import pytest
from starlette.responses import JSONResponse

from gateway.failure import Failure
from gateway.graphiti_service.embedders import LocalEmbedder, RemoteEmbedder
from gateway.settings import SetupError
from tests.support.episodes import episode
from tests.support.fetch import SMALL_EMBED_MODEL
from tests.support.neo4j_server import free_port
from tests.support.scripted_door import note


@pytest.fixture
def start_local(start_service, monkeypatch):
    """Needs `python -m tests.support.fetch` to have run."""
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    return partial(start_service, embed_base_url=None, embed_model=SMALL_EMBED_MODEL)


async def test_the_local_model_finds_a_fact_by_meaning(start_local):
    local_service = await start_local()
    await local_service.post("/episodes", json=episode("Tesla builds cars in Berlin.", "Cars"))
    await local_service.post("/episodes", json=episode("Mozart wrote operas in Vienna.", "Music"))

    reply = await local_service.post("/search", json={"query": "classical composer", "limit": 1})

    assert [fact["fact"] for fact in reply.json()["facts"]] == ["Mozart wrote operas in Vienna."]


@pytest.mark.parametrize(
    ("model", "query", "passage"),
    [
        ("intfloat/multilingual-e5-large", "query: x", "passage: x"),
        ("nomic-embed-text:latest", "search_query: x", "search_document: x"),
        ("text-embedding-3-small", "x", "x"),
    ],
)
async def test_a_model_gets_the_prefixes_that_it_needs(door, model, query, passage):
    embedder = RemoteEmbedder(f"{door.url}/v1", None, model)
    await embedder.embed(["x"], "query")
    await embedder.create("x")
    assert door.embedded == [[query], [passage]]


async def test_an_endpoint_that_is_down_blames_no_episode(start_service):
    service = await start_service(embed_base_url=f"http://127.0.0.1:{free_port()}/v1")

    reply = await service.post("/episodes", json=episode())

    assert reply.status_code == 503
    assert "EMBED_BASE_URL" in reply.json()["error"]["message"]


def refusal(status, message="", **headers):
    return JSONResponse({"error": {"message": message}}, status, headers)


@pytest.mark.parametrize(
    ("message", "refusals"),
    [("batch size is invalid, it should not be larger than 10.", 1), ("Too many inputs.", 2)],
)
async def test_the_endpoints_batch_size_is_learned_and_kept(lean, door, message, refusals):
    door.embedding_reply = lambda texts: len(texts) > 10 and refusal(400, message)
    texts = [f"word{n}" for n in range(40)]

    replies = [await lean.post("/embed", json={"texts": texts}) for _ in range(2)]

    assert [len(reply.json()["vectors"]) for reply in replies] == [40, 40]
    assert sum(len(sent) > 10 for sent in door.embedded) == refusals


async def test_a_short_429_is_waited_out_and_a_long_one_blames_no_episode(lean, door):
    waits = ["0"]
    door.embedding_reply = lambda _: waits and refusal(429, **{"retry-after": waits.pop()})
    landed = await lean.post("/episodes", json=note("Anna KNOWS Tom"))
    waits.append("600")

    put_off = await lean.post("/episodes", json=note("Anna KNOWS Eva"))

    error = put_off.json()["error"]
    assert (landed.status_code, error["scope"], error["retry_after"]) == (201, "global", 600)


@pytest.mark.parametrize("reply", [refusal(500), refusal(429, **{"retry-after": "21"})])
async def test_a_text_is_not_held_for_long_or_repeated_after_an_error(door, reply):
    door.embedding_reply = lambda _: len(door.embedded) == 1 and reply

    with pytest.raises(Failure, match=str(reply.status_code)):
        await RemoteEmbedder(f"{door.url}/v1", None, "model").create("Quorbax")

    assert door.embedded == [["Quorbax"]]


async def test_passages_are_not_sent_again_once_the_gateway_has_left(lean, door):
    """Forgetting waits only for the gateway's request."""
    door.embedding_reply = lambda _: refusal(429, **{"retry-after": "2"})
    request = asyncio.create_task(lean.post("/embed", json={"texts": ["Quorbax"]}))
    while ["Quorbax"] not in door.embedded:
        await asyncio.sleep(0.01)

    request.cancel()
    await lean.post("/embed", json={"texts": ["later"]})  # it is held past the other's next send

    assert door.embedded.count(["Quorbax"]) == 1


def test_an_unknown_model_stops_the_start():
    with pytest.raises(SetupError, match="EMBED_MODEL"):
        LocalEmbedder("no/such-model")


async def test_local_texts_are_refused_where_the_embedder_is_remote(lean, door):
    reply = await lean.post("/embed", json={"texts": ["Quorbax"], "is_local": True})

    assert (reply.status_code, reply.json()["error"]["scope"]) == (400, "record")
    assert "Quorbax" not in str(door.embedded)
