from datetime import UTC, datetime, timedelta

import pytest

from gateway.knowledge.grounding import resting_on
from gateway.knowledge.statements import Name, Statement
from gateway.notes import dates as dating
from gateway.notes.memory import Memory
from gateway.notes.text import Text
from gateway.storage.state import State
from shared.wire import Note

CREATED, NOW = datetime(2022, 3, 1, tzinfo=UTC), datetime(2026, 6, 1, tzinfo=UTC)
HETZNER, FILLER = "Atlas runs at Hetzner.", "Mara met Ida at the lake."


class Writer:
    """Saves notes, and tells from when their sentences and claims hold."""

    def __init__(self, memory):
        self.memory, self.now = memory, NOW

    def save(self, text, key="a", date=CREATED, **more):
        place = {"source": "obsidian", "group_id": "g", "relative_path": key, "content_hash": ""}
        self.note = Note(
            key=key * 16, title="Title", text=text, date=date, edited_at=self.now, **place | more
        )
        self.text = Text(text, "# Title", 600)
        before = self.memory.get(self.note.key)
        self.dates = self.memory.follow(before, self.note, self.text, (), self.now)
        self.memory.put(self.note.key, self.note.group_id, self.dates, self.now)
        return {s.text: self.dates.sentences[s.key].since for s in self.text.sentences.values()}

    def claim(self, sentence, relation="IS", same=(), of="Thing"):
        """The date of a claim that is read from the last sentence."""
        blank = Statement("1", "e", NOW, Name("g", of), None, relation, sentence)
        said = resting_on(blank, [*self.text.sentences.values()][-1:], self.text.words)
        alike = {said.claim: [Statement(**vars(blank) | {"sentence": s}).claim for s in same]}
        self.dates = dating.with_claims(self.dates, [said], self.text, alike)
        self.memory.put(self.note.key, self.note.group_id, self.dates, self.now)
        return dating.stamped(said, self.dates).dated


@pytest.fixture
def writer(tmp_path):
    state = State(tmp_path / "state")
    yield Writer(Memory(state))
    state.close()


@pytest.mark.parametrize("key", ["a", "b"], ids=["undone", "moved"])
@pytest.mark.parametrize(("days", "is_remembered"), [(89, True), (91, False)])
def test_a_sentence_that_has_left_is_remembered_for_90_days(writer, key, days, is_remembered):
    writer.save(FILLER, "b")
    writer.save(f"{FILLER} {HETZNER}")
    writer.save(FILLER)

    writer.now += timedelta(days=days)

    expected = CREATED if is_remembered else writer.now
    assert writer.save(f"{FILLER} {HETZNER}", key)[HETZNER] == expected


def test_a_sentence_that_still_stands_gives_its_date_to_no_other(writer):
    writer.save(f"## 2022\n\n{HETZNER}")

    assert writer.save(HETZNER, "b", date=NOW)[HETZNER] == NOW
    assert writer.save(f"## 2022\n\n{HETZNER}\n\n## Today\n\n{HETZNER}")[HETZNER] == NOW


def test_another_group_knows_nothing_of_it(writer):
    writer.save(HETZNER)
    writer.save(FILLER)

    assert writer.save(HETZNER, "b", date=NOW, group_id="other")[HETZNER] == NOW


def test_a_diarys_refrain_is_new_on_each_day(writer):
    jogging = "I went jogging by the river."
    writer.save(jogging, is_one_day=True)
    writer.save(FILLER, is_one_day=True)

    assert writer.save(jogging, "b", date=NOW, is_one_day=True)[jogging] == NOW


def test_a_templates_line_is_as_old_as_the_note_whose_title_it_needs(writer):
    writer.save("Status: open")
    writer.save(FILLER)
    writer.save("Status: open", "b", date=NOW)

    assert writer.claim("The status of Title is open.", of="Title") == NOW


def test_a_sentence_that_moves_to_another_subject_is_new(writer):
    writer.save("Borealis is the spare one.", "b")
    writer.save("Atlas is old. It runs at Hetzner.")
    writer.save("Atlas is old.")
    writer.save("Borealis is the spare one. It runs at Hetzner.", "b")

    assert writer.claim("Borealis runs at Hetzner.", of="Borealis") == NOW


def test_a_sentence_keeps_its_date_as_a_list_item_and_loses_it_with_another_web_link(writer):
    writer.save(f"{HETZNER}\n\nBorealis runs at [Contabo](https://contabo.example).")

    since = writer.save(f"- {HETZNER[:-1]}\n\nBorealis runs at [Ionos](https://ionos.example).")

    assert list(since.values()) == [CREATED, NOW]


def test_an_undated_note_keeps_the_date_of_its_first_sight(writer):
    writer.save(HETZNER, is_dated=False)

    assert writer.save(HETZNER, date=NOW, is_dated=False)[HETZNER] == CREATED


def test_a_claim_in_other_words_keeps_the_date_of_its_unchanged_sentence(writer):
    writer.save(f"## Hosts\n\n- {HETZNER[:-1]}")
    writer.claim("Atlas is hosted by Hetzner.")
    writer.save(f"## Machines\n\n- {HETZNER[:-1]}")

    assert writer.claim("Hetzner provides Atlas.") == CREATED


@pytest.mark.parametrize(
    ("claim", "relation"), [("The bike was sold.", "IS"), ("The bike is gone.", "WAS")]
)
def test_a_claim_that_depends_on_a_new_heading_is_new(writer, claim, relation):
    writer.save("## I own\n\n- The bike")
    writer.claim("The bike is mine.")
    writer.save("## I sold\n\n- The bike")

    assert writer.claim(claim, relation) == NOW


@pytest.mark.parametrize(("same", "expected"), [(["It is big."], CREATED), ([], NOW)])
def test_a_reworded_sentence_keeps_its_date_only_on_the_judges_word(writer, same, expected):
    writer.save("It is big.")
    writer.claim("It is big.")
    writer.save("It is large.")

    assert writer.claim("It is large.", same=same) == expected


def test_no_word_of_a_note_is_kept(writer):
    writer.save("Zorbex lives at [[Quorbax]].")
    writer.claim("Zorbex lives at Quorbax.")

    assert "orbex" not in repr(writer.dates) and "orbax" not in repr(writer.dates)
