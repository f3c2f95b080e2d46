"""Turns captions into prose: no timestamps, markup or rolling repeats."""

import html
import io
import json
import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from importer.errors import Unreadable
from importer.text.front_matter import whole_characters

_CLOCK = r"\d{1,2}(?::\d\d){1,2}"
_LEADING_TIMESTAMP = re.compile(
    rf"""^[ \t]*+ (?:[-*][ ])?
    (?: \*\*{_CLOCK}\*\* | \[{_CLOCK}\] (?:\([^\s()]*+\))? | \({_CLOCK}\) | {_CLOCK}$ )
    [ \t]*+ (?:[·:-][ \t]++)?""",
    re.MULTILINE | re.VERBOSE,
)
_SRT_START = re.compile(r"\d++[ \t]*+\n[\d:,. ]++-->")
_JSON_START = re.compile(r'\{\s*+"|\[\s*+[\[{\]]')
_FORMATTING = re.compile(r"</?(?:[biu]|em|strong|font)(?: [^<>]*+)?>")
_ROLL_GAP_SECONDS = 0.5
_ROLLING_LINES = 3


class Cue(NamedTuple):
    start: float
    end: float
    text: str


class Chapter(NamedTuple):
    start: float
    title: str


def without_timestamps(text: str) -> str:
    """For transcripts clipped into notes, where each line starts with its time."""
    return _LEADING_TIMESTAMP.sub("", text).strip()


def is_captions(text: str) -> bool:
    text = text.lstrip()
    return text.startswith("WEBVTT") or bool(_SRT_START.match(text) or _JSON_START.match(text))


def transcript(captions: str, chapters: Sequence[Chapter] = ()) -> str:
    """One line per caption line, under a heading per chapter. Reads VTT, SRT and both JSONs."""
    upcoming = sorted(chapters, reverse=True)
    lines: list[str] = []
    for start, line in _spoken_lines(_cues(unicodedata.normalize("NFC", captions).strip())):
        heading = None
        while upcoming and upcoming[-1].start <= start:
            heading = upcoming.pop().title
        if heading:
            lines.append(f"\n## {' '.join(heading.split())}\n")
        lines.append(line)
    return whole_characters("\n".join(lines)).strip()


def _spoken_lines(cues: Iterable[Cue]) -> Iterable[tuple[float, str]]:
    """Automatic captions scroll: each cue opens with the lines that the one before it ended on."""
    shown: list[str] = []
    shown_until = 0.0
    for cue in cues:
        lines = [line for raw in cue.text.split("\n") if (line := " ".join(raw.split()))]
        if not lines:
            continue
        longest = _ROLLING_LINES if cue.start - shown_until <= _ROLL_GAP_SECONDS else 0
        repeated = next((n for n in range(longest, 0, -1) if lines[:n] == shown[-n:]), 0)
        yield from ((cue.start, line) for line in lines[repeated:])
        shown, shown_until = lines, cue.end


def _cues(text: str) -> list[Cue]:
    if not is_captions(text):
        raise Unreadable("is not VTT, SRT, json3 or transcript JSON")
    return _json_cues(text) if text.startswith(("{", "[")) else _subtitle_cues(text)


def _subtitle_cues(text: str) -> list[Cue]:
    import webvtt
    from webvtt.errors import MalformedCaptionError, MalformedFileError

    kind = "vtt" if text.startswith("WEBVTT") else "srt"
    if kind == "srt":  # in VTT, a line of spaces is part of its cue
        text = "\n".join(line.rstrip() for line in text.split("\n"))
    try:
        return [
            Cue(
                caption.start_time.in_milliseconds() / 1000,
                caption.end_time.in_milliseconds() / 1000,
                html.unescape(caption.text),
            )
            for caption in webvtt.from_buffer(io.StringIO(text), format=kind).captions
        ]
    except (MalformedFileError, MalformedCaptionError, ValueError, OverflowError) as error:
        raise Unreadable(f"is not valid {kind.upper()}: {error}") from None


def _json_cues(text: str) -> list[Cue]:
    try:
        data = json.loads(text)
        if isinstance(data, dict) and "events" in data:
            return [_json3_cue(event) for event in data["events"]]
        snippets = data["snippets"] if isinstance(data, dict) else data
        if len(snippets) == 1 and isinstance(snippets[0], list):
            snippets = snippets[0]  # the transcript API's command line lists videos
        return [_snippet_cue(snippet) for snippet in snippets]
    except json.JSONDecodeError as error:
        raise Unreadable(f"is not valid JSON: {error}") from None
    except (LookupError, TypeError, AttributeError, ValueError, OverflowError, RecursionError):
        raise Unreadable("is neither json3 nor a list of {text, start, duration}") from None


def _json3_cue(event: dict[str, Any]) -> Cue:
    start = float(event.get("tStartMs", 0)) / 1000
    text = "".join(segment.get("utf8", "") for segment in event.get("segs") or ())
    return Cue(start, start + float(event.get("dDurationMs", 0)) / 1000, text)


def _snippet_cue(snippet: dict[str, Any]) -> Cue:
    start = float(snippet["start"])
    text = html.unescape(_FORMATTING.sub("", snippet["text"] or ""))
    return Cue(start, start + float(snippet.get("duration") or 0), text)
