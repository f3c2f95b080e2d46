"""Marks quotes in a note. Only letters are compared, so Markdown makes no difference."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate, groupby

from markdown_it.token import Token
from markupsafe import Markup

from gateway.pages.markdown import tokens_of
from shared.markdown.parser import TASK

_WORD = re.compile(r"[^\W_]++")
_SENTENCE_END = re.compile(r"[.!?…。\n]")
_LEAST_LETTERS = 12  # fewer, out of a longer quote, are found by chance
_LINE_END = Token("hardbreak", "br", 0)
_CITED, _ENDED = 1, 2
_WRAPPERS = {_CITED: Markup("<mark>{}</mark>"), _ENDED: Markup('<span class="ended">{}</span>')}


def mark(tokens: list[Token], cited: str, ended: Iterable[tuple[str, Token]]) -> bool:
    """Whether `cited` is found. Each ended quote comes with a remark, which follows its block."""
    words = _Words(tokens)
    flags = bytearray(len(words.text))
    placed = [(list(words.find(quote)), remark) for quote, remark in [(cited, None), *ended]]
    for found, remark in sorted(placed, key=lambda pair: pair[0]):
        for start, end in found:
            flags[start:end] = (flag | (_ENDED if remark else _CITED) for flag in flags[start:end])
        if found and remark:
            words.block_at(found[-1][1] - 1).append(remark)
    marked = [token for start, token, _ in words.pieces if _wrap(token, flags, start)]
    if first := next((token for token in marked if "<mark>" in token.content), None):
        first.content = first.content.replace("<mark>", '<mark id="here">', 1)
    return bool(first)


def _wrap(token: Token, flags: bytearray, start: int) -> bool:
    """Turns a text with marked characters into HTML."""
    if not any(own := flags[start : start + len(token.content)]):
        return False
    parts = []
    for flag, run in groupby(zip(own, token.content, strict=True), key=lambda pair: pair[0]):
        part = "".join(char for _, char in run)
        for bit, wrapper in _WRAPPERS.items():
            part = wrapper.format(part) if flag & bit else part
        parts.append(part)
    token.type, token.content = "html_inline", str(Markup().join(parts))
    return True


class _Words:
    """The text of some tokens, with a line for each of their lines and blocks."""

    def __init__(self, tokens: list[Token]) -> None:
        self.pieces: list[tuple[int, Token, list[Token]]] = []  # offset, text token, its block
        parts, length = [], 0
        for block in filter(None, (token.children for token in tokens)):
            for token in (*block, _LINE_END):
                if token.type == "text":
                    self.pieces.append((length, token, block))
                if token.type in ("text", "hardbreak", "softbreak"):
                    parts.append(token.content if token.type == "text" else "\n")
                    length += len(parts[-1])
        self.text = "".join(parts)
        self._places = [at for at, char in enumerate(self.text) if char.isalnum()]
        self._letters = _lower(self.text[at] for at in self._places)
        ends = _SENTENCE_END.finditer(self.text)
        self._breaks = {0, *(bisect_left(self._places, end.start()) for end in ends)}

    def block_at(self, offset: int) -> list[Token]:
        return self.pieces[bisect_right(self.pieces, offset, key=lambda piece: piece[0]) - 1][2]

    def find(self, quote: str) -> Iterator[tuple[int, int]]:
        """Where it stands in `text`. A quote may join sentences that stand apart."""
        shown = _Words(tokens_of(f"- {quote}" if TASK.match(quote) else quote))
        least, after = min(_LEAST_LETTERS, len(shown._letters)), 0
        for part in shown.text.split("…"):
            wanted = list(map(_lower, _WORD.findall(part)))
            while wanted:
                runs = list(accumulate(wanted))
                count = bisect_left(runs, True, key=lambda run: run not in self._letters)
                is_found = count and len(runs[count - 1]) >= least
                if is_found:
                    start, after = self._best(runs[count - 1], after)
                    yield self._places[start], self._places[after - 1] + 1
                wanted = wanted[count if is_found else 1 :]

    def _best(self, letters: str, after: int) -> tuple[int, int]:
        """Of several places: a whole sentence, and then the next one."""
        spans = (found.span() for found in re.finditer(re.escape(letters), self._letters))
        return min(spans, key=lambda span: (not self._breaks.issuperset(span), span[0] < after))


def _lower(chars: Iterable[str]) -> str:
    """Of the same length, although "İ" has two characters in lower case."""
    return "".join(char.lower()[0] for char in chars)
