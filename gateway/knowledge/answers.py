"""Reads a model's answer about a pack of notes. It keeps what a note says, under that note."""

import re
from collections import Counter
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from pydantic import BaseModel
from rapidfuzz import fuzz, process

from gateway.common.json_values import Json, dig, objects
from gateway.knowledge.dates import read_date, without_dates
from gateway.knowledge.likeness import plain
from gateway.knowledge.sentences import QuotedText, Wording, sentences_of

# Neo4j refuses an indexed value of about 8 kB, and both names and relations are indexed.
MAX_NAME_CHARS = 500
MAX_FACT_CHARS = 4000
_MISSPELT_END = 85  # the least likeness, of 100, between an end and the listed name it stands for
_NUMBER = re.compile(r"\d+(?:[.,'\u00a0\u202f]\d{3}(?!\d))*")
_YEAR = re.compile(r"(?:19|20)\d\d")
_NO_NAME = ("", "null", "none")


class ExtractedEntity(BaseModel, frozen=True):
    name: str
    summary: str


class ExtractedFact(BaseModel, frozen=True):
    source: str
    relation: str
    target: str | None
    sentence: str
    valid_at: datetime | None
    invalid_at: datetime | None
    quote: str | None = None

    @property
    def wording(self) -> Wording:
        return Wording(self.quote or "", self.sentence, self.source, self.target or "")


class NoteGraph(BaseModel, frozen=True):
    """What a model found in one note. Each fact's ends are among the `entities`."""

    entities: list[ExtractedEntity]
    facts: list[ExtractedFact]
    dropped: int = 0
    """How many facts of the answer fitted no note."""
    is_grounded: bool = False
    """False in the cache's first format, which has no quotes."""
    is_degraded: bool = False
    """The model gave nothing of use, where there must be something."""


_Listed = Mapping[str, ExtractedEntity]
"""By plain name."""


@dataclass(frozen=True)
class Grounded:
    graphs: dict[str, NoteGraph]
    """By the id of the note. One that the answer leaves out is missing."""
    kept: int
    dropped: int


class _Note:
    """One of the pack, with what the answer has said of it so far."""

    def __init__(self, given: Json) -> None:
        text, context = str(given.get("text") or ""), str(given.get("context") or "")
        self.id = str(given.get("id"))
        self.text = QuotedText(sentences_of(text), context)
        self.context = QuotedText(sentences_of(context), text)
        self.figures = _figures(f"{text}\n{context}")
        self.is_answered = False
        self.entities: dict[str, ExtractedEntity] = {}
        self.facts: dict[Hashable, ExtractedFact] = {}
        self.dropped = 0

    def has_the_figures_of(self, fact: ExtractedFact) -> bool:
        """Dates and years are excepted, since "yesterday" is to be written as one."""
        numbers = _NUMBER.findall(without_dates(fact.sentence))
        return all(_digits(n) in self.figures for n in numbers if not _YEAR.fullmatch(n))

    def keep(self, fact: ExtractedFact, listed: _Listed) -> None:
        ends = {"source": self._end(fact.source, listed)}
        if fact.target:
            ends["target"] = self._end(fact.target, listed)
        key = plain(fact.sentence), plain(fact.quote or ""), fact.valid_at, fact.invalid_at
        self.facts.setdefault(key, fact.model_copy(update=ends))

    def _end(self, name: str, listed: _Listed) -> str:
        spaced = " ".join(name.replace("_", " ").split()) or name
        found = listed.get(plain(name)) or listed.get(plain(spaced))
        if not found and not self.text.holds(name):
            found = _misspelt(spaced, listed)
        entity = found or ExtractedEntity(name=spaced if name.istitle() else name, summary="")
        return self.entities.setdefault(plain(entity.name), entity).name


def read_notes(given: object, answer: object) -> Grounded:
    """`given` is the request's user message. A bad item is dropped, and spoils no other."""
    notes = [_Note(note) for note in objects(dig(given, "notes"))]
    entries = [
        entry
        for entry in objects(dig(answer, "notes"))
        if isinstance(entry.get("entities"), list) and isinstance(entry.get("facts"), list)
    ]
    dropped = sum(
        _assign(entry, claimed, notes)
        for entry, claimed in zip(entries, _claimed_notes(entries, notes), strict=True)
    )
    graphs = {
        note.id: NoteGraph(
            entities=list(note.entities.values()),
            facts=list(note.facts.values()),
            dropped=note.dropped,
            is_grounded=True,
        )
        for note in notes
        if note.is_answered
    }
    return Grounded(graphs, sum(len(graph.facts) for graph in graphs.values()), dropped)


