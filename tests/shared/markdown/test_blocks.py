import textwrap
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from shared.markdown import Kind, blocks_of, is_prose, title_of, visible

PROSE = (
    "Der Heimserver im Keller der alten Werkstatt läuft seit dem Umzug mit Debian und Docker. "
    "Er hat 16 GB Arbeitsspeicher. Die Sicherung geht jede Nacht zu Hetzner."
)


def keys(text):
    return [block.key for block in blocks_of(text)]


def sentences(text):
    return [sentence for block in blocks_of(text) for sentence in block.sentences]


def wordings(text):
    return [sentence.wording for sentence in sentences(text)]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("It runs at Hetzner.", "It  runs at Hetzner. ^k3x9qa"),
        ("It runs at Hetzner.", "It runs at Hetzner.[^1]"),
        ("It runs at Hetzner.", "It *runs* at ==**Hetzner**==."),
        ("It runs at Hetzner.", "It <u>runs</u> at `Hetzner`."),
        ("It runs at Hetzner.", "It runs at [[Hetzner]] ![logo](logo.png)."),
        ("It runs at [[Hosts#Old|Hetzner]].", "It runs at [Hetzner](https://example.org)."),
        ("It runs at [[Hetzner]].", "It runs at \\[[Hetzner]\\]."),
        ('He said "it\'s so" -- or...', "He said „it\u2019s so“\u2014or…"),
        ("a_b & c*", "a\\_b &amp; c\\*"),
        ("Köln", unicodedata.normalize("NFD", "Köln")),
        ("- Milk\n- 6 eggs", "* Milk\n* 6 eggs"),
        ("1. Marketing\n2. 2.5 kg", "7) Marketing\n7) 2.5 kg"),
        ("- [x] Pay", "+ [X] Pay"),
        ("|a|b|\n|-|-|\n|1||", "| a   | b |\n| :-- | - |\n| 1   |   |"),
        ("    x = 1", "```\nx = 1\n```"),
        ("## Own\nA boat", "Own\n---\n\nA boat"),
        (PROSE, textwrap.fill(PROSE, 50)),
        (PROSE, textwrap.indent(textwrap.fill(PROSE, 50), "> ").replace("\n", "\r\n")),
    ],
)
def test_reformatting_changes_no_key_and_no_wording(one, other):
    assert keys(one) == keys(other)
    assert wordings(one) == wordings(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("5 MB", "5 Mb"),
        ("10²", "102"),
        ("Uses C++.", "Uses C#."),
        ("It is -5.", "It is 5."),
        ("- [ ] Pay", "- [x] Pay"),
        ("It runs.", "It ~~runs~~."),
        ("It runs.", "It <del>runs</del>."),
        ("- 14. Mai: Zahnarzt", "- 21. Mai: Zahnarzt"),
        ("14. Mai: Zahnarzt", "21. Mai: Zahnarzt"),
        ("14. 5. 2024: Zahnarzt", "21. 5. 2024: Zahnarzt"),
        ("- 2. Stock", "- 3. Stock"),
        ("1984. We moved", "1985. We moved"),
        ("+ 500 EUR", "- 500 EUR"),
        ("- - 500 EUR", "- 500 EUR"),
        ("- > 5 GB", "- 5 GB"),
        ("|a|b|\n|-|-|\n|1||", "|a|b|\n|-|-|\n||1|"),
    ],
)
def test_a_change_of_meaning_changes_key_and_wording(one, other):
    assert keys(one)[-1] != keys(other)[-1]
    assert wordings(one) != wordings(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("## I own\nA boat", "## I sold\nA boat"),
        ("## I own\n### Water\nA boat", "## I sold\n### Water\nA boat"),
        ("- Active\n\t- Gym", "- Cancelled\n\t- Gym"),
        ("- 14. Mai\n\t- Gym", "- 21. Mai\n\t- Gym"),
        ("- ## Active\n\t- Gym", "- ## Cancelled\n\t- Gym"),
        ("> [!success]\n> The backup", "> [!failure]\n> The backup"),
        ("|Buy|Sell|\n|-|-|\n|1|2|", "|Sell|Buy|\n|-|-|\n|1|2|"),
    ],
)
def test_what_a_block_stands_under_is_in_its_key_but_not_in_its_wording(one, other):
    before, after = blocks_of(one)[-1], blocks_of(other)[-1]
    assert before.key != after.key
    assert before.context != after.context
    assert before.sentences == after.sentences


