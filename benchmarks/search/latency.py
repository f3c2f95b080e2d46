"""Times `GET /search` in a large graph of generated notes, and reads the gateway's memory."""

import json
import random
import re
import statistics
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import httpx
import numpy
from neo4j import GraphDatabase

from benchmarks.imports.documents import write_vault
from benchmarks.results import Target, print_table
from benchmarks.search.quality import QUESTIONS
from benchmarks.search.stack import GROUP, client_of, stack_in, wait_for_vectors
from gateway.local.stack import SimulatedStack
from importer.documents.document import Document
from importer.documents.passages import payload

PASSAGES = 100_000
MAX_MILLISECONDS = 300
_PASSAGES_A_NOTE = 25
_WORDS_A_PASSAGE = 120
_TOPICS = 256
FILTERS: dict[str, dict[str, str]] = {
    "none": {},
    "`tag`, a tenth of the notes": {"tag": "tag3"},
    "`path`, a hundredth of the notes": {"path": "Folder 7/"},
}
_WITHOUT_VECTOR = "MATCH (c:GatewayChunk) WHERE c.embedder = '' RETURN elementId(c)"
_SET_VECTORS = """
UNWIND $rows AS row
MATCH (c:GatewayChunk) WHERE elementId(c) = row.id SET c.embedder = $embedder
WITH c, row CALL db.create.setNodeVectorProperty(c, 'vector', row.vector)
"""


class Writer:
    """Draws the words of real prose at their real frequencies. One in fifty is a new compound."""

    def __init__(self, vault: Path) -> None:
        self._chance = random.Random(0)
        texts = (file.read_text(encoding="utf-8") for file in sorted(vault.rglob("*.md")))
        self._prose = [word for text in texts for word in re.findall(r"[^\W\d_]+", text)]
        self._vocabulary = sorted(set(self._prose))

    def words(self, count: int) -> str:
        drawn = self._chance.choices(self._prose, k=count)
        new = ("".join(self._chance.choices(self._vocabulary, k=2)) for _ in range(count // 50))
        return " ".join([*drawn, *new])

    def note(self, number: int) -> dict[str, Any]:
        sections = (
            f"## {self.words(3)}\n\n{self.words(_WORDS_A_PASSAGE)}" for _ in range(_PASSAGES_A_NOTE)
        )
        links = " ".join(f"[[Note {self._chance.randrange(2 * number + 1)}]]" for _ in range(5))
        text = "\n\n".join(sections) + f" #tag{number % 10} {links}"
        path = f"Folder {number % 100}/Note {number}.md"
        document = Document("obsidian", path, str(number), text, 0, {"title": self.words(3)})
        return payload(document, [], "Vault") | {"group_id": GROUP}


def _post_notes(gateway: httpx.Client, writer: Writer, count: int) -> None:
    seconds = []
    for note in map(writer.note, range(count)):
        seconds.append(
            gateway.post("/documents", json=note).raise_for_status().elapsed.total_seconds()
        )
    tenth = max(count // 10, 1)
    early, late = (
        1000 * statistics.median(s) for s in (seconds[tenth : 2 * tenth], seconds[-tenth:])
    )
    print(f"Storing a note took {early:.0f} ms in the second tenth, and {late:.0f} ms in the last.")


def _add_vectors(stack: SimulatedStack, topics: dict[str, Any]) -> int:
    """Mixes of real vectors, since embedding every passage would take hours. Returns how many."""
    real, chance = numpy.array(topics["vectors"]), numpy.random.default_rng(0)
    embedder = f"{topics['model']} ({real.shape[1]})"
    with GraphDatabase.driver(stack.neo4j_uri, notifications_min_severity="OFF") as driver:
        ids = [record[0] for record in driver.execute_query(_WITHOUT_VECTOR).records]
        for start in range(0, len(ids), 500):
            rows = [
                {"id": id_, "vector": (chance.random(3) @ chance.choice(real, 3)).tolist()}
                for id_ in ids[start : start + 500]
            ]
            driver.execute_query(_SET_VECTORS, rows=rows, embedder=embedder)
    return len(ids)


def _milliseconds(gateway: httpx.Client, filters: dict[str, str]) -> Iterator[float]:
    for line in QUESTIONS.read_text(encoding="utf-8").splitlines():
        asked = {"q": json.loads(line)["question"], "group_id": GROUP, **filters}
        started = time.perf_counter()
        answer = gateway.get("/search", params=asked).raise_for_status().json()
        yield 1000 * (time.perf_counter() - started)
        if answer["errors"] or "vectors" not in answer["ranked_by"]:
            raise AssertionError(f"Not a whole search: {answer['errors']} {answer['warnings']}")


def run(folder: Path, vault: Path | None = None, passages: int = PASSAGES) -> list[Target]:
    """`vault` lends its words. Without it, the READMEs of this project's dependencies do."""
    if vault is None:
        write_vault(vault := folder / "vault", 24)
    writer, notes = Writer(vault), passages // _PASSAGES_A_NOTE
    with stack_in(folder).running() as stack, client_of(stack) as gateway:
        samples = {"texts": [writer.words(8) for _ in range(_TOPICS)]}
        topics = gateway.post(f"{stack.graphiti_url}/embed", json=samples).raise_for_status().json()
        stack.processes.stop("graphiti")  # or the gateway would embed the passages
        _post_notes(gateway, writer, notes)
        stored = _add_vectors(stack, topics)
        stack.processes.start(stack.programs["graphiti"])
        stack.wait_until_ready()
        gateway.get("/search", params={"q": "wake up"})
        embedder = wait_for_vectors(gateway, stored)
        warm_up = list(_milliseconds(gateway, {}))
        times = {name: list(_milliseconds(gateway, filters)) for name, filters in FILTERS.items()}
        pid = str(stack.processes.pid("gateway"))
        megabytes = int(subprocess.check_output(["ps", "-o", "rss=", "-p", pid])) * 1024 / 1e6
    print(f"{len(warm_up)} questions to GET /search, {stored:,} passages, {embedder}:\n")
    print_table(
        ["Filter", "Median", "95th percentile"],
        (
            [
                name,
                f"{statistics.median(ms):.0f} ms",
                f"{statistics.quantiles(ms, n=20)[-1]:.0f} ms",
            ]
            for name, ms in ({"none, the first time": warm_up} | times).items()
        ),
    )
    median = statistics.median(times["none"])
    print(f"The gateway then held {megabytes:.0f} MB.\n")
    return [
        Target(
            f"Median search at {stored:,} passages",
            f"under {MAX_MILLISECONDS} ms",
            f"{median:.0f} ms",
            median < MAX_MILLISECONDS,
        ),
    ]
