"""An episode on its way in: what it takes over from earlier versions, and what has to be read."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from itertools import groupby

from gateway.common.hashes import digest
from gateway.knowledge.edits import Version
from gateway.knowledge.likeness import plain, telling_words, words_of
from gateway.knowledge.note_graphs import ExtractedEntity, ExtractedFact, NoteGraph
from gateway.knowledge.quotes import QuotedText, Wording
from gateway.knowledge.sentences import Sentence, sentences_of, unlinked
from gateway.knowledge.statements import Name, Reading, Statement

CONTEXT_BEFORE, CONTEXT_AFTER = 700, 300
HEAD_CHARS = 300  # the title, and who speaks
_CAPITALISED = re.compile(r"(?<=[\s(])[A-ZÄÖÜ]\w*")  # telling, however short: "HIV", "Bob"
_GAP = "\n[…]\n"


@dataclass(frozen=True)
class Draft:
    uuid: str
    group: str
    content: str
    dates: Mapping[str, datetime]
    """Of every sentence, by key."""
    unread: Sequence[Sentence]
    carried: Sequence[Statement]
    earlier: Sequence[Version]

    @property
    def unjudged_since(self) -> datetime | None:
        moments = (v.reading.unjudged_since for v in self.earlier if v.reading)
        return min(filter(None, moments), default=None)

    @property
    def is_all_unread(self) -> bool:
        return len(self.unread) == len(self.dates)

    @property
    def excerpt(self) -> str:
        """What the model has to read."""
        if self.is_all_unread:
            return self.content
        return "\n\n".join(self.content[run[0].start : run[-1].end] for run in self._runs)

    @property
    def context(self) -> str:
        """The head, which says what the note is about, and what stands around each run."""
        if self.is_all_unread:
            return ""
        near = {s for s in self._sentences if s.end <= len(self._head)}
        for run in self._runs:
            start = run[0].start - CONTEXT_BEFORE // len(self._runs)
            end = run[-1].end + CONTEXT_AFTER // len(self._runs)
            near |= {s for s in self._sentences if start <= s.start and s.end <= end}
            near.update([s for s in self._sentences if s.is_heading and s.end < start][-1:])
        runs = _runs_of(self._sentences, near.difference(self.unread))
        return _GAP.join(self.content[run[0].start : run[-1].end] for run in runs)

    def statements(self, graphs: Iterable[NoteGraph], whole_from: datetime) -> list[Statement]:
        """The new ones. Those of a graph without quotes hold from `whole_from`."""
        found = {s.id: s for graph in graphs for s in self._statements_in(graph, whole_from)}
        return list(found.values())

    def reading(self, graphs: Sequence[NoteGraph]) -> Reading | None:
        if not all(graph.is_grounded for graph in graphs):
            return None
        inherited = any(v.reading and v.reading.degraded for v in self._overlapping)
        return Reading(
            dict(self.dates),
            kept=sum(len(g.facts) for g in graphs) + sum(bool(s.claim) for s in self.carried),
            dropped=sum(graph.dropped for graph in graphs),
            degraded=any(g.is_degraded for g in graphs) or (inherited and not self.is_all_unread),
        )

    @cached_property
    def superseded(self) -> set[str]:
        """The claims that earlier versions made of the text that is read again."""
        unread = {sentence.key for sentence in self.unread}
        claims = {
            s.claim
            for version in self._overlapping
            for s in version.statements
            if s.claim and not (s.rests_on and unread.isdisjoint(s.rests_on))
        }
        return claims.difference(statement.claim for statement in self.carried)

    @cached_property
    def _overlapping(self) -> list[Version]:
        """Without the note's other parts."""
        return [v for v in self.earlier if not self.dates.keys().isdisjoint(v.dates)]

    @cached_property
    def _head(self) -> str:
        return head_of(self.content)

    @cached_property
    def _sentences(self) -> list[Sentence]:
        return sentences_of(self.content)

    @cached_property
    def _runs(self) -> list[list[Sentence]]:
        return _runs_of(self._sentences, set(self.unread))

    @cached_property
    def _words(self) -> set[str]:
        return set(words_of(self.content))

    def _statements_in(self, graph: NoteGraph, whole_from: datetime) -> Iterator[Statement]:
        text = QuotedText(self.unread, self.content)
        kinds = {e.name: e.summary for e in graph.entities}
        names = {n: Name(self.group, n, kinds[n] if graph.is_grounded else "") for n in kinds}
        blank = Statement("", self.uuid, whole_from, Name(self.group, ""))
        ends = {name for fact in graph.facts for name in (fact.source, fact.target)}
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
        for name in kinds.keys() - ends:
            drafted.append(replace(blank, source=names[name]))
            wordings.append(Wording(name))
        for statement, wording in zip(drafted, wordings, strict=True):
            if found := text.align(wording):
                yield _identified(self._resting_on(statement, found.sentences))

    def _resting_on(self, statement: Statement, sentences: Sequence[Sentence]) -> Statement:
        quote = " ".join(sentence.text for sentence in sentences)
        described = " ".join((statement.sentence, *(name.kind for name in statement.ends)))
        named = [*(name.text for name in statement.ends), *_CAPITALISED.findall(statement.sentence)]
        words = telling_words(described).union(*map(words_of, named))
        return replace(
            statement,
            dated=max(self.dates[sentence.key] for sentence in sentences),
            quote=quote,
            rests_on=tuple(sentence.key for sentence in sentences),
            borrowed=tuple(
                sorted(words.intersection(self._words).difference(words_of(unlinked(quote))))
            ),
        )


