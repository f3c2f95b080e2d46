"""Each command's report as lines for a person. `--json` prints the same report as it is."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from typing import Any

from shared.days import to_the_minute
from shared.report import cost_in_words, counted

Report = Mapping[str, Any]

_PATHS_SHOWN = 5


def nothing(_: Report) -> Iterable[str]:
    return ()


def figures(report: Report) -> Iterator[str]:
    yield _figures(report, report)


def scan(report: Report) -> Iterator[str]:
    yield _figures(report, ("scanned", "allowed", "excluded", "read_errors"))
    reasons = _figures(report["reasons"], report["reasons"])
    yield f"excluded by: {reasons} ({report['several_rules']:,} match several rules)"
    if report["local"]:
        rules = _figures(report["local_rules"], report["local_rules"])
        yield f"local: {report['local']:,} of the excluded are searched and never sent ({rules})"
    if undated := report["dated_by_mtime"]:
        yield f"{counted(undated, 'note')} without a date fell back on the modification time"
    yield f"changes: {_figures(report['changes'], report['changes']) or 'none'}"
    yield from _cost(report["estimate"])


def run(report: Report) -> Iterator[str]:
    counters = _figures(report, ("scanned", "allowed", "excluded", "done", "errors"))
    reason = f" ({report['reason']})" if report["reason"] else ""
    yield f"{report['outcome']}{reason}: {counters}"


def status(report: Report) -> Iterator[str]:
    for source, states in report["sources"].items():
        if any(states.values()):
            yield f"{source}: {_figures(states, filter(states.get, states))}"
    if not any(report["states"].values()):
        yield "The queue is empty."
    if (videos := report["youtube"])["videos_known"]:
        yield f"videos: {_figures(videos, (name for name in videos if name != 'open'))}"
    if last := report["last_run"]:
        summary = "active" if report["run_active"] else next(run(last))
        yield f"last run: {to_the_minute(last['started_at'])}, {summary}"
    if report["waiting"]:
        yield f"waiting: {report['waiting']}"
    gateway = report["gateway"] or {}
    yield from map(_provider, gateway.get("providers", ()))
    if (statements := report["statements"]) and any(statements.values()):
        kept, dropped = statements["kept"], statements["dropped"]
        yield f"statements: {kept:,} kept, {dropped:,} dropped since no note says them"
    yield from _estimate(report["estimate"], is_waiting=bool(report["waiting"]))
    if report["next"]:
        yield "next:"
        yield from (f"  {path}" for path in report["next"])
    if report["chunks_owed"]:
        yield f"chunk graph: {counted(report['chunks_owed'], 'document')} to update"
    if (vectors := gateway.get("vectors")) and vectors["embedded"] < vectors["passages"]:
        share = f"{vectors['embedded']:,} of {counted(vectors['passages'], 'passage')}"
        problem = f" ({vectors['problem']})" if vectors["problem"] else ""
        yield f"search: {share} have a vector; words find them all{problem}"
    if report["needs_person"]:
        command = "list --state failed_permanent --state duplicate"
        yield f"needs a person: {counted(report['needs_person'], 'record')}; see `{command}`"
    last_scan = report["last_scan"] or {}
    yield from _some("cannot be read at all", last_scan.get("outages", []))
    yield from _some("unreadable", _with_causes(last_scan.get("unreadable", {})))
    yield from _some("held back", _with_causes(last_scan.get("held_back", {})))
    yield from _some("local, so done without a provider", _with_causes(report["local"]))
    yield from _some("without chunks", _with_causes(report["chunks_refused"]))
    yield from _some("changed since the import, until `reconcile`", report["changed"])
    yield from _some("deleted, but in the graph until `forget`", report["left_in_graph"])
    yield from _some("degraded, until `refresh --degraded`", report["degraded"])
    yield from (hint for hint in report["hints"] if hint != report["waiting"])


def records(listed: Iterable[Report]) -> Iterator[str]:
    for record in listed:
        remarks = [flag for flag in ("changed", "degraded", "forgotten") if record[flag]]
        if record["local"]:
            remarks.append(f"local: {record['local']}")
        if record["parts"] > 1:
            remarks.append(f"{record['parts_landed']} of {record['parts']} parts")
        if record["error_class"]:
            remarks.append(
                ": ".join(filter(None, (record["error_class"], record["error_message"])))
            )
        if record["state"] == "retry_wait" and record["next_attempt_at"]:
            remarks.append(f"next attempt {to_the_minute(record['next_attempt_at'])}")
        suffix = f"  ({'; '.join(remarks)})" if remarks else ""
        yield f"{record['id']:>6}  {record['state']:<16}  {record['relative_path']}{suffix}"


def explanation(report: Report) -> Iterator[str]:
    reason = f" as {report['reason']}" if report["verdict"] == "excluded" else ""
    yield f"{report['relative_path']} is {report['verdict']}{reason}: {report['detail']}"
    if report["date_source"]:
        yield f"date: {report['reference_time']}, from the {report['date_source']}"
    yield from _warning(report)
    for record in report["records"]:
        yield from records([record])
        for label, uuid in record["episodes"].items():
            yield f"        part {label}: {uuid or 'not landed'}"
        for event in record["history"]:
            at = to_the_minute(event["at"])
            yield f"        {at}  {event['event']}  {event['detail']}".rstrip()


def preview(report: Report) -> Iterator[str]:
    sizes = (
        f"{counted(report['chunk_count'], 'chunk')}, {counted(len(report['episodes']), 'episode')}"
    )
    yield f"{report['relative_path']}: {sizes}"
    if report["local"]:
        yield f"It is local, and sent to no provider: {report['local']}."
    yield from _warning(report)
    for episode in report["episodes"]:
        yield ""
        yield from (f"{name}: {value}" for name, value in episode.items() if "\n" not in value)
        for text in (value for value in episode.values() if "\n" in value):
            yield from (f"  | {line}" for line in text.split("\n"))
    if properties := report["properties"]:
        yield from ("", "Only for search, and sent to no provider:")
        yield from (f"  {line}" for line in properties.split("\n"))


def verification_advice(
    counts: Report, duplicates: Iterable[list[str]], *, repaired: bool
) -> Iterator[str]:
    for uuids in duplicates:
        yield f"one part, several episodes: {', '.join(uuids)}"
    if counts["duplicates"]:
        yield "Remove the extra episodes, or `forget` and `retry` their notes."
    if counts["missing_episodes"] or counts["missing_passages"] or counts["orphans"]:
        yield (
            "Repaired in the queue. The next run sends what is missing."
            if repaired
            else "If the gateway uses the right Neo4j, `verify --repair` mends this."
        )


def adoption(report: Report) -> Iterator[str]:
    names = ("rows", "matched", "missing", "ambiguous", "revived", "requeued", "removed")
    yield _figures(report, names)
    yield from _some("done, but not found in Neo4j", report["missing_paths"])
    yield from _some("with several episodes", report["ambiguous_paths"])
    if report["missing"] and not report["requeued"]:
        yield "What was not found is imported only after `adopt --requeue-missing` or `retry`."
    if report["ambiguous"]:
        yield "`adopt --keep-newest` keeps the newest episode of each, and removes the others."
    for group, episodes in report["not_adopted"].items():
        yield f"group {group!r}: {counted(episodes, 'old episode')} not adopted so far"
    yield from report["hints"]


def _figures(numbers: Report, names: Iterable[str]) -> str:
    return ", ".join(f"{name} {numbers[name]:,}" for name in names)


def _provider(provider: Report) -> str:
    if not provider["usable"]:
        remarks = [f"set aside ({provider['blocked_by']})"]
    elif provider["paused_until"]:
        until = datetime.fromisoformat(provider["paused_until"]).timestamp()
        remarks = [f"paused until {to_the_minute(until)} ({provider['blocked_by']})"]
    else:
        remarks = ["usable"]
    limits = provider["limits"] or {}
    for unit in ("calls", "tokens"):
        left, total = limits.get(f"{unit}_left_today"), limits.get(f"{unit}_per_day")
        if left is not None and total is not None:
            remarks.append(f"{left:,} of {total:,} {unit} left today")
    return f"provider {provider['name']}: {', '.join(remarks)}"


def _estimate(estimate: Report, *, is_waiting: bool) -> Iterator[str]:
    if estimate["episodes"]:
        basis = "measured" if estimate["measured"] else "assumed"
        work = (
            f"{counted(estimate['episodes'], 'episode')} at {estimate['calls_per_episode']:g} calls"
        )
        at = estimate["finish_at"]
        caveat = " at best" if is_waiting else ""
        finish = f"finished about {to_the_minute(at)}{caveat}" if at else "finish date unknown"
        yield f"to do: {work} each ({basis}), {finish}"
    yield from _cost(estimate)


def _cost(estimate: Report) -> Iterator[str]:
    if estimate["episodes"]:
        yield f"cost: {cost_in_words(estimate)}"


def _with_causes(causes: Mapping[str, str]) -> list[str]:
    return [f"{path} ({cause})" for path, cause in causes.items()]


def _some(title: str, items: list[str]) -> Iterator[str]:
    if items:
        yield f"{title}: {len(items):,}"
        yield from (f"  {item}" for item in items[:_PATHS_SHOWN])
    if len(items) > _PATHS_SHOWN:
        yield "  ... (--json has them all)"


def _warning(report: Report) -> Iterator[str]:
    if report["warning"]:
        yield f"warning: {report['warning']}"
