"""Turns captions into prose and its timeline: no timestamps, markup or rolling repeats."""

import math
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from importer.documents.document import Timeline
from importer.sources.youtube.cues import Cue, cues_of, is_captions
from importer.text.front_matter import whole_characters

_CLOCK = r"\d{1,3}(?::\d\d){1,2}"
_LEADING_TIMESTAMP = re.compile(
    rf"""^[ \t]*+ (?:[-*>][ ])?
    (?: (?: \*\*{_CLOCK}\*\* | `{_CLOCK}` | \({_CLOCK}\) | {_CLOCK}$
          | (?P<bold>\*\*)? \[{_CLOCK} (?:[.,]\d++)? (?:[ ]-++>?[ ][\d:.,]++)? \]
            (?:\([^\s()]*+\))? (?(bold)\*\*)
        ) [ \t]*+ (?:[·:-][ \t]++)?
      | (?P<stays> (?:\#{{1,6}}[ ][\[(]?)? {_CLOCK} (?![\w:]) )  # it may be a time of day
    )""",
    re.MULTILINE | re.VERBOSE,
)
_ROLL_GAP_SECONDS = 0.5
_ROLLING_LINES = 3
_SPEAKER_CHARS = 80
_UNLABELLED_LINES = 10  # for captions without punctuation


class Chapter(NamedTuple):
    start: float
    title: str


class Transcript(NamedTuple):
    prose: str
    timeline: Timeline


def read_any(text: str, chapters: Sequence[Chapter] = ()) -> Transcript:
    """Captions, or plain text with or without timestamps."""
    return transcript(text, chapters) if is_captions(text) else without_timestamps(text)


def without_timestamps(text: str) -> Transcript:
    """For transcripts clipped into notes, where each line starts with its time."""
    pieces: list[tuple[float, str]] = []
    position, second = 0, math.nan
    for stamp in _LEADING_TIMESTAMP.finditer(text):
        pieces.append((second, text[position : stamp.start()]))
        position = stamp.start() if stamp["stays"] else stamp.end()
        clock = re.findall(_CLOCK, stamp[0])[0].split(":")
        second = sum(int(part) * 60**n for n, part in enumerate(reversed(clock)))
    return _joined([*pieces, (second, text[position:])])


def transcript(captions: str, chapters: Sequence[Chapter] = ()) -> Transcript:
    """One line per caption line, under a heading per chapter."""
    cues = cues_of(unicodedata.normalize("NFC", captions).strip())
    lines = _with_headings(_with_speakers(_spoken_lines(cues)), chapters)
    return _joined((start, whole_characters(line) + "\n") for start, line in lines)


def _joined(pieces: Iterable[tuple[float, str]]) -> Transcript:
    """Each piece comes with its second, or with NaN if that is unknown."""
    texts: list[str] = []
    timeline = []
    offset = 0
    for second, piece in pieces:
        text = piece if offset else piece.lstrip()
        if text.strip() and 0 <= second < math.inf:
            timeline.append((offset + len(text) - len(text.lstrip()), float(second)))
        texts.append(text)
        offset += len(text)
    return Transcript("".join(texts).rstrip(), timeline)


def _with_headings(
    lines: Iterable[tuple[float, str]], chapters: Sequence[Chapter]
) -> Iterator[tuple[float, str]]:
    upcoming = sorted(chapters, reverse=True)
    for start, line in lines:
        heading = None
        while upcoming and upcoming[-1].start <= start:
            heading = upcoming.pop().title
        if heading:
            yield start, f"\n## {' '.join(heading.split())}\n"
        yield start, line


def _with_speakers(lines: Iterable[Cue]) -> Iterator[tuple[float, str]]:
    """The name is repeated after each sentence, since a part may begin at any line."""
    speaker, unlabelled = "", 0
    for line in lines:
        name = " ".join(line.speaker.split())[:_SPEAKER_CHARS]
        if name and (name != speaker or unlabelled >= _UNLABELLED_LINES):
            yield line.start, f"{name}: {line.text}"
            unlabelled = 0
        else:
            yield line.start, line.text
        speaker = name
        unlabelled += _UNLABELLED_LINES if line.text.endswith((".", "?", "!")) else 1


def _spoken_lines(cues: Iterable[Cue]) -> Iterable[Cue]:
    """Automatic captions scroll: each cue opens with the lines that the one before it ended on."""
    shown: list[str] = []
    shown_until, speaker = 0.0, ""
    for cue in cues:
        lines = [line for raw in cue.text.split("\n") if (line := " ".join(raw.split()))]
        if not lines:
            continue
        rolls = cue.start - shown_until <= _ROLL_GAP_SECONDS and cue.speaker == speaker
        longest = _ROLLING_LINES if rolls else 0
        repeated = next((n for n in range(longest, 0, -1) if lines[:n] == shown[-n:]), 0)
        yield from (cue._replace(text=line) for line in lines[repeated:])
        shown, shown_until, speaker = lines, cue.end, cue.speaker
