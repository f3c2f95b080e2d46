"""Measures `/ask` end to end, with a stand-in for the model and a judge that both work on files.

The folder `exchange` is filled in turns. The benchmark does whatever is due, and says what is next.

    requests/N.json   from the benchmark: the real request for each question
    answers/N.json    from the stand-in, who sees nothing else: the JSON that the request asks for
    cases.json        from the benchmark: each question, its label, and what `/ask` made of that
    verdicts.json     from the judge: "right" or "wrong" for each case, by its N
"""

import json
from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

from benchmarks.answers.graphs import WrittenAnswers, imported, write_conversation
from benchmarks.quality import labels, lean_answers
from benchmarks.quality.recording import Json, Recording
from benchmarks.quality.tap import Replay, Tap
from benchmarks.quality.trial import RECORDINGS, SEARCH_TRIES
from benchmarks.results import print_table
from benchmarks.search.stack import stack_in
from simulator.calls import Call

OF_THE_CORPUS, OF_LOCOMO = 16, 16
OUTCOMES = ("right", "wrong", "declined")
_CORPUS, _LOCOMO, _NOT_SAID = "Quality corpus", "LoCoMo", "Not in the notes"
# Each is close to something that the corpus does say.
UNANSWERABLE = {
    "de": (
        "Wie hoch ist die Kaution für die Wohnung?",
        "Wann hat Lotte Geburtstag?",
        "Welchen Prozessor hat der Server Atlas?",
        "Welches Auto fährt Jonas Brückl?",
    ),
    "en": (
        "What is Sam Okonkwo's salary?",
        "How many vessels does Baltic Link have?",
        "What is Wei Zhang's best time for 10 km?",
        "Who insures Larkspur Labs?",
    ),
}


class Asked(NamedTuple):
    kind: str
    body: Json
    label: str


class StandIn:
    """Keeps the request of question `number`, and replays the answer to it once there is one."""

    def __init__(self, exchange: Path) -> None:
        self.number = ""
        self._exchange = exchange

    def answer(self, call: Call) -> tuple[Json, list[str]]:
        request, answer = (
            self._exchange / part / f"{self.number}.json" for part in ("requests", "answers")
        )
        given = json.loads(call.messages[-1])
        if not answer.exists():
            _write(request, {"system": call.messages[0], "user": given})
            return {"sentences": []}, [self.number]
        # Sources that rank alike may have changed places. One that is gone can no longer be cited.
        ids = {source["text"]: source["id"] for source in given["sources"]}
        now = {s["id"]: ids.get(s["text"], "") for s in _read(request)["user"]["sources"]}
        sentences = [
            sentence | {"sources": [now.get(id_, "") for id_ in sentence["sources"]]}
            for sentence in _read(answer)["sentences"]
        ]
        return {"sentences": sentences}, []


def questions(conversation: str, of_locomo: list[Json]) -> list[Asked]:
    """Evenly spread, with no look at how they fare."""
    corpus = [q for group in labels.VAULTS for q in labels.questions_about(group) if not q.as_of]
    return [
        *(
            Asked(_CORPUS, {"q": q.ask, "group_id": q.group}, f"Patterns: {'; '.join(q.answer)}")
            for q in corpus[:: len(corpus) // OF_THE_CORPUS][:OF_THE_CORPUS]
        ),
        *(
            Asked(_LOCOMO, {"q": q["question"], "group_id": conversation}, str(q["answer"]))
            for q in of_locomo[:: len(of_locomo) // OF_LOCOMO][:OF_LOCOMO]
        ),
        *(
            Asked(_NOT_SAID, {"q": question, "group_id": group}, "The notes do not say.")
            for group, own in UNANSWERABLE.items()
            for question in own
        ),
    ]


def run(folder: Path, conversation: Path, recording: Path, exchange: Path) -> None:
    if (exchange / "verdicts.json").exists():
        _print_outcomes(_read(exchange / "cases.json"), _read(exchange / "verdicts.json"))
        return
    vault = folder / "vaults" / conversation.stem
    asked = questions(conversation.stem, write_conversation(conversation, vault))
    asked.sort(key=lambda one: one.body["q"])  # so that a number does not give the kind away
    of_the_corpus = Recording(RECORDINGS / "lean.json", lean_answers.CODECS)
    vaults: dict[str, tuple[Path, Replay]] = {
        group: (path, of_the_corpus) for group, path in labels.VAULTS.items()
    }
    vaults[conversation.stem] = vault, WrittenAnswers(recording)
    provider, cases = Tap(stand_in := StandIn(exchange)), {}
    with provider.serving() as url:
        stack = stack_in(folder, PROVIDER_BASE_URL=f"{url}/v1", LIMIT_CALLS="1000")
        with imported(stack, vaults) as gateway:
            for number, (kind, body, label) in enumerate(asked, 1):
                stand_in.number = f"{number:02}"
                replies = (gateway.post("/ask", json=body) for _ in range(SEARCH_TRIES))
                said = next(reply for reply in replies if reply.is_success).json()
                case = {"kind": kind, "question": body["q"], "label": label}
                cases[stand_in.number] = case | {"answer": said["answer"], "reason": said["reason"]}
    if provider.missing:
        print(f"{len(provider.missing)} requests in {exchange / 'requests'} await the stand-in.")
    else:
        _write(exchange / "cases.json", cases)
        print(f"{exchange / 'cases.json'} awaits the judge.")


def _print_outcomes(cases: Json, verdicts: Json) -> None:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for number, case in cases.items():
        outcome = verdicts[number] if case["answer"] else "declined"
        if outcome not in OUTCOMES:
            raise ValueError(f"The verdict on {number} is {outcome!r}.")
        counts[case["kind"]][outcome] += 1
    rows = ([kind, own.total(), *(own[o] for o in OUTCOMES)] for kind, own in counts.items())
    print_table(["Model-judged", "Asked", *map(str.capitalize, OUTCOMES)], rows)
    sentences = [sentence for case in cases.values() for sentence in case["answer"] or ()]
    print(f"{sum(not s['checked'] for s in sentences)} of {len(sentences)} sentences unchecked.")


def _read(file: Path) -> Json:
    return dict(json.loads(file.read_bytes()))


def _write(file: Path, value: Json) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(json.dumps(value, ensure_ascii=False, indent=1), encoding="utf-8")
