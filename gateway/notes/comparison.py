"""Compares a note as it reads now with what was read of it. This is the one place that does."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import filterfalse, product
from typing import Any
from urllib.parse import quote

from gateway.knowledge.grounding import is_relative, telling_words_of
from gateway.knowledge.likeness import words_of
from gateway.knowledge.partition import grouped
from gateway.knowledge.statements import Statement
from gateway.notes import dates as dating
from gateway.notes.dates import Dates
from gateway.notes.edits import Edit, has_lost_a_word, is_quotable, to_read_again
from gateway.notes.record import Part, Record, Stored, planned
from gateway.notes.text import Text
from shared import keys
from shared.parts import content_of, name_of
from shared.wire import Episode, Note, Progress


@dataclass(frozen=True)
class Revision:
    """What is to be stored of a note, now that it reads so."""

    note: Note
    text: Text
    record: Record
    dates: Dates
    statements: list[Statement]
    stale: list[Statement]
    """Those among them that the next reading replaces."""
    episodes: dict[str, dict[str, Any]]
    """The properties that change, by uuid."""
    spared: dict[str, list[str]]
    """The keys whose cached answers are to be erased, each with the labels that are spared."""

    @property
    def progress(self) -> Progress:
        return Progress(
            episodes=[Episode.model_validate(vars(part)) for part in self.record.parts],
            unread_chars=sum(part.size(self.text) for part in self.record.pending),
        )


def revise(stored: Stored, note: Note, text: Text, dates: Dates) -> Revision:
    before = stored.record
    is_edited = before.content_hash != note.content_hash or note.is_local
    is_retitled = before.title not in (None, keys.sha256(note.title))
    plan = _plan(stored, note, text, dates, is_edited)
    edit = Edit(plan, text, note.removed, note.edited_at)

    # What was dated by the note's own date moves with it, and a deleted note's facts return.
    said = [
        replace(s, dormant=False, dated=dates.note if s.dated == before.date else s.dated)
        for s in stored.statements
    ]
    dates = dating.with_claims(dates, filterfalse(edit.is_stale, said), text, stored.same)
    record, staying = edit.apply([dating.stamped(s, dates) for s in said], stored.same)

    kept = {statement.id for statement in staying}
    erased = [statement for statement in said if statement.id not in kept]
    has_changed = is_edited or record.landed != before.landed or bool(erased)
    spared = _spared(before, to_read_again(plan, erased), note, text, is_retitled)
    has_lost_a_part = spared.keys() != {note.key}
    must_erase = is_retitled or (has_changed and has_lost_a_part and note.removed != "keep")
    sent_keys = frozenset(part.import_key for part in record.sent)
    record = replace(
        record,
        # Under "keep" nothing is erased yet, so the edit has to be noticed again.
        content_hash=before.content_hash if note.removed == "keep" else note.content_hash,
        title=keys.sha256(note.title),
        date=dates.note,
        import_keys=sent_keys if must_erase else record.import_keys,
        is_gone=False,
        unjudged_since=record.unjudged_since if record.pending else None,
    )
    episodes = {
        uuid: new
        for uuid, part in record.landed.items()
        if (new := _rewritten(stored, part, note, text, dates.note, has_changed))
    }
    stale = list(filter(edit.is_stale, staying))
    spared = spared if must_erase else {}
    return Revision(note, text, record, dates, staying, stale, episodes, spared)


def _plan(stored: Stored, note: Note, text: Text, dates: Dates, is_edited: bool) -> Record:
    """The record with a part for all that has to be read, be it for the first time or again."""
    record = stored.record
    if note.removed == "keep":
        return record
    if is_edited and note.removed == "erase":
        record = record.with_parts(replace(part, is_history=False) for part in record.parts)
    spoiled = (s for s in stored.statements if _must_be_read_again(s, stored, text, dates.note))
    record = to_read_again(record, [*spoiled, *_said_elsewhere(stored, text)])
    if note.refresh not in (None, record.refresh):
        record = replace(record, refresh=note.refresh)
        record = record.with_parts(part.to_read_again() for part in record.parts)
    since = {
        place: min((dates.sentences[s.key].since for s in own), default=dates.note)
        for place, own in text.by_place.items()
    }
    return planned(record, note, text, since, stored.foreign_keys)


def _must_be_read_again(s: Statement, stored: Stored, text: Text, date: datetime) -> bool:
    """A word or a sentence of it has left the note, or it counts from a day that is corrected."""
    was_dated = stored.record.date
    if s.dated == was_dated and s.dated.date() != date.date() and is_relative(s):
        return True
    if s.quote is not None:
        return not is_quotable(s, text) or (bool(s.claim) and has_lost_a_word(s, text.words))
    lost = set(words_of(stored.episodes[s.episode].title or "")) - text.words
    return not lost.isdisjoint(telling_words_of(s))


def _said_elsewhere(stored: Stored, text: Text) -> Iterator[Statement]:
    """Claims that have lost their quote, each moved to a section that has all of its words.

    A model states a claim once, however often the text that it is given says so.
    """
    stated = {(s.episode, s.section, s.claim) for s in stored.statements}
    unquoted = (s for s in stored.statements if s.claim and not is_quotable(s, text))
    lost = (s for s in unquoted if set(s.echoed).difference(words_of(s.source.text)))
    for own in grouped(lost, lambda s: s.episode):
        sentences = text.sentences_at(stored.record.landed[own[0].episode].covered(text))
        words = {sentence: text.words_in([sentence]) for sentence in sentences}
        for s, sentence in product(own, sentences):
            is_stated = (s.episode, sentence.section, s.claim) in stated
            if words[sentence].issuperset(s.echoed) and not is_stated:
                yield replace(s, section=sentence.section)


def _rewritten(
    stored: Stored, part: Part, note: Note, text: Text, date: datetime, has_changed: bool
) -> dict[str, Any]:
    """An episode holds only what the note still says, under the name and the path that it has."""
    episode = stored.episodes[part.uuid or ""]
    new: dict[str, Any] = {}
    if episode.valid_at and episode.valid_at == stored.record.date != date:
        new["valid_at"] = date
    content, title = episode.content, episode.title
    if title is not None:
        content = f"# {note.title}{content.removeprefix(f'# {title}')}"
    is_untouchable = part.is_history or (part.is_foreign and part.is_intact(text))
    if has_changed and note.removed == "erase" and not is_untouchable:
        content = content_of(note, (text.blocks[place] for place in part.places(text)))
    if content != episode.content:
        new |= {"content": content, "name": name_of(note, part.label)}
    if not part.is_foreign and episode.markers.get("path") not in (None, note.relative_path):
        path = f"path={quote(note.relative_path)}"
        markers = episode.source_description.split()
        new["source_description"] = " ".join(path if m.startswith("path=") else m for m in markers)
    return new


def _spared(
    before: Record, after: Record, note: Note, text: Text, is_retitled: bool
) -> dict[str, list[str]]:
    """The note's key with its standing sections, and each version that has lost a part."""
    # An answer that has not landed may use the old title, and there are no statements to tell.
    checked = [part for part in after.sent if part.uuid or not is_retitled]
    intact = {part.identity for part in checked if part.is_intact(text) or part.is_history}
    had = {part.identity for part in before.sent}
    broken = {key for key, _ in had - intact} | (before.import_keys - {key for key, _ in had})
    spared = {key: [label for own, label in intact if own == key] for key in broken}
    return spared | {note.key: [key for part in checked for key in part.standing(text)]}
