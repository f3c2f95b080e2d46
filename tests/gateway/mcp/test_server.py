import json
import re
import sys
from contextlib import asynccontextmanager
from pathlib import Path

import httpx2
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from gateway.mcp.server import create_server
from gateway.settings import ClientSettings
from shared.answers import NOTE_CHARS
from tests.support.documents import put
from tests.support.knowledge import entity, fact, note

ROOT = Path(__file__).parents[3]
TOKEN = "gateway-test-token"
READING = ["search", "entity", "path", "changes", "read_note", "review", "status"]


async def call(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    return ("error: " if result.is_error else "") + result.content[0].text


def in_process(rig, **options):
    return Client(create_server(ClientSettings(_env_file=None, gateway_url=rig.url), **options))


def over_stdio(*arguments, **variables):
    command = ["-m", "gateway", *arguments]
    variables["PYTHONPATH"] = str(ROOT)
    return Client(StdioServerParameters(command=sys.executable, args=command, env=variables))


@asynccontextmanager
async def over_http(rig, **options):
    headers = {"authorization": f"Bearer {TOKEN}", "host": "notes.example"}
    async with (
        httpx2.AsyncClient(headers=headers, timeout=60, trust_env=False) as http,
        Client(streamable_http_client(f"{rig.url}/mcp", http_client=http), **options) as client,
    ):
        yield client


@pytest.fixture
def pump(rig):
    uuid = note(rig, "Pump.md", "The pump hums. #garden", date="2025-03-01")
    put(rig, "Plan.md", "See [[Pump]].")
    fact(rig, "The pump is blue.", uuid, ends=["Pump"], end="2999-01-01", quote="It is\nblue.")
    fact(rig, "The pump was red.", uuid, ends=["Pump"], end="2020-01-01")
    fact(rig, "It feeds the pond.", uuid, ends=["Pump", "Pond"], start="2021-01-01")


@pytest.fixture
def foreign_env():
    Path(".env").write_text("GATEWAY_TOKEN_FILE=that-of-another-project\n")


async def test_the_readmes_sample_finds_the_token_from_any_folder(rig, pump, foreign_env, tmp_path):
    state = tmp_path / ".local/state/graphiti-gateway"
    rig.restart(gateway_token=None, gateway_state_dir=state)
    readme = (ROOT / "README.md").read_text()
    sample = json.loads(re.search(r'```json\n(\{\s*"mcpServers".*?)```', readme, re.DOTALL)[1])
    [server] = sample["mcpServers"].values()

    async with over_stdio(*server["args"], GATEWAY_URL=rig.url, HOME=str(tmp_path)) as client:
        tools = (await client.list_tools()).tools
        found = await call(client, "search", query="humming", tag="garden")
        text = await call(client, "read_note", relative_path="Pump.md")
        status = await call(client, "status")

    assert [tool.name for tool in tools] == READING
    assert all(tool.annotations.read_only_hint and "Use it" in tool.description for tool in tools)
    for part in ("[1] Pump.md", "The pump hums.", "obsidian://open?"):
        assert part in found
    assert "tags: garden\nbacklinks: Plan.md\n\nThe pump hums." in text
    assert "Facts come from 1 episodes" in status


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_the_gateway_serves_the_tools_behind_its_token(rig, pump, mode):
    rig.restart(gateway_token=TOKEN)
    async with over_http(rig, mode=mode) as client:
        assert [tool.name for tool in (await client.list_tools()).tools] == READING
        assert "It feeds the pond." in await call(client, "entity", name="pond", as_of="")
    assert rig.http.post("/mcp", json={}, headers={"authorization": ""}).status_code == 401
    assert rig.http.get("/mcp").status_code == 405
    async with in_process(rig) as client:
        assert "GATEWAY_TOKEN in this MCP server's `env`" in await call(client, "changes")


async def test_answers_have_dates_and_quotes_and_say_when_there_is_more(rig, pump):
    entity(rig, "Pump house", uuid="house", summary="A shed.")
    async with in_process(rig) as client:
        known = await call(client, "entity", name="pump", limit=2)
        then = await call(client, "entity", name="pump", as_of="2019-01-01")
        path = await call(client, "path", **{"from": "Pond", "to": "pump"})
        changes = await call(client, "changes", since="2024-01-01", offset=1, limit=1)
        assert "- Pump (3 facts)" in await call(client, "entity")
        assert "Pump house\nA shed." in await call(client, "entity", name="house")
        assert "No entity is called 'Ben'" in await call(client, "entity", name="Ben")

    assert known.splitlines() == [
        "Pump",
        "Its note: Pump.md | 2025-03-01",
        "Linked from:",
        "- Plan.md | 1970-01-01",
        "Facts:",
        "- The pump is blue. (until 2999-01-01) [Pump.md | 2025-03-01]",
        '  "It is blue."',
        "- It feeds the pond. (since 2021-01-01) [Pump.md | 2025-03-01]",
        "[1 more facts. Ask again with offset 2.]",
        "Connected to: Pond",
        "Mentioned in:",
        "- Pump.md | 2025-03-01",
        "The name also fits these. Give the uuid as the name to read one:",
        "- Pump house (0 facts, uuid house) A shed.",
    ]
    assert ("was red. (until 2020-01-01)" in then, "pond" in then.lower()) == (True, False)
    assert path.startswith("Pond > Pump\n- It feeds the pond.")
    assert changes.startswith("Since 2024-01-01: 2 notes, 3 facts.\nNotes:\n- added 2")
    assert "- learned 2025-01-01: " in changes


async def test_an_empty_argument_counts_as_left_out(rig, pump):
    async with in_process(rig, only_group="notes") as client:
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        for name, needed in {
            "search": {"query": "pump"},
            "entity": {"name": "pump"},
            "path": {"from": "pump", "to": "pond"},
            "changes": {"since": "2024-01-01"},
            "read_note": {"relative_path": "Pump.md"},
        }.items():
            plain = await call(client, name, **needed)
            assert "Pump.md" in plain
            for empty in ("", " ", None):
                every = dict.fromkeys(tools[name].input_schema["properties"], empty)
                assert await call(client, name, **every | needed) == plain


async def test_an_unknown_argument_is_named(rig, pump):
    async with in_process(rig) as client:
        refused = await call(client, "search", query="pump", folder="Work")
    assert refused.startswith("error: ")
    assert "search has no folder. It takes: query, " in refused


async def test_a_note_is_read_by_its_name_and_an_entity_shows_its_own(rig, pump):
    for path in ("A/Index.md", "B/Index.md"):
        put(rig, path, "Text")
    async with in_process(rig) as client:
        assert "The pump hums." in await call(client, "read_note", relative_path="[[pump]]")
        assert "A/Index.md; B/Index.md" in await call(client, "read_note", relative_path="Index")
        assert "Its note: Plan.md" in await call(client, "entity", name="plan")


async def test_search_lists_tasks_without_a_query(rig):
    put(rig, "Van.md", "- [ ] Wash it\n- [x] Change the tyres\n- [ ] Sell it")
    async with in_process(rig) as client:
        listed = await call(client, "search", task="open")
        for wanted in ("status:active", ["status:active", "a:b"]):
            assert "No note passes" in await call(client, "search", property=wanted)
    assert ["Wash it" in listed, "Sell it" in listed, "tyres" in listed] == [True, True, False]


async def test_an_inbox_adds_remember(tmp_path):
    (inbox := tmp_path / "Inbox").mkdir()
    async with over_stdio("mcp", "--inbox", "~/Inbox", HOME=str(tmp_path)) as client:
        saved = await call(client, "remember", title="../Tea", text="Nora likes tea.")
        assert (inbox / "Tea.md").read_text().endswith("# ../Tea\n\nNora likes tea.\n")
        private = await call(client, "remember", title="Pin", text="It is 1234. #private")
        copy = await call(client, "remember", title="Tea (conflicted copy)", text="Green.")
        inbox.rename(tmp_path / "Unmounted")
        failed = await call(client, "remember", title="Tea", text="Green.")
    assert saved.startswith("Saved as Tea.md")
    assert re.match("error: .*never be found: its tag #private", private)
    assert re.match("error: .*never be found: it is a conflict copy", copy)
    assert "Nothing was saved" in failed


async def test_a_long_note_comes_in_pages(rig):
    put(rig, "Long.md", "word " * (NOTE_CHARS // 5) + "The end.")
    async with in_process(rig) as client:
        first = await call(client, "read_note", relative_path="Long.md")
        rest = await call(client, "read_note", relative_path="Long.md", offset=NOTE_CHARS)
    assert f"offset {NOTE_CHARS}" in first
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
