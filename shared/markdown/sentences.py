"""Where a sentence ends, and when two say the same."""

import hashlib
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from shared.markdown.inline import WRAP, Visible

# After a number and a full stop, these make an ordinal of it, as in "14. Mai".
AFTER_AN_ORDINAL = (
    r"(?:(?:Jan|Febr?)(?:uar)?|Jänner|M(?:ä|a\u0308|ae)rz?|Apr(?:il)?|Mai|Ju[nl]i?|Aug(?:ust)?"
    r"|Sept?|Okt(?:ober)?|(?:Sept|Nov|Dez)(?:ember)?|Quartal|Jahrhunderts?)\b"
)
_UNSPACED = "\u3000-\u30ff\u3400-\u9fff\uff01-\uff1f"  # scripts that put no space between words
WORD = re.compile(rf"(?=\w)[{_UNSPACED}]|[^\W_{_UNSPACED}]++")
LONGEST_FRAGMENT = 300  # captions have no full stops

_ABBREVIATIONS = "bzw ca dr etc evtl ggf inkl mr mrs ms nr prof st usw vgl vs"
_FULL_STOP = "".join(
    [
        r"\.",
        *(rf"(?<!\b(?i:{word})\.)" for word in _ABBREVIATIONS.split()),
        r"(?<!\b[^\W\d]\.)(?<!^\d\.)(?<!^\d\d\.)",  # initials, and the number of a line
        rf"(?!(?<=\d\.)\s(?:{AFTER_AN_ORDINAL}|\d++\.))",
    ]
)
_QUOTES = "\"'`\u00b4«»\u2018\u2019\u201a\u201b“”„‟\u2039\u203a\u02bc「」『』"
_CLOSERS = rf"[{_QUOTES})\]]{{0,4}}"
SENTENCE_END = re.compile(
    rf"(?:{_FULL_STOP}|[!?…]){_CLOSERS}\s|[。\uff01\uff1f]{_CLOSERS}\s?", re.MULTILINE
)
_ENDS_WITH_A_MARK = re.compile(rf"[.!?…。\uff01\uff1f]{_CLOSERS}$")
_PLAIN_MARKS = str.maketrans(
    dict.fromkeys(_QUOTES, "'")
    | dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2015\u2212", "-")
    | dict.fromkeys("\\\u00ad\u200b\u2060\ufeff\ufe0f", "")
    | {"…": "..."}
)
_IDLE = re.compile(
    rf" (?=[-'|.,;:!?){_UNSPACED}])(?![.,]\d)|(?<=[-'|({_UNSPACED}]) |(?<=\.\.\.) |(?<=-)-"
)


@dataclass(frozen=True)
class Sentence:
    text: str
    wording: str
    """Equal for sentences that differ only in how they are formatted."""
    frame: str
    """Equal also if they differ inside their links."""
    links: tuple[str, ...]
    is_fragment: bool
    """It does not end like a sentence."""

    @classmethod
    def of(cls, visible: Visible, *, is_prose: bool) -> "Sentence":
        text = visible.text()
        frame = wording_of(visible.text(blank_links=True))
        is_whole = is_prose and _ENDS_WITH_A_MARK.search(visible.chars)
        # A sentence loses its full stop when it becomes a list item.
        wording = short_hash(unformatted(text).removesuffix("."))
        return cls(text, wording, frame, visible.links(), not is_whole)


def short_hash(*texts: str) -> str:
    joined = "\n".join(texts).encode(errors="surrogatepass")
    return hashlib.sha256(joined).hexdigest()[:16]


def wording_of(text: str) -> str:
    return short_hash(unformatted(text))


def unformatted(text: str) -> str:
    plain = unicodedata.normalize("NFC", text).translate(_PLAIN_MARKS)
    return _IDLE.sub("", " ".join(plain.split()))


def sentences_in(visible: Visible) -> Iterator[Visible]:
    for stretch in split(visible, SENTENCE_END):
        for line in split(stretch, re.compile("\n")):
            is_one = len(line.chars) <= LONGEST_FRAGMENT or _ENDS_WITH_A_MARK.search(line.chars)
            yield from [line] if is_one else split(line, re.compile(WRAP))


def split(visible: Visible, seam: re.Pattern[str]) -> Iterator[Visible]:
    """Cut after each seam, and strip the pieces."""
    cuts = [0, *(found.end() for found in seam.finditer(visible.chars)), len(visible.chars)]
    for start, end in pairwise(cuts):
        if piece := (chars := visible.chars[start:end]).strip():
            first = start + chars.index(piece)
            yield visible[first : first + len(piece)]
