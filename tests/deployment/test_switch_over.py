"""Both ways of docs/switch-over.md, from what two old importers left behind."""

import asyncio
import hashlib
import json
import re
import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from graphiti_core import Graphiti
from graphiti_core.embedder import EmbedderClient

from gateway.local.simulated_model import DIMENSIONS, embedding
from simulator.behaviour import Behaviour
from simulator.stack import SimulatedStack
from tests.support.deployment import ROOT, run_importer, write_note

TOKEN = "the-token"
VAULT = Path("vault")
CONFIG = {"vault": "vault", "allow_roots": ["Notes"], "youtube": {"notes": "vault/YouTube"}}
NOTES = {  # the old status, and how many episodes are really there
    "Landed": ("done", 1),
    "Edited since": ("done", 1),
    "Lost": ("done", 0),
    "Landed behind a 500": ("failed", 1),
    "Dropped on a 429": ("failed_permanent", 0),
    "Never tried": ("pending", 0),
}
VIDEOS = {"landed-0001": ("done", 1), "dropped-001": ("failed", 0)}
FACTS = """
MATCH ()-[f:RELATES_TO]->() RETURN f.fact AS fact, f.group_id AS group,
    size(f.fact_embedding) AS dimensions, f.invalid_at IS NULL AS holds
"""


def sha256(data):
    return hashlib.sha256(data).hexdigest()


def leave_old_notes(write):
    """Yields the name, description and text of each episode that the old importer has made."""
    with closing(sqlite3.connect("old-obsidian.db")) as old, old:
        old.execute("CREATE TABLE files (relative_path, content_hash, status)")
        for name, (status, episodes) in NOTES.items():
            path = f"Notes/{name}.md"
            digest = sha256((note := write(VAULT, path)).read_bytes())
            old.execute("INSERT INTO files VALUES (?, ?, ?)", (path, digest, status))
            key = sha256(f"obsidian|{path}|{digest}".encode())
            yield from [(name, key, note.read_text())] * episodes


def leave_old_videos(write, videos):
    with closing(sqlite3.connect("old-youtube.db")) as old, old:
        columns = "youtube_id, obsidian_path, content_hash, graphiti_status"
        old.execute(f"CREATE TABLE graphiti_import_queue ({columns})")
        for video, (status, episodes) in videos.items():
            text = (note := write(VAULT, f"YouTube/{video}.md")).read_text()
            note.write_text(f"---\nsource: https://youtu.be/{video}\n---\n{text}")
            row = (video, f"YouTube/{video}.md", sha256(note.read_bytes()), status)
            old.executemany(
                "INSERT INTO graphiti_import_queue VALUES (?, ?, ?, ?)", [row] * (episodes or 1)
            )
            yield from [(f"YouTube {video}", "", text)] * episodes


def documented_commands(heading):
    section = (ROOT / "docs/switch-over.md").read_text().split(f"\n## {heading}\n")[1]
    blocks = "".join(section.split("\n## ")[0].split("```")[1::2])
    commands = re.findall(r"^importer (.+)", blocks, re.MULTILINE)
    return [[Path(word).name for word in command.split()] for command in commands]


def importer(*command, exit_code=0):
    run_importer("--config", "importer.conf", *command, exit_code=exit_code)


def test_with_the_service_kept_every_note_and_video_is_in_the_graph_once(rig, monkeypatch):
    rig.restart(gateway_token=TOKEN)
    monkeypatch.setenv("GATEWAY_TOKEN", TOKEN)
    for name, key, _ in (*leave_old_notes(write_note), *leave_old_videos(write_note, VIDEOS)):
        content = name.removeprefix("YouTube ")
        rig.service.store({"name": name, "source_description": key, "content": content})
    edited = VAULT / "Notes/Edited since.md"  # only the old history ties this one to its episode
    edited.write_text(f"{edited.read_text()}\nAn afterthought.")
    Path("importer.conf").write_text(json.dumps({**CONFIG, "graphiti_url": rig.url}))

    for command in [*documented_commands("Keep your service"), ["run"]]:  # the last is the timer's
        importer(*command, exit_code=int(command == ["adopt", "old-obsidian.db"]))  # a lost note

    texts = [row["text"] for row in rig.cypher("MATCH (e:Episodic) RETURN e.content AS text")]
    copies = {
        name: sum(text == name or f"belongs to {name} alone" in text for text in texts)
        for name in (*NOTES, *VIDEOS)
    }
    assert copies == dict.fromkeys(copies, 1)
    assert len(rig.service.posts) == 5  # the four that were missing, and the edited one
    assert sum("An afterthought." in text for text in texts) == 1


