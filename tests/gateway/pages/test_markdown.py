from html.parser import HTMLParser

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gateway.pages.markdown import linked_note, plain, to_html
from gateway.pages.marking import marked

PIECES = (
    *("<script>", "<img src=x>", "<", ">", "&", '"', "[", "]", "[[", "]]", "(", ")", "![", "|"),
    *("javascript:a", "https://a.example", "data:text/html,a", "==", "**", "`", "# ", "> ", "- "),
    *("\n", "\n\n", " ", "pump", "Straße", "İ", "|-:|", "[!note]", "&lt;", "&#60;", "\\", ": "),
)
markdown = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)


def tags_of(html):
    tags, parser = [], HTMLParser()
    parser.handle_starttag = lambda name, attributes: tags.append((name, dict(attributes)))
    parser.feed(html)
    return tags


@pytest.mark.hypothesis
@given(markdown, markdown)
def test_nothing_in_a_note_or_a_quote_becomes_live_and_marking_changes_no_text(text, quote):
    html = to_html(text)
    [shown] = marked([html], to_html(quote))

    for name, attributes in tags_of(shown):
        assert name not in ("script", "img")
        assert attributes.keys() <= {"href", "rel", "class", "id", "start"}
        assert attributes.get("href", "https://").startswith("https://")
    assert shown.replace(' id="here"', "").replace("<mark>", "").replace("</mark>", "") == html


@pytest.mark.parametrize(
    ("text", "seen"),
    [
        ("**Bold**, ==lit== and `code`", "Bold, lit and code"),
        ("[[Servers|the box]] in [[Home#Cellar]]", "the box in Home > Cellar"),
        ("- [x] done\n- [ ] open", "☑ done ☐ open"),
        ("> [!warning] Hot\n> Do not touch.", "Hot Do not touch."),
        ("*An* old **Haupt**straße", "An old Hauptstraße"),
        ("a <b>c</b>", "a <b>c</b>"),
    ],
)
def test_obsidians_markdown_reads_as_it_does_there(text, seen):
    assert plain(text) == seen


@pytest.mark.parametrize(
    "text",
    [
        *("3. März: Umzug nach Köln.", "1984. That year", "3. 4. 2024", "2) b"),
        *("2*3*4", "2**3 + 4**2", "(a+b)*(c+d)*(e)", "Lehrer*innen und Schüler*innen"),
        *("[^1]: Wikipedia", "[TODO]: taxes"),
    ],
)
def test_what_only_looks_like_markup_loses_no_character(text):
    assert plain(text) == text


@pytest.mark.parametrize(
    ("target", "meant"),
    [("plan", "Plan.md"), ("B/Plan", "B/Plan.md"), ("../B/Plan.md", "B/Plan.md"), ("lan", None)],
)
def test_a_link_names_the_end_of_a_path(target, meant):
    assert linked_note(target, "A/Own.md", ["B/Plan.md", "Plan.md"]) == meant


def test_a_quote_of_sentences_that_stand_apart_marks_each():
    blocks = [to_html("Atlas is a **server**. It is."), to_html("It has 64 GB of memory.")]
    assert marked(blocks, to_html("Atlas is a server. … It has 64 GB of memory.")) == [
        '<p><mark id="here">Atlas is a </mark><strong><mark>server</mark></strong>. It is.</p>\n',
        "<p><mark>It has 64 GB of memory</mark>.</p>\n",
    ]
