"""What the demo shows. Each step checks its claim, in Neo4j or in the provider's own log."""

import json
from pathlib import Path, PurePosixPath

from gateway.graph import demo as graph
from gateway.local.demo import questions
from gateway.local.demo.provider import WINDOW_SECONDS
from gateway.local.demo.stage import Stage, console, require
from gateway.local.neo4j_server import KEEP_PLANS
from gateway.local.programs import health_of
from gateway.settings import SetupError
from shared.report import counted

LIMIT_CALLS = 12
SETTINGS = {"LIMIT_CALLS": str(LIMIT_CALLS), **KEEP_PLANS}
MOST_REQUESTS_AN_EPISODE = 2
_KINDS = ("episodes", "entities", "facts", "passages")
SERVER = """\
---
created: 2025-01-10
---
Atlas runs at Wolkenhof. Atlas has 16 GB.

Borealis watches Atlas, and calls for help when it stops.

## Access

The password of Atlas is Zaunkoenig.
"""
UPGRADE = "Atlas has 64 GB."


def scan(stage: Stage) -> int:
    """Queue the vault's notes, and return how many episodes they make."""
    found = stage.report("scan")
    if not (episodes := stage.report("status")["estimate"]["episodes"]):
        raise SetupError(f"{stage.vault} holds no Markdown note that could be imported.")
    console.print(
        f"Files in the vault: {found['allowed']:,} to import, {found['excluded']:,} excluded. "
        f"Of those, {found['local']:,} are local: searched, and never sent."
    )
    return int(episodes)


def tour(stage: Stage, episodes: int) -> None:
    _heading("1. Import the vault")
    notes = _import(stage, episodes)
    _heading("2. Take a note back")
    if len(notes) > 1:
        _forget(stage, notes.pop(0))
    else:
        console.print("Left out: the next steps need the vault's only note.")
    _heading("3. Lose the graph, and get it back")
    _lose_and_restore(stage)
    _heading("4. Ask questions")
    notes += stage.report("status")["local"]
    _ask(stage, notes)
    _heading("5. Edit a note")
    _follow_edits(stage)
    if stage.is_sample:
        _heading("6. Search what stays on the machine")
        questions.ask_about_local_notes(stage, notes)
    stage.report("run")  # the status page shows the importer that reported last


def _import(stage: Stage, episodes: int) -> list[str]:
    """Returns the paths of the notes, first the one to take back."""
    require(health_of(stage.stack.gateway_url)["batches"], "extraction is not lean.")
    earlier = _requests(stage)
    stage.run_to_the_end(episodes)
    listed = stage.report("list")
    records = [entry for entry in listed if entry["state"] != "duplicate" and not entry["local"]]
    require(all(entry["state"] == "done" for entry in records), "not every note landed.")
    landed = _show_totals(stage)["episodes"]
    require(landed == sum(entry["parts"] for entry in records), "not every part landed once.")

    refused, *answered = calls = stage.stack.provider_calls()[earlier:]
    require(len(answered) <= MOST_REQUESTS_AN_EPISODE * landed, "it took too many requests.")
    console.print(
        f"Lean extraction took {counted(len(answered), 'request')} for "
        f"{counted(len(records), 'note')}: {len(answered) / len(records):.1f} a note."
    )
    spans = (b.arrived - a.arrived for a, b in zip(calls, calls[LIMIT_CALLS:], strict=False))
    require(all(span >= WINDOW_SECONDS for span in spans), "the gateway passed its limit.")
    require(refused.reset_at and answered[0].arrived >= refused.reset_at, "it ignored a 429.")
    console.print(
        "One more got a 429 on purpose. The gateway waited "
        f"{answered[0].arrived - refused.arrived:.1f} s, and sent it again."
    )
    # A note with a copy goes last, since its text would come back with the copy.
    copied = {entry["content_hash"] for entry in listed if entry["state"] == "duplicate"}
    records.sort(key=lambda entry: (entry["content_hash"] in copied, entry["relative_path"]))
    return [entry["relative_path"] for entry in records]


