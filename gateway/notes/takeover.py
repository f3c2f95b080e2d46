"""Parts for episodes that a note's record lacks: those of earlier releases, and of other importers.

What they were read from is in their content, so no unchanged note is read again.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from gateway.graph.notes import NoteEpisode
from gateway.graph.values import moment
from gateway.knowledge.grounding import resting_on
from gateway.knowledge.likeness import words_of
from gateway.knowledge.sentences import QuotedText, Sentence, Wording
from gateway.knowledge.statements import Statement
from gateway.notes.dates import Dated, Dates, seeded
from gateway.notes.record import Part, Record, Stored, sections_at
from gateway.notes.text import Place, Text
from shared import keys, markdown
from shared.wire import Note, NoteName

_HEAD = re.compile(r"# .*(?:\n\n(?:Author|Speaker): .*(?:\n(?:Author|Speaker): .*)*(?=\n\n))?")
_SHORTEST_EXCERPT = 20  # a shorter block may be part of any sentence


def first_record(note: NoteName, found: Sequence[NoteEpisode]) -> Record:
    """As the note stood when these episodes were written. They become parts in `take_over`."""
    title = next((episode.title for episode in reversed(found) if episode.title), None)
    # Release 0.3 marked an episode that has the date of an edit.
    dates = (e.valid_at for e in found if e.valid_at and "edited" not in e.markers and e.title)
    deletions = (moment(e.from_reading("unjudged_since")) for e in found)  # where 0.3 kept it
    unjudged_since = min(filter(None, deletions), default=None)
    return Record(
        content_hash=note.proof.content_hash if note.proof.episodes else note.content_hash,
        title=title and keys.sha256(title),
        date=min(dates, default=None),
        import_keys=frozenset(episode.import_key for episode in note.proof.episodes),
        is_gone=bool(unjudged_since),
        unjudged_since=unjudged_since,
    )


def take_over(
    record: Record, found: Sequence[NoteEpisode], said: Sequence[Statement], note: Note, text: Text
) -> tuple[Record, list[Statement]]:
    """The record with the new parts, and their statements, each now resting on its sentences.

    The episodes are oldest first. A second copy of a part is left for `verify` to report.
    """
    known = {*record.landed, *(part.identity for part in record.parts)}
    new = [e for e in found if known.isdisjoint({e.uuid, e.part})]
    olds = {episode: _text_of(episode, record.longest_block) for episode in new}
    is_unchanged = record.content_hash == note.content_hash and not record.sent
    history = [e for e in new if is_unchanged and _is_of_another_version(e, olds[e], note, text)]
    current = {e: olds[e] for e in new if is_unchanged and e not in history}
    lost = {episode.uuid for episode in note.proof.episodes} - {episode.uuid for episode in found}
    is_whole = note.proof.is_whole and not lost
    places = _shared_out(text, current, is_whole=is_whole) if current else {}
    degraded = {episode.uuid for episode in note.proof.episodes if episode.degraded}

    parts, aligned = [], []
    for episode, old in olds.items():
        own, own_places = (text, places[episode]) if episode in current else (old, [*old.blocks])
        part = Part(
            *(episode.part or (note.import_key, "1/1")),
            episode.group_id,
            sections_at(own, own_places),
            episode.uuid,
            degraded=episode.degraded or episode.uuid in degraded,
            has_quotes=bool(episode.reading),
            is_foreign=not episode.part,
            is_history=episode in history or (is_unchanged and not own_places),
        )
        # Release 0.3 listed the sentences of an edit that it had yet to read.
        parts.append(part.to_read_again() if episode.from_reading("unread") else part)
        quoted = [s for s in said if s.episode == episode.uuid and part.has_quotes]
        aligned += _aligned(quoted, own, own_places, set(words_of(episode.content)))
    record = replace(record, import_keys=record.import_keys | {p.import_key for p in parts})
    return record.with_parts([*parts, *record.parts]), aligned


def dates_in_the_graph(stored: Stored, note: Note, text: Text) -> Dates | None:
    """For a note whose dates were not kept, or have been lost with the state file."""
    record, prints, sentences = stored.record, dict(text.fingerprints), {}
    if not record.landed:
        return None
    # A file's time says only that its text is no younger, so an older episode knows better.
    written = [] if note.is_dated else [e.valid_at for e in stored.episodes.values()]
    date = record.date or min(filter(None, [note.date, *written]))
    if record.content_hash == note.content_hash:  # what an import has yet to read is no edit
        sentences = {key: Dated(own, date, date, date) for key, own in prints.items()}
    for uuid, part in reversed(record.landed.items()):
        episode = stored.episodes[uuid]
        prints = _text_of(episode, record.longest_block).fingerprints | prints
        at = episode.valid_at or date
        for read in () if part.is_foreign else part.sections.values():
            sentences |= {k: Dated(prints[k], at, at, at) for k in read.sentences if k in prints}
    return seeded(date, sentences, stored.statements)


def _text_of(episode: NoteEpisode, longest_block: int) -> Text:
    head = found[0] if (found := _HEAD.match(episode.content)) else "#"
    # The head stays in the source, or a heading after it would be taken for the title.
    return Text(f"# -\n\n{episode.content.removeprefix(head)}", head, longest_block)


def _is_of_another_version(episode: NoteEpisode, old: Text, note: Note, text: Text) -> bool:
    if episode.markers.get("content_hash", note.content_hash) == note.content_hash:
        return False
    said = _in_a_row(sentence.text for sentence in text.sentences.values())
    return any(_in_a_row([sentence.text]) not in said for sentence in old.sentences.values())


def _shared_out(
    text: Text, episodes: dict[NoteEpisode, Text], *, is_whole: bool
) -> dict[NoteEpisode, list[Place]]:
    """The blocks that each has. If they hold the whole text, one that none has goes along."""
    said = {e: _in_a_row(s.text for s in old.sentences.values()) for e, old in episodes.items()}
    copies = defaultdict[str, Counter[NoteEpisode]](Counter)
    for episode, old in episodes.items():
        for block in old.blocks.values():
            copies[_in_a_row([block.text])][episode] += 1

    places: dict[NoteEpisode, list[Place]] = {episode: [] for episode in episodes}
    last = next(iter(episodes))
    for place, block in text.blocks.items():
        if (words := _in_a_row([block.text])) in copies:  # each stands for one block, in order
            holder = next((e for e in (last, *episodes) if copies[words][e] > 0), None)
            copies[words].subtract([holder] if holder else [])
        else:  # it was cut otherwise, as a table's row is without its head
            is_telling = is_whole or len(words) >= _SHORTEST_EXCERPT
            holder = next((e for e in (last, *episodes) if is_telling and words in said[e]), None)
        if holder or is_whole:
            places[last := holder or last].append(place)
    # What another importer has sent may be anything, such as a summary, and stands for all of it.
    return places | {e: [*text.blocks] for e in episodes if not e.part}


def _aligned(
    statements: Sequence[Statement], text: Text, places: Sequence[Place], words: set[str]
) -> list[Statement]:
    """A quote that is not among the sentences, such as the title, goes with the first section."""
    quoted = QuotedText(text.sentences_at(places))
    first_section = places[0].section if places else ""

    def aligned(s: Statement) -> Statement:
        quote = markdown.visible(s.quote or "")
        found = quoted.align(Wording(quote))
        sentences = found.sentences if found else [Sentence("", quote, first_section)]
        return resting_on(s, sentences, words.union(s.borrowed))

    return list(map(aligned, statements))


def _in_a_row(texts: Iterable[str]) -> str:
    return f" {' '.join(words_of(' '.join(texts)))} "
