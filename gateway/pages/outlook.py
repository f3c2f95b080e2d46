"""Why the import waits, and when it ends. `graphiti-import status` gives the same reasons."""

from typing import Literal, NamedTuple

from gateway.failure import PAUSES
from gateway.monitoring.metrics import Snapshot
from gateway.monitoring.report import Report
from gateway.pages.wording import counted, utc

# A run that was killed cannot say so. One that lives reports or posts more often than this.
SILENCE_SECONDS = 120
NO_RUN = "work is due, and no run is active"
_UNKNOWN_QUOTA = "This date assumes no daily quota, since the provider's is not known."


class Obstacle(NamedTuple):
    headline: str
    reason: str
    tone: Literal["wait", "bad"]
    passes: bool = False  # by itself, and the finish date allows for it


class Outlook(NamedTuple):
    obstacle: Obstacle | None
    progress: str
    finish: str
    caveat: str | None = None


def outlook_of(snapshot: Snapshot) -> Outlook:
    report, obstacle = snapshot.report, _obstacle(snapshot)
    if report is None:
        return Outlook(obstacle, "No import yet.", "The importer has not reported yet.")
    done = report.count("done")
    progress = f"{done:,} of {counted(done + report.pending, 'note')} extracted."
    if report.chunks_owed and _is_running(snapshot, report):
        progress = f"Writing passages, {counted(report.chunks_owed, 'note')} to go. {progress}"
    if not report.pending:
        return Outlook(obstacle, progress, "Nothing is waiting.")
    if obstacle and not obstacle.passes:
        return Outlook(obstacle, progress, "Not while this blocks it.")
    if not report.estimated_finish_at:
        return Outlook(obstacle, progress, "There is no estimate yet.")
    limits = [provider.limits for provider in snapshot.health.providers if provider.usable]
    is_known = all(each.calls_per_day or each.tokens_per_day for each in limits)
    finish = f"About {utc(report.estimated_finish_at)}."
    return Outlook(obstacle, progress, finish, None if is_known else _UNKNOWN_QUOTA)


def _obstacle(snapshot: Snapshot) -> Obstacle | None:
    health, report = snapshot.health, snapshot.report
    waiting = report.waiting if report else None
    if waiting and waiting.kind == "block":
        return Obstacle("Runs are blocked.", waiting.reason, "bad")
    if health.blocked_by:
        headline, passes = health.blocked_by.replace("_", " "), health.blocked_by in PAUSES
        tone: Literal["wait", "bad"] = "wait" if passes else "bad"
        return Obstacle(f"{headline.capitalize()}.", health.reason or "", tone, passes)
    if waiting and waiting.kind == "outage":
        return Obstacle("Episodes fail.", waiting.reason, "bad")
    if waiting and waiting.kind == "backoff" and snapshot.now < (waiting.until or 0):
        return Obstacle("Waiting.", waiting.reason, "wait", passes=True)
    if report and report.pending and not _is_running(snapshot, report):
        return Obstacle("No importer is running.", NO_RUN, "wait")
    return None


def _is_running(snapshot: Snapshot, report: Report) -> bool:
    last_sign = max(report.last_run_at, snapshot.health.last_landing_at or 0)
    is_heard = snapshot.episode_running or snapshot.now - last_sign < SILENCE_SECONDS
    return report.run_active and is_heard
