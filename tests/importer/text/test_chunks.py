from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from importer.text.chunks import CHUNK_CHARS, OVERLAP_CHARS, chunks_of

FRAGMENTS = ["# Kopf\n", "```\n", "\n", "\n\n", "Wort ", "ä" * 900, "> ", "- ", "===\n", "\r", " "]
markdown = st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=5), max_size=40).map("".join)


def bodies(text):
    chunks = chunks_of(text, "key")
    found = [chunk.text for chunk in chunks[:1]]
    for chunk in chunks[1:]:
        overlap = found[-1][-OVERLAP_CHARS:] + "\n"
        assert chunk.text.startswith(overlap)
        found.append(chunk.text.removeprefix(overlap))
    return found


def test_a_hash_line_inside_a_fence_starts_no_chunk():
    text = "Vorwort\n\n# Eins\n\n```sh\n# Kommentar\n```\n\n## Zwei\n\n~~~\n# offen"
    assert [chunk.heading for chunk in chunks_of(text, "key")] == ["", "Eins", "Zwei"]


def test_headings_after_a_deep_outline_still_start_chunks():
    outline = "".join("\t" * depth + "- Punkt\n" for depth in range(15))
    assert [chunk.heading for chunk in chunks_of(f"# A\n{outline}\n# B", "key")] == ["A", "B"]


def test_a_quote_holds_no_heading():
    text = "> # Zitat\n> Text\n---\n> ```\n# Eins"
    assert [chunk.heading for chunk in chunks_of(text, "key")] == ["", "Eins"]


def test_thousands_of_quotes_between_lines_of_text_are_cut_like_any_text():
    assert len(bodies("> # Frage\nAntwort..\n" * 7_500)) == 100


def test_a_long_section_splits_at_blank_lines_before_lines():
    first, second = ("\n".join([letter * 99] * 10) for letter in "ab")
    assert bodies(f"{first}\n\n{second}") == [first, second]


def test_a_long_line_splits_between_words():
    assert {word for body in bodies("Regenmesser " * 400) for word in body.split()} == {
        "Regenmesser"
    }


@given(markdown)
def test_chunks_keep_every_character_in_order_within_the_limit(text):
    found = bodies(text)
    assert "".join("".join(found).split()) == "".join(text.split())
    assert all(0 < len(body) <= CHUNK_CHARS for body in found)


def test_equal_passages_have_different_keys():
    chunks = chunks_of("# A\n" * 4, "key")
    assert all(a.chunk_key != b.chunk_key for a, b in pairwise(chunks))
