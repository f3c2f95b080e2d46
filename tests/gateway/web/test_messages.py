import json

import pytest

from tests.support.scripted_provider import chat
from tests.support.virtual_time import in_virtual_time, open_door

JSON = {"content-type": "application/json"}


async def endless():
    while True:
        yield b" " * 2**20


@pytest.mark.parametrize("path", ["/v1/chat/completions", "/episodes", "/documents"])
@pytest.mark.parametrize(
    ("body", "status", "named"),
    [
        (lambda: b"", 400, "not valid JSON"),
        (lambda: b"[1]", 400, "JSON object"),
        (lambda: b'{"name": NaN}', 400, "not valid JSON"),
        (lambda: b'{"name": "\\ud800"}', 400, "not valid JSON"),
        (lambda: b'{"name": "\xe4"}', 400, "unicode"),
        (lambda: b'{"name": ' + b"[" * 100_000, 400, "recursion limit"),
        (lambda: b" " * (16 * 2**20 + 1), 413, "16 MiB"),
        (endless, 413, "16 MiB"),
    ],
)
@in_virtual_time
async def test_a_bad_body_is_refused_by_name(tmp_path, path, body, status, named):
    async with open_door(tmp_path) as door:
        response = await door.http.post(path, content=body(), headers=JSON)

    assert (response.status_code, door.sent) == (status, [])
    assert named in response.json()["error"]["message"]


@in_virtual_time
async def test_a_body_from_a_file_with_a_bom_is_read_like_a_clean_one(tmp_path):
    async with open_door(tmp_path) as door:
        body = json.dumps(chat()).encode("utf-8-sig")
        await door.http.post("/v1/chat/completions", content=body, headers=JSON)

    assert door.sent[0].request == chat()


@pytest.mark.parametrize(
    "path", ["/v1/completions", "/v1/key", "/v1/models/x", "/clear", "/episodes/"]
)
@in_virtual_time
async def test_any_other_route_is_404(tmp_path, path):
    async with open_door(tmp_path) as door:
        response = await door.http.post(path, json={})

    assert (response.status_code, door.sent) == (404, [])
