"""The status page: is it working, what blocks it, when is it done, where did the quota go."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from gateway.calls.counters import CallCounters
from gateway.common.counters import totals
from gateway.episodes.results import EpisodeCounters
from gateway.failure import PAUSES
from gateway.monitoring.metrics import Snapshot
from gateway.pages.site import Context, Form
from shared.days import to_the_minute
from shared.report import NO_RUN, Report, Waiting, counted, why_waiting

# A run that was killed cannot say so. One that lives reports or posts more often than this.
SILENCE_SECONDS = 120
_HEADLINES = {
    "failure": "The importer cannot run.",
    "block": "Runs are blocked.",
    "outage": "Episodes fail.",
    "unavailable": "The provider is down.",
    "backoff": "Waiting.",
    "no_run": "No run is active.",
}
_UNKNOWN_QUOTA = "This date assumes no daily quota, since the provider's is not known."
_LOSS = "Neo4j may have been emptied or restored, or be another one. Nothing is sent again unasked."
_OVERDUE = "The importer gives a new date after the batch that it is working on."


class Obstacle(NamedTuple):
    headline: str
    reason: str
    tone: Literal["wait", "bad"]
    passes: bool  # by itself, and the finish date allows for it


class Outlook(NamedTuple):
    """What every page says of the import: why it waits, how far it is, and when it ends."""

    obstacle: Obstacle | None
    progress: str
    finish: str
    caveat: str | None = None


@dataclass(frozen=True)
class Status:
    snapshot: Callable[[], Awaitable[Snapshot]]
    calls: CallCounters
    episodes: EpisodeCounters
    provider_hosts: str

    async def outlook(self) -> Outlook:
        return outlook_of(await self.snapshot())

    async def neo4j_answers(self) -> bool:
        return (await self.snapshot()).health.neo4j

    async def view(self, _: Form) -> Context:
        snapshot, calls = await self.snapshot(), self.calls
        return vars(snapshot) | {
            "outlook": outlook_of(snapshot),
            "provider_hosts": self.provider_hosts,
            "window_calls": snapshot.window_calls,
            "calls": totals(calls.provider_calls, "outcome", route="chat"),
            "tokens": totals(calls.tokens, "kind"),
            "verdicts": totals(self.episodes.verdicts, "verdict"),
            "answered": {
                provider.name: totals(
                    calls.sends_by_provider, "outcome", provider=provider.name, route="chat"
                )
                for provider in snapshot.health.providers
            },
            "mended": sum(totals(calls.mended_answers).values()),
            "replayed": sum(totals(calls.replayed_calls).values()),
            "packed": sum(totals(calls.packed_calls).values()),
        }


def outlook_of(snapshot: Snapshot) -> Outlook:
    report, obstacle = snapshot.report, _obstacle(snapshot)
    if report is None:
        return Outlook(obstacle, "No import yet.", "The importer has not reported yet.")
    done = max(report.count("done") - (report.scan.local if report.scan else 0), 0)
    progress = f"{done:,} of {counted(done + report.pending, 'note')} extracted."
    if report.chunks_owed and _is_running(snapshot, report):
        progress = f"Writing passages, {counted(report.chunks_owed, 'note')} to go. {progress}"
    has_failed = report.waiting and report.waiting.kind == "failure"  # so edits go unnoticed
    if not (report.pending or report.missing or has_failed):
        return Outlook(obstacle, progress, "Nothing is waiting.")
    if obstacle and not obstacle.passes:
        return Outlook(obstacle, progress, "Not while this blocks it.")
    if not report.estimated_finish_at:
        return Outlook(obstacle, progress, "There is no estimate yet.")
    finish_at = max(report.estimated_finish_at, snapshot.now + (snapshot.health.retry_after or 0))
    if finish_at <= snapshot.now:
        return Outlook(obstacle, progress, "Later than estimated.", _OVERDUE)
    limits = [provider.limits for provider in snapshot.health.providers if provider.usable]
    is_known = all(each.calls_per_day or each.tokens_per_day for each in limits)
    finish = f"About {to_the_minute(finish_at)}."
    return Outlook(obstacle, progress, finish, None if is_known else _UNKNOWN_QUOTA)


def _obstacle(snapshot: Snapshot) -> Obstacle | None:
    health, report = snapshot.health, snapshot.report
    waiting = why_waiting(
        report.waiting if report else None,
        Waiting(kind=health.blocked_by, reason=health.reason or "") if health.blocked_by else None,
        health.warnings,
        lacks_a_run=bool(report and report.pending and not _is_running(snapshot, report)),
        now=snapshot.now,
    )
    if report and report.missing and (not waiting or waiting is NO_RUN):
        return Obstacle("The graph has lost notes.", _LOSS, "bad", passes=False)
    if not waiting:
        return None
    kind, passes = waiting.kind, waiting.kind in (*PAUSES, "backoff")
    headline = _HEADLINES.get(kind) or f"{kind.replace('_', ' ').capitalize()}."
    is_harmless = passes or kind == "no_run"
    return Obstacle(headline, waiting.reason, "wait" if is_harmless else "bad", passes)


def _is_running(snapshot: Snapshot, report: Report) -> bool:
    last_sign = max(report.last_run_at, snapshot.health.last_landing_at or 0)
    is_heard = snapshot.episode_running or snapshot.now - last_sign < SILENCE_SECONDS
    return report.run_active and is_heard
