import os
import sys
from pathlib import Path

from mcp import Client, StdioServerParameters

from gateway.mcp.server import NOTE_CHARS, create_server
from gateway.settings import ClientSettings
from tests.support.documents import put
from tests.support.knowledge import fact

TOKEN = "the-gateways-token"


async def call(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    return ("error: " if result.is_error else "") + result.content[0].text


def in_process(rig, **options):
    return Client(create_server(ClientSettings(_env_file=None, gateway_url=rig.url), **options))


async def test_an_agent_searches_and_reads_over_stdio_with_the_token(rig, service):
    rig.restart(gateway_token=TOKEN)
    uuid = rig.service.store({"name": "Pump", "group_id": "notes"})
    put(rig, "Pump.md", "The pump hums. #garden", episodes=[uuid])
    put(rig, "Plan.md", "See [[Pump]].")
    service.facts = [{"uuid": fact(rig, "It is blue.", uuid)}]
    root = str(Path(__file__).parents[3])
    variables = os.environ | {"GATEWAY_URL": rig.url, "GATEWAY_TOKEN": TOKEN, "PYTHONPATH": root}
    command = StdioServerParameters(
        command=sys.executable, args=["-m", "gateway", "mcp"], env=variables
    )

    async with Client(command) as client:
        tools = (await client.list_tools()).tools
        found = await call(client, "search", query="humming", tag="garden")
        note = await call(client, "read_note", relative_path="Pump.md")
        status = await call(client, "status")

    assert [tool.name for tool in tools] == ["search", "read_note", "status"]
    assert all(tool.annotations.read_only_hint and "Use it" in tool.description for tool in tools)
    for part in ("1. Pump.md", "The pump hums.", "obsidian://open?", "- It is blue. [Pump.md]"):
        assert part in found
    assert "tags: garden\nbacklinks: Plan.md\n\nThe pump hums." in note
    assert "Facts come from 1 episodes" in status


async def test_a_long_note_comes_in_pages(rig):
    put(rig, "Long.md", "word " * (NOTE_CHARS // 5) + "The end.")
    async with in_process(rig) as client:
        first = await call(client, "read_note", relative_path="Long.md")
        rest = await call(client, "read_note", relative_path="Long.md", offset=NOTE_CHARS)
    assert f"offset={NOTE_CHARS}" in first
    assert ("The end." in first, rest.endswith("\nThe end.")) == (False, True)


async def test_a_server_for_one_group_reads_no_other_and_errors_say_what_is_wrong(rig):
    put(rig, "Theirs.md", "Pump", group_id="other")
    async with in_process(rig, only_group="notes") as client:
        assert "Nothing found" in await call(client, "search", query="pump")
        assert "'notes' alone" in await call(client, "search", query="pump", group_id="other")
        assert "no note at" in await call(client, "read_note", relative_path="Theirs.md")
        assert "since: must be a date" in await call(client, "search", query="pump", since="May")
        rig.stop_gateway()
        answer = await call(client, "status")
    assert answer.startswith("error: ")
    assert "No gateway answers" in answer
