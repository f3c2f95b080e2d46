"""What a reader sees of the inside of a block, and where in the source each character stands."""

from __future__ import annotations

import re
from array import array
from dataclasses import dataclass, field
from itertools import groupby
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import unquote

from shared.markdown.parser import parse_inline

if TYPE_CHECKING:
    from markdown_it.token import Token

Span = tuple[int, int]

WRAP = "\r"  # stands for a line break that only wraps a paragraph
_WRAPPED_LINE_CHARS = 40  # a shorter line was ended on purpose
_MARKUP = re.compile(r"[\n\\`*_~=\[<&^{]")
_WORDS = re.compile(r"(\s*+)(\S++(?: \S++)*+)")
_NEXT_WORD = re.compile(r"\s*+(?:\[[^\[\]]{0,200}+\]|\S){0,200}+")
_ESCAPE = re.compile(r"\\(?=[^\w\s]|_)")
_URL = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]*+:|//")
_FILE = re.compile(r"\.(?!md$)(?=\d?[a-z])[a-z0-9]{2,4}$|\.excalidraw", re.IGNORECASE)
_STRIKING_TAGS = ("s", "del", "strike")
_BREAKING_TAGS = re.compile(r"br|d[dt]|div|h.|li|p|summary|t[dhr]")
_MAY_BE_MARKUP = re.compile(
    r"""[\\`*\[<^$~] | (?<![^\W_])_ | _(?![^\W_]) | &(?=\#?\w++;) | (?<==)= | (?<=%)% | (?<=\{)\{
    | ^[#>+=|:-] | (?<!\S)\#(?=\S)""",
    re.MULTILINE | re.VERBOSE,
)
_LIST_NUMBER = re.compile(r"^\d++(?=[.)](?!\S))", re.MULTILINE)


def escaped(plain: str) -> str:
    """Markdown that shows exactly this text, whose lines are not indented."""
    text = _LIST_NUMBER.sub(r"\g<0>\\", _MAY_BE_MARKUP.sub(r"\\\g<0>", plain))
    return text.replace(r"\[\[", r"\[&lsqb;")  # a wikilink may have escaped brackets


class Style(NamedTuple):
    link: str | None = None  # the note that it leads to; empty if it leads elsewhere
    marks: tuple[str, ...] = ()  # of the emphases that are open, outermost first


@dataclass
class Visible:
    """Characters, each with its offset in the source and its style."""

    chars: str = ""
    places: array[int] = field(default_factory=lambda: array("i"))
    styles: list[Style] = field(default_factory=list)

    def __getitem__(self, part: slice) -> Visible:
        return Visible(self.chars[part], self.places[part], self.styles[part])

    def text(self, *, blank_links: bool = False) -> str:
        """Struck words keep their marks, since they no longer hold."""
        chars = self.chars.replace(WRAP, " ")
        if self.styles.count(Style()) == len(chars):
            return chars
        pieces, start = [], 0
        for (is_struck, is_blank), run in groupby(
            ("~~" in style.marks, blank_links and style.link is not None) for style in self.styles
        ):
            end = start + len(list(run))
            words = "[]" if is_blank else chars[start:end]
            pieces.append(f"~~{words}~~" if is_struck else words)
            start = end
        return "".join(pieces)

    def links(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(style.link for style in self.styles if style.link))