def draft(
    uuid: str,
    group: str,
    content: str,
    earlier: Sequence[Version],
    new_from: datetime,
    *,
    dates: Mapping[str, datetime] | None = None,
    read_again: bool = False,
) -> Draft:
    """`earlier` is oldest first. A sentence is dated by those, or by `dates`, or is new."""
    sentences = {sentence.key: sentence for sentence in sentences_of(content)}
    known = dict(dates or {})
    reader: dict[str, Version | None] = {}  # the version whose statements stand for a sentence
    for version in earlier:
        known |= version.dates
        if reading := version.reading:
            reader |= {key: None if key in reading.unread else version for key in reading.dates}
    if read_again:
        reader.clear()
    unread = [sentence for key, sentence in sentences.items() if not reader.get(key)]
    # Neither a new title nor a note of only properties is worth a request.
    is_only_the_title = all(s.is_title and s.key not in known for s in unread)
    if is_only_the_title and (earlier or len(unread) == len(sentences)):
        unread = []

    def taken_over(statement: Statement) -> Statement:
        keys = [key for key in statement.rests_on if key in sentences]
        is_whole = len(keys) == len(statement.rests_on)
        quote = " ".join(sentences[key].text for key in keys) if is_whole else statement.quote
        return _identified(replace(statement, episode=uuid, quote=quote, dormant=False))

    carried = [
        taken_over(s)
        for version in earlier
        for s in version.statements
        if s.rests_on and s.rests_on[0] in sentences and reader.get(s.rests_on[0]) is version
        if not (s.outdated or s.retracted_at)
    ]
    dated = {key: known.get(key, new_from) for key in sentences}
    return Draft(uuid, group, content, dated, unread, carried, earlier)


def head_of(text: str) -> str:
    """Its first sentences, as far as they are short."""
    ends = [s.end for s in sentences_of(text[: 2 * HEAD_CHARS])[:3] if s.end <= HEAD_CHARS]
    return text[: max(ends, default=0)]


def as_note_graph(statements: Iterable[Statement]) -> NoteGraph:
    """What a model would have answered for the whole text."""
    entities: dict[str, ExtractedEntity] = {}
    facts = []
    for s in statements:
        source, target = (
            entities.setdefault(name.plain, ExtractedEntity(name=name.text, summary=name.kind))
            for name in s.ends
        )
        if s.claim:
            ends = {"source": source.name, "target": target.name if s.target else None}
            facts.append(ExtractedFact.model_validate(vars(s) | ends))
    return NoteGraph(entities=list(entities.values()), facts=facts, is_grounded=True)


def _identified(s: Statement) -> Statement:
    said = (plain(s.sentence), s.relation, s.source.plain, *s.rests_on)
    return replace(s, id=digest(s.episode, *said)[:32])


def _runs_of(sentences: Sequence[Sentence], chosen: set[Sentence]) -> list[list[Sentence]]:
    return [list(run) for is_chosen, run in groupby(sentences, chosen.__contains__) if is_chosen]
