"""What the provider door counts as it happens. Every label value comes from a fixed list."""

from collections.abc import Sequence

from gateway.common.counters import Counters
from gateway.failure import Failure, Kind
from gateway.knowledge.usefulness import Assessment
from gateway.providers.blocks import BACKOFFS
from gateway.providers.classify.replies import Tokens
from gateway.providers.provider import Exchange

_ROUTES = {"/embeddings": "embeddings", "/models": "models"}


class CallCounters(Counters):
    def __init__(self, providers: Sequence[str]) -> None:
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
        self.mended_answers = self._counter("mended_answers", "Answers mended to fit the request.")
        self.sends_by_provider = self._counter(
            "provider_sends", "Requests sent to each provider.", "provider", "route", "outcome"
        )
        self.tokens_by_provider = self._counter(
            "provider_tokens", "Tokens that each provider reported.", "provider", "kind"
        )
        self._statements = self._counter(
            "statements", "Statements that each provider's model extracted.", "provider", "result"
        )
        # Series that start at zero let `increase` see the first event.
        for provider in providers:
            for outcome in ("ok", *BACKOFFS, Kind.REJECTED, Kind.BAD_OUTPUT):
                self._add_sends(provider, "chat", outcome, 0)
            self._add_amounts(provider, Tokens(), Assessment())

    def count_send(self, provider: str, path: str, exchange: Exchange | None) -> None:
        """None is a stream that was stopped because its caller left."""
        label = "abandoned"
        if exchange:
            outcome = exchange.outcome
            label = outcome.kind if isinstance(outcome, Failure) else "ok"
            self.mended_answers.inc(not isinstance(outcome, Failure) and outcome.is_mended)
            self._add_amounts(provider, exchange.tokens, exchange.assessment)
        self._add_sends(provider, _ROUTES.get(path, "chat"), label, 1)

    def _add_sends(self, provider: str, route: str, outcome: str, count: int) -> None:
        self.provider_calls.labels(route, outcome).inc(count)
        self.sends_by_provider.labels(provider, route, outcome).inc(count)

    def _add_amounts(self, provider: str, tokens: Tokens, statements: Assessment) -> None:
        self._statements.labels(provider, "kept").inc(statements.kept)
        self._statements.labels(provider, "dropped").inc(statements.dropped)
        for kind, count in (("prompt", tokens.prompt), ("completion", tokens.completion)):
            self.tokens.labels(kind).inc(count)
            self.tokens_by_provider.labels(provider, kind).inc(count)
