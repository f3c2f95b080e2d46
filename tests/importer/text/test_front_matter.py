import pytest
from hypothesis import given
from hypothesis import strategies as st

from importer.text.front_matter import split_front_matter


def title_in(block):
    return split_front_matter(f"---\n{block}\n---\nText")[0].get("title")


@pytest.mark.parametrize(
    ("block", "title"),
    [
        ('title: "Wind: gemessen"', "Wind: gemessen"),
        ("Title: Wind: gemessen", "Wind: gemessen"),
        ("title: Wind # Kommentar", "Wind"),
        ("title:\n  - null\n  - Wind", "Wind"),
        ("date: {{date}}\ntags:\n- @name\ntitle: Wind", "Wind"),
        ("date: 2026-02-30\ntitle: 2024", "2024"),
        ('title: "Wind \\ud83d\\ude00"', "Wind 😀"),
        ("title: {{title}}", None),
        ("title:", None),
    ],
)
def test_a_value_is_read_whatever_surrounds_it(block, title):
    assert title_in(block) == title


def test_aliases_are_never_expanded():
    bomb = "".join(f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}]\n" for n in range(1, 40))
    assert title_in(f"a0: &a0 [x]\n{bomb}title: *a39") is None


@pytest.mark.parametrize("key", ["Geb.-Datum", "Konto (IBAN)", "Gro\u0308ße"])
def test_a_key_may_have_dots_brackets_and_decomposed_letters(key):
    front_matter, body = split_front_matter(f"---\n{key}: 12\n---\nText")
    assert (front_matter.get(key), body) == ("12", "Text")


def test_prose_between_two_rules_is_kept():
    text = "---\nEin Zitat ohne Schlüssel\n---\nText"
    assert split_front_matter(text)[1] == text


@given(st.lists(st.sampled_from([*"[]{}&*!|>'\"%@`:-#\\ \t", "\n ", "\\U", "9"]) | st.text()))
def test_any_value_gives_text_or_nothing(pieces):
    title = title_in("title: " + "".join(pieces))
    assert title is None or title.encode().decode() == title
