"""Turns what a model found into statements, each resting on the sentences that say it."""

import re
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import replace
from datetime import datetime

from gateway.knowledge.answers import ExtractedEntity, ExtractedFact, NoteGraph
from gateway.knowledge.dates import without_dates
from gateway.knowledge.likeness import plain, telling_words, within, words_of
from gateway.knowledge.sentences import QuotedText, Sentence, Wording
from gateway.knowledge.statements import Name, Statement
from shared.keys import digest

_CAPITALISED = re.compile(r"(?<=[\s(])[A-ZÄÖÜ]\w*")  # telling, however short: "HIV", "Bob"
_YEAR = re.compile(r"\b(?:19|20)\d\d\b")


def statements_in(
    graph: NoteGraph, blank: Statement, sentences: Sequence[Sentence], content: str
) -> Iterator[Statement]:
    """`blank` gives the episode, the group and the date of a sentence that has none."""
    kinds = {entity.name: entity.summary for entity in graph.entities}
    names = {n: Name(blank.group, n, kinds[n] if graph.is_grounded else "") for n in kinds}
    drafted = [
        replace(
            blank,
            source=names[fact.source],
            target=names[fact.target] if fact.target else None,
            **fact.model_dump(include={"relation", "sentence", "valid_at", "invalid_at"}),
        )
        for fact in graph.facts
    ]
    if not graph.is_grounded:  # its summaries are sentences, and hold its values
        drafted += [replace(blank, source=names[n], sentence=kind) for n, kind in kinds.items()]
        yield from map(_identified, drafted)
        return
    wordings = [fact.wording for fact in graph.facts]
    for name in kinds.keys() - {end for fact in graph.facts for end in (fact.source, fact.target)}:
        drafted.append(replace(blank, source=names[name]))
        wordings.append(Wording(name))
    text, words = QuotedText(sentences, content), set(words_of(content))
    for statement, wording in zip(drafted, wordings, strict=True):
        if found := text.align(wording):
            for place in _places_of(statement, [found.sentences, *found.repeats]):
                yield _identified(resting_on(statement, place, words))


def _places_of(
    statement: Statement, places: Sequence[Sequence[Sentence]]
) -> Sequence[Sequence[Sentence]]:
    """Of equal sentences, a dated fact rests on the one under its date, and any other on each."""
    if not (at := statement.valid_at or statement.invalid_at):
        return places

    def shared_figures(place: Sequence[Sentence]) -> int:
        figures = map(int, re.findall(r"\d{1,4}", place[0].under))
        return len({at.year, at.month, at.day}.intersection(figures))

    return [max(places, key=shared_figures)]


def resting_on(statement: Statement, sentences: Sequence[Sentence], words: Set[str]) -> Statement:
    """`words` are all those that the model was given."""
    quote = " ".join(sentence.text for sentence in sentences)
    own, quoted = telling_words_of(statement), set(words_of(quote))
    described = own.union(*(telling_words(name.kind) for name in statement.ends))
    return replace(
        statement,
        dated=max(sentence.since or statement.dated for sentence in sentences),
        quote=quote,
        section=sentences[-1].section,
        blocks=tuple(dict.fromkeys(sentence.block for sentence in sentences if sentence.block)),
        rests_on=tuple(sentence.key for sentence in sentences if sentence.key),
        echoed=tuple(sorted(own & quoted)),
        borrowed=tuple(sorted((described & words) - (own & quoted))),
    )


def telling_words_of(statement: Statement) -> set[str]:
    named = [*(name.text for name in statement.ends), *_CAPITALISED.findall(statement.sentence)]
    return telling_words(statement.sentence).union(*map(words_of, named))


def is_relative(statement: Statement) -> bool:
    """Whether it has a date that was counted from the day of writing, as for "yesterday"."""
    stated: Iterable[datetime] = filter(None, (statement.valid_at, statement.invalid_at))
    years = {str(moment.year) for moment in stated}
    if without_dates(statement.sentence) != statement.sentence:
        years.update(_YEAR.findall(statement.sentence))
    return not years.issubset(_YEAR.findall(statement.quote or ""))


def as_note_graph(statements: Iterable[Statement]) -> NoteGraph:
    """What a model would have answered for their sentences.

    A description keeps only the note's own words, since it may sum up a sentence that is removed.
    """
    entities: dict[str, ExtractedEntity] = {}
    facts = []
    for s in statements:
        words = {*s.echoed, *s.borrowed}
        described = (ExtractedEntity(name=n.text, summary=within(n.kind, words)) for n in s.ends)
        source, target = (entities.setdefault(plain(e.name), e) for e in described)
        if s.claim:
            ends = {"source": source.name, "target": target.name if s.target else None}
            facts.append(ExtractedFact.model_validate(vars(s) | ends))
    return NoteGraph(entities=list(entities.values()), facts=facts, is_grounded=True)


def _identified(s: Statement) -> Statement:
    said = (plain(s.sentence), s.relation, s.source.plain, str(s.valid_at), *s.rests_on)
    return replace(s, id=digest(s.episode, *said)[:32])
