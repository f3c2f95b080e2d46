"""A text as sentences. Each has a key that outlasts reordering and reformatting."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from gateway.common.hashes import sha256
from gateway.knowledge.likeness import plain, words_of

MAX_SENTENCE_CHARS = 500  # captions have no full stops
MAX_PARAGRAPH_CHARS = 1000  # a longer one counts as several
_WRAPPED_LINE_CHARS = 40  # a shorter line was ended on purpose
_PROSE_SENTENCES, _PROSE_WORDS, _PROSE_ITEM_WORDS = 3, 6, 10

_MARKER = r"(?:#{1,6}|[-*+]|\d{1,9}[.)])(?=\s)|>"
_PARAGRAPH_BREAK = re.compile(rf"\n(?=[ \t\r]*+(?:\n|{_MARKER}|\|))|(?m:^#{{1,6}} .*+\n)")
_ABBREVIATIONS = "bzw ca dr etc evtl ggf inkl mr mrs ms nr prof st usw vgl vs"
_MONTHS = "Jan|Feb|Mär|Apr|Mai|Jun|Jul|Aug|Sep|Okt|Nov|Dez"
_FULL_STOP = "".join(
    [
        *(rf"(?<!\b(?i:{word}))" for word in _ABBREVIATIONS.split()),
        r"(?<!\b[^\W\d])(?<!^\d)(?<!^\d\d)",  # initials, and the number of a list item
        rf"(?!(?<=\d)\. (?:{_MONTHS}))\.",  # 14. Mai
    ]
)
_CLOSERS = r"[\"'“”«»)\]*_]{0,4}"
_SENTENCE_END = re.compile(rf"(?:{_FULL_STOP}|[!?]){_CLOSERS}(?=\s)|[。\uff01\uff1f]", re.MULTILINE)
_ENDS_WITH_A_MARK = re.compile(rf"[.!?。\uff01\uff1f]{_CLOSERS}\s*$")
_LINE = re.compile(r"[^\n]+")
_STRETCH = re.compile(rf"\S.{{0,{MAX_SENTENCE_CHARS // 2}}}(?!\S)|\S{{1,{MAX_SENTENCE_CHARS}}}")
_MARKUP = re.compile(rf"^(?:\s*+(?:{_MARKER}))+|[*_`\[\]]|==", re.MULTILINE)
_LIST_ITEM = re.compile(_MARKER)
_CODE = re.compile(r"^[ \t]*+(```|~~~).*?(?:^[ \t]*+\1|\Z)", re.DOTALL | re.MULTILINE)
_WEB_LINK = re.compile(r"(?:\[[^\[\]]*+\]\()?https?://\S+")
_LINK = re.compile(r"\[\[[^\[\]|\n]*+\|([^\[\]\n]*+)\]\]|\[([^\[\]\n]*+)\]\([^()\s]*+\)")
_OUTLINE = re.compile(r"[\r\n]*+([ \t]*+)(?:(#{1,6})|[-*+]|\d{1,9}[.)])\s(.{0,200})")
_MAX_DEPTH = 12

_Place = tuple[int, int]


@dataclass(frozen=True)
class Sentence:
    key: str
    text: str
    start: int
    paragraph: int
    """Equal for the sentences of one paragraph, heading, list item or table row."""
    under: frozenset[str] = field(default=frozenset(), compare=False)
    """The words of the headings and list items that it stands under, apart from the title."""
    is_title: bool = False

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def is_heading(self) -> bool:
        return bool(re.match(r"#{1,6} ", self.text))


def bare(sentence: str) -> str:
    """Without Markdown, case and spacing."""
    return plain(_MARKUP.sub("", unlinked(sentence)))


def unlinked(text: str) -> str:
    """With only the visible text of each link."""
    return _LINK.sub(lambda link: link[1] or link[2] or "", text)


def sentences_of(text: str) -> list[Sentence]:
    sentences = []
    seen = Counter[str]()
    for paragraph, end, under in _paragraphs(text):
        for start, stop in _sentences_in(text, paragraph, end):
            words = text[start:stop].strip()
            if not any(map(str.isalnum, wording := bare(words))):
                continue
            if stop - paragraph > MAX_PARAGRAPH_CHARS:
                paragraph = start
            seen[wording] += 1  # a log may say again what it said last year
            key = sha256(f"{seen[wording]} {wording}")[:16]
            is_title = paragraph == 0 and text.startswith("# ")
            at = text.index(words, start)
            sentences.append(Sentence(key, words, at, paragraph, under, is_title))
    return sentences


def without(text: str, gone: Iterable[Sentence]) -> str:
    """Each gap becomes a paragraph break, so that its neighbours stay the sentences they were."""
    edges = [0, *(edge for sentence in gone for edge in (sentence.start, sentence.end)), len(text)]
    kept = (text[start:end].strip() for start, end in zip(edges[::2], edges[1::2], strict=True))
    return "\n\n".join(filter(None, kept))


def is_prose(*texts: str) -> bool:
    """Whether a model ought to find something in them, unlike in a shopping list or in code."""
    said = (s.text for text in texts for s in sentences_of(_CODE.sub("\n", text)))
    return sum(map(_is_full_sentence, said)) >= _PROSE_SENTENCES


def _is_full_sentence(text: str) -> bool:
    """An outliner's notes are all list items, so a long one counts."""
    least = _PROSE_ITEM_WORDS if _LIST_ITEM.match(text) else _PROSE_WORDS
    return not text.startswith(("#", "|")) and len(words_of(_WEB_LINK.sub("", text))) >= least


def _paragraphs(text: str) -> Iterator[tuple[int, int, frozenset[str]]]:
    """The start and end of each, and the words that it stands under."""
    above: list[tuple[int, list[str]]] = []  # by depth: headings below 0, list items from there
    for start, end in _cut_after(_PARAGRAPH_BREAK, text, 0, len(text)):
        if not text[start:end].strip():
            continue
        marked = _OUTLINE.match(text, start, end)
        depth = 0 if not marked else len(marked[2]) - 7 if marked[2] else len(marked[1])
        above = [parent for parent in above if parent[0] < depth][-_MAX_DEPTH:]
        yield start, end, frozenset(word for _, words in above for word in words)
        if marked and not (start == 0 and marked[2] == "#"):
            above.append((depth, words_of(unlinked(marked[3]))))


def _cut_after(pattern: re.Pattern[str], text: str, start: int, end: int) -> Iterator[_Place]:
    return pairwise([start, *(found.end() for found in pattern.finditer(text, start, end)), end])


def _sentences_in(text: str, start: int, end: int) -> Iterator[_Place]:
    for place in _cut_after(_SENTENCE_END, text, start, end):
        if _is_one_sentence(text[slice(*place)].strip()):
            yield place
            continue
        for line in _LINE.finditer(text, *place):
            if len(line[0]) <= MAX_SENTENCE_CHARS:
                yield line.span()
            else:
                yield from (stretch.span() for stretch in _STRETCH.finditer(text, *line.span()))


def _is_one_sentence(stretch: str) -> bool:
    """Whether its line breaks only wrap it."""
    *wrapped, last = stretch.split("\n")
    return (
        len(stretch) <= MAX_SENTENCE_CHARS
        and bool(_ENDS_WITH_A_MARK.search(last))
        and all(len(line) >= _WRAPPED_LINE_CHARS for line in wrapped)
    )
