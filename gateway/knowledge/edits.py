"""What an edit does to a note's statements, with no model."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal

from rapidfuzz import process
from rapidfuzz.distance import OSA

from gateway.knowledge.likeness import telling_words, words_of
from gateway.knowledge.sentences import Sentence, bare, sentences_of, unlinked, without
from gateway.knowledge.statements import Name, Reading, Statement

MAX_TYPOS = 2  # a sentence that differs by no more letters keeps its date

Removed = Literal["erase", "keep", "end"]
"""What becomes of a statement that its note no longer makes."""


@dataclass(frozen=True)
class Version:
    """One episode of a note, as it is stored."""

    uuid: str
    content: str
    valid_at: datetime
    reading: Reading | None
    """None if its statements have no quotes."""
    statements: Sequence[Statement]

    @property
    def dates(self) -> dict[str, datetime]:
        if self.reading:
            return self.reading.dates
        return {sentence.key: self.valid_at for sentence in sentences_of(self.content)}


class CurrentText:
    """A note as it is now, against all of its stored episodes."""

    def __init__(self, parts: Sequence[str], versions: Iterable[Version]) -> None:
        known = {key for version in versions for key in version.dates}
        by_part = [sentences_of(part) for part in parts]
        self.sentences = {sentence.key: sentence for part in by_part for sentence in part}
        self.keys = set(self.sentences)
        self.words = {word for part in parts for word in words_of(part)}
        self.added = {bare(s.text): s.key for part in by_part for s in part if s.key not in known}
        self.beside_added: set[str] = set()
        for part in by_part:
            grown = {s.paragraph for s in part if s.key not in known}
            self.beside_added |= {s.key for s in part if s.paragraph in grown}

    def still_says(self, statement: Statement, before: Mapping[str, Sentence]) -> bool:
        """Its sentences must stay, and the words that it has from above them or from elsewhere."""
        if not self.keys.issuperset(statement.rests_on):
            return False
        borrowed = _names_borrowed(statement)
        for key in before.keys() & statement.rests_on[:1]:
            if borrowed & before[key].under - self.sentences[key].under:
                return False
        return borrowed <= self.words

    def mended(self, gone: Sentence) -> str | None:
        """The key of the new sentence that is this one with a typo mended."""
        old = bare(gone.text)
        found = process.extractOne(
            old, self.added.keys(), scorer=OSA.distance, score_cutoff=MAX_TYPOS
        )
        is_mended = found and re.findall(r"\d+", found[0]) == re.findall(r"\d+", old)
        return self.added[found[0]] if found and is_mended else None


def revised(version: Version, now: CurrentText, removed: Removed, at: datetime) -> Version:
    sentences = sentences_of(version.content)
    gone = [sentence for sentence in sentences if sentence.key not in now.keys]
    content = without(version.content, gone) if gone and removed == "erase" else version.content
    if removed == "erase" and not now.words.issuperset(words_of(content)):
        content = unlinked(content)  # a link's target has changed
    if not version.reading:
        # Erasing leaves no trace of the loss in the content, so the mark has to stay.
        is_stale = any(not sentence.is_heading for sentence in gone)
        marked = (
            _marked(s, is_stale or (s.outdated and removed == "erase"), removed, at)
            for s in version.statements
        )
        return replace(version, content=content, statements=list(marked))

    before = {sentence.key: sentence for sentence in sentences}
    fallen = {s for s in version.statements if not now.still_says(s, before)}
    dates = dict(version.reading.dates)
    reworded = (s for s in gone if s.key in dates and not s.is_title)
    mended = {key: dates[s.key] for s in reworded if (key := now.mended(s))}
    unread = {*version.reading.unread, *mended, *(key for s in fallen for key in s.rests_on)}
    unread |= _beside_rewritten(sentences, gone, now) - _dated_by_themselves(version.statements)
    if any(s.claim and old.key in s.rests_on for old in gone if old.is_title for s in fallen):
        # A new title is not read, unless the old one said something.
        titles = [s.key for s in now.sentences.values() if s.is_title and s.key not in dates]
        mended |= dict.fromkeys(titles, at)
        unread.update(titles)
    if removed == "erase":
        dates = {key: date for key, date in dates.items() if key in now.keys}
        statements = [_cleared(s, now.words) for s in version.statements if s not in fallen]
    else:
        statements = [_marked(s, s in fallen, removed, at) for s in version.statements]
    reading = replace(version.reading, dates=dates | mended, unread=frozenset(unread & now.keys))
    return replace(version, content=content, reading=reading, statements=statements)


def put_to_sleep(version: Version, now: datetime) -> Version:
    reading = version.reading
    if reading and not reading.unjudged_since:
        reading = replace(reading, unjudged_since=now)
    statements = [replace(statement, dormant=True) for statement in version.statements]
    return replace(version, reading=reading, statements=statements)


def woken(version: Version, last_arrival: datetime | None) -> Version:
    """`last_arrival` is when the newest episode was stored."""
    reading = version.reading
    if (
        reading
        and (since := reading.unjudged_since)
        and not (last_arrival and last_arrival > since)
    ):
        reading = replace(reading, unjudged_since=None)
    statements = [replace(statement, dormant=False) for statement in version.statements]
    return replace(version, reading=reading, statements=statements)


def renamings(before: Version, after: Version) -> Iterator[tuple[Name, Name]]:
    """The names whose descriptions have lost a word, each with what it has become."""
    earlier = {statement.id: statement for statement in before.statements}
    for statement in after.statements:
        pairs = zip(earlier[statement.id].ends, statement.ends, strict=True)
        yield from ((old, new) for old, new in pairs if old != new)


def _names_borrowed(statement: Statement) -> set[str]:
    """Without the words that only describe its ends."""
    own_words = words_of(" ".join((statement.sentence, *(name.text for name in statement.ends))))
    return set(statement.borrowed).intersection(own_words)


def _beside_rewritten(
    sentences: Iterable[Sentence], gone: Iterable[Sentence], now: CurrentText
) -> set[str]:
    """The rest of a changed paragraph, where a pronoun may now stand for something else."""
    changed = {sentence.paragraph for sentence in gone}
    return {s.key for s in sentences if s.paragraph in changed} & now.beside_added


def _dated_by_themselves(statements: Sequence[Statement]) -> set[str]:
    """Sentences that are better not read again: their "yesterday" would be another day now."""
    dated = {key for s in statements if s.valid_at or s.invalid_at for key in s.rests_on}
    return dated.difference(*(s.rests_on for s in statements if _names_borrowed(s)))


def _marked(statement: Statement, is_gone: bool, removed: Removed, at: datetime) -> Statement:
    if is_gone and removed == "end":
        return replace(statement, outdated=False, retracted_at=statement.retracted_at or at)
    if is_gone and statement.retracted_at:
        return statement
    return replace(statement, outdated=is_gone, retracted_at=None)


def _cleared(statement: Statement, words: set[str]) -> Statement:
    """Without the words of its descriptions that have left the note."""
    lost = set(statement.borrowed) - words

    def cleared(name: Name) -> Name:
        kept = (word for word in name.kind.split() if lost.isdisjoint(telling_words(word)))
        return replace(name, kind=" ".join(kept))

    quote = statement.quote or ""
    return replace(
        statement,
        quote=statement.quote if words.issuperset(words_of(quote)) else unlinked(quote),
        source=cleared(statement.source),
        target=statement.target and cleared(statement.target),
        borrowed=tuple(word for word in statement.borrowed if word in words),
        outdated=False,
        retracted_at=None,
    )
