from hypothesis import given
from hypothesis import strategies as st

from shared.markdown.passages import OVERLAP_CHARS, PASSAGE_CHARS, passages_of

FRAGMENTS = ["# Kopf\n", "```\n", "\n", "\n\n", "Wort ", "ä" * 900, "> ", "- ", "===\n", "\r", " "]
markdown = st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=5), max_size=40).map("".join)


def bodies(text):
    passages = passages_of(text)
    found = [passage.text for passage in passages[:1]]
    for passage in passages[1:]:
        overlap = found[-1][-OVERLAP_CHARS:] + "\n"
        assert passage.text.startswith(overlap)
        found.append(passage.text.removeprefix(overlap))
    return found


def test_a_hash_line_inside_a_fence_starts_no_passage():
    text = "Vorwort\n\n# Eins\n\n```sh\n# Kommentar\n```\n\n## Zwei\n\n~~~\n# offen"
    assert [passage.heading for passage in passages_of(text)] == ["", "Eins", "Zwei"]


def test_headings_after_a_deep_outline_still_start_passages():
    outline = "".join("\t" * depth + "- Punkt\n" for depth in range(15))
    assert [passage.heading for passage in passages_of(f"# A\n{outline}\n# B")] == ["A", "B"]


def test_a_quote_holds_no_heading():
    text = "> # Zitat\n> Text\n---\n> ```\n# Eins"
    assert [passage.heading for passage in passages_of(text)] == ["", "Eins"]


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
def test_passages_keep_every_character_in_order_within_the_limit(text):
    found = bodies(text)
    assert "".join("".join(found).split()) == "".join(text.split())
    assert all(0 < len(body) <= PASSAGE_CHARS for body in found)


@given(markdown)
def test_gaps_and_places_give_the_text_back(text):
    assert "".join(p.gap + text[p.start : p.end] for p in passages_of(text)) == text.rstrip()


def test_a_passage_that_begins_inside_a_table_has_its_head():
    head = "| Tree | Yield in kg |\n|---|---|"
    text = f"{head}\n" + "| Boskoop | 12 |\n" * 200 + "\n## After\nText"
    assert [passage.head for passage in passages_of(text)] == ["", head, head, ""]
