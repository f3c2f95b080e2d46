"""What the doors count as it happens. Every label value comes from a fixed list."""

from prometheus_client import CollectorRegistry, Counter, Histogram

from gateway.failure import Failure, Kind
from gateway.providers.classify.outcomes import Outcome

PREFIX = "graphiti_gateway"

_ROUTES = {"/embeddings": "embeddings", "/models": "models"}
_PROVIDER_KINDS = (
    Kind.RATE_LIMITED,
    Kind.QUOTA_EXHAUSTED,
    Kind.AUTH,
    Kind.MISCONFIGURED,
    Kind.UNAVAILABLE,
    Kind.REJECTED,
    Kind.BAD_OUTPUT,
)


class Counters:
    def __init__(self) -> None:
        self.registry = CollectorRegistry()
        self.provider_calls = self._counter(
            "provider_calls", "Requests sent to the provider.", "route", "outcome"
        )
        self.tokens = self._counter("tokens", "Tokens that the provider reported.", "kind")
        self.replayed_calls = self._counter("replayed_calls", "Calls answered from the journal.")
        self.packed_calls = self._counter("packed_calls", "Calls answered as part of a pack.")
        self.episodes = self._counter("episodes", "Posted episodes.", "verdict")
        self.wait_seconds = self._histogram(
            "call_wait_seconds", "Time from a call's arrival to its send.", 0.01, 0.1, 1, 5, 15
        )
        self.episode_seconds = self._histogram(
            "episode_duration_seconds", "Time from an episode's post to its verdict.", 0.1, 1, 5, 15
        )
        # Series that start at zero let `increase` see the first event.
        for outcome in ("ok", *_PROVIDER_KINDS):
            self.provider_calls.labels("chat", outcome)
        for kind in ("prompt", "completion"):
            self.tokens.labels(kind)
        for verdict in {"landed", "already_there", *Kind} - {Kind.UNAUTHORIZED, Kind.NOT_FOUND}:
            self.episodes.labels(verdict)

    def _counter(self, name: str, about: str, *labels: str) -> Counter:
        return Counter(name, about, labels, namespace=PREFIX, registry=self.registry)

    def _histogram(self, name: str, about: str, *short: float) -> Histogram:
        buckets = (*short, 30, 60, 120, 300, 600, 1800, 3600)
        return Histogram(name, about, namespace=PREFIX, registry=self.registry, buckets=buckets)

    def count_send(self, path: str, outcome: Outcome | None) -> None:
        """None is a stream that was stopped because its caller left."""
        label = "abandoned" if outcome is None else "ok"
        if isinstance(outcome, Failure):
            label = outcome.kind
        elif outcome:
            self.tokens.labels("prompt").inc(outcome.prompt_tokens)
            self.tokens.labels("completion").inc(outcome.completion_tokens)
        self.provider_calls.labels(_ROUTES.get(path, "chat"), label).inc()

    def count_episode(self, verdict: str, seconds: float) -> None:
        self.episodes.labels(verdict).inc()
        self.episode_seconds.observe(seconds)


def totals(counter: Counter, by: str | None = None, **having: str) -> dict[str, int]:
    """A counter's values that are not zero, by one of its labels."""
    return {
        sample.labels[by] if by else "": int(sample.value)
        for family in counter.collect()
        for sample in family.samples
        if sample.name.endswith("_total")
        and sample.value
        and having.items() <= sample.labels.items()
    }
