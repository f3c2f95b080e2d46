"""The tables of the import benchmark, and the targets that they decide."""

from collections.abc import Iterator

from benchmarks.imports.contenders import GRAPHITI, LEAN, PACK_SIZE, PACKING, Contender
from benchmarks.imports.documents import DOCUMENTS
from benchmarks.imports.race import Results
from benchmarks.imports.scenarios import MINUTE_LIMIT, OUR_CALLS, Scenario
from benchmarks.imports.tally import Tally
from benchmarks.results import Target, print_table

# A pack waits only briefly for its last call, so on a busy machine a few leave without it.
MAX_PACKING_SURPLUS = 0.05
MAX_LEAN_REQUESTS = 32


def print_results(results: Results) -> None:
    for scenario, tallies in results.items():
        print_table(
            [
                *(scenario.name, "Landed", "Duplicated", "Undated facts", "Requests", "Refused"),
                *("Bought twice", "Tokens in", "Tokens out", "Minutes"),
            ],
            (
                [
                    *(contender.name, t.landed, t.duplicated, t.undated_facts, t.requests),
                    *(t.refused, t.bought_twice, t.tokens_in, t.tokens_out, round(t.minutes)),
                ]
                for contender, t in tallies.items()
            ),
        )


def targets(results: Results, documents: int) -> Iterator[Target]:
    """Those that the scenarios and contenders of this run can decide."""
    ours = {
        scenario: {c: t for c, t in tallies.items() if c in (GRAPHITI, PACKING, LEAN)}
        for scenario, tallies in results.items()
    }
    if runs := [tally for tallies in ours.values() for tally in tallies.values()]:
        yield _landed(runs, documents)
        yield _refused(runs, [t for s in ours if not s.day_calls for t in ours[s].values()])
    minute = ours.get(MINUTE_LIMIT, {})
    for scenario, tallies in ours.items():
        if scenario.day_calls:
            yield from (_bought_twice(scenario, c, t, minute.get(c)) for c, t in tallies.items())
    if GRAPHITI in minute and PACKING in minute:
        yield _packing(minute[GRAPHITI], minute[PACKING], documents)
    if LEAN in minute and documents == len(DOCUMENTS):
        yield _lean(minute[LEAN])


def _landed(runs: list[Tally], documents: int) -> Target:
    landed, duplicated = sum(t.landed for t in runs), sum(t.duplicated for t in runs)
    return Target(
        "Landed, in every scenario",
        "100%, no duplicate",
        f"{landed} of {documents * len(runs)}, {duplicated} duplicated",
        landed == documents * len(runs) and not duplicated,
    )


def _refused(runs: list[Tally], without_quota: list[Tally]) -> Target:
    """The provider's limit is above ours. One that equals ours refuses from the 13th call on."""
    refused, most = sum(t.refused for t in without_quota), max(t.most_in_a_minute for t in runs)
    return Target(
        "Refused by a limit at or above ours",
        "0",
        f"{refused}; at most {most} calls in any minute",
        not refused and most <= OUR_CALLS,
    )


def _bought_twice(
    scenario: Scenario, contender: Contender, day: Tally, without_quota: Tally | None
) -> Target:
    name = f"Answers bought twice at {scenario.day_calls} calls a day: {contender.name}"
    if not day.refused:
        return Target(name, "0", f"its {day.requests} requests did not use up the quota", None)
    # A retry whose prompt has changed is no repeat by its text, but it is one answer too many.
    surplus = day.answers - without_quota.answers if without_quota else 0
    twice = max(day.bought_twice, surplus)
    return Target(name, "0", f"{twice}; the quota ran out {day.refused} times", twice == 0)


def _lean(lean: Tally) -> Target:
    return Target(
        f"Requests for the {len(DOCUMENTS)} documents, by lean extraction",
        f"at most {MAX_LEAN_REQUESTS}",
        f"{lean.requests}, for {lean.entities.total()} entities and {lean.facts.total()} facts",
        lean.requests <= MAX_LEAN_REQUESTS and lean.landed == len(DOCUMENTS),
    )


def _packing(single: Tally, packed: Tally, documents: int) -> Target:
    gain, fewest = single.requests / packed.requests, single.fewest_if_packed
    same = (single.entities, single.facts) == (packed.entities, packed.facts)
    graph = f"the same {packed.entities.total()} entities and {packed.facts.total()} facts"
    return Target(
        f"Requests with `PACK_SIZE={PACK_SIZE}`, at {single.requests / documents:.1f} an episode",
        f"at most {MAX_PACKING_SURPLUS:.0%} above the fewest possible, {fewest}; the same graph",
        f"{packed.requests}, which is {gain:.2f} times fewer; {graph if same else 'another graph'}",
        packed.requests <= fewest * (1 + MAX_PACKING_SURPLUS) and same,
    )
