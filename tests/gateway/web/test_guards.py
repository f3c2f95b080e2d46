import pytest

from tests.support.scripted_provider import chat
from tests.support.virtual_time import in_virtual_time, open_door

TOKEN = "the-gateways-token"
CHAT = "/v1/chat/completions"


@pytest.mark.parametrize("path", [CHAT, "/episodes", "/documents", "/admin/resume", "/search"])
@pytest.mark.parametrize(
    "offered", ["", "Bearer", "Bearer wrong", f"Bearer {TOKEN}x", b"Bearer \xe4"]
)
@in_virtual_time
async def test_both_doors_want_the_token(tmp_path, path, offered):
    async with open_door(tmp_path, gateway_token=TOKEN) as door:
        refused = await door.http.post(path, json=chat(), headers={"authorization": offered})

    assert (refused.status_code, refused.json()["error"]["scope"], door.sent) == (401, "global", [])


@in_virtual_time
async def test_the_token_opens_a_door_as_bearer_and_not_as_a_browsers_password(tmp_path):
    async with open_door(tmp_path, gateway_token=TOKEN) as door:
        bearer = await door.http.post(
            CHAT, json=chat(), headers={"authorization": f"bearer {TOKEN}"}
        )
        basic = await door.http.post(CHAT, json=chat(), auth=("", TOKEN))

    assert (bearer.status_code, basic.status_code) == (200, 401)


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"host": "localhost:8644", "content-type": "Application/JSON; charset=utf-8"}, 200),
        ({"host": "[::1]:8644"}, 200),
        ({"host": "rebound.example"}, 403),
        ({"host": "127.0.0.1.rebound.example"}, 403),
        ({"host": "[broken"}, 403),
        ({"origin": "http://localhost:3000"}, 403),
        ({"origin": "null"}, 403),
        ({"sec-fetch-site": "cross-site"}, 403),
        ({"content-type": "text/plain"}, 415),
    ],
)
@in_virtual_time
async def test_without_a_token_no_web_page_gets_in(tmp_path, headers, status):
    async with open_door(tmp_path) as door:
        response = await door.http.post(CHAT, json=chat(), headers=headers)

    assert (response.status_code, len(door.sent)) == (status, status == 200)
