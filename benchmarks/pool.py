"""A backlog through three simulated providers that differ, one of which fails midway.

A real day outlasts the work that its quota allows. So a simulated day is one run of the importer,
however long that takes, and quota that the run leaves is lost. Then the providers begin a new day
and `resume` ends their pauses, which also makes the gateway learn their dialects again. It is told
no day quota, since its own cap covers 24 real hours, and meets each as one refusal.
"""

import json
import time
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from random import Random

import httpx
from neo4j import GraphDatabase

from benchmarks.results import Target, print_table
from simulator.behaviour import Behaviour, Fault
from simulator.dialect import Dialect
from simulator.record import Entry
from simulator.stack import FIRST, SimulatedStack

NOTES = 110
NOTE_CHARS = 3400
WINDOW_SECONDS = 2
MOST_DAYS = 12
MIN_SHARE = 0.9
FAILS, FAILS_AFTER_DAYS = "second", 1

_COMMON = Behaviour(window_seconds=WINDOW_SECONDS, day_seconds=7200, log_prompts=True)
PROVIDERS = {
    name: _COMMON.model_copy(update={"key": f"sk-simulated-{name}", **limits})
    for name, limits in {
        FIRST: {"window_calls": 4, "day_calls": 10, "dialect": Dialect(max_output_tokens=8192)},
        "second": {
            "window_calls": 2,
            "day_calls": 8,
            "dialect": Dialect(takes_max_tokens=False, takes_temperature=False),
        },
        "third": {
            "window_calls": 3,
            "day_calls": 6,
            "minute_tokens": 60_000,
            "dialect": Dialect(takes_schemas=False, max_request_tokens=5000),
        },
    }.items()
}
_OVER_A_LIMIT = (Fault.WINDOW_FULL, Fault.MINUTE_TOKENS_SPENT)
_LANDED = "MATCH (e:Episodic) RETURN count(e), count(DISTINCT e.name)"


@dataclass(frozen=True)
class Share:
    """One provider's part in the import. `quota` and `used` cover its whole, working days."""

    name: str
    days: int
    quota: int
    used: int
    sends: int
    dialect_refusals: int
    day_refusals: int
    over_a_limit: int


def _write_vault(vault: Path) -> None:
    random = Random(0)

    def name() -> str:
        return "".join(random.choices(["ka", "lo", "mir", "ten", "su", "bra", "vol"], k=3)).title()

    vault.mkdir(parents=True)
    for number in range(NOTES):
        text = ""
        while len(text) < NOTE_CHARS:
            text += f"{name()} showed {name()} a garden with {random.randrange(900)} fruit trees. "
        (vault / f"Note {number}.md").write_text(text, encoding="utf-8")


def _days(stack: SimulatedStack, vault: Path) -> Iterator[float]:
    """Runs the importer for one day after another, and yields when each began."""
    for day in range(MOST_DAYS):
        began = time.time()
        for name in PROVIDERS:
            stack.change_provider(name, days_from=began)
        if day == FAILS_AFTER_DAYS:
            stack.change_provider(FAILS, outage=Fault.BAD_GATEWAY)
        httpx.post(f"{stack.gateway_url}/admin/resume", json={}, trust_env=False).raise_for_status()
        stack.run_importer("--vault", str(vault), "run")
        yield began


def _questions(call: Entry) -> set[str]:
    """The notes or doubts that a call asked about, without their ids."""
    [asked] = json.loads((call.prompt or "").rpartition("\n")[2]).values()
    return {json.dumps({**question, "id": None}) for question in asked}


def _used(calls: list[Entry]) -> Iterator[Entry]:
    """The answers that were not bought again: at most half of their questions came up later."""
    asked_later: set[str] = set()
    for call in sorted(calls, key=lambda call: -call.arrived):
        if call.status == 200 and call.fault is None:
            questions = _questions(call)
            if 2 * len(questions & asked_later) <= len(questions):
                yield call
            asked_later |= questions


def _shares(calls: dict[str, list[Entry]], days_began: list[float]) -> Iterator[Share]:
    everything = [call for own in calls.values() for call in own]
    used = {id(call) for call in _used(everything)}
    # On the last day the backlog runs out, not the quota.
    whole_days = len(days_began) - 1
    for name, own in calls.items():
        days = min(whole_days, FAILS_AFTER_DAYS) if name == FAILS else whole_days
        told = [call for call in own if call.fault is Fault.DAY_SPENT]
        in_a_pause = sum(a.reset_at == b.reset_at for a, b in pairwise(told))
        yield Share(
            name,
            days,
            quota=days * (PROVIDERS[name].day_calls or 0),
            used=sum(id(c) in used and c.arrived < days_began[days] for c in own),
            sends=len(own),
            dialect_refusals=sum(call.fault is Fault.WRONG_DIALECT for call in own),
            day_refusals=len(told),
            over_a_limit=in_a_pause + sum(call.fault in _OVER_A_LIMIT for call in own),
        )


def run(folder: Path) -> list[Target]:
    _write_vault(vault := folder / "vault")
    print(f"{NOTES} notes of {NOTE_CHARS:,} characters.")
    entries = {name: {"calls": provider.window_calls} for name, provider in PROVIDERS.items()}
    entries["third"]["tokens_per_minute"] = PROVIDERS["third"].minute_tokens or 0
    stack = SimulatedStack(
        folder,
        PROVIDERS[FIRST],
        others={name: provider for name, provider in PROVIDERS.items() if name != FIRST},
        entries=entries,
    )
    days_began = []
    graph = GraphDatabase.driver(stack.neo4j_uri, notifications_min_severity="OFF")
    with stack.running(), graph:
        for began in _days(stack, vault):
            days_began.append(began)
            [(episodes, notes)] = graph.execute_query(_LANDED).records
            print(f"Day {len(days_began)}: {notes} notes have landed.", flush=True)
            if notes == NOTES:
                break
    calls = {name: stack.provider_calls(name) for name in PROVIDERS}
    shares = list(_shares(calls, days_began))
    head = ["Provider", "Whole days", "Their quota", "Used answers", "All sends"]
    head += ["Dialect refusals", "Day refusals", "Over a limit"]
    print_table(head, (list(vars(share).values()) for share in shares))

    quota, used = sum(share.quota for share in shares), sum(share.used for share in shares)
    over = sum(share.over_a_limit for share in shares)
    met_the_outage = any(call.injected for call in calls[FAILS])
    return [
        Target(
            "Notes landed through a pool, with one provider failing",
            f"all {NOTES}, once each",
            f"{notes}, as {episodes} episodes",
            notes == episodes == NOTES if met_the_outage else None,
        ),
        Target("Calls past a provider's limit", "0", str(over), over == 0),
        Target(
            "Share of the summed day quotas spent on answers that were used",
            f"at least {MIN_SHARE:.0%}",
            f"{used} of {quota}",
            used >= MIN_SHARE * quota if quota else None,
        ),
    ]
