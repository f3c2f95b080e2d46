import re
from html.parser import HTMLParser

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markupsafe import Markup

from gateway.pages.markdown import markup, section, to_html, tokens_of
from gateway.pages.marking import mark
from gateway.pages.note import linked_note
from shared.markdown import prose_of

PIECES = (
    *("<script>", "<img src=x>", "<", ">", "&", '"', "[", "]", "[[", "]]", "(", ")", "![", "|"),
    *("javascript:a", "https://a.example", "data:text/html,a", "==", "**", "`", "# ", "> ", "- "),
    *("\n", "\n\n", " ", "pump", "Straße", "İ", "|-:|", "[!note]", "&lt;", "&#60;", "\\", ": "),
    *("[^a]", "[^b]: ", "^[", " ^id", "    ", "```", "[!tip]-", "![[a]]", "<br>", "[x] ", "…"),
)
markdown = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)
ATTRIBUTES = {"href", "rel", "class", "id", "start", "data-kind", "open"}


def html_of(text, cited="", ended=()):
    tokens = tokens_of(text)
    mark(tokens, cited, [(quote, markup("<i>ended</i>")) for quote in ended])
    return str(to_html(tokens))


def seen(html):
    html = re.sub(r"<annotation.*?</annotation>", "", html)
    return Markup(re.sub(r"</?(?:li|p|t[dh]|pre)\b[^>]*>", " ", html)).striptags()


def tags_of(html):
    tags, parser = [], HTMLParser()
    parser.handle_starttag = lambda name, attributes: tags.append((name, dict(attributes)))
    parser.feed(html)
    return tags


@pytest.mark.hypothesis
@given(markdown, markdown)
def test_nothing_in_a_note_or_a_quote_becomes_live_and_marking_changes_no_text(text, quote):
    shown = html_of(text, quote)

    for name, attributes in tags_of(shown):
        assert name not in ("script", "img")
        assert attributes.keys() <= ATTRIBUTES
        assert attributes.get("href", "#fn").startswith(("https://", "#fn"))
    assert seen(shown) == seen(html_of(text))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("**Bold**, ==lit== and `code`", "Bold, lit and code"),
        ("[[Servers|the box]] in [[Home#Cellar]], [[Home#^a1]]", "the box in Home > Cellar, Home"),
        ("- [x] a\n- [ ] b\n- [/] c\n- [-] d", "☑ a ☐ b ◪ c ☒ d"),
        ("> [!warning] Hot\n> Do not touch.", "Hot Do not touch."),
        ("> [!tip]", "Tip"),
        ("*An* old **Haupt**straße", "An old Hauptstraße"),
        ("a <b>c</b>", "a <b>c</b>"),
        ("Glued. ^k3x9qa\n\n![[front.png|420]]", "Glued. front.png"),
        ("![Roof|30x20](a.png) ![](https://a.example/b%20c.png)", "Roof b c.png"),
        ("|Shop|Price|\n|-|-|\n|[[Shops|Ott]]|86|", "Shop Price Ott 86"),
        ("See [the plan][p].\n\n[p]: https://example.org", "See the plan."),
        ("A[^x] b^[Inline].\n\n[^x]: Why\n[^y]: Unused", "A[1] b[2]. Why ↩︎ Inline ↩︎ Unused ↩︎"),
        (r"It is $\alpha \le x^2$, for $5 or $6.", "It is α≤x2, for $5 or $6."),  # noqa: RUF001
        (
            prose_of("Due:\n```tasks\nnot done\n```"),
            "Due: A query. Obsidian shows its results here.",
        ),
    ],
)
def test_obsidians_markdown_reads_as_it_does_there(text, expected):
    assert seen(html_of(text)) == expected


@pytest.mark.parametrize(
    ("text", "html"),
    [
        (f"{'long ' * 16}\nline", "<br>\nline"),
        ("|a|\n|-|\n|b<br/>c|", "<td>b<br>\nc</td>"),
        ("See https://a.example/b_c.", '<a href="https://a.example/b_c" rel="noreferrer"'),
        ("> [!FAQ]- Why\n> So.", '<details class="callout" data-kind="faq"><summary'),
        ("> [!bug]+ Why\n> So.", 'data-kind="bug" open="">'),
        ("$$\\frac{a}{b}$$", 'display="block"><semantics><mrow><mfrac>'),
    ],
)
def test_it_has_the_shape_that_it_has_there(text, html):
    assert html in html_of(text).replace(">\n<", "><")


@pytest.mark.parametrize(
    "text",
    [
        *("2*3*4", "2**3 + 4**2", "(a+b)*(c+d)*(e)", "Lehrer*innen und Schüler*innen"),
        *("[^1] alone", "[TODO]: taxes", r"$\left( a$", r"$\def\a{\a\a}\a$"),
    ],
)
def test_what_only_looks_like_markup_loses_no_character(text):
    assert seen(html_of(text)) == text


