"""A call at the provider door: what the caller asked, and its way to an answer."""

import asyncio
import json
from dataclasses import dataclass, field
from functools import cached_property

from gateway.calls.episode_calls import EpisodeCalls
from gateway.calls.packing.packs import pack_key
from gateway.calls.resend import History
from gateway.common.hashes import sha256
from gateway.failure import Failure
from gateway.providers.classify.replies import Reply
from gateway.providers.relay import Relay
from gateway.providers.request import ProviderRequest
from gateway.providers.upstream import CHAT


def loop_time() -> float:
    return asyncio.get_running_loop().time()


@dataclass(frozen=True)
class Call:
    request: ProviderRequest
    episode_calls: EpisodeCalls | None
    only_provider: str | None = None  # if set, no other provider may answer
    arrived_at: float = field(default_factory=loop_time)

    @cached_property
    def hash(self) -> str:
        canonical = json.dumps([self.request.path, self.request.fields], sort_keys=True)
        return sha256(canonical)

    @cached_property
    def pack_key(self) -> str | None:
        may_pack = self.request.path == CHAT and not self.only_provider
        return pack_key(self.request.fields) if may_pack else None


@dataclass(frozen=True)
class Result:
    answer: Reply | Relay | Failure
    provider: str | None = None
    sends: int = 0


class OpenCall:
    """A chat call until it is answered. It belongs to the send queue or to one send at a time."""

    def __init__(self, call: Call) -> None:
        self.call = call
        self.episode_calls = call.episode_calls
        self.history = History()
        self.result: asyncio.Future[Result] = asyncio.Future()
        self._callers = 0
        self._stream: asyncio.Task[None] | None = None

    @property
    def is_awaited(self) -> bool:
        return self._callers > 0 and not self.result.done()

    def join(self, episode_calls: EpisodeCalls | None) -> None:
        """Add a caller. The call now counts for its episode: earlier callers may be stale."""
        self._callers += 1
        self.episode_calls = episode_calls

    def leave(self) -> None:
        self._callers -= 1

    def relay(self, provider: str) -> Relay:
        """The answer as a stream, which the running task is about to read."""
        self._stream = asyncio.current_task()
        return Relay(lambda relay: self.finish(relay, provider), self.abandon)

    def abandon(self) -> None:
        """Stop a stream that nobody reads. An episode's is read to its end, for the journal."""
        if self._stream and not self.episode_calls:
            self._stream.cancel()

    def finish(self, answer: Reply | Relay | Failure, provider: str | None = None) -> None:
        if not self.result.done():
            self.result.set_result(Result(answer, provider, self.history.sends))
