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


@pytest.mark.parametrize(
    "text",
    [
        f"{PROSE} {PROSE}",
        "[[Anna]] zieht im Mai nach Basel um.\n" * 3,
        "- Anna zieht im Mai nach Basel, weil sie dort eine Stelle hat\n" * 3,
        "so today we are going to look at the pump " * 30,
    ],
    ids=["paragraph", "links", "outline", "captions"],
)
def test_prose(text):
    assert is_prose(text)


@pytest.mark.parametrize(
    "text",
    [
        "# Einkauf\n" + "- zwei Liter Milch von dem guten Hof\n" * 9,
        "```sh\n" + "rsync -a --delete /srv/data/ backup:/srv/data/\n" * 9 + "```",
        "[How to mend a pump in ten easy steps](https://example.org/how/to/mend/a/pump)\n" * 9,
        "https://example.org/how/to/mend/a/pump/in/ten/easy/steps\n\n" * 9,
        "| Mo | Di | Mi | Do | Fr | Sa | So |\n" * 9,
    ],
    ids=["shopping list", "code", "bookmarks", "addresses", "table"],
)
def test_no_prose(text):
    assert not is_prose(text)