def test_aligned_formulas_have_rows_and_what_is_unknown_stays_as_typed():
    assert html_of(r"$$\begin{aligned} a &= 1 \\ b &= 2 \end{aligned}$$").count("<mtr>") == 2
    for unknown in (r"$\ce{H2O}$", r"$\begin{eqnarray}a&b\end{eqnarray}$"):
        assert markup("<code>{}</code>", unknown).content in html_of(unknown)


def test_a_formula_brings_no_markup_of_its_own():
    html = html_of(
        r"$\text{<img src=x>&lt;b>} \href{javascript:a}{b} \style{top:0}{c} \class{a}{d}$"
    )
    tags = tags_of(html)
    assert {name for name, _ in tags} == {
        "p",
        "math",
        "semantics",
        "mrow",
        "mtext",
        "mi",
        "annotation",
    }
    assert {name for _, attributes in tags for name in attributes} == {
        "xmlns",
        "display",
        "encoding",
    }


@pytest.mark.parametrize(
    "text",
    [
        ("|" + "a|" * 250 + "\n|" + "-|" * 250 + "\n" + "x\n" * 250 + "\n") * 11,
        "[a]: https://a.example/" + "a" * 8000 + "\n\n" + "[a] " * 2000,
    ],
    ids=["sparse tables", "a long address, often referred to"],
)
def test_a_small_note_gives_a_small_page(text):
    assert len(html_of(text)) < 20 * len(text)


NOTE = """The cellar and its pump.

## Roof
### Pump
Small. ^p1
## Cellar: 2024
Damp.
### Pump
- Large ^p2
    - and loud
- Spare

|Watts|
|-|
|40|

^t1
## Garden
"""


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("pump", "Pump Small."),
        ("Cellar 2024", "Cellar: 2024 Damp. Pump Large and loud Spare Watts 40"),
        ("cellar-2024#Pump", "Pump Large and loud Spare Watts 40"),
        ("Garden", "Garden"),
        *(("^p1", "Small."), ("^p2", "Large and loud"), ("^t1", "Watts 40")),
        *(("Cellar", ""), ("Garden#Pump", ""), ("p1", "")),
    ],
)
def test_a_link_names_a_heading_or_a_block_and_not_the_first_such_letters(name, expected):
    assert seen(to_html(section(tokens_of(NOTE), name))) == expected


@pytest.mark.parametrize(
    ("target", "meant"),
    [("plan", "Plan.md"), ("B/Plan", "B/Plan.md"), ("../B/Plan.md", "B/Plan.md"), ("lan", None)],
)
def test_a_link_names_the_end_of_a_path(target, meant):
    assert linked_note(target, "A/Own.md", ["B/Plan.md", "Plan.md"]) == meant


def test_a_quote_of_sentences_that_stand_apart_marks_each():
    text = "Atlas is a **server**. It is.\n\nIt has 64 GB of memory."
    assert html_of(text, "Atlas is a server. … It has 64 GB of memory.") == (
        '<p><mark id="here">Atlas is a </mark><strong><mark>server</mark></strong>. It is.</p>\n'
        "<p><mark>It has 64 GB of memory</mark>.</p>\n"
    )


@pytest.mark.parametrize(
    ("text", "quote", "marked"),
    [
        ("- [x] Milk", "[x] Milk", "Milk"),
        ("It hums[^1] at night.\n\n[^1]: Softly", "It hums at night.", "It hums at night"),
        ("|Part|Price|\n|-|-|\n|Vice|86|", "Vice | 86", "Vice86"),
        ("```\nport = 80\n```", "port = 80", "port = 80"),
        ("So $a_1$ is small.", "So $a_1$ is small.", "So  is small"),
    ],
)
def test_a_quote_is_found_in_every_kind_of_block(text, quote, marked):
    assert "".join(re.findall("<mark[^>]*>(.*?)</mark>", html_of(text, quote))) == marked


def test_an_ended_sentence_is_marked_where_it_stands_whole_and_may_be_cited_too():
    html = html_of("Ben says it has 16 GB.\n\nIt has 16 GB.", "It has 16 GB.", ["It has 16 GB."])
    assert html == (
        "<p>Ben says it has 16 GB.</p>\n"
        '<p><span class="ended"><mark id="here">It has 16 GB</mark></span>.<i>ended</i></p>\n'
    )


def test_remarks_come_in_the_order_of_their_sentences():
    tokens = tokens_of("It has 16 GB. It runs at Hetzner.")
    mark(tokens, "", [("It runs at Hetzner.", markup("[2]")), ("It has 16 GB.", markup("[1]"))])
    assert "[1][2]" in to_html(tokens)
