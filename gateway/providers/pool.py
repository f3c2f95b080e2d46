"""The providers in their order of preference, and as the one that the episode door sees."""

import asyncio
from collections.abc import Iterator, Sequence

import httpx

from gateway.common.clock import Clock
from gateway.common.tasks import Job
from gateway.failure import Failure, Kind
from gateway.providers.blocks import Block
from gateway.providers.choice import common_refusal
from gateway.providers.provider import Provider
from gateway.settings import ProviderConfig
from gateway.storage.state import State


class Pool:
    def __init__(
        self,
        configs: Sequence[ProviderConfig],
        state: State,
        clock: Clock,
        transport: httpx.AsyncBaseTransport | None = None,
    ) -> None:
        keys = [config.key.get_secret_value() for config in configs if config.key]
        self._providers = {c.name: Provider(c, keys, state, clock, transport) for c in configs}
        self.first = self[configs[0].name]

    def __iter__(self) -> Iterator[Provider]:
        return iter(self._providers.values())

    def __len__(self) -> int:
        return len(self._providers)

    def __getitem__(self, name: str) -> Provider:
        if name not in self._providers:
            raise Failure(Kind.INVALID_REQUEST, "The pool has no provider of that name.")
        return self._providers[name]

    @property
    def pause(self) -> Block | None:
        """The pause that an episode's calls meet: the first to end, once all have one."""
        working = [provider for provider in self if not provider.breaker] or list(self)
        pauses = [provider.pause(provider.episode_demand) for provider in working]
        return min(filter(None, pauses), key=lambda pause: pause.until) if all(pauses) else None

    def refusal(self) -> Failure | None:
        """Why no call of an episode may be sent now, apart from a full window."""
        refusals = [provider.refusal(provider.episode_demand) for provider in self]
        return common_refusal(list(filter(None, refusals))) if all(refusals) else None

    def note_bypassed_failure(self, failure: Failure) -> Failure:
        """Graphiti called a provider directly, and was refused. It is taken to be the first."""
        return self.first.gate.note_failure(failure)

    def note_bypassed_success(self) -> None:
        self.first.gate.note_success()

    def resume(self) -> None:
        for provider in self:
            provider.resume()

    def store_pauses(self) -> None:
        for provider in self:
            provider.gate.store_pause()
            provider.embedding_gate.store_pause()

    def jobs(self) -> list[Job]:
        return [provider.probe.keep_probing for provider in self]

    async def close(self) -> None:
        await asyncio.gather(*(provider.upstream.close() for provider in self))
