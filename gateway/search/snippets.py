"""The stretch of a passage that shows best why it was found."""

import re
from typing import NamedTuple

from gateway.search.terms import Match, Matcher

SNIPPET_CHARS = 240
_LEAD_CHARS = 60
_SEARCHED_CHARS = 5000
_SENTENCE_END = re.compile(r"[.!?] ")
_HEADING_LINE = re.compile(r"#{1,6} [^\n]*+\n(?=\s*+\S)")
_TABLE_ROW = re.compile(r"[ \t>]*+\|.*\|")
_CELL_BORDER = re.compile(r"(?<!\S)\|(?!\S)")
# Markup, of which the groups are what a reader sees. The passage may be cut anywhere in a block.
_MARKUP = re.compile(
    r"""^[ \t]*+(?:```\w*+|[-|:= ]{3,}+$|\#{1,6}[ ]
        |(?:>\ ?)++(?:\[![\w-]++\][+-]?)?|[-*+]\ (?:\[.\]\ )?)
    | !?\[\[(?:[^\[\]\n|]*+\|)?([^\[\]\n]++)\]\]
    | !?\[([^\[\]\n]*+)\]\([^()\n]*+\)
    | `([^`\n]++)`
    | (?<![\w*])[*_]{1,3}+(?=\S)([^*_\n]++)(?<=\S)[*_]{1,3}+(?!\w)
    | (?:==|~~)(?=\S)([^=~\n]++)(?:==|~~) | (?<!\d)\*\* | \*\*(?!\d)""",
    re.MULTILINE | re.VERBOSE,
)


class Snippet(NamedTuple):
    text: str
    marks: list[tuple[int, int]]  # where each match begins and ends, in characters

    @property
    def from_its_sentence(self) -> str:
        """From where the sentence with the first match begins, or shortly before the match."""
        first = self.marks[0][0] if self.marks else 0
        earliest = self.text.rfind(" ", 0, max(first - _LEAD_CHARS, 0)) + 1
        ends = [found.end() for found in _SENTENCE_END.finditer(self.text, earliest, first)]
        return self.text[max(ends, default=earliest) :]


def snippet(body: str, terms: list[str]) -> Snippet:
    heading = _HEADING_LINE.match(body)  # shown by itself
    below = body[heading.end() if heading else 0 : _SEARCHED_CHARS]
    text = " ".join(word for line in below.split("\n") for word in _as_read(line).split())
    matches = sorted(Matcher(terms).places(text))

    def terms_shown_from(first: Match) -> int:
        end = first.start + SNIPPET_CHARS - _LEAD_CHARS
        return len({match.term for match in matches if first.start <= match.start < end})

    anchor = max(matches[:200], key=terms_shown_from).start if matches else 0
    start = max(min(anchor - _LEAD_CHARS, len(text) - SNIPPET_CHARS), 0)
    if start and (blank := text.find(" ", start - 1, anchor)) >= 0:
        start = blank + 1
    end = start + SNIPPET_CHARS
    if end < len(text) and (blank := text.rfind(" ", end - 30, end + 1)) >= 0:
        end = blank
    before, after = "…" * (start > 0), "…" * (end < len(text))
    shift = len(before) - start
    marks: list[tuple[int, int]] = []
    for match in matches:
        if start <= match.start and match.end <= end:
            joins = marks and marks[-1][1] >= match.start + shift
            marks.append((marks.pop()[0] if joins else match.start + shift, match.end + shift))
    return Snippet(before + text[start:end] + after, marks)


def _as_read(line: str) -> str:
    text = _without_markup(line)
    return _CELL_BORDER.sub("", text) if _TABLE_ROW.match(line) else text


def _without_markup(text: str) -> str:
    def seen(markup: re.Match[str]) -> str:
        inner = "".join(filter(None, markup.groups()))
        return inner if markup[0].startswith("`") else _without_markup(inner)

    return _MARKUP.sub(seen, text)
