import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from importer.errors import Unreadable
from importer.sources.youtube.captions import Chapter, read_any, transcript, without_timestamps
from tests.importer.desk import DATA

AUTOMATIC = (DATA / "importer" / "automatic.vtt").read_text(encoding="utf-8")
SRT = "1 \n00:00:01,000 --> 00:00:02,000 \n<i>ja</i>\n \n2\n00:00:09,000 --> 00:00:10,000\nja\n"
SNIPPETS = [{"text": "ja", "start": 1, "duration": 1}, {"text": "<b>ja</b>", "start": 9}]
JSON3 = {
    "events": [
        {"tStartMs": 0},
        {"tStartMs": 1000, "dDurationMs": 1000, "segs": [{"utf8": "j"}, {"utf8": "a"}]},
        {"tStartMs": 2000, "aAppend": 1, "segs": [{"utf8": "\n"}]},
        {"tStartMs": 9000, "segs": [{"utf8": "ja"}]},
    ]
}

SEGMENTS = [{"start": 1, "end": 2, "text": " ja"}, {"start": 9, "end": 10, "text": " ja"}]
WHISPER_CPP = [{"offsets": {"from": t, "to": t + 1000}, "text": " ja"} for t in (1000, 9000)]
CHUNKS = [{"timestamp": [1, 2], "text": " ja"}, {"timestamp": [9, None], "text": " ja"}]
FORMATS = [
    SRT,
    *map(json.dumps, (JSON3, SNIPPETS, [SNIPPETS], {"snippets": SNIPPETS}, SEGMENTS)),
    json.dumps({"text": " ja ja", "segments": SEGMENTS}),
    *map(json.dumps, ({"transcription": WHISPER_CPP}, {"text": "ja ja", "chunks": CHUNKS})),
    "WEBVTT\n\n00:01.000 --> 00:02.000\nja\n\nNOTE nein\n\nzwei\n00:09.000 --> 00:10.000\nja",
    "0:00:01.000,0:00:02.000\nja\n\n0:00:09.000,0:00:10.000\nja",
    "start\tend\ttext\n1000\t2000\tja\n9000\t10000\tja",
    'start,end,speaker,text\n1000,2000,," ja"\n9000,10000,," ja"',
    "[by:whisper.cpp]\n[00:01.00] ja\n[00:02.00]\n[00:09.00] ja",
    '<transcript><text start="1" dur="1">&amp;#106;a</text><text start="9">ja</text></transcript>',
    '<timedtext><window t="0"/><text t="1000" d="9">ja</text><text t="9000">ja</text></timedtext>',
    '<?xml version="1.0" encoding="utf-8" ?><timedtext format="3"><body><w t="0"/>'
    '<p t="1000" d="9"><s>j</s><s t="5">a</s></p><p t="2000" a="1">\n</p><p t="9000">ja</p>'
    "</body></timedtext>",
    '<tt xmlns="http://www.w3.org/ns/ttml"><body><div><p begin="1s" end="2s"><span>ja</span></p>'
    '<p begin="00:00:09.000" end="00:00:10.000">ja<br/></p></div></body></tt>',
    "[Script Info]\nScriptType: v4.00+\n\n[Events]\n"
    "Dialogue: 0,0:00:01.00,0:00:02.00,Default,,0,0,0,,{\\i1}ja\n"
    "Dialogue: 0,0:00:09.00,0:00:10.00,Default,,0,0,0,,ja",
]


def test_rolling_repeats_timestamps_and_markup_are_removed():
    assert transcript(AUTOMATIC).prose.split("\n") == [
        "heute bauen wir eine Wetterstation",
        "für Wind & Regen auf dem Dach",
        "der Sensor hängt an einem Raspberry Pi",
    ]


@pytest.mark.parametrize("captions", FORMATS)
def test_every_format_keeps_a_line_that_is_really_said_twice(captions):
    assert transcript(captions).prose == "ja\nja"
    assert transcript(captions).timeline == [(0, 1), (3, 9)]


def test_chapters_become_headings():
    text = transcript(AUTOMATIC, [Chapter(5, "Sensor"), Chapter(0, "Plan")]).prose
    assert text.startswith("## Plan\n\nheute")
    assert "Dach\n\n## Sensor\n\nder Sensor" in text


def test_clipped_lines_lose_their_times():
    clipped = "**0:00** · eins\n[1:02:03](https://youtu.be/x?t=3) zwei\num 14:30 drei"
    assert without_timestamps(clipped).prose == "eins\nzwei\num 14:30 drei"


@pytest.mark.parametrize(
    ("text", "cause"),
    [("<html>", "is not VTT"), ('[{"text": ', "not valid JSON"), ('[{"a": 1}]', "neither json3")],
)
def test_a_broken_file_names_its_fault(text, cause):
    with pytest.raises(Unreadable, match=cause):
        transcript(text)


@given(
    st.sampled_from([AUTOMATIC, *FORMATS]),
    st.integers(0, 300),
    st.integers(0, 20),
    st.sampled_from(["\n\n", "-->", "99", "null", "[", "\\ud800", "1e999"]) | st.text(max_size=4),
)
def test_damaged_captions_give_text_or_a_clear_error(captions, start, length, filler):
    try:
        damaged = captions[:start] + filler + captions[start + length :]
        text = transcript(damaged, [Chapter(2, "K")]).prose
    except Unreadable as problem:
        assert str(problem).startswith("is ")
    else:
        assert text.encode().decode() == text


