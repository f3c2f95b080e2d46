"""The status page: is it working, what blocks it, when is it done, where did the quota go."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from gateway.calls.counters import CallCounters
from gateway.common.counters import totals
from gateway.episodes.counters import EpisodeCounters
from gateway.monitoring.metrics import Snapshot
from gateway.pages.outlook import Outlook, outlook_of
from gateway.pages.site import Context, Form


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
