"""The leaves of the parser's tree, which are a note's blocks before any is cut."""

from __future__ import annotations

import re
from array import array
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum

from shared.markdown.inline import Inline, Span, Style, Visible
from shared.markdown.parser import CALLOUT, WIKILINK, Parsed, parse
from shared.markdown.prose import TAG_NAME, indent_of
from shared.markdown.sentences import (
    AFTER_AN_ORDINAL,
    LONGEST_FRAGMENT,
    WORD,
    sentences_in,
)

_PROSE_SENTENCES, _PROSE_WORDS, _PROSE_ITEM_WORDS = 3, 6, 10
_WEB_ADDRESS = re.compile(r"https?://\S++")
# A list marker is content where it reads as one with what follows it: as a date, or as the sign
# of a figure. "-" is too common a bullet to be taken for a minus.
_MEANT_MARKER = re.compile(
    rf"""[ \t>]*+ ( \+[ ]++[$€£]?\d | \d{{4}}\.
    | \d++\.[ ]++ (?: {AFTER_AN_ORDINAL} | \d++\.(?:[ ]|\d{{4}}) ) )""",
    re.VERBOSE,
)
_ROW = re.compile(r"[ \t>]*+\|?(.*+)")
_TAGS = re.compile(rf"(?:#{TAG_NAME.pattern}[\s,]*+)*+")


class Kind(StrEnum):
    PARAGRAPH = "paragraph"  # also a stretch of captions
    ITEM = "item"
    HEADING = "heading"
    CALLOUT = "callout"  # its first line
    TABLE_HEAD = "table_head"
    ROW = "row"
    CODE = "code"


@dataclass
class Leaf:
    """A block before it is cut. `visible` and `unsent` count from the start of `span`."""

    kind: Kind
    span: Span
    inside: str  # its source, with spaces in place of the markers around it
    visible: Visible
    unsent: Sequence[Span] = ()
    links: Sequence[str] = ()
    containers: tuple[int, ...] = ()  # the items, quotes and the table that it is in
    level: int = 0  # of a heading
    fences: tuple[str, str] = ("", "")

    def stands_under(self, head: Leaf) -> bool:
        if self.containers == head.containers and self.level:
            return head.level < self.level
        return self.containers[: len(head.containers)] == head.containers


def title_of(text: str) -> str | None:
    """The level-one heading that the text opens with. Tags and pictures may stand before it."""
    return title.visible.text() if (title := title_leaf(text)) else None


def links_of(text: str, front_matter: str = "") -> list[str]:
    """The notes that it links to, each once. Of the front matter, only wikilinks count."""
    listed = " ".join(found[0] for found in WIKILINK.finditer(front_matter))
    leaves = leaves_of(text) if "[" in text else ()
    links = [*Inline(listed, {}).links, *(link for leaf in leaves for link in leaf.links)]
    return list(dict.fromkeys(filter(None, links)))


def visible(text: str) -> str:
    """What a reader sees of a few lines, as one line."""
    return " ".join(word for leaf in leaves_of(text) for word in leaf.visible.text().split())


def is_prose(*texts: str) -> bool:
    """Whether a model ought to find something in them, unlike in a shopping list or in code."""
    # An outliner's notes are all list items, so a long one counts.
    least = {Kind.PARAGRAPH: _PROSE_WORDS, Kind.CALLOUT: _PROSE_WORDS, Kind.ITEM: _PROSE_ITEM_WORDS}
    full = (
        1 + len(sentence.chars) // LONGEST_FRAGMENT
        for text in texts
        for leaf in leaves_of(text)
        if leaf.kind in least and not leaf.visible.chars.startswith("|")
        for sentence in sentences_in(leaf.visible)
        if _own_words(sentence) >= least[leaf.kind]
    )
    return sum(full) >= _PROSE_SENTENCES


def title_leaf(text: str) -> Leaf | None:
    for leaf in leaves_of(text) if "#" in text or "=" in text else ():
        if not _TAGS.fullmatch(leaf.visible.chars):
            return leaf if leaf.level == 1 and not leaf.containers else None
    return None


