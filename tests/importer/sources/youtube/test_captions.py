import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from importer.errors import Unreadable
from importer.sources.youtube.captions import Chapter, transcript, without_timestamps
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


def test_rolling_repeats_timestamps_and_markup_are_removed():
    assert transcript(AUTOMATIC).split("\n") == [
        "heute bauen wir eine Wetterstation",
        "für Wind & Regen auf dem Dach",
        "der Sensor hängt an einem Raspberry Pi",
    ]


@pytest.mark.parametrize(
    "captions", [SRT, *map(json.dumps, (JSON3, SNIPPETS, [SNIPPETS], {"snippets": SNIPPETS}))]
)
def test_every_format_keeps_a_line_that_is_really_said_twice(captions):
    assert transcript(captions) == "ja\nja"


def test_chapters_become_headings():
    text = transcript(AUTOMATIC, [Chapter(5, "Sensor"), Chapter(0, "Plan")])
    assert text.startswith("## Plan\n\nheute")
    assert "Dach\n\n## Sensor\n\nder Sensor" in text


def test_clipped_lines_lose_their_times():
    clipped = "**0:00** · eins\n[1:02:03](https://youtu.be/x?t=3) zwei\num 14:30 drei"
    assert without_timestamps(clipped) == "eins\nzwei\num 14:30 drei"


@pytest.mark.parametrize(
    ("text", "cause"),
    [("<html>", "is not VTT"), ('[{"text": ', "not valid JSON"), ('[{"a": 1}]', "neither json3")],
)
def test_a_broken_file_names_its_fault(text, cause):
    with pytest.raises(Unreadable, match=cause):
        transcript(text)


@given(
    st.sampled_from([AUTOMATIC, SRT, json.dumps(JSON3), json.dumps(SNIPPETS)]),
    st.integers(0, 300),
    st.integers(0, 20),
    st.sampled_from(["\n\n", "-->", "99", "null", "[", "\\ud800", "1e999"]) | st.text(max_size=4),
)
def test_damaged_captions_give_text_or_a_clear_error(captions, start, length, filler):
    try:
        text = transcript(captions[:start] + filler + captions[start + length :], [Chapter(2, "K")])
    except Unreadable as problem:
        assert str(problem).startswith("is ")
    else:
        assert text.encode().decode() == text
