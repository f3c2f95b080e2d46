"""What two texts have in common, by their runs of three words."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

Phrase = tuple[str, str, str]
# Chinese and Japanese have no spaces, so each of their characters counts as a word.
_WORD = re.compile(r"[^\W\u3040-\u9fff]+|\w")


def phrases_of(text: str) -> set[Phrase]:
    return set(_phrases(_WORD.findall(text.lower())))


def lines_of(text: str) -> list[str]:
    return list(filter(None, map(str.strip, text.split("\n"))))


class Sieve:
    """Lets through what a text still says: whole lines, and shreds of those that have changed."""

    def __init__(self, text: str) -> None:
        self._lines, self._phrases = set(lines_of(text)), phrases_of(text)

    def __call__(self, earlier: str) -> str:
        return "\n".join(piece for line in lines_of(earlier) for piece in self._pieces(line))

    def _pieces(self, line: str) -> Iterator[str]:
        if line in self._lines:
            yield line
            return
        for stands, run in groupby(
            _phrases(_WORD.findall(line.lower())), self._phrases.__contains__
        ):
            if stands:
                first, *rest = run
                yield " ".join([*first, *(phrase[-1] for phrase in rest)])


def _phrases(words: Sequence[str]) -> Iterator[Phrase]:
    return zip(words, words[1:], words[2:], strict=False)