class Inline:
    """Reads one block's inside. What is `unsent` is an address, a picture or the like."""

    def __init__(self, source: str, references: dict[str, Any]) -> None:
        self.unsent: list[Span] = []
        self.links: list[str] = []
        self._source = source
        self._chars: list[str] = []
        self._all = Visible()
        self._style = Style()
        if _MARKUP.search(source):
            self._read(parse_inline(source, references))
        else:
            self._show(source, 0)
        self.visible = self._without_padding()

    def _read(self, tokens: list[Token]) -> None:
        start, waiting = 0, list["Token"]()
        for token in tokens:
            if token.type != "place":
                waiting.append(token)
                continue
            for placed in waiting:
                self._take(placed, start, token.meta["offset"])
            start, waiting = token.meta["offset"], []

    def _take(self, token: Token, start: int, end: int) -> None:
        match token.type:
            case "softbreak" | "hardbreak":
                is_wrap = token.type == "softbreak" and self._is_full_line(start)
                self._show(WRAP if is_wrap else "\n", self._source.index("\n", start))
            case "code_inline":
                inside = self._source[start + len(token.markup) : end - len(token.markup)]
                self._mark(token.markup, opens=True)
                self._show(inside, start + len(token.markup))
                self._mark(token.markup, opens=False)
            case "link_open" | "link_close":
                note = _note_at(str(token.attrs["href"])) if token.attrs else None
                self._style = self._style._replace(link=note)
                self.links.append(note or "")
                if token.markup != "autolink":
                    self._withhold(start, end)
            case "wikilink":
                self._wikilink(token.meta["found"])
            case "html_tag":
                self._html_tag(token.meta["found"])
            case "image":
                self.links.append(_note_at(str(token.attrs["src"])))
                self._withhold(start, end)
            case "block_id" | "query":
                self._withhold(start, end)
            case "footnote_mark":
                pass
            case _ if token.nesting:
                self._mark(token.markup, opens=token.nesting > 0)
            case _:
                self._show(token.content, start)

    def _wikilink(self, found: re.Match[str]) -> None:
        target = _ESCAPE.sub("", found["target"])
        note = " ".join(target.partition("#")[0].split())
        self._style = self._style._replace(link=note)
        if found["opening"] == "[[":
            self.links.append(note)
        if found[0].startswith("!") and _FILE.search(note):
            self._withhold(*found.span())
        elif (found["label"] or "").strip():
            self.unsent.append((found.start(), found.start("label")))
            self.unsent.append((found.end("label"), found.end()))
            self._show(_ESCAPE.sub("", found["label"]), found.start("label"))
        else:
            name, mark, block_id = target.partition("#^")
            self.unsent.append((found.end("target") - len(mark + block_id), found.end("target")))
            self._show(name.lstrip("#").replace("#", ">"), found.start("target"))
        self._style = self._style._replace(link=None)

    def _html_tag(self, found: re.Match[str]) -> None:
        name = found[2].lower()
        if name in _STRIKING_TAGS:
            self._mark("~~", opens=not found[1])
        elif _BREAKING_TAGS.fullmatch(name):
            self._show("\n", found.start())
        if name in ("a", "img") or "=" in found[0]:
            self._withhold(*found.span())

    def _withhold(self, start: int, end: int) -> None:
        """At the start of a block, the white space after it would become an indentation."""
        while not self._chars and self._source[end : end + 1].isspace():
            end += 1
        self.unsent.append((start, end))

    def _mark(self, mark: str, *, opens: bool) -> None:
        others = tuple(other for other in self._style.marks if other != mark)
        self._style = self._style._replace(marks=(*others, mark) if opens else others)

    def _show(self, chars: str, start: int) -> None:
        if not self._chars and not chars.strip():
            return
        self._chars.append(chars if chars == "\n" else chars.replace("\n", WRAP))
        self._all.places.extend(range(start, start + len(chars)))
        self._all.styles += [self._style] * len(chars)

    def _is_full_line(self, end: int) -> bool:
        """Whether an editor may have wrapped it, because the next word had no room."""
        word = _NEXT_WORD.match(self._source, end)
        start = self._source.rfind("\n", 0, end) + 1
        return (word.end() if word else end) - start >= _WRAPPED_LINE_CHARS

    def _without_padding(self) -> Visible:
        """Between two words stays a space, or a line break that was meant."""
        kept, pieces = Visible(), list[str]()
        for found in _WORDS.finditer("".join(self._chars).rstrip()):
            gap, (start, end) = found[1], found.span(2)
            if pieces:
                space = "\n" if "\n" in gap else WRAP if WRAP in gap else " "
                at = found.start() + max(gap.find(space), 0)
                pieces.append(space)
                kept.places.append(self._all.places[at])
                kept.styles.append(self._all.styles[at])
            pieces.append(found[2])
            kept.places += self._all.places[start:end]
            kept.styles += self._all.styles[start:end]
        kept.chars = "".join(pieces)
        return kept


def _note_at(address: str) -> str:
    return "" if _URL.match(address) else unquote(address.partition("#")[0]).strip()
