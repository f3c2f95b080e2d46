import json
from random import Random

import pytest

from benchmarks.imports.documents import write_pieces
from shared.markdown import visible
from simulator.answers import answer

NOTE_GRAPHS = {"properties": {"notes": {}}}
VERDICTS = {"properties": {"verdicts": {}}}
SENTENCES = [
    "The server has 16 GB.",
    "The **Rhine** flows through [[Basel]].",
    "Atlas listens on port 80.",
    "Am 3. Mai zog Lena nach Graz.",
    "Nothing more was said about it.",
]


def facts(text, **more):
    given = json.dumps({"notes": [{"id": "1", "date": "2025-01-01", "text": text, **more}]})
    return answer(given, NOTE_GRAPHS, {})["notes"][0]["facts"]


def verdict(kind, new, known):
    question = {"id": "1", "kind": kind, "new": new, "known": [{"id": "a", "text": known}]}
    (given,) = answer(json.dumps({"questions": [question]}), VERDICTS, {})["verdicts"]
    return "same" if given["same_as"] else "contradicts" if given["contradicts"] else "neither"


@pytest.mark.parametrize(
    ("text", "stated"),
    [
        ("The server has 16 GB.", ["Server", "HAS_GB", None, None, None]),
        ("Der Server hat seit 2024 64 GB RAM.", ["Server", "HAS_GB", None, "2024-01-01", None]),
        ("- [[Atlas]] now runs at Hetzner", ["Atlas", "RUNS_AT", "Hetzner", None, None]),
        ("Lena wohnt bis 2025-05-14 in Graz.", ["Lena", "LIVES_IN", "Graz", None, "2025-05-14"]),
        ("Graz joined Nato in 2011.", ["Graz", "MENTIONED_WITH", "Nato", "2011-01-01", None]),
        ("Debian is quite stable.", ["Debian", "IS_DESCRIBED", None, None, None]),
    ],
)
def test_a_sentence_states_one_fact_and_is_its_quote(text, stated):
    (fact,) = facts(f"# A title\n\n{text}", context="Basel lies on the Rhine.")

    assert [fact[k] for k in ("source", "relation", "target", "valid_at", "invalid_at")] == stated
    assert fact["quote"] == visible(text)


def test_who_speaks_is_no_fact():
    (fact,) = facts("# Wind\n\nSpeaker: Werkstatt Nord\n\nThe Rhine flows through Basel.")

    assert fact["quote"] == "The Rhine flows through Basel."


@pytest.mark.parametrize("seed", range(5))
def test_a_plain_sentence_is_read_alike_wherever_it_stands(seed):
    random = Random(seed)
    shuffled = random.sample(SENTENCES, len(SENTENCES))
    text = "".join(sentence + random.choice([" ", "\n", "\n\n"]) for sentence in shuffled)

    assert facts(text) == [fact for sentence in shuffled for fact in facts(sentence)]
    assert [fact["quote"] for fact in facts(text)] == list(map(visible, shuffled))


@pytest.mark.parametrize(
    ("kind", "new", "known", "expected"),
    [
        ("fact", "The server has 64 GB.", "The server has 16 GB. (since 2024)", "contradicts"),
        ("fact", "Der Server hat 16 GB.", "The server has 16 GB.", "same"),
        ("fact", "The server has 4 cores.", "The server has 16 GB.", "neither"),
        ("fact", "The laptop has 64 GB.", "The server has 16 GB.", "neither"),
        ("fact", "Atlas läuft bei Netcup.", "Atlas runs at Hetzner.", "contradicts"),
        ("fact", "Atlas runs at Hetzner GmbH.", "Atlas runs at Hetzner.", "same"),
        ("fact", "Ada follows Bob.", "Bob follows Ada.", "neither"),
        ("entity", "Hetzner GmbH: a company", "Hetzner: a host", "same"),
        ("entity", "Java: a language", "JavaScript: a language", "neither"),
    ],
)
def test_the_judge_merges_and_contradicts(kind, new, known, expected):
    assert verdict(kind, new, known) == verdict(kind, known, new) == expected


def test_it_is_as_wordy_as_a_real_model(tmp_path):
    """A real answer is 2 to 2.5 times as long as prose, and 8 times as long as a dense note."""

    def ratio(*texts):
        return sum(len(json.dumps(facts(text))) for text in texts) / sum(map(len, texts))

    assert 1.8 < ratio(*(file.read_text() for file in write_pieces(tmp_path / "v", 20, 3500))) < 3
    assert 5 < ratio("The server has 16 GB. Atlas runs at Hetzner.") < 10