def _own_words(sentence: Visible) -> int:
    styled = zip(sentence.chars, sentence.styles, strict=True)
    chars = "".join(char for char, style in styled if style.link != "")
    return len(WORD.findall(_WEB_ADDRESS.sub("", chars)))


def leaves_of(text: str) -> Iterator[Leaf]:
    parsed = parse(text)
    containers: list[int] = []
    for index, token in enumerate(parsed.tokens):
        if token.type in ("list_item_open", "blockquote_open", "table_open"):
            containers.append(index)
        elif token.type in ("list_item_close", "blockquote_close", "table_close"):
            containers.pop()
        elif token.type in ("paragraph_open", "heading_open", "tr_open", "fence", "code_block"):
            for leaf in _read(text, parsed, index):
                leaf.containers = tuple(containers)
                leaf.level = int(token.tag[1]) if leaf.kind is Kind.HEADING else 0
                yield leaf


def _read(text: str, parsed: Parsed, index: int) -> Iterator[Leaf]:
    token, starts = parsed.tokens[index], parsed.line_starts
    parent = parsed.tokens[index - 1].type if index else ""
    first, last = token.map or (0, 0)
    last += parent == "thead_open"  # the row of dashes
    span = starts[first], starts[first] + len(text[starts[first] : starts[last]].rstrip())
    if token.type in ("fence", "code_block"):
        yield _code(text, parsed, index, span)
    elif token.type == "tr_open":
        kind = Kind.TABLE_HEAD if parent == "thead_open" else Kind.ROW
        row = text[starts[first] : starts[first + 1]].rstrip("| \t\r\n")
        cells = _ROW.match(row)
        yield _prose(text, parsed, kind, span, first, cells[1] if cells else "")
    else:
        content = parsed.tokens[index + 1].content
        if token.type == "heading_open":
            yield _prose(text, parsed, Kind.HEADING, span, first, content)
        elif parent == "blockquote_open" and CALLOUT.match(content):
            title, _, body = content.partition("\n")
            title_end = min(starts[first + 1] - 1, span[1])
            yield _prose(text, parsed, Kind.CALLOUT, (span[0], title_end), first, title)
            if body:
                rest = title_end + 1, span[1]
                yield _prose(text, parsed, Kind.PARAGRAPH, rest, first + 1, body)
        else:
            kind = Kind.ITEM if parent == "list_item_open" else Kind.PARAGRAPH
            yield _prose(text, parsed, kind, span, first, content)


def _prose(text: str, parsed: Parsed, kind: Kind, span: Span, line: int, content: str) -> Leaf:
    lines = []
    for number, words in enumerate(map(str.strip, content.split("\n")), line):
        source = text[parsed.line_starts[number] : parsed.line_starts[number + 1] - 1]
        source = source.replace("\r", " ")
        start = max(source.rfind(words), 0)
        end = start + len(words)
        if kind is Kind.ITEM and number == line and (meant := _MEANT_MARKER.match(source)):
            start = meant.start(1)
        lines.append(source[start:end].rjust(end).ljust(len(source)))
    inside = "\n".join(lines).rstrip()
    inline = Inline(inside, parsed.references)
    shown = inline.visible
    if kind is Kind.ITEM and shown.chars.startswith("[X]"):
        shown.chars = f"[x]{shown.chars[3:]}"
    return Leaf(kind, span, inside, shown, inline.unsent, inline.links)


def _code(text: str, parsed: Parsed, index: int, span: Span) -> Leaf:
    token, starts = parsed.tokens[index], parsed.line_starts
    first = (token.map or [0])[0] + (token.type == "fence")
    places = array("i")
    for number, line in enumerate(token.content.removesuffix("\n").split("\n"), first + 1):
        end = starts[min(number, len(starts) - 1)] - span[0]
        places.extend(range(end - len(line) - 1, end))
    chars = token.content.rstrip()
    code = Visible(chars, places[: len(chars)], [Style()] * len(chars))
    leaf = Leaf(Kind.CODE, span, text[slice(*span)], code)
    if token.type == "fence":
        before, _, after = text[span[0] : starts[first]].partition(token.markup)
        indent = indent_of(before)
        leaf.fences = f"{indent}{token.markup}{after}", f"\n{indent}{token.markup}"
    return leaf
