from gateway.search.snippets import SNIPPET_CHARS, snippet
from gateway.search.terms import Matcher, search_terms

SERVICES = "| Dienst | Port | Status |\n|---|---|---|\n" + "\n".join(
    f"| {'Langfuse' if n == 16 else f'Dienst{n}'} | {3000 + n} | läuft |" for n in range(20)
)


def excerpt(text, query, **counts):
    terms = search_terms(query)
    return snippet(text, Matcher(terms), dict.fromkeys(terms, 1) | counts).text


def test_a_table_gives_the_row_with_the_rarest_word_under_its_head():
    shown = excerpt(f"## Dienste\n\n{SERVICES}", "Auf welchem Port läuft Langfuse?")
    assert shown == "Dienst | Port | Status\nLangfuse | 3016 | läuft"


def test_a_word_that_is_rare_in_the_vault_decides_between_long_paragraphs():
    first, second = (f"The {word} is here. {'Filler. ' * 50}".strip() for word in ("pump", "eel"))
    assert excerpt(f"{first}\n\n{second}", "pump eel", pump=90) == second
    assert excerpt(f"{first}\n\n{second}", "pump eel", eel=90) == first


def test_what_follows_the_match_is_shown_in_whole_blocks():
    items = [f"- Stop number {n} on the way" for n in range(60)]
    shown = excerpt("Rain.\n\nThe route:\n\n" + "\n".join(items), "route").split("\n")
    assert shown == ["The route:", *items[: len(shown) - 1]]
    assert SNIPPET_CHARS - 50 < len("".join(shown)) < SNIPPET_CHARS + 50


def test_boxes_struck_words_and_the_lines_of_commands_stay():
    text = "- Van\n    - [x] Change tyres\n\nCode ~~4471~~ 9120\n\n```sh\nps a | wc\n  ls  -l\n```"
    assert excerpt(text, "tyres").split("\n") == [
        *("- Van", "  - [x] Change tyres", "Code ~~4471~~ 9120", "ps a | wc", "  ls  -l")
    ]


def test_footnote_marks_block_ids_and_anchors_are_no_prose():
    text = "The pump[^1] is in [[Shed#Shelf]]. ^a1b2"
    assert excerpt(text, "pump") == "The pump is in Shed>Shelf."


def test_a_bare_heading_shows_itself():
    assert excerpt("# Pumps", "pump") == excerpt("## Pumps", "pump") == "Pumps"
