"""Stands in for a model in the demo: names are capitalised, and a fact is a sentence.

Three kinds of sentence give a value, of which there is one at a time: an amount ("The server has
16 GB") and a place ("Atlas runs at Hetzner"), in English or in German, and a property ("The status
of Atlas reads Active"). "Since" and "until" date them. Any other sentence links its first two
names, or describes its only one.
"""

import hashlib
import json
import math
import re
import textwrap
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date
from itertools import groupby

from gateway.common.json_values import Json
from shared.markdown import Block, Kind, blocks_of

MODEL = "simulated"
KIND = "something that a note names"
DIMENSIONS = 256
LONGEST_FACT = 240
LEAST_WORDS = 3
QUOTED_WORDS = 12
# Captions have no full stops, and a model still finds a fact in every few lines of them.
LONGEST_FRAGMENT, CAPTION_CHARS = 300, 200
DATE = r"((?:19|20)\d\d)(-\d\d-\d\d)?\b"
_WORD = re.compile(r"[^\W_][\w-]*")
_BYLINE = re.compile(r"(?:Author|Speaker): ")
_UNSAID = re.compile(r"^\[.\] |^\[![\w-]+\][+-]?|~~.*?~~|https?://\S+|`")
_PLAIN_MARKS = str.maketrans(
    dict.fromkeys("«»“”„", '"')
    | dict.fromkeys("\u2018\u2019\u201a", "'")
    | dict.fromkeys("\u2013\u2014", "-")
    | {"…": "..."}
)
_FILLERS = frozenset(
    """a after all also an and are as at be before both but by can does each every for from has
    have he her his how if in is it its my no not of on or our see she since so that the their then
    there these they this to until use was we what when where which who why with you your
    ab aber als am auch auf aus bei beim bis das dem den der des die diese dieser ein eine einem
    einen einer er es für hat ich im ist jede jeder mein meine mit nach nicht ohne seit sie sind
    über um und vom von vor wann wenn wer wie wir wird wo zu zum zur""".split()  # noqa: SIM905
)
_AMOUNTS = {"has": "HAS", "hat": "HAS", "costs": "COSTS", "kostet": "COSTS"}
_PLACES = {
    "runs at": "RUNS_AT",
    "läuft bei": "RUNS_AT",
    "lives in": "LIVES_IN",
    "wohnt in": "LIVES_IN",
    "works at": "WORKS_AT",
    "arbeitet bei": "WORKS_AT",
}
_SUBJECT = r"(?:(?i:the|my|our|der|die|das|meine?|unsere?) )?(?P<subject>[\w-]+(?: [\w-]+){0,3}?)"
_AMOUNT = re.compile(
    rf"{_SUBJECT} (?P<verb>{'|'.join(_AMOUNTS)}) (?P<number>\d+(?:[.,]\d+)*) ?(?P<unit>[^\W\d]+)"
)
_PLACE = re.compile(rf"{_SUBJECT} (?P<verb>{'|'.join(_PLACES)}) (?P<place>[A-ZÄÖÜ].*)")
_PROPERTY = re.compile(r"The (?P<name>.+?) of (?P<subject>.+?) reads (?P<value>.+?)\.?$")
_SINCE = re.compile(rf"\b(?:since|seit) {DATE},?", re.IGNORECASE)
_UNTIL = re.compile(rf"\b(?:until|bis) {DATE},?", re.IGNORECASE)
_NOW = re.compile(r"\b(?:now|jetzt)\b", re.IGNORECASE)
_LEGAL_FORMS = frozenset({"ag", "gmbh", "inc", "ltd"})


@dataclass(frozen=True)
class Sentence:
    quote: str
    """As a reader sees it in the note."""
    text: str
    """What it says, however it is formatted."""


