"""A call at the provider door: what the caller asked, and its way to an answer."""

import asyncio
import json
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

from gateway.calls.packs import pack_key
from gateway.calls.resend import History
from gateway.failure import Failure, Kind
from gateway.providers.classify.replies import Reply
from gateway.providers.request import ProviderRequest
from gateway.providers.upstream import CHAT, Relay
from shared.keys import sha256


def loop_time() -> float:
    return asyncio.get_running_loop().time()


@dataclass(eq=False)
class EpisodeCalls:
    """What one attempt at an episode has asked of the provider. The episode door reads it."""

    episode: str
    request_id: str
    named: bool = False  # only calls whose header names this episode belong to it
    is_journalled: bool = True  # lean extraction keeps its answers in a cache of its own
    owners: frozenset[str] = frozenset()  # the identities and import keys of its batch
    own_words: frozenset[str] = frozenset()
    calls_seen: int = 0
    provider_calls: int = 0
    failed_calls: int = 0  # those of `provider_calls` that failed, maybe by the text's own fault
    provider_tokens: int = 0
    replayed_calls: int = 0
    last_call_at: float = 0  # on the event loop's clock
    failure: Failure | None = None  # the true cause, whatever Graphiti makes of it
    # A failed embedding call that may belong to a search. Reported only if nothing lands.
    possible_failure: Failure | None = None
    refusal: Failure | None = None  # once set, every further call gets this

    def note_failure(self, failure: Failure) -> None:
        """Keep the first failure, but prefer one that cannot be the record's fault."""
        first = self.failure
        if first is None or (first.may_be_caused_by_record and not failure.may_be_caused_by_record):
            self.failure = failure


def episode_of(running: EpisodeCalls | None, named_id: str | None) -> EpisodeCalls | None:
    """The episode that a call belongs to, given the ID in its header. A stray is refused."""
    if named_id is None:
        return None if running is None or running.named else running
    if running is None or running.request_id != named_id:
        raise Failure(Kind.BUSY, "The episode that this call names has ended.")
    return running


@dataclass(frozen=True)
class Call:
    request: ProviderRequest
    episode_calls: EpisodeCalls | None
    only_provider: str | None = None  # if set, no other provider may answer
    arrived_at: float = field(default_factory=loop_time)
    is_question: bool = False  # a person waits for it
    is_trial: bool = False  # it tries a free model, and calls wait for that
    is_withdrawn: Callable[[], bool] = lambda: False  # its text may no longer be sent

    @property
    def is_urgent(self) -> bool:
        """It goes first, to each provider at most once, and its failure is not the import's."""
        return self.is_question or self.is_trial

    @cached_property
    def hash(self) -> str:
        canonical = json.dumps([self.request.path, self.request.fields], sort_keys=True)
        return sha256(canonical)

    @cached_property
    def pack_key(self) -> str | None:
        may_pack = self.request.path == CHAT and not (self.only_provider or self.is_urgent)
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
