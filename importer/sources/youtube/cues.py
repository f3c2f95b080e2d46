"""Reads the caption formats of yt-dlp, youtube-transcript-api, Whisper and its relatives."""

import csv
import html
import io
import json
import re
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, NamedTuple

from importer.errors import Unreadable

# Only what is known to be markup, since `a < b` and `List<String>` are speech.
_MARKUP = re.compile(
    r"""</?(?:[bcisu]|em|strong|font|span|ruby|r[pt]|v|lang) (?:\.[\w.-]++)?
        (?:\s++[\w:-]++=(?:"[^"<>]*+"|'[^'<>]*+'|[^\s<>]++))*+ [ ]?>
    | <lang[ ][\w-]++> | <\d[\d:]*+[.,]\d{3}>           # VTT's languages and times
    | \{\\[^{}]*+\} | \{/?[biu]\} | \{[ycfsp]:[^\s{}]++\}  # the codes of ASS and MicroDVD
    | <\|[\w.]++\|> | \[_[A-Z]++_\d*+\]                 # Whisper's tokens
    """,
    re.IGNORECASE | re.VERBOSE,
)
_SPACING = re.compile(r"\b[A-Z]:\\\S*+|\\[Nh]|<br ?/?>")  # a path of Windows is matched to stay
_SPACES = {r"\N": "\n", r"\h": " ", "<br>": "\n", "<br/>": "\n", "<br />": "\n"}
_ENTITY = re.compile(r"&#?\w{1,32};")
_VTT_VOICE = re.compile(r"<v(?:\.[^\s<>]*+)?[ \t]++([^<>\n]++)>")
_ASS_HIDDEN = re.compile(r"\{(?=[^{}]*?\\p[1-9])[^{}]*+\}[^{]*+|\{[^{}]*+\}")  # drawings, comments
_LRC_LINE = re.compile(r"^\[(\d++):(\d\d\.\d++)\](.*+)", re.MULTILINE)
# It admits no DOCTYPE, so a file cannot define entities.
_XML_PROLOG = r"(?:<\?xml[^>]*+>\s*+)?(?:<!--[^>]*+>\s*+)*+"
_MALFORMED = (LookupError, TypeError, AttributeError, ValueError, OverflowError, RecursionError)


class Cue(NamedTuple):
    start: float
    end: float
    text: str
    speaker: str = ""


class _Format(NamedTuple):
    name: str
    opening: str  # a pattern. The content tells the format, since a database has no suffixes.
    read: Callable[[str], Iterable[Cue]]


def is_captions(text: str) -> bool:
    return _format_of(text.lstrip()) is not None


def cues_of(text: str) -> list[Cue]:
    if (found := _format_of(text)) is None:
        raise Unreadable(f"is not {', '.join(known.name for known in _FORMATS)}")
    try:
        return [cue._replace(text=_plain(cue.text)) for cue in found.read(text)]
    except (SyntaxError, json.JSONDecodeError, csv.Error) as error:
        raise Unreadable(f"is not valid {found.name}: {error}") from None
    except (*_MALFORMED, NotImplementedError):
        raise Unreadable(f"is not {found.name} in a form that can be read") from None


def _format_of(text: str) -> _Format | None:
    return next((known for known in _FORMATS if re.match(known.opening, text)), None)


def _with_webvtt(kind: str, text: str) -> list[Cue]:
    """Not pysubs2, which takes the notes and cue names of a VTT file for speech."""
    import webvtt
    from webvtt.errors import MalformedCaptionError, MalformedFileError

    if kind != "vtt":  # in VTT, a line of spaces is part of its cue
        text = "\n".join(line.rstrip() for line in text.split("\n"))
    try:
        captions = webvtt.from_buffer(io.StringIO(text), format=kind).captions
    except (MalformedFileError, MalformedCaptionError) as error:
        raise SyntaxError(error) from None
    return [
        Cue(
            caption.start_time.in_milliseconds() / 1000,
            caption.end_time.in_milliseconds() / 1000,
            words,
            html.unescape(speaker),
        )
        for caption in captions
        for speaker, words in _voices(caption.raw_text)
    ]


def _voices(cue: str) -> Iterable[tuple[str, str]]:
    """A cue of VTT names each who speaks in it, as in `<v Ada>`."""
    unnamed, *named = _VTT_VOICE.split(cue)
    return [("", unnamed), *zip(named[::2], named[1::2], strict=True)]


def _with_pysubs2(kind: str, text: str) -> list[Cue]:
    import pysubs2

    return [
        # Not `event.plaintext`, which takes quadratic time for braces that are never closed.
        Cue(
            event.start / 1000,
            event.end / 1000,
            _ASS_HIDDEN.sub("", event.text).replace(r"\n", "\n") if kind == "ass" else event.text,
            event.name,
        )
        for event in pysubs2.SSAFile.from_string(text, format_=kind)
        if not event.is_comment
    ]


