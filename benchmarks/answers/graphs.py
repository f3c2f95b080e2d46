"""Builds the graphs that are asked: from recorded answers, with the real stack and embedder."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import httpx

from benchmarks.quality.lean_answers import asked_in
from benchmarks.quality.recording import Json, schema_of
from benchmarks.quality.tap import Replay, Tap
from benchmarks.quality.trial import import_vault
from benchmarks.search.stack import client_of, wait_for_vectors
from simulator.calls import Call
from simulator.stack import SimulatedStack

_OF_A_FACT = ("source", "relation", "target", "fact", "valid_at", "invalid_at")


class WrittenAnswers:
    """A model's answers to extraction, in a file of this shape.

        {"notes": [{"when": QUOTE, "entities": [[NAME, SUMMARY]], "facts": [[SOURCE, RELATION,
                    TARGET, SENTENCE, VALID_AT, INVALID_AT]]}],
         "same": [[TEXT, TEXT]], "contradicts": [[TEXT, TEXT]]}

    A text gets the entries whose quote it holds.
    """

    def __init__(self, file: Path) -> None:
        self._written = json.loads(file.read_bytes())

    def answer(self, call: Call) -> tuple[Json, list[str]]:
        if schema_of(call) == "Verdicts":
            return {"verdicts": list(map(self._verdict, asked_in(call, "questions")))}, []
        return {"notes": list(map(self._graph, asked_in(call, "notes")))}, []

    def _graph(self, note: Json) -> Json:
        own = [entry for entry in self._written["notes"] if entry["when"] in note["text"]]
        return {
            "id": note["id"],
            "entities": [{"name": n, "summary": s} for e in own for n, s in e["entities"]],
            "facts": [
                {"quote": entry["when"], **dict(zip(_OF_A_FACT, fact, strict=False))}
                for entry in own
                for fact in entry["facts"]
            ],
        }

    def _verdict(self, question: Json) -> Json:
        def listed(kind: str) -> list[str]:
            pairs = [order for pair in self._written[kind] for order in (pair, pair[::-1])]
            return [
                known["id"]
                for known in question["known"]
                if any(one in question["new"] and other in known["text"] for one, other in pairs)
            ]

        same = next(iter(listed("same")), None)
        return {"id": question["id"], "same_as": same, "contradicts": listed("contradicts")}


def write_conversation(file: Path, vault: Path) -> list[Json]:
    """Writes the notes of one of LoCoMo's conversations, and returns its questions."""
    conversation = json.loads(file.read_bytes())
    for path, text in conversation["notes"].items():
        (vault / path).parent.mkdir(parents=True, exist_ok=True)
        (vault / path).write_text(text, encoding="utf-8")
    return list(conversation["questions"])


@contextmanager
def imported(
    stack: SimulatedStack, vaults: Mapping[str, tuple[Path, Replay]]
) -> Iterator[httpx.Client]:
    """`vaults` are by group, each with the model's answers. What is stored already is kept."""
    tap = Tap(next(iter(vaults.values()))[1])
    with tap.serving() as tap_url:
        service = stack.programs["graphiti"]
        environment = {**service.environment, "GATEWAY_URL": tap_url}
        stack.programs["graphiti"] = replace(service, environment=environment)
        with stack.running(), client_of(stack) as gateway:
            for group, (vault, answers) in vaults.items():
                tap.recording = answers
                import_vault(stack, group, vault)
            wait_for_vectors(stack, gateway)
            yield gateway
