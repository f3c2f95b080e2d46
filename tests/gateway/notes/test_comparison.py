from dataclasses import replace
from datetime import UTC, datetime

import pytest

from gateway.graph.notes import NoteEpisode
from gateway.knowledge.answers import read_notes
from gateway.knowledge.grounding import statements_in
from gateway.knowledge.statements import Name, Statement
from gateway.notes.comparison import revise
from gateway.notes.dates import after_edit
from gateway.notes.record import Record, Stored
from gateway.notes.text import Text
from shared.keys import sha256
from shared.parts import content_of
from shared.wire import Note

CREATED, EDITED = datetime(2024, 6, 1, tzinfo=UTC), datetime(2025, 6, 1, tzinfo=UTC)
MEMORY = "Atlas has 16 GB of memory."


class History:
    """One note through its edits and readings, with the model's answers given by hand."""

    def __init__(self, text, *facts):
        self.record, self.dates = Record(sha256(text), None, None), None
        self.episodes, self.statements = {}, []
        self.save(text)
        self.read(*facts)

    def save(self, text):
        place = {"key": "k" * 16, "source": "obsidian", "group_id": "g", "relative_path": "a.md"}
        dated = {"date": CREATED, "edited_at": EDITED}
        self.note = Note(**place, **dated, title="Log", text=text, content_hash=sha256(text))
        self.text = Text(text, "# Log", 600)
        dates = after_edit(self.dates, self.note, self.text, (), EDITED)
        stored = Stored(self.record, self.episodes, self.statements, self.statements, {}, ())
        done = revise(stored, self.note, self.text, dates)
        self.record, self.statements, self.dates = done.record, done.statements, done.dates

    def unread(self):
        places = (place for part in self.record.pending for place in part.places(self.text))
        return content_of(self.note, map(self.text.blocks.get, places))

    def read(self, *facts):
        [part], uuid, content = self.record.pending, str(len(self.episodes)), self.unread()
        answer = {"notes": [{"id": "1", "entities": [], "facts": list(facts)}]}
        graph = read_notes({"notes": [{"id": "1", "text": content}]}, answer).graphs["1"]
        sentences = [
            replace(sentence, since=self.dates.sentences[sentence.key].since)
            for sentence in self.text.sentences_at(part.places(self.text))
        ]
        blank = Statement("", uuid, CREATED, Name("g", ""))
        self.statements = [*self.statements, *statements_in(graph, blank, sentences, content)]
        self.episodes[uuid] = NoteEpisode(uuid, "g", "", content, CREATED, "{}", self.note.key)
        landed = replace(part, uuid=uuid, has_quotes=True, was_sent=True)
        self.record = self.record.with_parts([*self.record.landed.values(), landed])
        self.save(self.note.text)

    def said(self):
        return [(s.sentence, str(s.start.date())) for s in self.statements]


def fact(sentence, quote=None, **more):
    source = sentence.split()[0]
    return {"quote": quote or sentence, "fact": sentence, "source": source, "relation": "R", **more}


def test_a_claim_that_another_section_makes_too_is_read_there_when_its_quote_is_deleted():
    rest = "## Hardware\n\nThe memory of Atlas is 16 GB.\n\n## Garden\n\nThe pump is loud."
    history = History(f"## Summary\n\n{MEMORY}\n\n{rest}", fact(MEMORY))

    history.save(rest)

    assert history.unread() == "# Log\n\n## Hardware\n\nThe memory of Atlas is 16 GB."
    history.read(fact(MEMORY, "The memory of Atlas is 16 GB."))
    assert (history.said(), history.record.pending) == ([(MEMORY, "2024-06-01")], [])


@pytest.mark.parametrize("rest", ["## Disks\n\nAtlas has two disks.", "## Open\n\nAtlas is new?"])
def test_a_section_that_only_shares_the_subject_or_asks_keeps_no_claim_and_is_not_read(rest):
    history = History(f"## News\n\nAtlas is new.\n\n{rest}", fact("Atlas is new."))
    history.save(rest)
    assert (history.said(), history.record.pending) == ([], [])


def test_a_sentence_that_stands_twice_keeps_its_claim_with_no_reading():
    history = History(f"## Summary\n\n{MEMORY}\n\n## Hardware\n\n{MEMORY}", fact(MEMORY))
    history.save(f"## Hardware\n\n{MEMORY}")
    assert (history.said(), history.record.pending) == ([(MEMORY, "2024-06-01")], [])


@pytest.mark.parametrize("order", [1, -1], ids=["as written", "newest first"])
def test_a_value_that_returns_in_a_log_holds_again_until_its_entry_is_deleted(order):
    towns = {"2024-01-05": "Bonn", "2024-02-01": "Kiel", "2024-03-01": "Bonn"}
    said = [(f"Anna lives in {town}.", day) for day, town in towns.items()]
    entries = [f"## {day}\n\n{sentence}" for sentence, day in said]
    facts = [fact(text, valid_at=day) for text, day in said]
    history = History("\n\n".join(entries), *facts[::order])
    assert sorted(history.said()) == sorted(said)

    history.save("\n\n".join(entries[:2]))

    assert sorted(history.said()) == said[:2]


def test_a_sentence_that_is_written_again_holds_from_the_day_of_the_edit():
    down, up = "Atlas is offline.", "Atlas is online."
    history = History(f"{down}\n\n{up}", fact(down), fact(up))
    history.save(f"{down}\n\n{up}\n\n{down}")
    history.read(fact(down), fact(up))
    assert history.said() == [(down, "2024-06-01"), (down, "2025-06-01"), (up, "2024-06-01")]


def test_a_removed_sentence_leaves_a_quote_that_ends_in_another_section():
    secret = " The password is hunter2."
    text = f"## One\n\nAtlas is my server.{secret}\n\n## Two\n\nIt has 16 GB."
    history = History(text, fact("Atlas has 16 GB.", f"{secret} Two It has 16 GB."))
    assert "hunter2" in str(history.statements)

    history.save(text.replace(secret, ""))

    assert "hunter2" not in str(history.statements)
    assert "It has 16 GB." in history.unread()
