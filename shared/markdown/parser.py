"""markdown-it, with what Obsidian adds to CommonMark, and with bounds on what a text can cost."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from shared.markdown.prose import INLINE_QUERY

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_block import StateBlock
    from markdown_it.rules_inline import StateInline
    from markdown_it.token import Token

CALLOUT = re.compile(r"\[!(?P<kind>[\w-]++)\](?P<fold>[+-]?) *+(?P<title>.*+)")
TASK = re.compile(r"\[([^\d\[\]])\](?=\s|$)")
# Formatters escape the brackets of what they do not know.
WIKILINK = re.compile(
    r"""!? (?P<opening>\\?\[\\?\[) (?P<target>[^\[\]|]{1,1000}?)
    (?: \\?\| (?P<label>[^\[\]]{0,1000}?) )? \\?\]\\?\]
    (?! \( [^\s)./#]{0,200}+ [./#] )  # `[[1]](https://...)` is a link with the text "[1]"
    """,
    re.VERBOSE,
)
_HTML_NAMES = (
    "a|abbr|audio|b|big|blockquote|br|center|cite|code|dd|del|details|div|dl|dt|em|figcaption"
    "|figure|font|h[1-6]|hr|i|iframe|img|ins|kbd|li|mark|ol|p|picture|pre|s|small|source|span"
    "|strike|strong|sub|summary|sup|table|tbody|td|th|thead|tr|u|ul|video"
)
FOOTNOTE = re.compile(r"\\?\[\^[^\s\[\]]{1,100}+\]")
# Each becomes one token. Only HTML's own names make a tag, so `List<String>` keeps its words.
_PATTERNS = {
    "query": INLINE_QUERY,
    "wikilink": WIKILINK,
    "footnote_mark": re.compile(rf"(?<!\S){FOOTNOTE.pattern}:|{FOOTNOTE.pattern}"),
    "block_id": re.compile(r"(?<!\S)\^[A-Za-z0-9-]++(?=[ \t]*+$)", re.MULTILINE),
    "html_tag": re.compile(rf"<(/?)({_HTML_NAMES})(?:\s[^<>=]*+=[^<>]*+|\s*+/?)>", re.IGNORECASE),
    "formula": re.compile(r"\$\$[^$]++\$\$|\$(?=\S)[^$]++(?<=\S)\$(?!\d)"),
    # Neither 2*3*4 nor Lehrer*innen has an emphasis.
    "star_in_a_word": re.compile(r"(?<=[^\W_]|\))\*(?=[^\W_]|\()|(?<=\d)\*++(?=\d)"),
}
_HIGHLIGHT = re.compile(r"==(?=\S)([^=]++)(?<=\S)==")
_DEFINITION = re.compile(r"\[[^\[\]^][^\[\]]*+\]:\s*+(?:[<#/]|\w++:\S|\S*?\.[a-z]{2})")
_NUMBER_OR_SIGN = re.compile(r"\d++\.|[-+>] ++[$€£]?\d")
_LONE_NUMBER = re.compile(r"\d{3,}+\.\s*+")
_BAR_IN_A_WIKILINK = re.compile(r"(\[\[[^\[\]|\n]*+)(?<!\\)\|(?=[^\[\]|\n]*+\]\])")
_MAX_LEVEL = 60  # markdown-it skips what is nested 100 deep
MAX_BRACKETS = 8  # inside one another; each costs a pass over the text
_MAX_LAZY_LINES = 10
_MAX_TOKENS = 500_000
_FREE_TOKENS, _TOKENS_A_CHAR, _TOKENS_A_CELL = 20_000, 3, 3

_BlockRule = Callable[["StateBlock", int, int, bool], bool]


class Parsed(NamedTuple):
    tokens: Sequence[Token]  # of the blocks alone
    references: dict[str, Any]
    line_starts: Sequence[int]


@lru_cache(maxsize=2)  # title, links, passages and blocks all ask for those of one note
def parse(text: str) -> Parsed:
    tokens: list[Token] = []
    env: dict[str, Any] = {}
    parser = _block_parser()
    parser.block.parse(text.replace("\r", " "), parser, env, tokens)
    line_starts = [0, *(found.end() for found in re.finditer("\n", text)), len(text) + 1]
    return Parsed(tokens, env.get("references", {}), line_starts)


def parse_inline(text: str, references: dict[str, Any]) -> list[Token]:
    """Before each token stands one of type `place`, with its offset. Another ends the list."""
    parser = _inline_parser()
    return parser.inline.parse(text, parser, {"references": references}, [])


def new_parser() -> MarkdownIt:
    from markdown_it import MarkdownIt, rules_block  # slow to import, and a scan needs none of it

    parser = MarkdownIt("js-default")
    parser.inline.ruler.before("escape", "obsidian", _pattern)
    parser.inline.ruler.before("emphasis", "highlight", _highlight)
    quote = _short_sighted(rules_block.blockquote)
    ends = ["paragraph", "reference", "blockquote"]
    for name, rule, interrupts in (
        ("table", _bounded(_table(rules_block.table)), ends[:2]),
        ("list", _bounded(_where(_is_a_marker, rules_block.list_block)), ends),
        ("blockquote", _bounded(_where(_is_a_marker, quote)), [*ends, "list"]),
        ("reference", _where(_is_a_definition, rules_block.reference), []),
    ):
        parser.block.ruler.at(name, rule, {"alt": interrupts})
    return parser


_block_parser = cache(new_parser)


@cache
def _inline_parser() -> MarkdownIt:
    """markdown-it knows the line of a block, but not the place of anything in a line."""
    parser = new_parser()
    parser.options["maxNesting"] = MAX_BRACKETS
    tokenize = parser.inline.tokenize

    def tokenize_and_place(state: StateInline) -> None:
        tokenize(state)
        _place(state, False)

    parser.inline.ruler.before("text", "place", _place)
    parser.inline.tokenize = tokenize_and_place  # type: ignore[method-assign]
    parser.validateLink = lambda url: True  # type: ignore[method-assign]  # nothing is rendered
    return parser


def _place(state: StateInline, silent: bool) -> bool:
    if not silent:
        state.push("place", "", 0).meta["offset"] = state.pos
    return False


def _pattern(state: StateInline, silent: bool) -> bool:
    """The token keeps its match."""
    for name, pattern in _PATTERNS.items():
        if found := pattern.match(state.src, state.pos, state.posMax):
            if not silent:
                token = state.push(name, "", 0)
                token.content, token.meta["found"] = found[0], found
            state.pos = found.end()
            return True
    return False


def _highlight(state: StateInline, silent: bool) -> bool:
    if not (found := _HIGHLIGHT.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        end, state.pos, state.posMax = state.posMax, *found.span(1)
        state.push("highlight_open", "u", 1).markup = "=="
        state.md.inline.tokenize(state)
        state.push("highlight_close", "u", -1).markup = "=="
        state.posMax = end
    state.pos = found.end()
    return True


def _bounded(rule: _BlockRule) -> _BlockRule:
    """Past the bounds, what the rule would have read is a paragraph, and keeps its words."""

    def bounded(state: StateBlock, line: int, end: int, silent: bool) -> bool:
        return state.level < _MAX_LEVEL and _room(state) > 0 and rule(state, line, end, silent)

    return bounded


def _room(state: StateBlock) -> int:
    """How many more tokens a text of this length may have."""
    return min(_FREE_TOKENS + _TOKENS_A_CHAR * len(state.src), _MAX_TOKENS) - len(state.tokens)


def _short_sighted(blockquote: _BlockRule) -> _BlockRule:
    """Each quote looks ahead for lines without `>` that continue it, which is quadratic."""

    def short_sighted(state: StateBlock, line: int, end: int, silent: bool) -> bool:
        if not (is_quote := blockquote(state, line, end, True)) or silent:
            return is_quote
        last, lazy = line, 0
        while last < end and lazy < _MAX_LAZY_LINES and not state.isEmpty(last):
            lazy += state.src[state.bMarks[last] + state.tShift[last]] != ">"
            last += 1
        return blockquote(state, line, last, False)

    return short_sighted


def _table(table: _BlockRule) -> _BlockRule:
    """The bar before a link's label ends no cell, and a table ends where its room does."""

    def guarded(state: StateBlock, line: int, end: int, silent: bool) -> bool:
        # Every row is filled up with empty cells, however short it is.
        columns = state.src.count("|", state.bMarks[line], state.eMarks[line]) + 1
        end = min(end, line + 2 + _room(state) // (_TOKENS_A_CELL * columns))
        if "without_bars" not in state.env:
            state.env["without_bars"] = _BAR_IN_A_WIKILINK.sub("\\1\0", state.src)
        source, state.src, first = state.src, state.env["without_bars"], len(state.tokens)
        is_table = table(state, line, end, silent)
        state.src = source
        for token in state.tokens[first:]:
            token.content = token.content.replace("\0", "|")
        return is_table

    return guarded


def _where(applies: Callable[[str, str], bool], rule: _BlockRule) -> _BlockRule:
    def where(state: StateBlock, line: int, end: int, silent: bool) -> bool:
        start = state.bMarks[line] + state.tShift[line]
        before, rest = state.src[state.bMarks[line] : start], state.src[start : state.eMarks[line]]
        return applies(before, rest) and rule(state, line, end, silent)

    return where


def _is_a_marker(before: str, rest: str) -> bool:
    """A line has one list marker, so "- 2. Stock" and "- > 5 GB" keep their figure and sign."""
    return not (_NUMBER_OR_SIGN.match(rest) if before.strip() else _LONE_NUMBER.fullmatch(rest))


def _is_a_definition(_: str, rest: str) -> bool:
    """With no address in it, a line such as "[TODO]: taxes" is text. So is a footnote."""
    return bool(_DEFINITION.match(rest))
