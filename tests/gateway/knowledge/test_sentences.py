import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gateway.knowledge.sentences import MAX_SENTENCE_CHARS, is_prose, sentences_of, without

PROSE = (
    "Der Heimserver im Keller der alten Werkstatt läuft seit dem Umzug mit Debian und Docker. "
    "Er hat 16 GB Arbeitsspeicher. Die Sicherung geht jede Nacht zu Hetzner."
)


def keys(text):
    return {sentence.key for sentence in sentences_of(text)}


@pytest.mark.parametrize(
    "sentences",
    [
        ["Dr. Berger kommt am 14. Mai, z. B. mit dem Rad.", "Der Port ist 80.", "Stimmt das?"],
        ["He said “No.”", "Version 1.5 is out!"],
        ["水泵在井里。", "它很旧。"],
    ],
)
def test_a_paragraph_is_cut_at_the_ends_of_its_sentences(sentences):
    assert [found.text for found in sentences_of(" ".join(sentences))] == sentences


def test_headings_items_rows_and_lines_of_a_log_stand_alone():
    lines = ["# Server", "It is old", "Bought a disk", "- 16 GB", "1. Debian", "| a | b |"]

    assert [found.text for found in sentences_of("\r\n".join(lines))] == lines


@pytest.mark.parametrize(
    "reformat",
    [
        lambda text: textwrap.fill(text, 60),
        lambda text: "\n\n".join(reversed(text.replace(". ", ".\n").split("\n"))),
        lambda text: "- " + text.replace(". ", "\n- "),
        lambda text: text.replace("16 GB", "**16 GB**").replace("Hetzner", "[[Hetzner]]"),
    ],
)
def test_keys_outlast_reformatting(reformat):
    assert keys(reformat(PROSE)) == keys(PROSE)


@pytest.mark.parametrize(
    ("one", "other"),
    [("Uses C++.", "Uses C#."), ("It is -5.", "It is 5."), ("- [ ] Pay", "- [x] Pay")],
)
def test_a_change_of_meaning_changes_the_key(one, other):
    assert not keys(one) & keys(other)


def test_a_sentence_that_is_said_again_has_another_key():
    assert len(keys("Runs at Hetzner. Runs at Netcup. Runs at Hetzner.")) == 3


@given(st.lists(st.sampled_from(["word", "Dr.", "end.", "\n", "\n\n", "- ", "# ", " ", "x" * 300])))
def test_every_word_is_in_one_sentence_of_bounded_length(pieces):
    text = "".join(pieces)

    found = sentences_of(text)

    assert all(text[s.start : s.end] == s.text and len(s.text) <= MAX_SENTENCE_CHARS for s in found)
    assert not any(map(str.isalnum, without(text, found)))


def test_a_list_is_no_prose():
    assert is_prose(f"{PROSE} {PROSE}")
    assert not is_prose("# Einkauf\n" + "- zwei Liter Milch von dem guten Hof\n" * 9)
