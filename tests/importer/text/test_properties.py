import pytest

from importer.text.front_matter import split_front_matter
from importer.text.properties import is_within, tags_of


def tags_in(text):
    return tags_of(*split_front_matter(text))


@pytest.mark.parametrize(
    "entry",
    [
        *("tags: [haus, privat]", "tags: haus, privat", "tags: haus privat", "tag: haus,privat"),
        *("Tags:\n  - haus\n  - privat", "tags:\n- \"#haus\"\n-\n- null\n\n# Notiz\n- 'privat'"),
        *("tags: #haus #privat", "tags: [\n  haus,\n  privat\n]", "tags: [haus, privat] # nie"),
        *("tags: [haus, @name, privat", "tags: haus\ntags: privat", "tags: [haus, a b, privat]"),
        "tags: [haus, " + "2024, " * 500 + "privat]",
    ],
)
def test_front_matter_lists_tags_in_many_ways(entry):
    assert tags_in(f"---\n{entry}\ntitle: Wind\n---\nText") == ["haus", "privat"]


@pytest.mark.parametrize(
    ("text", "tags"),
    [
        ("#Haus und #haus/Dach, #HAUS.", ["Haus", "haus/Dach"]),
        (
            "- [ ] Miete **#privat**\n\n    #büro #日記 #y1984 #1984",
            ["privat", "büro", "日記", "y1984"],
        ),
        ("# Titel #privat\n%%#still%%", ["privat", "still"]),
        ("`#a` und\n```\n#b\n```\nText\n\n    #c\n", []),
        ("[[Notiz #a]] [[#b]] [siehe #c](#d) https://example.org/?x=#e", []),
        ('C#f \\#g &#x20; <span style="color: #fff"> ## h', []),
    ],
)
def test_tags_in_the_text_are_not_in_code_or_links(text, tags):
    assert tags_in(text) == tags


def test_a_tag_covers_its_nested_tags_in_any_case():
    assert is_within("Privat/Arzt", "#privat")
    assert not any(is_within(tag, "privat") for tag in ("privat-cloud", "haus/privat", "private"))
