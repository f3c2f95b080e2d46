"""The transport is scripted, so nothing reaches OpenRouter."""

import json

import pytest

from tests.support.scripted_provider import error
from tests.support.virtual_time import in_virtual_time, open_door

OPENROUTER = "https://openrouter.ai/api/v1"
NO_HOST = error(404, "No endpoints found matching your data policy (Free model training).")


@pytest.mark.parametrize(
    ("extra_body", "sent"),
    [
        ({}, {"data_collection": "deny"}),
        ({"provider": {"zdr": True}}, {"zdr": True, "data_collection": "deny"}),
        ({"provider": None}, {"data_collection": "deny"}),
        ({"provider": {"data_collection": "allow"}}, {"data_collection": "allow"}),
    ],
)
@in_virtual_time
async def test_only_the_operator_can_let_hosts_train_on_notes(tmp_path, extra_body, sent):
    settings = {"provider_base_url": OPENROUTER, "provider_extra_body": json.dumps(extra_body)}
    async with open_door(tmp_path, **settings) as door:
        await door.call(provider={"data_collection": "allow"})
        await door.http.post("/v1/embeddings", json={"model": "m", "input": "A note."})

    assert door.sent[0].request["provider"] == sent
    assert door.sent[1].request["provider"] == {"data_collection": sent["data_collection"]}


@in_virtual_time
async def test_with_no_host_left_the_message_gives_a_line_that_allows_them(tmp_path):
    async with open_door(tmp_path, provider_base_url=OPENROUTER) as door:
        door.otherwise = NO_HOST
        failure = (await door.call()).json()["error"]
        assert (failure["class"], failure["scope"]) == ("misconfigured", "global")
        assert "train on them" in failure["message"]
        assert failure["message"] in door.statuses()[0].reason

        value = failure["message"].partition("PROVIDER_EXTRA_BODY=")[2].strip("'")
        door.settings["provider_extra_body"] = value
        await door.restart()
        still_refused = (await door.call()).json()["error"]["message"]

    assert door.sent[1].request["provider"] == {"data_collection": "allow"}
    assert "privacy settings" in still_refused
