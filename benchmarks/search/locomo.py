"""Ranks the sessions of LoCoMo's conversations for its questions, beside plain BM25.

Each JSON file of the folder is one vault: `notes` maps a path to a session's text, and each of
`questions` has a `question` and the `notes` that hold its evidence.
"""

import json
import statistics
from functools import partial
from pathlib import Path

import httpx
from neo4j import GraphDatabase

from benchmarks.results import Target, print_table
from benchmarks.search.bm25 import Bm25
from benchmarks.search.quality import Ranker, import_passages
from benchmarks.search.stack import GROUP, client_of, stack_in, wait_for_vectors

WANTED_LEAD = 0.03
_MEASURES = ("Hit@1", "Recall@5")


def _through_gateway(gateway: httpx.Client, question: str, _: int) -> list[str]:
    asked = {"q": question, "group_id": GROUP, "by": "note", "limit": "5"}
    answer = gateway.get("/search", params=asked).raise_for_status().json()
    if "vectors" not in answer["ranked_by"]:
        raise AssertionError(answer["warnings"])
    return [passage["relative_path"] for passage in answer["passages"]]


def _outcome(ranker: Ranker, question: str, right: set[str]) -> tuple[float, float]:
    notes = list(dict.fromkeys(ranker(question, 1000)))
    return len(right.intersection(notes[:1])), len(right.intersection(notes[:5])) / len(right)


def run(folder: Path, conversations: Path) -> list[Target]:
    outcomes: dict[str, list[tuple[float, float]]] = {"Plain BM25": [], "`/search`": []}
    with (
        stack_in(folder).running() as stack,
        client_of(stack) as gateway,
        GraphDatabase.driver(stack.neo4j_uri, notifications_min_severity="OFF") as neo4j,
    ):
        for file in sorted(conversations.glob("*.json")):
            conversation, vault = json.loads(file.read_bytes()), folder / file.stem
            for path, text in conversation["notes"].items():
                (vault / path).parent.mkdir(parents=True, exist_ok=True)
                (vault / path).write_text(text, encoding="utf-8")
            neo4j.execute_query("MATCH (n) DETACH DELETE n")
            for queue in folder.glob("queue.sqlite3*"):
                queue.unlink()
            stored = import_passages(stack, gateway, vault)
            embedder = wait_for_vectors(stack, gateway)
            rankers = Bm25(stored, stemmed=True).paths, partial(_through_gateway, gateway)
            for own, ranker in zip(outcomes.values(), rankers, strict=True):
                asked = conversation["questions"]
                own += [_outcome(ranker, q["question"], set(q["notes"])) for q in asked]
    means = {name: list(map(statistics.mean, zip(*o, strict=True))) for name, o in outcomes.items()}
    print(f"{len(outcomes['Plain BM25']):,} questions, {embedder}:\n")
    print_table(["", *_MEASURES], ([n, *(f"{m:.3f}" for m in own)] for n, own in means.items()))
    return [
        Target(f"LoCoMo, {name}", f"{least:.3f}", f"{ours:.3f}", ours >= least)
        for name, plain, ours in zip(_MEASURES, *means.values(), strict=True)
        for least in [plain + WANTED_LEAD]
    ]