def _figures(text: str) -> set[str]:
    """Each run of digits, and each number without the marks between its thousands."""
    joined = re.sub(r"(?<=\d) (?=\d{3}\b)", "", text)
    return {"", *map(_digits, [*re.findall(r"\d+", text), *_NUMBER.findall(f"{text}\n{joined}")])}


def _digits(number: str) -> str:
    return re.sub(r"\D", "", number).lstrip("0")


def _claimed_notes(entries: list[Json], notes: list[_Note]) -> list[_Note | None]:
    """By their ids, or by their order if the model numbered the notes in its own way."""
    by_id = {note.id: note for note in notes}
    claimed = [by_id.get(str(entry.get("id"))) for entry in entries]
    return list(notes) if None in claimed and len(entries) == len(notes) else claimed


def _assign(entry: Json, claimed: _Note | None, notes: list[_Note]) -> int:
    """Put an entry's items under their notes. Returns how many of its facts fit none."""
    listed: dict[str, ExtractedEntity] = {}
    for given in objects(entry["entities"]):
        if name := _name(given.get("name")):
            summary = _text(given.get("summary"))
            listed.setdefault(plain(name), ExtractedEntity(name=name, summary=summary))
    facts = [fact for given in objects(entry["facts"]) if (fact := _fact(given))]
    quoted = [[note for note in notes if note.text.align_exactly(f.wording)] for f in facts]
    votes = Counter(note for holders in quoted for note in holders)
    home = max(votes, key=lambda note: (votes[note], note is claimed), default=claimed)
    in_order = sorted(notes, key=lambda note: note is not home)

    dropped = len(entry["facts"]) - len(facts)
    for fact, holders in zip(facts, quoted, strict=True):
        quoting = home if home in holders else next(iter(holders), None)
        fitting = quoting or _best_fit(fact.wording, in_order)
        if isinstance(fitting, _Note) and fitting.has_the_figures_of(fact):
            fitting.keep(fact, listed)
        elif not isinstance(fitting, QuotedText):  # the context's facts were read before
            dropped += 1
    if home:
        home.is_answered = True
        home.dropped += dropped
        for key, entity in listed.items():
            if home.text.align(Wording(entity.name)):
                home.entities.setdefault(key, entity)
    return dropped


def _best_fit(wording: Wording, notes: list[_Note]) -> _Note | QuotedText | None:
    """The note, or the context, that it fits best. Of several, the first."""
    fits: list[tuple[float, _Note | QuotedText]] = []
    for note in notes:
        if found := note.text.align_loosely(wording):
            fits.append((found.fit, note))
        if found := note.context.align(wording):
            fits.append((found.fit, note.context))
    return max(fits, key=lambda fit: fit[0])[1] if fits else None


def _fact(given: Json) -> ExtractedFact | None:
    ends = [name for end in ("source", "target") if (name := _name(given.get(end)))]
    sentence = _text(given.get("fact"))
    if not (ends and plain(sentence)):
        return None
    start, end = read_date(given.get("valid_at")), read_date(given.get("invalid_at"))
    return ExtractedFact(
        source=ends[0],
        relation=_text(given.get("relation"))[:MAX_NAME_CHARS] or "RELATES_TO",
        target=ends[1] if len(ends) > 1 else None,
        sentence=sentence,
        valid_at=start,
        invalid_at=None if start and end and end < start else end,
        quote=_text(given.get("quote")),
    )


def _misspelt(name: str, listed: _Listed) -> ExtractedEntity | None:
    figures = re.findall(r"\d+", name)
    choices = [other for other in listed if re.findall(r"\d+", other) == figures]
    found = process.extractOne(plain(name), choices, scorer=fuzz.ratio, score_cutoff=_MISSPELT_END)
    return listed[found[0]] if found else None


def _name(value: Any) -> str | None:
    name = _text(value)
    return name if plain(name) not in _NO_NAME and len(name) <= MAX_NAME_CHARS else None


def _text(value: Any) -> str:
    return " ".join(value.split())[:MAX_FACT_CHARS] if isinstance(value, str) else ""
