"""Since when each sentence of a note has stood, and so each claim.

A claim keeps its date through every edit that does not change what it says. All is kept by hashes.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import Self

from gateway.knowledge.grounding import telling_words_of
from gateway.knowledge.likeness import stems_of, words_of
from gateway.knowledge.sentences import Sentence
from gateway.knowledge.statements import Statement
from gateway.notes.text import Fingerprint, Text
from shared.keys import digest
from shared.wire import Note

REMEMBERED = timedelta(days=90)
# People copy a paragraph to its new place first, and delete it at the old one a while later.
JUST_WRITTEN = timedelta(days=1)


@dataclass(frozen=True)
class Dated:
    wording: Fingerprint
    since: datetime
    placed: datetime
    """Since when it has stood under these headings."""
    arrived: datetime
    """Since when it has stood in this note."""
    needs_its_note: bool = False
    """As "Status: open" and "It runs at Hetzner" do, which say something else in another."""
    claims: dict[str, datetime] = field(default_factory=dict)
    """What has been read from it, by the key of each claim and by its `_shape`."""
    came_at: datetime | None = None
    """When an edit or a new note brought it."""
    left_at: datetime | None = None

    @property
    def base(self) -> datetime:
        """The date of its claims. A list item or a table's row depends on what it stands under."""
        return self.placed if self.wording.is_fragment else self.since

    def as_old_as(self, old: "Dated", *, is_from_elsewhere: bool = False) -> Self:
        if is_from_elsewhere and self.needs_its_note:
            return self
        is_in_place = old.wording.frame == self.wording.frame
        older = replace(
            self,
            since=min(self.since, old.since),
            placed=min(self.placed, old.placed) if is_in_place else self.placed,
            arrived=self.arrived if is_from_elsewhere else min(self.arrived, old.arrived),
        )
        claims = {key: min(at, older.base) for key, at in self.claims.items()}
        inherited = {key: min(at, self.since) for key, at in old.claims.items()}
        return replace(older, claims=claims | inherited)

    def moved(self, old: datetime, new: datetime) -> Self:
        def date(at: datetime) -> datetime:
            return new if at == old else at

        claims = {key: date(at) for key, at in self.claims.items()}
        since, placed, arrived = map(date, (self.since, self.placed, self.arrived))
        return replace(self, since=since, placed=placed, arrived=arrived, claims=claims)


@dataclass(frozen=True)
class Dates:
    note: datetime
    """Its own date. Without one, the time of the file's last change when it was first seen."""
    sentences: dict[str, Dated]
    """By key. Those that have left stay for `REMEMBERED`."""
    is_one_day: bool = False
    deleted_at: datetime | None = None

    def departed(self) -> list[Dated]:
        """What may turn up in another note."""
        return [s for s in self.sentences.values() if s.left_at or self.deleted_at]


def after_edit(
    before: Dates | None, note: Note, text: Text, linked: Collection[str], now: datetime
) -> Dates:
    """The dates of the note's sentences as it reads now.

    `linked` are the names of the notes that it has linked to so far, and that still exist.
    """
    date = note.date if note.is_dated or not before else before.note
    known = {
        key: dated.moved(before.note, date)
        for key, dated in (before.sentences if before else {}).items()
        if before and not (dated.left_at and now - dated.left_at > REMEMBERED)
    }
    absent = {key: dated for key, dated in known.items() if key not in text.fingerprints}
    by_words = {dated.wording.words: dated for dated in absent.values()}
    by_frame = defaultdict(list)
    for dated in reversed(absent.values()):
        if not dated.left_at:
            by_frame[dated.wording.frame].append(dated)

    def relinked(wording: Fingerprint) -> Dated | None:
        """The same sentence before a rename rewrote a link. Then the old target is gone."""
        old = by_frame[wording.frame].pop() if by_frame[wording.frame] else None
        if not (old and old.wording.links):  # no rename rewrites a link to the web
            return None
        return old if (old.wording.links - wording.links).isdisjoint(linked) else None

    written = date if not before or note.is_one_day else max(note.edited_at, date)
    came_at = now if before or now - date < 2 * JUST_WRITTEN else None
    sentences = {key: replace(dated, left_at=dated.left_at or now) for key, dated in absent.items()}
    for key, wording in text.fingerprints.items():
        if key in known:
            sentences[key] = replace(known[key], wording=wording, left_at=None)
        else:
            new = Dated(wording, written, written, written, came_at=came_at)
            old = relinked(wording) or by_words.get(wording.words)
            sentences[key] = new.as_old_as(old) if old else new
    return Dates(date, sentences, note.is_one_day)