def test_a_block_stands_under_headings_callout_items_and_head_but_not_the_title():
    text = (
        "# Title\n## Old\n## Farm\n### Fruit\n> [!note] Trees\n> - Pears\n> - Apples\n>\n"
        ">   |Sort|kg|\n>   |-|-|\n>   |Boskoop|9|\n\nAfter"
    )
    *_, row, after = blocks_of(text)
    above = ["Farm", "Fruit", "[!note] Trees", "Apples", "Sort|kg"]
    assert [block.text for block in row.under] == above
    assert (row.kind, text[row.start : row.end]) == (Kind.ROW, ">   |Boskoop|9|")
    assert [block.text for block in after.under] == ["Farm", "Fruit"]


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("# The **[[Shed]]**\nText", "The Shed"),
        ("#garden #wood\n\n![[banner.png]]\n\nShed\n===", "Shed"),
        ("She tunes the organ.\n\n# Sources", None),
        ("> # Quoted", None),
        ("## Second", None),
    ],
)
def test_only_an_opening_heading_is_the_title_and_it_is_no_block(text, title):
    assert title_of(text) == title
    assert (Kind.HEADING in [block.kind for block in blocks_of(text)]) == (title is None)


@pytest.mark.parametrize(
    ("source", "sent"),
    [
        ("*  **Ask** [[Tilde]]  at https://example.org/a_b", None),
        ('See [the *plan*](<a b.md> "title") and [[Path#x|this]].', "See the *plan* and this."),
        ("See [this](file:///home/a.txt) [[1]](https://example.org)", "See this [1]"),
        ("See [the plan][p].\n\n[p]: https://example.org", "See the plan."),
        ("Built[![CI](https://example.org/b.svg)](https://example.org) ^a1", "Built"),
        ('A![[a.png|420]]<img src="b.png"> ![[Note#^a1]] `= this.x`', "A ![[Note]]"),
        ("> A [long\n> text](\n> https://example.org) ends.", "> A long\n> text ends."),
        ('<p align="center">\n    One\n![](a.png)\ntwo', "One\ntwo"),
        ("`[a](b)` and $[a](b)$", None),
        ("a" + " " * 5000 + "b", "a" + " " * 30 + "b"),
    ],
    ids=range(10),
)
def test_a_model_is_sent_the_source_without_addresses_and_pictures(source, sent):
    assert [block.markdown for block in blocks_of(source)] == [sent or source]


@pytest.mark.parametrize("text", ["-\n- \n1.", "---", "![a](a.png)", "[a]: https://example.org"])
def test_what_shows_no_text_is_no_block(text):
    assert not blocks_of(text)


@pytest.mark.parametrize(
    ("text", "seen"),
    [
        ("[TODO]: taxes", "[TODO]: taxes"),
        ("[^1]: Wikipedia", "Wikipedia"),
        ('<div class="a">\n<p>One</p><p>two</p>\n</div>', "One two"),
        ("A List<String> of 2*3*4 Lehrer*innen", "A List<String> of 2*3*4 Lehrer*innen"),
        ("$\\{m * g\\} \\, a_1$", "$\\{m * g\\} \\, a_1$"),
        ("|a|\n|-|\n|[[b|c]]|one more|", "a c|one more"),
        ("- 42.", "42."),
        (">> hello\n- yes\n[Music]: x", "hello yes [Music]: x"),
    ],
)
def test_nothing_visible_vanishes(text, seen):
    assert visible(text) == seen


