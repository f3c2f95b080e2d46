"""Whether an episode may go to Graphiti now, and the faults that only several episodes reveal."""

from gateway.common.clock import Clock
from gateway.episodes.submission import Submission
from gateway.failure import Cause, Failure, Kind
from gateway.providers.blocks import Backoff, Block, Blocks
from gateway.providers.pool import Pool
from gateway.storage.state import State

IN_A_ROW = 3
_BACKOFFS = {
    # Each trial can cost a whole episode's calls.
    Kind.NOT_STORED: Backoff(first=900, longest=6 * 3600, after=IN_A_ROW),
    Kind.REJECTED: Backoff(first=300, longest=3600),
}
_WRITES_ELSEWHERE = Failure(
    Kind.NOT_STORED,
    "Graphiti reports success, but its episodes do not appear in Neo4j. Check that both use the "
    "same NEO4J_URI and NEO4J_DATABASE, and that Graphiti keeps the episode's name.",
)
_ALL_TOO_LARGE = Failure(
    Kind.REJECTED,
    "The provider rejects every episode as too large. Lower Graphiti's output token limit, or "
    "choose a model that takes more.",
)


class Admission:
    def __init__(self, state: State, pool: Pool, clock: Clock, pace: float) -> None:
        self.in_maintenance = bool(state.get("maintenance"))
        self.is_closing = False
        self._state = state
        self._pool = pool
        self._clock = clock
        self._blocks = Blocks(_BACKOFFS, clock, pace)
        self._too_large: set[str] = set()

    @property
    def breaker(self) -> Block | None:
        return self._blocks.breaker

    def check_not_closing(self) -> None:
        if self.is_closing:
            raise Failure(Kind.BUSY, "The gateway is shutting down.")

    def check(self) -> None:
        self.check_not_closing()
        if self.in_maintenance:
            raise Failure(Kind.MAINTENANCE, "The gateway is in maintenance.")
        if refusal := self._pool.refusal() or self._own_refusal():
            raise refusal

    def _own_refusal(self) -> Failure | None:
        if not (block := self.breaker):
            return None
        return Failure(Kind.MISCONFIGURED, block.message, retry_after=block.until - self._clock())

    def note_landing(self) -> None:
        self._blocks.clear()
        self._too_large.clear()

    def note_failure(self, episode: Submission, failure: Failure) -> Failure:
        """The failure to report: a global one, if several notes have now failed in this way."""
        if failure.kind is Kind.NOT_STORED:
            self._blocks.strike(_WRITES_ELSEWHERE)
        elif failure.kind is Kind.REJECTED and failure.cause is Cause.TOO_LARGE:
            # The parts of one note count once, or halving a dense note would look like this.
            self._too_large.add(episode.part[0] if episode.part else episode.identity)
            if len(self._too_large) >= IN_A_ROW:
                self._blocks.strike(_ALL_TOO_LARGE)
                return self._own_refusal() or failure
        return failure

    def set_maintenance(self, on: bool) -> None:
        self._state.put("maintenance", on)
        self.in_maintenance = on

    def resume(self) -> None:
        self._pool.resume()
        self.note_landing()
