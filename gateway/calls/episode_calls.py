"""The account of one attempt's calls. The provider door keeps it; the episode door reads it."""

from dataclasses import dataclass

from gateway.failure import Failure


@dataclass(eq=False)
class EpisodeCalls:
    """What one attempt at an episode has asked of the provider, and what came of it."""

    episode: str
    request_id: str
    named: bool = False  # the service names the episode in each call, so no other call is its own
    calls_seen: int = 0
    provider_calls: int = 0
    failed_calls: int = 0  # those of `provider_calls` that failed, maybe by the text's own fault
    provider_tokens: int = 0
    replayed_calls: int = 0
    last_call_at: float = 0  # on the event loop's clock
    failure: Failure | None = None  # the true cause, whatever Graphiti makes of it
    refusal: Failure | None = None  # once set, every further call gets this

    def note(self, failure: Failure) -> None:
        if self.failure is None or (failure.is_global and not self.failure.is_global):
            self.failure = failure
