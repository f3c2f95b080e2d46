"""The account of one attempt's calls. The provider door keeps it; the episode door reads it."""

from dataclasses import dataclass

from gateway.failure import Failure, Kind


@dataclass(eq=False)
class EpisodeCalls:
    """What one attempt at an episode has asked of the provider. Only its methods change it."""

    episode: str
    request_id: str
    named: bool = False  # only calls whose header names this episode belong to it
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

    def note_arrival(self, at: float) -> None:
        self.calls_seen += 1
        self.last_call_at = at

    def note_replay(self) -> None:
        self.replayed_calls += 1

    def note_send(self) -> None:
        self.provider_calls += 1

    def note_tokens(self, tokens: int) -> None:
        self.provider_tokens += tokens

    def note_failed_send(self) -> None:
        self.failed_calls += 1

    def note_failure(self, failure: Failure) -> None:
        """Keep the first failure, but prefer one that cannot be the record's fault."""
        if self.failure is None or (self.failure.may_be_the_records > failure.may_be_the_records):
            self.failure = failure

    def note_possible_failure(self, failure: Failure) -> None:
        self.possible_failure = self.possible_failure or failure

    def refuse(self, failure: Failure) -> Failure:
        """Refuse all further calls. The first reason stays."""
        self.refusal = self.refusal or failure
        return self.refusal


def episode_of(running: EpisodeCalls | None, named_id: str | None) -> EpisodeCalls | None:
    """The episode that a call belongs to, given the ID in its header. A stray is refused."""
    if named_id is None:
        return None if running is None or running.named else running
    if running is None or running.request_id != named_id:
        raise Failure(Kind.BUSY, "The episode that this call names has ended.")
    return running