@pytest.mark.parametrize(
    "text",
    [
        "> " * 500 + "last",
        "".join("\t" * depth + "- item\n" for depth in range(200)) + "\nlast",
        "[" * 5000 + "last",
        "> # Question\nAnswer\n" * 3000 + "last",
        "|a" * 300 + "\n" + "|-" * 300 + "\n" + "x\n" * 300 + "last",
    ],
    ids=["quotes", "outline", "brackets", "lazy lines", "sparse table"],
)
def test_a_hostile_text_is_read_to_its_end(text):
    assert blocks_of(text)[-1].text.endswith("last")


MARKUP = [
    *(
        "\n",
        "\n\n",
        "\r\n",
        " ",
        "\t",
        "    ",
        "\xa0",
        "\xa0\n",
        "- ",
        "1. ",
        "> ",
        "# ",
        "\n===\n",
    ),
    *("|", "\n|-|\n", "\n```\n", "`", "**", "~~", "==", "[[", "]]", "[", "<b>", "\\", "$", ". "),
]


@given(
    st.lists(st.sampled_from([*MARKUP, *[" word "] * 9]), max_size=40), st.sampled_from([9, 600])
)
def test_every_word_is_in_one_block_and_one_sentence(pieces, longest):
    text = "Start\n\n" + "".join(pieces).replace("|", "|" * ("[[" not in pieces))
    blocks = blocks_of(text, longest)
    for found in (
        [block.text for block in blocks],
        [block.markdown for block in blocks],
        [text[block.start : block.end] for block in blocks],
        [sentence.text for block in blocks for sentence in block.sentences],
    ):
        assert " ".join(found).count("word") == text.count("word")


@pytest.mark.parametrize(
    "expected",
    [
        ["Dr. Berger kommt am 14. Mai, z. B. mit dem Rad.", "Der Port ist 80.", "Stimmt das?"],
        ["He said “No.”", "Version 1.5 is out!"],
        ["水泵在井里。", "它很旧。"],
    ],
)
def test_a_paragraph_is_cut_at_the_ends_of_its_sentences(expected):
    found = sentences(" ".join(expected))
    assert [sentence.text for sentence in found] == expected
    assert not any(sentence.is_fragment for sentence in found)


def test_short_lines_items_rows_and_lines_of_code_are_fragments():
    found = sentences("It is old\nBought a disk\n- 16 GB\n\n|a|b.|\n|-|-|\n```\nx.\n\n y\n```")
    assert [s.text for s in found] == ["It is old", "Bought a disk", "16 GB", "a|b.", "x.", "y"]
    assert all(sentence.is_fragment for sentence in found)


def test_each_struck_sentence_keeps_its_marks():
    found = sentences("~~One. Two. Three.~~ Four.")
    assert [s.text for s in found] == ["~~One.~~", "~~Two.~~", "~~Three.~~", "Four."]


def test_a_renamed_link_changes_the_wording_but_not_the_frame():
    [old], [new], [other] = map(
        sentences,
        ["At [[Box]], see [x](https://a.example).", "At [[Atlas]], see [[x]].", "At Box."],
    )
    assert (old.links, new.links) == (("Box",), ("Atlas", "x"))
    assert old.wording != new.wording
    assert old.frame == new.frame != other.frame


def test_a_task_is_open_or_done():
    blocks = blocks_of("- [ ] a\n- [X] b\n- [/] c\n- [1] d\n- e\n\n[x] f")
    assert [block.done for block in blocks] == [False, True, False, None, None, None]


@pytest.mark.parametrize(
    "text",
    [
        *("## Log", "|a|b|\n|-|-|", "> [!note]", "- [ ]", "#a #b/c", "{{date:YYYY}}", "Mood::"),
        *("Created: <% tp.date.now() %>", "Mood::\nSleep:: {{value}}"),
    ],
)
def test_labels_tags_and_unfilled_placeholders_say_nothing(text):
    assert [block.says_something for block in blocks_of(text)] == [False]


@pytest.mark.parametrize(
    "text", ["Mood:: good", "- [ ] Pay", "> [!note] It moved", "#a Rain", "42"]
)
def test_a_few_words_say_something(text):
    assert [block.says_something for block in blocks_of(text)] == [True]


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
