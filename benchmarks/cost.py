"""What lean extraction costs: for notes, for long episodes, and for rebuilding an emptied graph.

These are counts, so the provider has no limit that would make anyone wait.
"""

import json
from dataclasses import dataclass
from pathlib import Path

from neo4j import Driver

from benchmarks.imports.documents import write_pieces
from benchmarks.imports.tally import Tally, connect, tally
from benchmarks.results import Target, print_table
from gateway.settings import SetupError
from shared.markdown import blocks_of
from simulator.behaviour import Behaviour
from simulator.stack import SimulatedStack

NOTES, NOTE_CHARS, MAX_A_NOTE = 100, 3500, 0.6
EPISODES, EPISODE_CHARS, MAX_AN_EPISODE = 20, 12_000, 1.5
MAX_REBUILD_SHARE = 0.25
# The importer puts a title before the text, and would split a note that then is too long.
_ROOM_FOR_A_TITLE = 100
_NO_LIMIT = 1000
_SIZES = "MATCH (e:Episodic) RETURN count(e), toInteger(avg(size(e.content)))"


@dataclass(frozen=True)
class Import:
    tally: Tally
    notes: int
    mean_chars: int


def _says_something(text: str) -> bool:
    """A piece of only badges is not sent."""
    return any(block.says_something for block in blocks_of(text))


def _import(stack: SimulatedStack, graph: Driver, vault: Path, *, repair: bool = False) -> Import:
    """Into an emptied graph, with a group and a queue of its own and otherwise the defaults."""
    graph.execute_query("MATCH (n) DETACH DELETE n")
    earlier = len(stack.provider_calls())
    config = vault.with_suffix(".json")
    config.write_text(
        json.dumps({"vault": str(vault), "allow_roots": ["*"], "group_id": vault.name})
    )
    source = ("--config", str(config), "--db", str(vault.with_suffix(".sqlite3")))
    if repair:
        stack.run_importer(*source, "verify", "--repair")
    run = stack.run_importer(*source, "run", "--wait")
    counted = tally(stack.provider_calls()[earlier:], graph, window=1)
    [(episodes, mean_chars)] = graph.execute_query(_SIZES).records
    notes = sum(_says_something(file.read_text("utf-8")) for file in vault.iterdir())
    if run.returncode or counted.landed != notes or counted.duplicated:
        raise SetupError(
            f"Of {notes} notes, {counted.landed} landed, as {episodes} episodes:\n{run.stderr}"
        )
    return Import(counted, notes, mean_chars)


def _row(name: str, counted: Tally) -> list[object]:
    graph = [counted.landed, counted.entities.total(), counted.facts.total()]
    return [name, *graph, counted.requests, counted.tokens_in, counted.tokens_out]


def _requests_each(name: str, done: Import, most: float) -> Target:
    each = done.tally.requests / done.notes
    measured = f"{each:.2f}, at a mean of {done.mean_chars:,} characters"
    return Target(name, f"at most {most}", measured, each <= most)


def run(folder: Path) -> list[Target]:
    write_pieces(folder / "notes", NOTES, NOTE_CHARS)
    write_pieces(folder / "episodes", EPISODES, EPISODE_CHARS - _ROOM_FOR_A_TITLE)
    provider = Behaviour(window_calls=_NO_LIMIT, window_seconds=1)
    stack = SimulatedStack(folder, provider, {"LIMIT_CALLS": str(_NO_LIMIT)})
    with stack.running(), connect(stack.neo4j_uri) as graph:
        notes = _import(stack, graph, folder / "notes")
        rebuilt = _import(stack, graph, folder / "notes", repair=True)
        episodes = _import(stack, graph, folder / "episodes")
    imports = {"notes": notes, "the same, rebuilt": rebuilt, "long episodes": episodes}
    print_table(
        ["Import", "Landed once", "Entities", "Facts", "Requests", "Tokens in", "Tokens out"],
        (_row(name, done.tally) for name, done in imports.items()),
    )
    first, again = notes.tally, rebuilt.tally
    share, same = again.requests / first.requests, again.facts == first.facts
    return [
        _requests_each(
            f"Requests a note, for {notes.notes} of up to {NOTE_CHARS:,} characters",
            notes,
            MAX_A_NOTE,
        ),
        _requests_each(
            f"Requests an episode, for {episodes.notes} of up to {EPISODE_CHARS:,} characters",
            episodes,
            MAX_AN_EPISODE,
        ),
        Target(
            "Rebuilding an emptied graph, as a share of the first import",
            f"at most {MAX_REBUILD_SHARE:.0%}, the same facts",
            f"{share:.0%}, {'the same' if same else 'other'} facts",
            share <= MAX_REBUILD_SHARE and same,
        ),
    ]