def _forget(stage: Stage, path: str) -> None:
    def is_found(*filters: str) -> bool:
        answer = stage.report("search", *filters, "--", PurePosixPath(path).stem)
        return path in questions.cited(answer)

    episodes, requests = stage.in_neo4j(graph.EPISODES_OF, path=path), _requests(stage)
    require(episodes and is_found("--path", path), "the note is not in the graph to begin with.")
    stage.command("forget", "--yes", "--", path)
    require(not stage.in_neo4j(graph.TRACES, path=path, uuids=episodes), "it has left traces.")
    require(not (is_found() or is_found("--path", path)), "search still finds the note.")
    require(_requests(stage) == requests, "forgetting called the provider.")
    _show_totals(stage)
    console.print("The note is gone from the graph and from search. That took no request.")


def _lose_and_restore(stage: Stage) -> None:
    before, requests = stage.in_neo4j(graph.TOTALS), _requests(stage)
    stage.in_neo4j(graph.EMPTY)
    console.print("The demo has emptied Neo4j behind the importer's back.")
    said = stage.command("run", exit_code=1).stderr.splitlines()
    warnings = [line for line in said if "verify" in line]
    require(warnings, "the run did not notice the loss.")
    console.print(warnings[0])
    stage.command("verify", "--repair", exit_code=1)
    stage.run_to_the_end(before["episodes"])
    after = _show_totals(stage)
    require(all(after[kind] == before[kind] for kind in ("episodes", "passages")), "it differs.")
    stage.report("verify")
    spent = counted(_requests(stage) - requests, "request")
    console.print(f"All is back. The service keeps what it extracted, so that took {spent}.")


def _ask(stage: Stage, notes: list[str]) -> None:
    requests = _requests(stage)
    asked = questions.SAMPLE if stage.is_sample else questions.for_any_vault(stage, notes[0])
    for question in asked:
        questions.ask(stage, question, notes)
    require(_requests(stage) == requests, "asking called the provider.")
    console.print("\nNone of those took a request.")
    questions.have_it_answered(stage, asked)
    require(_requests(stage) == requests + 1, "the answer did not take exactly one request.")


def _requests(stage: Stage) -> int:
    return len(stage.stack.provider_calls())


def _show_totals(stage: Stage) -> dict[str, int]:
    totals: dict[str, int] = stage.in_neo4j(graph.TOTALS)
    console.print("In Neo4j: " + ", ".join(f"{kind} {totals[kind]:,}" for kind in _KINDS))
    return totals


def _heading(text: str) -> None:
    console.print(f"\n{text}", style="bold")


def _follow_edits(demo: Stage) -> None:
    """In a vault of the demo's own, since the user's is only read."""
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

    console.print("\nThe section with the password is deleted.")
    requests = _edit(stage, note, SERVER[SERVER.index("## Access") :], "")
    require(not requests, "deleting a section called the provider.")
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
    word, earlier = old.split()[-1].rstrip("."), _requests(stage)
    require(stage.in_neo4j(graph.HOLDERS, word=word), f"{word} is not in Neo4j to begin with.")
    note.write_text(note.read_text("utf-8").replace(old, new), "utf-8")
    stage.command("run", "--wait")
    require(not stage.in_neo4j(graph.HOLDERS, word=word), f"{word} is still in Neo4j.")
    return _requests(stage) - earlier


def _search(stage: Stage, words: str, limit: int) -> dict[str, str]:
    """Shows the first facts with their quotes, and returns the status of each."""
    facts = stage.report("search", "--limit", "10", words)["facts"]
    wanted = [fact for fact in facts if all(word in fact["fact"] for word in words.split())][:limit]
    for fact in wanted:
        [note] = fact["notes"]
        console.print(f'  {fact["status"]:<8} {fact["fact"]:<24} {note["path"]}: "{note["quote"]}"')
    return {fact["fact"]: fact["status"] for fact in wanted}
