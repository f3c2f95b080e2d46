"""Embedding calls. They need no chat slot, and have a pause and breakers of their own."""

import asyncio
import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from gateway.calls import resend
from gateway.calls.call import Result, loop_time
from gateway.calls.counters import CallCounters
from gateway.common.clock import Clock
from gateway.common.json_values import dig, items, parse_json
from gateway.common.logs import log
from gateway.failure import Failure, Kind
from gateway.providers import lessons
from gateway.providers.batches import TooMany, in_batches
from gateway.providers.choice import Offer
from gateway.providers.classify.outcomes import Success
from gateway.providers.classify.output import Wanted
from gateway.providers.classify.replies import Reply, tokens_in
from gateway.providers.provider import Exchange, Provider
from gateway.providers.request import ProviderRequest

_LOOK_AGAIN_SECONDS = 1.0  # `resume` can end a pause early


class Embeddings:
    def __init__(
        self, provider: Provider, counters: CallCounters, clock: Clock, max_hold: float
    ) -> None:
        self._provider = provider
        self._gate = provider.embedding_gate
        self._counters = counters
        self._clock = clock
        self._max_hold = max_hold

    async def answer(self, request: ProviderRequest) -> Result:
        """Sends the texts in batches that the provider takes, and joins the replies."""
        name, history = self._provider.name, resend.History()

        async def send(batch: Sequence[Any]) -> Reply | Failure:
            nonlocal history
            part = request if len(batch) == len(texts) else _only(batch, request)
            while True:
                history, refusal = await self._until_its_turn(history)
                if refusal:
                    return refusal
                started, history = loop_time(), replace(history, sends=history.sends + 1)
                exchange = await self._send(part)
                if isinstance(outcome := exchange.outcome, Success):
                    self._gate.note_success()
                    history = replace(history, misses=())
                    return outcome.reply
                may_learn = history.lessons < resend.MAX_LESSONS
                if may_learn and (too_many := self._learn(request, exchange, len(batch))):
                    history = replace(history, lessons=history.lessons + 1)
                    raise too_many
                now, failure = loop_time(), self._gate.note_failure(outcome)
                history = resend.after_failure(
                    history, name, failure, took=now - started, now=now, max_hold=self._max_hold
                )

        texts, replies = _texts(request), list[Reply]()
        most = self._provider.profiles.of(request.model).dialect.max_embedding_batch
        async for _, reply in in_batches(texts, send, most):
            if isinstance(reply, Failure):
                return Result(reply, name, history.sends)
            replies.append(reply)
        answer = replies[0] if len(replies) == 1 else _joined(replies, len(texts))
        return Result(answer, name, history.sends)

    async def _until_its_turn(
        self, history: resend.History
    ) -> tuple[resend.History, Failure | None]:
        while True:
            block = self._gate.breaker or self._gate.pause
            refusal = block.refusal(self._clock()) if block else None
            offer = Offer(self._provider.name, 0, refusal=refusal)
            offer = resend.in_view_of(history, offer, loop_time(), self._max_hold)
            if offer.is_final or not (offer.refusal or offer.wait):
                return history, offer.refusal
            if offer.refusal:
                history = resend.after_pause(history, offer.wait, loop_time())
            await asyncio.sleep(min(max(offer.wait, 0.001), _LOOK_AGAIN_SECONDS))

    async def _send(self, request: ProviderRequest) -> Exchange:
        exchange = await self._provider.send(request, Wanted(completion=False))
        self._counters.count_send(self._provider.name, request.path, exchange)
        return exchange

    def _learn(
        self, request: ProviderRequest, exchange: Exchange, sent_texts: int
    ) -> TooMany | None:
        error, profiles = exchange.refusal_of_form, self._provider.profiles
        if not error or not (size := lessons.embedding_batch(error, sent_texts)):
            return None
        lesson = {"max_embedding_batch": size}
        dialect = profiles.of(request.model).dialect.model_copy(update=lesson)
        profiles.update(request.model, dialect=dialect)
        log("dialect learned", provider=self._provider.name, max_embedding_batch=size)
        return TooMany(Kind.REJECTED, "The provider takes fewer texts at once.", size)


def _texts(request: ProviderRequest) -> list[Any]:
    """The inputs. A list of numbers is one input, given as tokens."""
    given = items(request.fields.get("input"))
    return given if given and all(isinstance(text, str | list) for text in given) else [given]


def _only(texts: Sequence[Any], request: ProviderRequest) -> ProviderRequest:
    return request.with_fields({**request.fields, "input": texts})


def _joined(replies: list[Reply], expected: int) -> Reply | Failure:
    documents = [parse_json(reply.body) for reply in replies]
    data = [item for document in documents for item in _in_order(dig(document, "data"))]
    if len(data) != expected:
        return Failure(Kind.UNAVAILABLE, "The provider did not give one embedding for each text.")
    tokens = sum(tokens_in([document])[0] for document in documents)
    joined = {
        **documents[0],
        "data": [{**item, "index": index} for index, item in enumerate(data)],
        "usage": {"prompt_tokens": tokens, "total_tokens": tokens},
    }
    return replace(replies[-1], body=json.dumps(joined).encode())


def _in_order(data: Any) -> list[dict[str, Any]]:
    found = [item for item in items(data) if isinstance(item, dict)]
    return sorted(found, key=lambda item: n if isinstance(n := item.get("index"), int) else 0)