class AnotherEmbedder(EmbedderClient):
    async def create(self, input_data):
        return embedding("".join(input_data))[::-1] * (1024 // DIMENSIONS)

    async def create_batch(self, input_data_list):
        return [await self.create([text]) for text in input_data_list]


def fact_of(name):
    return f"Pump{sha256(name.encode())[:4]} fills the Cistern in the early spring."


def write_prose(vault, path):
    note = vault / path
    note.parent.mkdir(parents=True, exist_ok=True)
    note.write_text(fact_of(note.stem))
    return note


async def write_with_stock_graphiti(neo4j_uri, episodes):
    stock, day = Graphiti(neo4j_uri, embedder=AnotherEmbedder()), datetime(2024, 3, 1, tzinfo=UTC)
    await stock.build_indices_and_constraints()
    for name, description, text in episodes:
        group = None if name == "Landed behind a 500" else "main"  # None is Graphiti's default
        await stock.add_episode(name, text, description, day, group_id=group)
    await stock.close()


def test_with_the_service_retired_a_stock_graph_is_searched_and_then_refreshed(
    tmp_path, neo4j_uri, cypher, monkeypatch, capsys
):
    videos = VIDEOS | {"twice-00001": ("done", 2)}
    old = [*leave_old_notes(write_prose), *leave_old_videos(write_prose, videos)]
    old.append(("By hand", "typed in", "The Rhine flows through Basel."))
    provider = Behaviour(window_seconds=0.1)
    settings = {"NEO4J_URI": neo4j_uri, "GATEWAY_TOKEN": TOKEN}
    stack = SimulatedStack(tmp_path / "stack", provider, settings)
    bundled_service = stack.programs.pop("graphiti")
    monkeypatch.setenv("OPENAI_BASE_URL", f"{stack.gateway_url}/v1")
    monkeypatch.setenv("OPENAI_API_KEY", TOKEN)
    monkeypatch.setenv("GATEWAY_TOKEN", TOKEN)
    config = {**CONFIG, "graphiti_url": stack.gateway_url, "group_id": "main", "min_chars": 0}
    Path("importer.conf").write_text(json.dumps(config))

    def search(words):
        found = stack.run_importer(
            "--vault", str(VAULT.absolute()), "search", "--group", "main", "--json", words
        )
        assert json.loads(found.stdout)["errors"] == {}, found.stdout
        return json.loads(found.stdout)

    with stack.running():
        asyncio.run(write_with_stock_graphiti(neo4j_uri, old))
        before = cypher(FACTS)
        assert {row["dimensions"] for row in before} == {1024}
        edited = VAULT / "Notes/Edited since.md"
        edited.write_text(f"{edited.read_text()}\n\nMason built the Barn long ago.")
        stack.processes.start(bundled_service)
        stack.processes.wait_until_listening("graphiti")
        stack.wait_until_ready()
        calls = len(stack.provider_calls())

        for command in documented_commands("Retire your service"):
            if command == ["run", "--limit", "1"]:
                assert len(stack.provider_calls()) == calls
            if command[0] == "refresh":  # the old facts answer, by today's embedder
                in_main = [row for row in cypher(FACTS) if row["group"] == "main"]
                assert {row["dimensions"] for row in in_main} == {DIMENSIONS}
                assert {row["fact"] for row in before} <= {row["fact"] for row in cypher(FACTS)}
                assert search(fact_of("Landed"))["facts"][0]["fact"] == fact_of("Landed")
            importer(*command, exit_code=int(command[0] == "adopt" and len(command) == 2))
        importer("run", "--wait")
        importer("verify")
        found = search(fact_of("twice-00001"))

    printed = capsys.readouterr().out
    assert "removed 1" in printed and "group 'main': 1 old episode not adopted" in printed
    names = [row["name"] for row in cypher("MATCH (e:Episodic) RETURN e.name AS name")]
    assert sorted(names) == sorted([*NOTES, *videos, "By hand"])
    after = cypher(FACTS)
    said = {*map(fact_of, (*NOTES, *videos)), "Mason built the Barn long ago.", old[-1][2]}
    assert sorted(row["fact"] for row in after) == sorted(said)
    assert {(r["group"], r["dimensions"], r["holds"]) for r in after} == {
        ("main", DIMENSIONS, True)
    }
    assert found["facts"][0]["notes"][0]["quote"] == fact_of("twice-00001")
