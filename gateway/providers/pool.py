"""The providers, as the one that the episode door sees."""

from gateway.failure import Failure
from gateway.providers.blocks import Block
from gateway.providers.limiter import Limiter


class Pool:
    def __init__(self, limiter: Limiter) -> None:
        self._limiter = limiter

    @property
    def pause(self) -> Block | None:
        """The pause that an episode's calls meet."""
        return self._limiter.pause

    def refusal(self) -> Failure | None:
        """Why no call of an episode may be sent now, apart from a full window."""
        return self._limiter.refusal()

    def note_bypassed_failure(self, failure: Failure) -> Failure:
        """Graphiti called the provider directly, and was refused."""
        return self._limiter.note_failure(failure)

    def note_bypassed_success(self) -> None:
        self._limiter.note_success()

    def resume(self) -> None:
        self._limiter.resume()
