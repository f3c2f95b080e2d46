"""What the episode door counts as it happens."""

from gateway.common.counters import Counters
from gateway.failure import Kind


class EpisodeCounters(Counters):
    def __init__(self) -> None:
        super().__init__()
        self.verdicts = self._counter("episodes", "Posted episodes.", "verdict")
        self.degraded = self._counter("degraded_episodes", "Episodes that landed degraded.")
        self._seconds = self._histogram(
            "episode_duration_seconds", "Time from an episode's post to its verdict.", 0.1, 1, 5, 15
        )
        # Series that start at zero let `increase` see the first event.
        for verdict in {"landed", "already_there", *Kind} - {Kind.UNAUTHORIZED, Kind.NOT_FOUND}:
            self.verdicts.labels(verdict)

    def count(self, verdict: str, seconds: float) -> None:
        self.verdicts.labels(verdict).inc()
        self._seconds.observe(seconds)
