"""The tables of the import benchmark, and the targets that they decide."""

from collections.abc import Iterator

from benchmarks.imports.contenders import GATEWAY, PACK_SIZE, PACKING, Contender
from benchmarks.imports.race import Results
from benchmarks.imports.scenarios import DAY_QUOTA, MINUTE_LIMIT, OUR_CALLS
from benchmarks.imports.tally import Tally
from benchmarks.results import Target, print_table

MIN_PACKING_GAIN = 2.4


def print_results(results: Results) -> None:
    for scenario, tallies in results.items():
        print_table(
            [
                *(scenario.name, "Landed", "Duplicated", "Undated facts", "Requests", "Refused"),
                *("Bought twice", "Prompt characters", "Minutes"),
            ],
            (
                [
                    *(contender.name, t.landed, t.duplicated, t.undated_facts, t.requests),
                    *(t.refused, t.bought_twice, f"{t.prompt_chars / 1e6:.1f} M", round(t.minutes)),
                ]
                for contender, t in tallies.items()
            ),
        )


def targets(results: Results, documents: int) -> Iterator[Target]:
    """Those that the scenarios and contenders of this run can decide."""
    ours = {
        scenario: {c: t for c, t in tallies.items() if c in (GATEWAY, PACKING)}
        for scenario, tallies in results.items()
    }
    if runs := [tally for tallies in ours.values() for tally in tallies.values()]:
        yield _landed(runs, documents)
        yield _refused(runs, [t for s in ours if s is not DAY_QUOTA for t in ours[s].values()])
    minute, day = ours.get(MINUTE_LIMIT, {}), ours.get(DAY_QUOTA, {})
    if day:
        yield _bought_twice(day, minute)
    if GATEWAY in minute and PACKING in minute:
        yield _packing(minute[GATEWAY], minute[PACKING], documents)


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


def _bought_twice(day: dict[Contender, Tally], minute: dict[Contender, Tally]) -> Target:
    # A retry whose prompt has changed is no repeat by its hash, but it is one answer too many.
    surplus = sum(max(t.answers - minute[c].answers, 0) for c, t in day.items() if c in minute)
    twice = max(sum(t.bought_twice for t in day.values()), surplus)
    stops = sum(t.refused for t in day.values())
    measured = f"{twice}; the quota ran out {stops} times"
    name = "Answers bought twice under the day quota"
    return Target(name, "0", measured, twice == 0 if stops else None)


def _packing(single: Tally, packed: Tally, documents: int) -> Target:
    gain = single.requests / packed.requests
    same = (single.entities, single.facts) == (packed.entities, packed.facts)
    graph = f"the same {packed.entities.total()} entities and {packed.facts.total()} facts"
    return Target(
        f"Requests with `PACK_SIZE={PACK_SIZE}`, at {single.requests / documents:.1f} an episode",
        f"at least {MIN_PACKING_GAIN} times fewer, the same graph",
        f"{gain:.2f} times fewer, {graph if same else 'another graph'}",
        gain >= MIN_PACKING_GAIN and same,
    )
