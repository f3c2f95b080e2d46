"""The demo's edits. They are made in a vault of its own, since the user's is only read."""

import json
from pathlib import Path

from gateway.graph import demo as graph
from gateway.local.demo.stage import Stage, console, require

SERVER = """\
---
created: 2025-01-10
---
Atlas runs at Wolkenhof. Atlas has 16 GB.

The password of Atlas is Zaunkoenig.

Borealis watches Atlas, and calls for help when it stops.
"""
UPGRADE = "Atlas has 64 GB."


def follow_edits(demo: Stage) -> None:
    stage = _own_stage(demo)
    note = stage.vault / "Server.md"
    note.write_text(SERVER, "utf-8")
    (stage.vault / "2025-06-01.md").write_text(UPGRADE, "utf-8")
    stage.report("run")
    console.print("The demo has imported two notes of its own. The later one changes a value.")
    facts = _search(stage, "Atlas GB", limit=2)
    require(facts == {UPGRADE: "current", "Atlas has 16 GB.": "ended"}, "the old value holds.")
    require(_search(stage, "Atlas runs at", limit=1), "the value is not found to begin with.")

    console.print("\nIn Server.md, Wolkenhof is corrected to Serverwerk.")
    requests = _edit(stage, note, "Wolkenhof", "Serverwerk")
    facts = _search(stage, "Atlas runs at", limit=1)
    require(facts == {"Atlas runs at Serverwerk.": "current"}, "search has not followed the edit.")
    console.print(f"Search has followed, and Wolkenhof is nowhere. Requests: {requests}.")

    console.print("\nThe line with the password is deleted.")
    requests = _edit(stage, note, "The password of Atlas is Zaunkoenig.\n", "")
    require(not requests, "deleting a line called the provider.")
    console.print(f"It is gone from the facts, episodes and passages. Requests: {requests}.")
    stage.report("forget", "--yes", *(file.name for file in stage.vault.iterdir()))


def _own_stage(demo: Stage) -> Stage:
    folder = demo.stack.folder / "edits"
    (folder / "vault").mkdir(parents=True)
    settings = {"vault": "vault", "allow_roots": ["*"], "group_id": "edits", "min_chars": 10}
    (config := folder / "config.json").write_text(json.dumps(settings), "utf-8")
    options = ("--config", str(config), "--db", str(folder / "queue.sqlite3"))
    return Stage(demo.stack, folder / "vault", options)


def _edit(stage: Stage, note: Path, old: str, new: str) -> int:
    """Returns the requests that it took."""
    word, earlier = old.split()[-1].rstrip("."), len(stage.stack.provider_calls())
    require(stage.in_neo4j(graph.holders_of, word), f"{word} is not in Neo4j to begin with.")
    note.write_text(note.read_text("utf-8").replace(old, new), "utf-8")
    stage.command("run", "--wait")
    require(not stage.in_neo4j(graph.holders_of, word), f"{word} is still in Neo4j.")
    return len(stage.stack.provider_calls()) - earlier


def _search(stage: Stage, words: str, limit: int) -> dict[str, str]:
    """Shows the first facts with their quotes, and returns the status of each."""
    facts = stage.report("search", "--limit", "10", words)["facts"]
    wanted = [fact for fact in facts if all(word in fact["fact"] for word in words.split())][:limit]
    for fact in wanted:
        [note] = fact["notes"]
        console.print(f'  {fact["status"]:<8} {fact["fact"]:<24} {note["path"]}: "{note["quote"]}"')
    return {fact["fact"]: fact["status"] for fact in wanted}
