import pytest

from shared.markdown import links_of


@pytest.mark.parametrize(
    ("text", "targets"),
    [
        ("[[A]] [[ B | label ]] [[C#Heading|x]] ![[D#^block]] [[A]]", ["A", "B", "C", "D"]),
        ("| [[Folder/A\\|label]] |", ["Folder/A"]),
        (
            '[x](A%20b.md#Top) [y](<C d.md> "title") [z](E(1).md) [[1]](F.md)',
            ["A b.md", "C d.md", "E(1).md", "F.md"],
        ),
        ("[x](https://example.org/A.md) [y](mailto:a@example.org) [z](#Top) [[#Top]]", []),
        ("`[[A]]`\n\n```\n[[B]] [x](C.md)\n```\n\\[[D]]", []),
        ("[[" * 20_000 + "[](" * 20_000, []),
    ],
    ids=range(6),
)
def test_links_are_read_as_obsidian_reads_them(text, targets):
    assert links_of(text) == targets


def test_a_wikilink_in_a_property_counts():
    assert links_of("Text", 'up: "[[Garden]]"\nother: [x](A.md)') == ["Garden"]


def test_a_reference_counts_if_the_text_uses_it():
    text = (
        "See [the plan][Plan], [rent] and [b][].[^1]\n\n[plan]: Plans/Shed%20roof.md#Top\n"
        '[Rent]: <Rent 2024.md> "title"\n[b]: https://example.org\n[idle]: Idle.md\n[^1]: Note.md'
    )
    assert links_of(text) == ["Plans/Shed roof.md", "Rent 2024.md"]