def _youtube_xml(text: str) -> Iterable[Cue]:
    """srv1 counts in seconds and escapes its text twice; srv2 and srv3 count in milliseconds."""
    from xml.etree import ElementTree

    root = ElementTree.fromstring(text.replace("<br/>", "\n"))
    for element in root.findall("text") or root.findall("body/p"):
        times = element.attrib
        start = float(times["start"]) if "start" in times else float(times["t"]) / 1000
        length = float(times.get("dur", 0)) or float(times.get("d", 0)) / 1000
        yield Cue(start, start + length, "".join(element.itertext()))


def _lrc(text: str) -> list[Cue]:
    lines = [(int(m) * 60 + float(s), words) for m, s, words in _LRC_LINE.findall(text)]
    ends = [start for start, _ in lines[1:] + lines[-1:]]
    return [Cue(start, end, words) for (start, words), end in zip(lines, ends, strict=True)]


def _table(text: str, **dialect: Any) -> Iterable[Cue]:
    for row in csv.DictReader(io.StringIO(text), **dialect):
        start, end = float(row["start"]) / 1000, float(row["end"]) / 1000
        yield Cue(start, end, row["text"] or "", _speaker(row))


def _json(text: str) -> list[Cue]:
    data = json.loads(text)
    try:
        if isinstance(data, list):
            # The transcript API's command line writes a list of videos.
            is_nested = len(data) == 1 and isinstance(data[0], list)
            return list(map(_segment, data[0] if is_nested else data))
        for key, read in _JSON_LISTS.items():
            if key in data:
                return list(map(read, data[key]))
        return [Cue(0, 0, data["text"].strip())]  # Whisper behind an API, without timestamps
    except _MALFORMED:
        raise Unreadable("is neither json3, Whisper's JSON nor a list of {text, start}") from None


def _json3_event(event: dict[str, Any]) -> Cue:
    start = float(event.get("tStartMs", 0)) / 1000
    text = "".join(segment.get("utf8", "") for segment in event.get("segs") or ())
    return Cue(start, start + float(event.get("dDurationMs", 0)) / 1000, text)


def _segment(segment: dict[str, Any]) -> Cue:
    start = float(segment["start"])
    end = float(segment.get("end") or start + float(segment.get("duration") or 0))
    return Cue(start, end, segment["text"] or "", _speaker(segment))


def _whisper_cpp_segment(segment: dict[str, Any]) -> Cue:
    offsets = segment["offsets"]
    return Cue(
        offsets["from"] / 1000, offsets["to"] / 1000, segment["text"].strip(), _speaker(segment)
    )


def _transformers_chunk(chunk: dict[str, Any]) -> Cue:
    start, end = chunk["timestamp"]
    return Cue(float(start or 0), float(end or start or 0), chunk["text"].strip(), _speaker(chunk))


def _speaker(segment: dict[str, Any]) -> str:
    """WhisperX and others name speakers, and whisper.cpp numbers them."""
    label = segment.get("speaker")
    return "" if label is None else f"Speaker {label}" if str(label).isdecimal() else str(label)


def _plain(text: str) -> str:
    text = _SPACING.sub(lambda code: _SPACES.get(code[0], code[0]), _MARKUP.sub("", text))
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)


_JSON_LISTS = {
    "events": _json3_event,
    "snippets": _segment,
    "segments": _segment,
    "transcription": _whisper_cpp_segment,
    "chunks": _transformers_chunk,
}
_FORMATS = (
    _Format("VTT", "WEBVTT", partial(_with_webvtt, "vtt")),
    _Format("SRT", r"\d++[ \t]*+\n[\d:,. ]++-->", partial(_with_webvtt, "srt")),
    _Format("SBV", r"\d++:\d\d:\d\d\.\d{3},\d++:", partial(_with_webvtt, "sbv")),
    _Format("TTML", rf"{_XML_PROLOG}<(?:tt:)?tt\s", partial(_with_pysubs2, "ttml")),
    _Format("ASS", r"\[Script Info\]", partial(_with_pysubs2, "ass")),
    _Format("srv XML", rf"{_XML_PROLOG}<(?:timedtext|transcript)\b", _youtube_xml),
    _Format("LRC", r"(?:\[[a-z]++:.*+\s*+)*+\[\d++:\d\d\.\d++\]", _lrc),
    _Format(
        "TSV", "(?:speaker\t)?start\tend\t", partial(_table, delimiter="\t", quoting=csv.QUOTE_NONE)
    ),
    _Format("CSV", "(?:speaker,)?start,end,", partial(_table, skipinitialspace=True)),
    _Format("JSON", r'\{\s*+"|\[\s*+[\[{\]]', _json),
)
