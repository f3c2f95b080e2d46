import pytest

from gateway.graphiti_service.embedders import LocalEmbedder
from gateway.settings import SetupError
from tests.support.episodes import episode
from tests.support.fetch import SMALL_EMBED_MODEL
from tests.support.neo4j_server import free_port


@pytest.fixture
async def local_service(start_service, monkeypatch):
    """Needs `python -m tests.support.fetch` to have run."""
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    return await start_service(embed_base_url=None, embed_model=SMALL_EMBED_MODEL)


async def test_the_local_model_finds_a_fact_by_meaning(local_service):
    await local_service.post("/episodes", json=episode("Tesla builds cars in Berlin.", "Cars"))
    await local_service.post("/episodes", json=episode("Mozart wrote operas in Vienna.", "Music"))

    reply = await local_service.post("/search", json={"query": "classical composer", "limit": 1})

    assert [fact["fact"] for fact in reply.json()["facts"]] == ["Mozart wrote operas in Vienna."]


async def test_a_change_of_model_is_named_and_blames_no_episode(service, local_service):
    await service.post("/episodes", json=episode())

    reply = await local_service.post("/episodes", json=episode(name="Again"))

    assert reply.status_code == 503
    assert "EMBED_MODEL" in reply.json()["error"]["message"]


async def test_an_endpoint_that_is_down_blames_no_episode(start_service):
    service = await start_service(embed_base_url=f"http://127.0.0.1:{free_port()}/v1")

    reply = await service.post("/episodes", json=episode())

    assert reply.status_code == 503
    assert "EMBED_BASE_URL" in reply.json()["error"]["message"]


def test_an_unknown_model_stops_the_start():
    with pytest.raises(SetupError, match="EMBED_MODEL"):
        LocalEmbedder("no/such-model")
