"""The corpus, what is known to be true of it, and how a graph is marked against that."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import yaml

_HERE = Path(__file__).parent
VAULTS = {name: _HERE / "corpus" / name for name in ("de", "en")}
"""By group. No two notes have the same date, so a date names a note."""


class Fact(NamedTuple):
    sentence: str
    holds: bool
    notes: frozenset[str]


class Entity(NamedTuple):
    name: str
    notes: frozenset[str]


@dataclass(frozen=True)
class Question:
    """The fields are explained in questions.yaml."""

    group: str
    ask: str
    answer: Sequence[str]
    stale: Mapping[str, str]
    as_of: str | None = None
    past: bool = False
    held_out: bool = False

    def is_answered_by(self, facts: Iterable[Fact]) -> bool:
        usable = [fact for fact in facts if fact.holds or self.past]
        return all(any(_says(fact, part) for fact in usable) for part in self.answer)

    def stale_among(self, facts: Iterable[Fact]) -> list[Fact]:
        return [
            fact
            for fact in facts
            if fact.holds
            and any(note in fact.notes and _says(fact, old) for note, old in self.stale.items())
        ]


@dataclass(frozen=True)
class Thing:
    """One person or thing in the world of the corpus."""

    names: str
    notes: frozenset[str]

    def is_called(self, name: str) -> bool:
        return bool(re.fullmatch(rf"(?:{self.names})(?: \(.*\))?", name, re.IGNORECASE))


def wrong_merges(entities: Iterable[Entity], things: Sequence[Thing]) -> list[str]:
    """Entities that are mentioned by a note which does not speak of the thing of that name."""
    return [
        entity.name
        for entity in entities
        if (called := [thing for thing in things if thing.is_called(entity.name)])
        and not any(entity.notes <= thing.notes for thing in called)
    ]


def duplicates(entities: Iterable[Entity], things: Sequence[Thing]) -> list[str]:
    """Entities that stand for a thing which an earlier one stands for."""
    seen = Counter[Thing]()
    found = []
    for entity in entities:
        fitting = (t for t in things if t.is_called(entity.name) and entity.notes <= t.notes)
        if thing := next(fitting, None):
            seen[thing] += 1
            if seen[thing] > 1:
                found.append(entity.name)
    return found


def notes_of(group: str) -> dict[str, str]:
    """The texts, by date."""
    return {p.name[:10]: p.read_text("utf-8") for p in sorted(VAULTS[group].glob("*.md"))}


def questions_about(group: str) -> list[Question]:
    return [
        Question(
            group,
            given["ask"],
            given["answer"],
            given.get("stale", {}),
            given.get("as_of"),
            past="past" in given,
            held_out=number % 3 == 0,
        )
        for number, given in enumerate(_labels("questions.yaml", group), start=1)
    ]


def things_in(group: str) -> list[Thing]:
    notes = notes_of(group)

    def naming(names: str) -> list[str]:
        return [day for day, text in notes.items() if re.search(rf"\b(?:{names})", text, re.I)]

    return [
        Thing(given["names"], frozenset(given.get("notes") or naming(given["names"])))
        for given in _labels("entities.yaml", group)
    ]


def _labels(file: str, group: str) -> Any:
    # This loader leaves dates as text.
    return yaml.load((_HERE / file).read_text("utf-8"), yaml.BaseLoader)[group]


def _says(fact: Fact, patterns: str) -> bool:
    return all(re.search(part, fact.sentence, re.IGNORECASE) for part in patterns.split(" & "))
