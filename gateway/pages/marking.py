"""Marks a quote in a rendered note. Only letters are compared, so Markdown makes no difference."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate

# The renderer escapes every `<` and `>` that is not a tag's own.
_TAG = re.compile(r"(<[^>]*+>)")
_WORD = re.compile(r"<[^>]*+>|&\w++;|([^\W_]++)")
_LEAST_LETTERS = 12  # fewer, out of a longer quote, are found by chance
_BETWEEN_BLOCKS = "<>"


def marked(blocks: Sequence[str], quote: str) -> list[str]:
    """Both are HTML. The first mark has the id `here`."""
    html = _BETWEEN_BLOCKS.join(blocks)
    words = [found for found in _WORD.finditer(html) if found[1]]
    wanted = [[w.casefold() for w in _WORD.findall(part) if w] for part in quote.split("…")]
    pieces, done = [], 0
    for first, last in sorted(_runs([word[1].casefold() for word in words], wanted)):
        start, end = max(words[first].start(), done), max(words[last].end(), done)
        pieces += [html[done:start], *map(_mark, _TAG.split(html[start:end]))]
        done = end
    html = "".join([*pieces, html[done:]])
    return html.replace("<mark>", '<mark id="here">', 1).split(_BETWEEN_BLOCKS)


def _mark(piece: str) -> str:
    return piece if piece.startswith("<") or not piece.strip("\n") else f"<mark>{piece}</mark>"


def _runs(words: list[str], parts: list[list[str]]) -> Iterator[tuple[int, int]]:
    """The first and last word of each stretch. A quote may join sentences that stand apart."""
    letters, starts = "".join(words), [0, *accumulate(map(len, words))]
    least, after = min(_LEAST_LETTERS, sum(len(word) for part in parts for word in part)), 0
    for wanted in parts:
        while wanted:
            beginnings = list(accumulate(wanted))
            count = bisect_left(beginnings, True, key=lambda beginning: beginning not in letters)
            if not count or len(run := beginnings[count - 1]) < least:
                wanted = wanted[1:]
                continue
            later = letters.find(run, after)
            start = later if later >= 0 else letters.find(run)
            after = start + len(run)
            yield bisect_right(starts, start) - 1, bisect_left(starts, after) - 1
            wanted = wanted[count:]
