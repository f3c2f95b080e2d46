"""What needs a second look: notes that are behind, open conflicts, and likely duplicates."""

import asyncio
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations, starmap
from typing import Any

from rapidfuzz.distance import Indel

from gateway.common.json_values import Json
from gateway.graph import review, statements
from gateway.knowledge.likeness import Spelling, kind_stems, plain, stems_of, words_of
from gateway.search import names
from gateway.search.explorer import Explorer, View
from gateway.search.questions import Filtered, Question
from gateway.search.superseded import superseded

_LEAST_LIKENESS = 0.88  # "the old Prius" and "the new Prius" have less
_LETTERS_OF_A_KEY = 4
_MOST_OF_A_KEY = 40  # a beginning that more names share singles out none
_SPELLED_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "-": "", " ": ""})
_AFTER_THE_NOUN = re.compile(
    r"[,;(]| (?:of|in|on|at|by|for|from|with|near|that|where|who"
    r"|im|am|an|aus|bei|mit|von|vom|für|der|des) "
)


@dataclass(frozen=True, eq=False)
class Named:
    uuid: str
    group_id: str | None
    name: str
    kinds: list[str]

    @cached_property
    def spelling(self) -> Spelling:
        return Spelling.of(self.name)

    @cached_property
    def letters(self) -> str:
        """Equal for Next-Cloud and Nextcloud, and for Müller and Mueller."""
        return self.spelling.plain.translate(_SPELLED_OUT)

    @cached_property
    def kind_stems(self) -> set[str]:
        return kind_stems(self.name, " ".join(self.kinds))

    @cached_property
    def sorts(self) -> set[str]:
        """What it is: a "university in Switzerland" and a "city in Switzerland" differ."""
        phrases = (_AFTER_THE_NOUN.split(kind.lower())[0] for kind in self.kinds)
        return stems_of(word for phrase in phrases for word in words_of(phrase)[-1:])


@dataclass(frozen=True)
class Reviewer:
    explorer: Explorer

    async def review(self, question: Filtered) -> Json:
        filters, answer = question.filters, dict[str, Any](offset=question.offset)
        async with self.explorer.view(question, question.as_of) as whole:
            view = replace(whole, filters=filters)
            lists = await asyncio.gather(
                superseded(view.query, filters, view.when), _conflicts(view), _duplicates(view)
            )
            for name, found in zip(("superseded", "conflicts", "duplicates"), lists, strict=True):
                answer |= {name: found[question.page], f"{name}_total": len(found)}
            # By one fact each, a reader can tell whether the two are the same.
            entities = [entity for pair in answer["duplicates"] for entity in pair["entities"]]
            said = await review.most_said(view.query, [entity["uuid"] for entity in entities])
            facts = await view.facts(list(said.values()))
        for entity in entities:
            entity["fact"] = facts.get(said.get(entity["uuid"], ""))
        return answer

    async def duplicates_of(self, entity: Json) -> list[Json]:
        """Only entities with a word like one of its name are compared."""
        async with self.explorer.view(Question(group_id=entity["group_id"])) as view:
            near = await names.near(view.query, entity["name"], view.group_id)
            pairs = await _duplicates(view, [uuid for uuid, _ in near])
        return [p for p in pairs if any(one["uuid"] == entity["uuid"] for one in p["entities"])]


async def _conflicts(view: View) -> list[Json]:
    pairs = await view.rows(review.CONFLICTS)
    facts = await view.facts([uuid for pair in pairs for uuid in pair.values()])
    both = ([facts.get(uuid) for uuid in pair.values()] for pair in pairs)
    return [{"facts": two} for two in both if all(two)]


async def _duplicates(view: View, among: list[str] | None = None) -> list[Json]:
    if view.filters.narrow_the_group:  # an entity belongs to no folder or tag
        return []
    [found] = await view.rows(review.ENTITIES, uuids=among)
    pairs = await asyncio.to_thread(lambda: list(likely_duplicates(starmap(Named, found["rows"]))))
    apart = set()
    for group in {one.group_id for one, _ in pairs}:
        for line in (await statements.corrections(view.query, group or "")).parted:
            apart |= {(group, frozenset(two)) for two in combinations(map(plain, line), 2)}
    open_pairs = [
        [one.uuid, other.uuid]
        for one, other in pairs
        if (one.group_id, frozenset((one.spelling.plain, other.spelling.plain))) not in apart
    ]
    return await view.rows(review.NOT_TOLD_APART, pairs=open_pairs)


def likely_duplicates(entities: Iterable[Named]) -> Iterator[tuple[Named, Named]]:
    """The longer name of each pair comes first. Only names that share a key are compared."""
    having = defaultdict(list)
    for entity in sorted(entities, key=lambda one: (-len(one.name), one.name, one.uuid)):
        spelling = entity.spelling
        beginnings = {word[:_LETTERS_OF_A_KEY] for word in spelling.words}
        whole = {entity.letters, "".join(spelling.words), spelling.acronym or spelling.plain}
        for key in sorted({*beginnings, *whole, *spelling.initials}):
            having[entity.group_id, key].append(entity)
    few = (alike for alike in having.values() if len(alike) <= _MOST_OF_A_KEY)
    pairs = dict.fromkeys(pair for alike in few for pair in combinations(alike, 2))
    return (pair for pair in pairs if _may_be_one(*pair))


def _may_be_one(longer: Named, shorter: Named) -> bool:
    full, short = longer.spelling, shorter.spelling
    if full.is_numbered_unlike(short):
        return False
    if longer.letters == shorter.letters:
        return True
    if longer.kind_stems.isdisjoint(shorter.kind_stems):
        return False
    words, last = set(short.plain.split()), longer.name.split()[-1]
    is_another_thing = last.islower() and last not in words  # Boston, and Boston parks
    is_shortened = words <= set(full.plain.split()) and not longer.sorts.isdisjoint(shorter.sorts)
    return (
        Indel.normalized_similarity(full.plain, short.plain) >= _LEAST_LIKENESS
        or (is_shortened and not is_another_thing)
        or short.acronym in full.initials
    )
