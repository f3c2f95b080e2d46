"""Turns captions into prose and its timeline: no timestamps, markup, sounds or repeats."""

import math
import re
import unicodedata
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

from importer.sources.document import Timeline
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
_SOUND_WORD = (
    r"\b(?:musi[ck]\w*|applau\w+|beifall|laugh\w*|lach(?:t|en)|gelächter|silence|stille"
    r"|blank_audio|noises?|geräusche?|inaudible|unverständlich)\b"
)
_SOUND = re.compile(
    rf"""(?<!\w) \[ (?=[^][]{{0,30}}?{_SOUND_WORD}) [^][]{{1,50}}+ \] (?!\() [ ]?
    | ^[(*] (?=[^()*]{{0,20}}?{_SOUND_WORD}) [^()*]{{1,30}}+ [)*]$
    | [♪♫🎵🎶]++ [ ]?""",
    re.IGNORECASE | re.VERBOSE,
)
_NO_SPEECH = re.compile(r"(?:\[[^][]*+\]|\([^()]*+\)|\*[^*]*+\*|\W)*+")
_LONGEST_LOOP = 12  # in lines, or in the words of one line
# People say a line twice, and a word more often than that.
_LOOP_OF_LINES, _LOOP_OF_WORDS = 3, 6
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
    if is_captions(text):
        return transcript(text, chapters)
    lines = (
        Cue(second, second, line)
        for second, piece in _timed_pieces(text)
        for line in re.findall(r"\S.*+\s*+", piece)
    )
    return _joined((line.start, line.text) for line in _speech(lines))


def without_timestamps(text: str) -> Transcript:
    """For transcripts clipped into notes, where each line starts with its time."""
    return _joined(_timed_pieces(text))


def _timed_pieces(text: str) -> list[tuple[float, str]]:
    pieces: list[tuple[float, str]] = []
    position, second = 0, math.nan
    for stamp in _LEADING_TIMESTAMP.finditer(text):
        pieces.append((second, text[position : stamp.start()]))
        position = stamp.start() if stamp["stays"] else stamp.end()
        clock = re.findall(_CLOCK, stamp[0])[0].split(":")
        second = sum(int(part) * 60**n for n, part in enumerate(reversed(clock)))
    return [*pieces, (second, text[position:])]


def transcript(captions: str, chapters: Sequence[Chapter] = ()) -> Transcript:
    """One line per caption line, under a heading per chapter."""
    cues = cues_of(unicodedata.normalize("NFC", captions).strip())
    lines = _with_headings(_with_speakers(_speech(_shown_lines(cues))), chapters)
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


def _speech(lines: Iterable[Cue]) -> list[Cue]:
    """Without sounds such as `[Music]`, and without the loops that Whisper writes for silence."""
    said = []
    for line in lines:
        text = line.text.rstrip()
        if words := re.findall(r"\S++\s*+", _SOUND.sub("", text)):
            kept = _outside_loops(list(map(_bare, words)), _LOOP_OF_WORDS)
            spoken = "".join(words[n] for n in kept).rstrip()
            said.append(line._replace(text=spoken + line.text[len(text) :]))
    if all(_NO_SPEECH.fullmatch(line.text) for line in said):
        return []
    keys = [(line.speaker, _bare(line.text)) for line in said]
    return [said[n] for n in _outside_loops(keys, _LOOP_OF_LINES)]


def _bare(text: str) -> str:
    return text.rstrip().rstrip(".,!?…").casefold()


def _outside_loops(items: Sequence[Hashable], rounds: int) -> Iterator[int]:
    """The positions that stay, if what comes `rounds` times in a row or more counts once."""
    at = 0
    while at < len(items):
        length, end = 1, at + 1
        for size in range(1, min(_LONGEST_LOOP, (len(items) - at) // rounds) + 1):
            if items[at] == items[at + size]:
                loop, after = items[at : at + size], at + size
                while items[after : after + size] == loop:
                    after += size
                if after - at >= size * rounds:
                    length, end = size, after
                    break
        yield from range(at, at + length)
        at = end


def _shown_lines(cues: Iterable[Cue]) -> Iterable[Cue]:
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