def all_words(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


def words(text: str) -> list[str]:
    return [word for word in all_words(text) if word not in _FILLERS]


def sentences(text: str) -> list[Sentence]:
    return list(dict.fromkeys(said for block in blocks_of(text) for said in sentences_in(block)))


def sentences_in(block: Block) -> Iterator[Sentence]:
    if not block.says_something or block.kind is Kind.CODE or _BYLINE.match(block.text):
        return
    for sentence in block.sentences:
        is_long = sentence.is_fragment and len(sentence.text) > LONGEST_FRAGMENT
        for quote in textwrap.wrap(sentence.text, CAPTION_CHARS) if is_long else [sentence.text]:
            if said := plain(quote):
                yield Sentence(quote, said[:LONGEST_FACT])


def plain(text: str) -> str:
    """Without a task's box, struck words and addresses, and with one kind of each mark."""
    return " ".join(_UNSAID.sub("", text).translate(_PLAIN_MARKS).split())


def names(sentence: str) -> list[str]:
    """What the sentence is about. Nothing, if it is a fragment or only repeats itself."""
    if len(found := _capitalised(sentence)) > 1:
        return found
    said = all_words(sentence)
    if len(said) < LEAST_WORDS or len(set(said)) * 3 < len(said):
        return []
    return found or _long_words(sentence)


def _capitalised(sentence: str) -> list[str]:
    def is_name(word: str) -> bool:
        return word[0].isupper() and len(word) > 1 and word.casefold() not in _FILLERS

    runs = groupby(re.findall(rf"{_WORD.pattern}|\S", sentence), is_name)
    return _distinct([" ".join(run) for named, run in runs if named])


def _long_words(sentence: str) -> list[str]:
    """Automatic captions have no capitals."""
    return _distinct(sorted(words(sentence), key=len, reverse=True))[:3]


def _distinct(found: list[str]) -> list[str]:
    return list({name.casefold(): name for name in found}.values())


def first_date(sentence: str) -> str | None:
    if not (found := re.search(rf"\b{DATE}", sentence)):
        return None
    try:
        return f"{date.fromisoformat(found[1] + (found[2] or '-01-01'))}T00:00:00Z"
    except ValueError:
        return None


def embedding(text: str) -> list[float]:
    """A unit vector that is close to those of texts with the same words."""
    vector = [0.0] * DIMENSIONS
    for word in words(text) or [text]:
        vector[int.from_bytes(hashlib.sha256(word.encode()).digest()[:4]) % DIMENSIONS] += 1
    length = math.hypot(*vector)
    return [value / length for value in vector]


@dataclass(frozen=True)
class Fact:
    source: str
    relation: str
    target: str | None
    valid_at: str | None
    invalid_at: str | None
    value: str | None = None
    """What the source can have only one of, under this relation."""


def read_fact(sentence: str) -> Fact | None:
    start, end = (first_date(_found(when, sentence)) for when in (_SINCE, _UNTIL))
    timeless = " ".join(_NOW.sub("", _SINCE.sub("", _UNTIL.sub("", sentence))).split())
    if given := _PROPERTY.match(timeless):
        relation = "_".join(["HAS", *all_words(given["name"])]).upper()
        return Fact(_subject(given), relation, None, start, end, given["value"])
    if amount := _AMOUNT.match(timeless):
        relation = f"{_AMOUNTS[amount['verb']]}_{amount['unit'].upper()}"
        return Fact(_subject(amount), relation, None, start, end, amount["number"])
    if (place := _PLACE.match(timeless)) and (where := names(f"it is at {place['place']}")):
        relation = _PLACES[place["verb"]]
        return Fact(_subject(place), relation, where[0], start, end, _identity(where[0]))
    start = first_date(_UNTIL.sub("", sentence))
    match names(sentence):
        case [source, target, *_]:
            return Fact(source, "MENTIONED_WITH", target, start, end)
        case [source]:
            return Fact(source, "IS_DESCRIBED", None, start, end)
    return None


def _found(pattern: re.Pattern[str], text: str) -> str:
    return match[0] if (match := pattern.search(text)) else ""


def _subject(match: re.Match[str]) -> str:
    return match["subject"][0].upper() + match["subject"][1:]


def _identity(name: str) -> str:
    return "".join(word for word in all_words(name) if word not in _LEGAL_FORMS).replace("-", "")


def is_same_entity(one: str, other: str) -> bool:
    """Case, blanks, hyphens and a company's legal form make no other entity."""
    return _identity(one) == _identity(other)


def is_same_fact(one: str, other: str) -> bool:
    """The same words, or the same value for the same time."""
    if not (rivals := _rivals(one, other)):
        return all_words(one) == all_words(other)
    return len({(fact.value, fact.valid_at, fact.invalid_at) for fact in rivals}) == 1


def contradicts(one: str, other: str) -> bool:
    return len({fact.value for fact in _rivals(one, other)}) == 2


def _rivals(one: str, other: str) -> list[Fact]:
    """Both facts, if they give a value for the same thing."""
    first, second = read_fact(one), read_fact(other)
    if not (first and first.value and second and first.relation == second.relation):
        return []
    return [first, second] if is_same_entity(first.source, second.source) else []


def _input(prompt: str, key: str) -> list[Json]:
    """Lean extraction's input is JSON on one line."""
    return list(json.loads(re.findall(rf'^\{{"{key}":.*', prompt, re.MULTILINE)[-1])[key])


def note_graphs(prompt: str, read: Callable[[str], list[Sentence]] = sentences) -> Json:
    return {"notes": [_note_graph(n["id"], read(n["text"])) for n in _input(prompt, "notes")]}


def _note_graph(note_id: str, said: list[Sentence]) -> Json:
    facts = [
        {
            "quote": " ".join(sentence.quote.split()[:QUOTED_WORDS]),
            "source": fact.source,
            "relation": fact.relation,
            "target": fact.target,
            "fact": sentence.text.rstrip(".!?:;, ") + ".",
            "valid_at": fact.valid_at and fact.valid_at[:10],
            "invalid_at": fact.invalid_at and fact.invalid_at[:10],
        }
        for sentence in said
        if (fact := read_fact(sentence.text))
    ]
    ends = dict.fromkeys(fact[end] for fact in facts for end in ("source", "target") if fact[end])
    entities = [{"name": name, "summary": KIND} for name in ends]
    return {"id": note_id, "entities": entities, "facts": facts}


def verdicts(prompt: str) -> Json:
    return {"verdicts": [_verdict(question) for question in _input(prompt, "questions")]}


def _verdict(question: Json) -> Json:
    is_fact = question["kind"] == "fact"

    def gist(text: str) -> str:
        """The fact's sentence or the entity's name, without what describes it."""
        return text.partition(". (" if is_fact else ": ")[0]

    new = gist(question["new"])
    known = {old["id"]: gist(old["text"]) for old in question["known"]}
    is_same = is_same_fact if is_fact else is_same_entity
    return {
        "id": question["id"],
        "same_as": next((key for key, old in known.items() if is_same(new, old)), None),
        "contradicts": [key for key, old in known.items() if is_fact and contradicts(new, old)],
    }


def cited_answer(prompt: str) -> Json:
    """The sentence with most of the question's words, from a source that still holds."""
    given = json.loads(re.findall(r'^\{"question":.*', prompt, re.MULTILINE)[-1])
    asked = set(words(given["question"]))
    said: list[Json] = [
        {"text": sentence.text.strip('"… '), "sources": [source["id"]]}
        for source in given["sources"]
        if "no longer true" not in source["text"]
        for sentence in sentences(source["text"].partition(": ")[2])
        if len(asked.intersection(words(sentence.text))) * 2 >= len(asked)
    ]
    said.sort(key=lambda one: -len(asked.intersection(words(one["text"]))))
    return {"sentences": said[:1]}


ANSWERS: dict[str, Callable[[str], Json]] = {
    "NoteGraphs": note_graphs,
    "Verdicts": verdicts,
    "Answer": cited_answer,
}
"""By the name of the schema: the answer to a prompt."""
