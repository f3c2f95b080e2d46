import json

import httpx

from gateway.graphiti_service.extraction.prompts import NOTE_GRAPHS
from gateway.local.demo.provider import Provider


def test_the_first_call_is_told_to_wait_and_the_second_is_answered():
    given = {"notes": [{"id": "1", "date": "2025-01-01", "text": "Atlas has 16 GB."}]}
    request = NOTE_GRAPHS.request(given, "simulated", 1000, "json_schema")
    with Provider().running() as provider, httpx.Client(trust_env=False) as client:
        url = f"{provider.url}/chat/completions"
        refusal, reply = (client.post(url, json=request) for _ in range(2))
        vectors = client.post(f"{provider.url}/embeddings", json={"input": ["a", "b"]})

    [note] = json.loads(reply.json()["choices"][0]["message"]["content"])["notes"]
    assert (refusal.status_code, refusal.headers["retry-after"]) == (429, "1")
    assert [fact["fact"] for fact in note["facts"]] == ["Atlas has 16 GB."]
    assert (len(vectors.json()["data"]), len(provider.calls)) == (2, 2)
