"""What the provider door counts as it happens. Every label value comes from a fixed list."""

from gateway.common.counters import Counters
from gateway.failure import Failure, Kind
from gateway.providers.classify.outcomes import Outcome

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


class CallCounters(Counters):
    def __init__(self) -> None:
        super().__init__()
        self.provider_calls = self._counter(
            "provider_calls", "Requests sent to the provider.", "route", "outcome"
        )
        self.tokens = self._counter("tokens", "Tokens that the provider reported.", "kind")
        self.replayed_calls = self._counter("replayed_calls", "Calls answered from the journal.")
        self.packed_calls = self._counter("packed_calls", "Calls answered as part of a pack.")
        self.wait_seconds = self._histogram(
            "call_wait_seconds", "Time from a call's arrival to its send.", 0.01, 0.1, 1, 5, 15
        )
        # Series that start at zero let `increase` see the first event.
        for outcome in ("ok", *_PROVIDER_KINDS):
            self.provider_calls.labels("chat", outcome)
        for kind in ("prompt", "completion"):
            self.tokens.labels(kind)

    def count_send(self, path: str, outcome: Outcome | None) -> None:
        """None is a stream that was stopped because its caller left."""
        label = "abandoned" if outcome is None else "ok"
        if isinstance(outcome, Failure):
            label = outcome.kind
        elif outcome:
            self.tokens.labels("prompt").inc(outcome.prompt_tokens)
            self.tokens.labels("completion").inc(outcome.completion_tokens)
        self.provider_calls.labels(_ROUTES.get(path, "chat"), label).inc()