def test_a_chapters_heading_has_the_second_of_its_first_line():
    prose, timeline = transcript(SRT, [Chapter(0, "Eins"), Chapter(8, "Zwei 😀")])
    assert [(prose[offset:][:4], second) for offset, second in timeline] == [
        *(("## E", 1), ("ja\n\n", 1), ("## Z", 9), ("ja", 9))
    ]


@pytest.mark.parametrize(
    ("line", "kept"),
    [
        *(
            (stamp, "")
            for stamp in ("**1:05** · ", "- [01:05](https://youtu.be/x?t=65) ", "1:05\n")
        ),
        *((stamp, "") for stamp in ("**[1:05](x)** ", "[00:01:05.200 --> 00:01:09.000]   ")),
        *((stamp, stamp) for stamp in ("1:05 ", "## 1:05 ")),
    ],
)
def test_a_clipped_line_keeps_its_second(line, kept):
    prose, timeline = without_timestamps(f"\nVorwort\n{line}eins")
    assert prose.split() == f"Vorwort {kept}eins".split()
    assert timeline == [(prose.index(f"{kept}eins"), 65)]


def test_xml_that_defines_entities_is_refused():
    with pytest.raises(Unreadable):
        transcript('<!DOCTYPE t [<!ENTITY a "ja">]><transcript><text start="1">&a;</text>')


ADA, BEN = "I order the timber.", "I will not pay."
SPOKEN = [
    {"start": 1, "text": ADA, "speaker": "Ada"},
    {"start": 9, "text": BEN, "speaker": "Ben"},
]


@pytest.mark.parametrize(
    "captions",
    [
        f"WEBVTT\n\n00:01.000 --> 00:02.000\n<v Ada>{ADA}</v>\n<v.loud Ben><i>{BEN}</i>\n",
        json.dumps({"segments": SPOKEN}),
        f"speaker\tstart\tend\ttext\nAda\t1\t2\t{ADA}\nBen\t9\t10\t{BEN}\n",
        "[Script Info]\nScriptType: v4.00+\n[Events]\n"
        f"Dialogue: 0,0:00:01.00,0:00:02.00,Default,Ada,0,0,0,,{ADA}\n"
        f"Dialogue: 0,0:00:09.00,0:00:10.00,Default,Ben,0,0,0,,{BEN}\n",
    ],
    ids=["vtt", "whisperx", "tsv", "ass"],
)
def test_each_line_says_who_speaks(captions):
    assert transcript(captions).prose == f"Ada: {ADA}\nBen: {BEN}"


def test_a_speaker_is_named_again_after_a_sentence_and_not_inside_one():
    lines = ["I order", "the timber.", "Today."]
    segments = [{"start": n, "text": text, "speaker": 0} for n, text in enumerate(lines)]
    prose = transcript(json.dumps(segments)).prose
    assert prose == "Speaker 0: I order\nthe timber.\nSpeaker 0: Today."


def srt(*lines):
    """With a pause after each line."""
    times = (f"00:{n:02}:00,000 --> 00:{n:02}:03,000" for n in range(len(lines)))
    return "\n".join(f"1\n{time}\n{line}\n" for time, line in zip(times, lines, strict=True))


def vtt(*lines):
    return "WEBVTT\n\n" + srt(*lines).replace(",000", ".000")


def whisper(*lines):
    return json.dumps([{"start": 60 * n, "text": line} for n, line in enumerate(lines)])


def plain(*lines):
    return "\n".join(lines)


@pytest.mark.parametrize("write", [srt, vtt, whisper])
@pytest.mark.parametrize(
    "line",
    [
        *(r"{\an8}Fire the kiln.", r"{\pos(10,20)\i1}Fire{\i0} the\hkiln.", "{y:i}Fire the kiln."),
        *('<FONT color="#fff" face="Open Sans">Fire</FONT> the kiln.', "{b}Fire{/b} the kiln."),
        *("<c.yellow>Fire</c><00:00:01.500> the&nbsp;kiln.", "<|0.00|>Fire the kiln.[_TT_150]"),
        *("[Music] Fire the [Applaus] kiln.", "♪ Fire the kiln. ♪"),
    ],
)
def test_marks_that_are_no_speech_go(write, line):
    assert transcript(write(line)).prose == "Fire the kiln."


@pytest.mark.parametrize("write", [srt, vtt, whisper])
@pytest.mark.parametrize(
    "line",
    [
        *("Keep it < 2 mm thick and > 1000 degrees.", "If a<b and c>d, use List<String>."),
        *(r"Print {name} and \n in C:\home.", "Take music[0] (the music of R&D).", "x=1&copy=2"),
        *("[Ada] No, no, no, no!", "It costs 1000000000."),
    ],
)
def test_speech_that_looks_like_a_mark_stays(write, line):
    assert transcript(write(line)).prose == line


@pytest.mark.parametrize("write", [srt, whisper, plain])
@pytest.mark.parametrize(
    ("loop", "kept"),
    [
        (["Thanks."] * 30, ["Thanks."]),
        (["Thanks.", "thanks", "[Music]", "Thanks!"], ["Thanks."]),
        (["Thanks.", "Bye."] * 15, ["Thanks.", "Bye."]),
        (["So " + "thank you, " * 40 + "bye."], ["So thank you, bye."]),
    ],
)
def test_a_loop_counts_once(write, loop, kept):
    assert read_any(write(ADA, *loop, BEN)).prose.split("\n") == [ADA, *kept, BEN]


@pytest.mark.parametrize("write", [srt, whisper, plain])
def test_captions_without_speech_are_empty(write):
    sounds = ["[Music]", "[音楽]", "(wind howling)", "♪♪", "* Musik *", "[BLANK_AUDIO]", "..."]
    assert read_any(write(*sounds), [Chapter(0, "Intro")]).prose == ""
