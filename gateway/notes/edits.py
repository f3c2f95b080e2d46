"""What an edit does to a note's statements at once, with no model.

A section that is unchanged keeps its statements. One that has changed is read again, and until then
keeps only what cannot hold removed text. One that is gone keeps nothing.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence, Set
from dataclasses import replace
from datetime import datetime

from gateway.knowledge.grounding import telling_words_of
from gateway.knowledge.likeness import within
from gateway.knowledge.partition import grouped
from gateway.knowledge.sentences import TITLE
from gateway.knowledge.statements import Name, Statement
from gateway.notes.record import Part, Record
from gateway.notes.text import Text, hashed
from shared.wire import Removed

_SHORTEST_STEM = 4


def has_lost_a_word(statement: Statement, words: Collection[str]) -> bool:
    return not all(word in words for word in (*statement.echoed, *statement.borrowed))


def is_quotable(statement: Statement, text: Text) -> bool:
    return all(key in text.sentences for key in statement.rests_on if key != TITLE)


def to_read_again(record: Record, statements: Iterable[Statement]) -> Record:
    """The sections of these statements. Without quotes, their whole episodes."""
    sections: dict[str | None, set[str]] = defaultdict(set)
    for statement in statements:
        sections[statement.episode].add(statement.section)
    return record.with_parts(
        part.to_read_again(sections[part.uuid] if part.has_quotes else None)
        if part.uuid in sections
        else part
        for part in record.parts
    )


class Edit:
    """A note as it reads now, against what was read of it. `record` has its plan."""

    def __init__(self, record: Record, text: Text, removed: Removed, at: datetime) -> None:
        self._record, self._text, self._removed, self._at = record, text, removed, at
        self._parts = record.landed
        self._standing = {uuid: part.standing(text) for uuid, part in self._parts.items()}
        self._is_all_read = not record.pending and removed != "keep"

        read = [read for part in self._parts.values() for read in part.sections.values()]
        known_sentences = set[str]().union(*(section.sentences for section in read))
        unread = text.sentences_at(place for part in record.pending for place in part.places(text))
        new = [sentence for sentence in unread if sentence.key not in known_sentences]
        # A word that has only grown, as "admin" to "administrator", has not been removed.
        known_words = set[str]().union(*(section.words for section in read))
        grown = (
            w for w in text.words_in(new) if w.isalpha() and known_words.isdisjoint(hashed([w]))
        )
        stems = {word[:end] for word in grown for end in range(_SHORTEST_STEM, len(word))}
        # The words of the note, of its sections that are to be read, and of their new sentences.
        self._all_words = text.words | stems
        self._unread_words = text.words_in(unread) | stems
        self._unread_hashes = hashed(self._unread_words)
        self._new_words = (text.words_in(new) if new else set()) | stems

    def is_stale(self, statement: Statement) -> bool:
        """Whether it is to make way for a new reading."""
        part, standing = self._parts[statement.episode], self._standing[statement.episode]
        if part.is_history or not part.has_quotes:
            return not (standing or part.is_history)
        return statement.section in part.sections and statement.section not in standing

    def apply(
        self, statements: Sequence[Statement], same: Mapping[str, Collection[str]]
    ) -> tuple[Record, list[Statement]]:
        """The statements that stay, as they are to be. `same` has the judge's verdicts."""
        fresh = {s.claim for s in statements if not (self.is_stale(s) or s.retracted_at)}
        staying, lost = [], []
        for s in statements:
            is_said_again = s.claim in fresh or not fresh.isdisjoint(same.get(s.claim or "", ()))
            if revised := self._revised(s, is_said_again):
                staying.append(revised)
            elif self.is_stale(s):
                lost.append(s)
        # An undone edit gives back no statement that was erased meanwhile.
        record = to_read_again(self._record, lost)
        if self._removed == "erase":
            removed = (s for s in lost if not is_quotable(s, self._text))
            staying = _with_descriptions_cleared(staying, removed, self._text.words)
        speaking = {statement.episode for statement in staying}
        parts = (self._after(part, part.uuid in speaking) for part in record.parts)
        return record.with_parts(filter(None, parts)), _with_returned_values(staying)

    def _revised(self, s: Statement, is_said_again: bool) -> Statement | None:
        """None if it is to be erased."""
        part, text = self._parts[s.episode], self._text
        if part.is_history:
            return s
        if part.has_quotes and s.section not in part.sections:
            return None if self._removed == "erase" else s  # it was kept as history
        if not self.is_stale(s):
            return self._unchanged(s)

        is_gone = part.has_lost_a_block(text) if part.lacks_quotes else not is_quotable(s, text)
        lost_a_word = has_lost_a_word(s, self._all_words)
        if self._removed == "end" and (is_gone or lost_a_word) and not is_said_again:
            return replace(s, outdated=False, retracted_at=s.retracted_at or self._at)
        if self._is_all_read:
            return None
        outdated = is_gone or lost_a_word or not text.block_keys.issuperset(s.blocks)
        if self._removed != "erase" or not part.has_quotes:
            return replace(s, outdated=outdated)
        if lost_a_word or self._may_hold_removed_text(s, is_gone):
            return None
        return replace(s, outdated=outdated, retracted_at=None, quote=self._quote(s) or "")

    def _unchanged(self, s: Statement) -> Statement | None:
        lost_a_word = has_lost_a_word(s, self._all_words)
        if lost_a_word and self._removed != "keep":
            return None  # a bare mention, since a claim would have made its section stale
        return replace(s, outdated=lost_a_word, retracted_at=None, quote=self._quote(s) or s.quote)

    def _quote(self, s: Statement) -> str | None:
        """As the note has it now."""
        if not is_quotable(s, self._text):
            return None
        title = self._text.head.partition("\n")[0].removeprefix("# ")
        return " ".join(title if k == TITLE else self._text.sentences[k].text for k in s.rests_on)

    def _may_hold_removed_text(self, s: Statement, is_gone: bool) -> bool:
        """A model puts things into other words, so any word that is not there counts."""
        if is_gone and not (self._new_words and self._new_words.issuperset(s.echoed)):
            return True  # no sentence has taken the place of its own
        read = self._parts[s.episode].sections[s.section]
        were_words_removed = not read.words <= self._unread_hashes
        return were_words_removed and not telling_words_of(s) <= self._unread_words

    def _after(self, part: Part, has_statements: bool) -> Part | None:
        """None if its episode is to go."""
        if not part.uuid or part.is_history:
            return part
        standing = part.standing(self._text)
        if self._is_all_read:
            sections = {key: read for key, read in part.sections.items() if key in standing}
            # Without quotes, the episode itself is all that is left of an earlier version.
            is_kept = self._removed == "end" and not part.has_quotes
            is_needed = (
                sections or has_statements or (is_kept and part.has_lost_a_block(self._text))
            )
            return replace(part, sections=sections, is_history=not sections) if is_needed else None
        if self._removed != "erase":
            return part
        stale = {
            key: replace(read, words=read.words & self._unread_hashes)
            for key, read in part.sections.items()
            if key not in standing
        }
        return replace(part, sections=part.sections | stale)


def _with_descriptions_cleared(
    statements: Iterable[Statement], removed: Iterable[Statement], words: Set[str]
) -> list[Statement]:
    """What a removed sentence said of a thing may be in its description, in other words."""
    named = {(s.episode, name.plain) for s in removed for name in s.ends}

    def cleared(name: Name, episode: str) -> Name:
        if (episode, name.plain) not in named:
            return name
        return replace(name, kind=within(name.kind, words))

    return [
        replace(
            s, source=cleared(s.source, s.episode), target=s.target and cleared(s.target, s.episode)
        )
        for s in statements
    ]


def _with_returned_values(statements: Sequence[Statement]) -> list[Statement]:
    """Where history is kept, a value that returns holds anew from the end of the one between."""
    history = grouped(
        (s for s in statements if s.retracted_at), lambda s: (s.source.plain, s.relation)
    )
    values = {s.claim: own for own in history for s in own}

    def dated(s: Statement) -> Statement:
        between = (old for old in values.get(s.claim, ()) if old.dated > s.dated)
        ends = [old.retracted_at for old in between if old.retracted_at and old.claim != s.claim]
        return replace(s, dated=max(ends)) if ends and not s.retracted_at else s

    return list(map(dated, statements))
