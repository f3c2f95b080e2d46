from gateway.web.guards import BEARER_CHALLENGE
from tests.support.episodes import episode


async def test_bad_input_is_422_and_names_the_field(service, provider):
    bad = {
        "name": "",
        "content": " \n",
        "source_description": 7,
        "reference_time": "0001-01-01T00:00:00+10:00",
        "group_id": "my vault",
    }

    for field, value in bad.items():
        reply = await service.post("/episodes", json={**episode(), field: value})
        assert reply.status_code == 422
        assert reply.json()["error"]["message"].startswith(field)
    assert provider.take_calls() == []


async def test_all_but_health_wants_the_token(service):
    del service.headers["authorization"]

    refused = [
        await service.post("/episodes", json=episode()),
        await service.post("/search", json={"query": "Rhine"}),
        await service.delete("/episodes/some-uuid"),
    ]

    assert {reply.headers["www-authenticate"] for reply in refused} == {BEARER_CHALLENGE}
    assert (await service.get("/health")).status_code == 200