def with_moves(dates: Dates, keys: Iterable[str], others: Iterable[Dates]) -> Dates:
    """Those of these sentences that have left another note get the dates that they had there."""
    # What one day's note says again is new, even if the other day's has been put away.
    givers = (other for other in others if not (other.is_one_day and dates.is_one_day))
    departed = {dated.wording.words: dated for other in givers for dated in other.departed()}
    moved = {
        key: dates.sentences[key].as_old_as(old, is_from_elsewhere=True)
        for key in keys
        if (old := departed.get(dates.sentences[key].wording.words))
    }
    return replace(dates, sentences=dates.sentences | moved)


def seeded(date: datetime, sentences: dict[str, Dated], statements: Iterable[Statement]) -> Dates:
    """A sentence that statements rest on gets the date that they have in the graph."""
    for s in statements:
        if s.claim and (own := sentences.get(_anchor(s))):
            claims = own.claims | _recorded(s, s.dated)
            sentences[_anchor(s)] = Dated(own.wording, s.dated, s.dated, s.dated, claims=claims)
    return Dates(date, sentences)


def with_claims(
    dates: Dates, statements: Iterable[Statement], text: Text, same: Mapping[str, Collection[str]]
) -> Dates:
    """Dates the claims that are new to their sentences. `same` has the judge's verdicts."""
    sentences = dict(dates.sentences)
    left: dict[str, datetime] = {}
    for dated in sorted(dates.departed(), key=lambda dated: dated.left_at or dates.note):
        left |= dated.claims
    sections = defaultdict(list)
    for sentence in text.sentences.values():
        sections[sentence.section].append(sentence)

    for s in statements:
        own = sentences.get(key := _anchor(s))
        if s.claim and own and key in text.sentences and _exact(s) not in own.claims:
            placed = _date_in_place(s, own, text.sentences[key])
            drawn_on = _drawn_on(s, sections[s.section], dates)
            was_there = (
                o for o in sections[s.section] if dates.sentences[o.key].arrived < own.arrived
            )
            if needs_note := _is_named_by(s, [text.head, *(other.text for other in was_there)]):
                drawn_on.append(own.arrived)
            alike = (_exact(s), *same.get(s.claim, ()))
            earlier = (claims[c] for claims in (own.claims, left) for c in alike if c in claims)
            at = min([max([placed, *drawn_on]), *earlier])
            sentences[key] = replace(
                own,
                claims=own.claims | _recorded(s, at) | {_shape(s): placed},
                needs_its_note=own.needs_its_note or needs_note,
            )
    return replace(dates, sentences=sentences)


def stamped(statement: Statement, dates: Dates) -> Statement:
    """With the date of its claim. One that rests on the title alone has the note's."""
    own = dates.sentences.get(_anchor(statement))
    at = own and own.claims.get(_exact(statement))
    return replace(statement, dated=at) if at else statement


def _anchor(statement: Statement) -> str:
    """The sentence that keeps the date of its claim: the last of its quote."""
    return statement.rests_on[-1] if statement.rests_on else ""


def _exact(s: Statement) -> str:
    """A claim's key ignores case, but 5 MB are not 5 Mb."""
    units = re.findall(r"\d ?([^\W\d]{1,3})\b", s.sentence)
    return digest(s.claim or "", *units)[:16] if units else s.claim or ""


def _recorded(s: Statement, at: datetime) -> dict[str, datetime]:
    return dict.fromkeys((_exact(s), s.claim or ""), at)


def _shape(s: Statement) -> str:
    """The same if a model says the same in other words, as it may when it reads a text again."""
    figures = re.findall(r"\d+", s.sentence)
    return digest(s.group, s.relation, *(name.plain for name in s.ends), *figures)[:16]


def _unquoted_stems(statement: Statement) -> set[str]:
    return stems_of(telling_words_of(statement)) - stems_of(words_of(statement.quote or ""))


def _is_named_by(statement: Statement, texts: Iterable[str]) -> bool:
    """Whether it has a name from these texts, and not from its quote."""
    names = stems_of(word for name in statement.ends for word in words_of(name.text))
    return not (names & _unquoted_stems(statement)).isdisjoint(stems_of(words_of(" ".join(texts))))


def _date_in_place(statement: Statement, own: Dated, sentence: Sentence) -> datetime:
    """A new heading makes a new claim of an old sentence only if the claim depends on it."""
    if _unquoted_stems(statement) & stems_of(words_of(sentence.under)):
        return own.placed
    return own.claims.get(_shape(statement), own.base)


def _drawn_on(statement: Statement, section: Sequence[Sentence], dates: Dates) -> list[datetime]:
    """The dates of its quote, and of the oldest sentence that has each of its other words."""
    stems, oldest = _unquoted_stems(statement), dict[str, datetime]()
    for sentence in section:
        since = dates.sentences[sentence.key].since
        for stem in stems & stems_of(words_of(sentence.text)):
            oldest[stem] = min(since, oldest.get(stem, since))
    quoted = (dates.sentences[key].since for key in statement.rests_on if key in dates.sentences)
    return [*quoted, *oldest.values()]
