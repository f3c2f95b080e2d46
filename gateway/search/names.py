"""Finds entities by any of their names, however those are typed."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA

from gateway.common.json_values import Json
from gateway.documents.words import plain, words_of
from gateway.graph import entities, statements
from gateway.graph.connection import Query
from gateway.graph.facts import Wanted
from gateway.search.terms import search_terms

Words = tuple[str, ...]

# Lucene refuses more than 1,024 clauses, and a misspelt word may become 100 of them.
_MOST_WORDS = 60
_MOST_LOOSE_WORDS = 4
_TYPO_LETTERS = 5
_EXACT = 0  # of `distance`
_UMLAUTS = {"ae": "ä", "oe": "ö", "ue": "ü", "ss": "ß", "ä": "ae", "ö": "oe", "ü": "ue", "ß": "ss"}
_SYMBOL_AFTER_A_WORD = re.compile(r"(?<=\w)[+#]+(?!\w)")


class Called(NamedTuple):
    distance: int  # from the name that was asked for
    entity: Json


async def named_in(
    query: Query, text: str, group_id: str | None, wanted: Wanted = None
) -> list[Json]:
    """The entities whose name stands in the text, or else those that all of the text names."""
    words = _words(text)
    names = await entities.names_with(query, _any_word(text), group_id) if words else []
    places = [(uuid, span) for uuid, name in names for span in _places(_words(name), words)]
    left_out = _words_left_out(text)
    places = [(u, span) for u, span in places if len(span) > 1 or words[span.start] not in left_out]
    spans = {span for _, span in places}
    uuids = [uuid for uuid, span in sorted(places, key=_by_place) if not _lies_in(span, spans)]
    in_part = (uuid for uuid, name in names if set(words) <= set(_words(name)))
    return await shown_entities(query, uuids or list(in_part), group_id, wanted)


async def called(query: Query, name: str, group_id: str | None) -> list[Called]:
    """The entities that may be meant, the best first."""
    distances = await _distances(query, name, group_id)
    if _EXACT not in distances.values():
        distances |= dict.fromkeys(await _called_so_by_the_user(query, name, group_id), _EXACT)
    found = await shown_entities(query, list(distances), group_id)
    found.sort(key=lambda entity: (-entity["fact_count"], entity["name"], entity["uuid"]))
    return sorted((Called(distances[e["uuid"]], e) for e in found), key=lambda one: one.distance)


async def near(query: Query, name: str, group_id: str | None) -> list[tuple[str, str]]:
    """The uuids and names of the entities that have a word like one of this name."""
    return await entities.names_with(query, _all_words(name), group_id)


async def suggestions(query: Query, name: str, group_id: str | None) -> list[str]:
    """For a name that fits no entity."""
    known = sorted({text for _, text in await near(query, name, group_id)})
    best = process.extract(name, known, processor=str.casefold, limit=3, score_cutoff=60)
    return [text for text, *_ in best]


async def shown_entities(
    query: Query, uuids: list[str], group_id: str | None, wanted: Wanted = None
) -> list[Json]:
    """In the order given. Those that no `wanted` episode mentions are left out."""
    if not uuids:
        return []
    rows = await entities.by_uuid(query, list(dict.fromkeys(uuids)), group_id, wanted)
    return [row | {"aliases": _other_names(row["name"], row["aliases"])} for row in rows]


async def _distances(query: Query, name: str, group_id: str | None) -> dict[str, int]:
    distances: dict[str, int] = {}
    for uuid, known in await near(query, name, group_id):
        if (how_far := distance(name, known)) is not None:
            distances[uuid] = min(how_far, distances.get(uuid, how_far))
    return distances


async def _called_so_by_the_user(query: Query, name: str, group_id: str | None) -> list[str]:
    """An alias or a correction may give an entity a name that no statement uses."""
    uuids = []
    for group in [group_id] if group_id else await entities.corrected_groups(query):
        for shown in (await statements.corrections(query, group)).shown_as(name):
            distances = await _distances(query, shown, group)
            uuids += [uuid for uuid, how_far in distances.items() if how_far == _EXACT]
    return uuids


def _other_names(name: str, spellings: list[str]) -> list[str]:
    others = {spelling.casefold(): spelling for spelling in spellings}
    return [spelling for folded, spelling in others.items() if folded != name.casefold()]


def _words(text: str) -> Words:
    """C, C++ and C# are three words."""
    spelled_out = _SYMBOL_AFTER_A_WORD.sub(lambda symbols: symbols[0].encode().hex(), text)
    return tuple(map(plain, words_of(spelled_out)))


def _words_left_out(text: str) -> set[str]:
    """Those that are not searched for name nothing by themselves: "who" is not the WHO."""
    return set(map(plain, words_of(text))) - set(_words(" ".join(search_terms(text))))


def _places(name: Words, text: Words) -> Iterator[range]:
    """Where the name stands, also with a genitive s."""
    forms = (name, (*name[:-1], f"{name[-1]}s")) if name else ()
    spans = (range(start, start + len(name)) for start in range(len(text)))
    return (span for span in spans if text[span.start : span.stop] in forms)


def _by_place(found: tuple[str, range]) -> int:
    return found[1].start


def _lies_in(span: range, others: set[range]) -> bool:
    return any(span != other and span[0] in other and span[-1] in other for other in others)


def distance(asked: str, known: str) -> int | None:
    """0 for the very name, and more for each looser match."""
    mine, its = _words(asked), _words(known)
    matches = (
        asked.casefold().split() == known.casefold().split(),
        bool(mine) and "".join(mine) == "".join(its),
        *(
            bool(mine) and all(any(fits(word, other) for other in its) for word in mine)
            for fits in (str.__eq__, lambda word, other: other.startswith(word), _is_a_typo)
        ),
    )
    return matches.index(True) if any(matches) else None


def _is_a_typo(word: str, other: str) -> bool:
    may_be_misspelt = len(word) >= _TYPO_LETTERS and word.isalpha()
    are_letters_swapped = word.isalpha() and len(word) > 2 and sorted(word) == sorted(other)
    return OSA.distance(word, other) <= (may_be_misspelt or are_letters_swapped)


def _typed(text: str) -> Sequence[str]:
    """The index keeps "Node.js" and "O'Neil" whole, so the text is also split at blanks alone."""
    whole = re.split(r'[\s"\\]+', unicodedata.normalize("NFC", text))
    return [word for word in dict.fromkeys(map(str.lower, [*words_of(text), *whole])) if word]


def _spellings(word: str) -> str:
    respelled = re.sub("|".join(_UMLAUTS), lambda letters: _UMLAUTS[letters[0]], word)
    forms = {word, respelled, plain(word)}
    forms |= {re.sub("['\u2019]?s$", "", form) for form in forms}
    return " ".join(f'"{form}"' for form in sorted(forms))


def _any_word(text: str) -> str:
    return " ".join(map(_spellings, _typed(text)[:_MOST_WORDS]))


def _all_words(name: str) -> str:
    """Finds more than `distance` accepts, with the names that have all the words on top."""
    words = [word.lower() for word in words_of(name) if word.isalnum()]
    edits = {word: 2 if len(word) >= _TYPO_LETTERS else 1 for word in words[:_MOST_LOOSE_WORDS]}
    loose = " ".join(f"{word}* {word}~{most}" for word, most in edits.items())
    return f'({_any_word(name)} "{"".join(words)[:100]}")^10 {loose}'
