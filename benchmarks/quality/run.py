"""Runs the trials, and compares them."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from benchmarks.quality.lean_answers import asked_in
from benchmarks.quality.recording import schema_of
from benchmarks.quality.trial import RECORDINGS, Trial, run_trial, users_settings
from benchmarks.results import Target, print_table
from gateway.settings import SetupError

MIN_ANSWERED, MAX_JUDGED = 0.95, 0.5


def run(folder: Path, pipelines: Sequence[str], live: bool, recording: Path | None) -> list[Target]:
    recordings = recording or (folder / "recordings" if live else RECORDINGS)
    if not live and (lacking := [p for p in pipelines if not (recordings / f"{p}.json").exists()]):
        raise SetupError(f"{recordings} holds no {lacking[0]}.json. --live records one.")
    settings = users_settings(with_model=live)
    model = settings["MODEL_NAME"] if live else "replayed"
    print(f"Answers: {model}. Embedder: {settings['EMBED_MODEL']}. Labels: a model's.\n")
    trials = {p: run_trial(folder / p, p, recordings, settings, live=live) for p in pipelines}
    columns = [_figures(trial) for trial in trials.values()]
    print_table(["", *trials], ([name, *(c[name] for c in columns)] for name in columns[0]))
    if "lean" not in trials:
        return []
    _print_faults(trials["lean"])
    return targets(trials)


def _figures(trial: Trial) -> dict[str, int]:
    held_out = [question for question, _ in trial.answers if question.held_out]
    missed = trial.missed
    return {
        f"Questions answered, of {len(trial.answers)}": len(trial.answers) - len(missed),
        f"Held out ones, of {len(held_out)}": sum(q not in missed for q in held_out),
        "Stale answers": len(trial.stale),
        "Wrong merges": len(trial.wrong_merges),
        "Duplicates": len(trial.duplicates),
        "Facts": trial.facts,
        "Requests": len(trial.exchanges),
        "Tokens in": sum(exchange.tokens_in for exchange in trial.exchanges),
        "Tokens out": sum(exchange.tokens_out for exchange in trial.exchanges),
        "Asked, and not in the recording": len(trial.not_recorded),
    }


def _print_faults(trial: Trial) -> None:
    """Those of the held-out questions are only counted, so that nobody tunes to them."""
    faults = [
        *(f"Missed: {question.ask}" for question in trial.missed if not question.held_out),
        *(f"Stale: {q.ask} {fact.sentence}" for q, fact in trial.stale if not q.held_out),
        *(f"Wrong merge: {name}" for name in trial.wrong_merges),
        *(f"Duplicate: {name}" for name in trial.duplicates),
    ]
    print(*faults, sep="\n")


def _judged_facts(trial: Trial) -> int:
    calls = (e.call for e in trial.exchanges if schema_of(e.call) == "Verdicts")
    return len({q["new"] for c in calls for q in asked_in(c, "questions") if q["kind"] == "fact"})


def targets(trials: Mapping[str, Trial]) -> list[Target]:
    lean, stock = trials["lean"], trials.get("graphiti")
    answered = 1 - len(lean.missed) / len(lean.answers)
    judged = _judged_facts(lean) / max(lean.facts, 1)
    lead = len(stock.missed) - len(lean.missed) if stock else 0
    return [
        Target("Answered by ten facts", "95% or more", f"{answered:.1%}", answered >= MIN_ANSWERED),
        Target("More than by Graphiti's pipeline", "any", str(lead), lead > 0 if stock else None),
        Target("Stale answers", "none", str(len(lean.stale)), not lean.stale),
        Target("Wrong merges", "none", str(len(lean.wrong_merges)), not lean.wrong_merges),
        Target(
            "Facts that the judge is asked about", "half", f"{judged:.0%}", judged <= MAX_JUDGED
        ),
    ]
