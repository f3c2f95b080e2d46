import json

import pytest

from benchmarks.quality.lean_answers import CODECS
from benchmarks.quality.recording import Recording
from benchmarks.quality.tap import Tap
from gateway.graphiti_service.extraction.prompts import NOTE_GRAPHS
from simulator.calls import Call

MEMORY, PLACE, CAT = "Atlas has 32 GB.", "It stands in the cellar.", "Tom is a cat."


def call(schema, **given):
    return Call("model", ["Instructions", json.dumps(given)], {}, False, schema)


def notes(*texts):
    return call("NoteGraphs", notes=[{"id": str(n), "text": t} for n, t in enumerate(texts)])


def question(new, *known):
    known = [{"id": id_, "text": text} for id_, text in zip("abc", known, strict=False)]
    return call("Verdicts", questions=[{"id": "1", "kind": "fact", "new": new, "known": known}])


@pytest.fixture
def recording(tmp_path):
    written = Recording(tmp_path / "lean.json", CODECS)
    quoted = {"0": [MEMORY, PLACE], "1": [CAT]}
    graphs = [
        {"id": id_, "entities": [], "facts": [{"quote": quote} for quote in quotes]}
        for id_, quotes in quoted.items()
    ]
    written.add(notes(f"{MEMORY} {PLACE}", CAT), {"notes": graphs})
    verdict = {"id": "1", "same_as": None, "contradicts": ["b"]}
    written.add(question("Atlas has 64 GB.", CAT, MEMORY), {"verdicts": [verdict]})
    written.save()
    return Recording(tmp_path / "lean.json", CODECS)


def test_facts_follow_their_quotes_into_other_packs(recording):
    answer, missing = recording.answer(notes(CAT, f"# Server\n\n{PLACE}", MEMORY))
    quotes = [[fact["quote"] for fact in note["facts"]] for note in answer["notes"]]
    assert (quotes, missing) == ([[CAT], [PLACE], [MEMORY]], [])


def test_a_verdict_holds_whichever_of_the_two_is_new(recording):
    answer, missing = recording.answer(question(MEMORY, "Atlas has 64 GB."))
    assert (answer["verdicts"][0]["contradicts"], missing) == (["a"], [])


def test_what_was_never_answered_is_named(recording):
    assert recording.answer(notes(f"{CAT} He is grey."))[1] == ["He is grey."]
    answer, missing = recording.answer(question(PLACE, MEMORY))
    assert (answer["verdicts"][0]["contradicts"], missing) == ([], [f"{MEMORY} | {PLACE}"])


def test_the_model_is_asked_only_for_what_the_recording_lacks(recording, tmp_path):
    given = {"notes": [{"id": "1", "text": CAT}]}
    body = json.dumps(NOTE_GRAPHS.request(given, "model", 1000, "json_schema")).encode()
    model = Tap(recording)
    with model.serving() as url:
        for _ in range(2):
            reply = Tap(Recording(tmp_path / "new.json", CODECS), url).answer(body, {})
            assert CAT in reply.body.decode()
    assert len(model.exchanges) == 1
