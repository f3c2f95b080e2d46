"""Which blocks of an unchanged note count as read, by the episodes of an earlier release."""

import pytest

from gateway.graph.notes import NoteEpisode
from gateway.notes.takeover import first_record, take_over
from gateway.notes.text import Text
from importer.sources.document import Document
from shared.wire import Episode, Proof
from tests.support.documents import note_from

ACTIVE, CANCELLED = "## Active\n\n- Netflix\n- open", "## Cancelled\n\n- Spotify\n- open"
TABLE = "| Host | Memory |\n|---|---|\n| Atlas | 16 GB |"


def blocks_read(source, *contents, is_whole=True, markers="import_key=old part={}/9", proved=()):
    episodes = [Episode(import_key="old", label="", group_id="notes", uuid=n) for n in proved]
    proof = Proof(episodes=episodes, content_hash="v1", is_whole=is_whole)
    note = note_from(Document("obsidian", "a.md", "v1", source, 0, {}), proof=proof)
    found = [
        NoteEpisode(str(n), "notes", markers.format(n), f"# a\n\n{content}", None, "{}", None)
        for n, content in enumerate(contents, start=1)
    ]
    text = Text(source, "# a", 600)
    parts = take_over(first_record(note, found), found, [], note, text)[0].parts
    return [[text.blocks[place].text for place in part.places(text)] for part in parts]


def test_a_line_that_several_parts_have_belongs_to_each_once():
    assert blocks_read(f"{ACTIVE}\n\n{CANCELLED}", ACTIVE, CANCELLED) == [
        ["Active", "Netflix", "open"],
        ["Cancelled", "Spotify", "open"],
    ]


@pytest.mark.parametrize("landed", [ACTIVE, "We watch Spotify.\n\nThe door is open."])
def test_what_has_not_landed_is_unread_even_if_its_words_have(landed):
    [read] = blocks_read(f"{landed}\n\n{CANCELLED}", landed, is_whole=False)
    assert [read] == blocks_read(landed, landed)


def test_what_a_lost_episode_held_is_unread_although_the_queue_has_the_note_as_whole():
    assert blocks_read(f"{ACTIVE}\n\n{TABLE}", ACTIVE, proved=["1", "lost"]) == [
        ["Active", "Netflix", "open"]
    ]


def test_rows_that_were_sent_without_their_head_belong_to_the_part_that_had_them():
    rest = "| Borealis | 64 GB |\n| Castor | 8 GB |"
    _, second = blocks_read(f"{TABLE}\n{rest}", TABLE, rest)
    assert [row.strip("| ").split()[0] for row in second] == ["Borealis", "Castor"]


def test_a_sentence_that_was_cut_between_two_parts_is_not_read_again():
    assert blocks_read("Ida rows to Basel.", "Ida rows", "to Basel.") == [
        ["Ida rows to Basel."],
        [],
    ]


def test_another_importers_episode_stands_for_the_whole_note():
    assert blocks_read(ACTIVE, "A summary.", is_whole=False, markers="") == [
        ["Active", "Netflix", "open"]
    ]
