"""Embedding calls, whose texts go in batches that shrink until the embedder takes them."""

import asyncio
import json
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from gateway.calls import resend
from gateway.calls.call import Result, loop_time
from gateway.calls.counters import CallCounters
from gateway.common.clock import Clock
from gateway.common.json_values import dig, items, parse_json
from gateway.failure import Failure, Kind
from gateway.providers.classify.outcomes import Success
from gateway.providers.classify.output import Wanted
from gateway.providers.classify.replies import Reply, tokens_in
from gateway.providers.dialects import embedding_batch
from gateway.providers.pool import Offer
from gateway.providers.provider import Provider
from gateway.providers.request import ProviderRequest

Item = TypeVar("Item")
Done = TypeVar("Done")
_LOOK_AGAIN_SECONDS = 1.0  # `resume` can end a pause early


class TooMany(Failure):
    """A refusal that may name how many items would do."""

    def __init__(self, kind: Kind, message: str, most: int | None) -> None:
        super().__init__(kind, message)
        self.most = most


async def in_batches(
    items: Sequence[Item],
    send: Callable[[Sequence[Item]], Awaitable[Done]],
    most: int | None = None,
) -> AsyncIterator[tuple[Sequence[Item], Done | Failure]]:
    """Each batch with its result, in order. An item that is refused comes alone, with its failure.

    A failure that no item can be to blame for is raised.
    """
    done, size = 0, (full := most or len(items))
    while batch := items[done : done + size]:
        outcome: Done | Failure
        try:
            outcome = await send(batch)
        except Failure as failure:
            if not failure.may_be_caused_by_record:
                raise
            if len(batch) > 1:
                size = (isinstance(failure, TooMany) and failure.most) or len(batch) // 2
                continue
            outcome, size = failure, full  # the item was at fault, and not their number
        done += len(batch)
        yield batch, outcome


class Embeddings:
    """They need no chat slot, and have a pause and breakers of their own."""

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
            part = request if len(batch) == len(texts) else _with_input(request, batch)
            while True:
                history, refusal = await self._until_its_turn(history)
                if refusal:
                    return refusal
                started, history = loop_time(), replace(history, sends=history.sends + 1)
                exchange = await self._provider.send(part, Wanted(completion=False))
                self._counters.count_send(name, part.path, exchange)
                if isinstance(outcome := exchange.outcome, Success):
                    self._gate.note_success()
                    history = replace(history, misses=())
                    return outcome.reply
                error = exchange.refusal_of_form if history.lessons < resend.MAX_LESSONS else None
                if error and (size := embedding_batch(error, len(batch))):
                    self._provider.teach(request.model, max_embedding_batch=size)
                    history = replace(history, lessons=history.lessons + 1)
                    raise TooMany(Kind.REJECTED, "The provider takes fewer texts at once.", size)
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
            offer = resend.offer_after(history, offer, loop_time(), self._max_hold)
            if offer.is_final or not (offer.refusal or offer.wait):
                return history, offer.refusal
            if offer.refusal:
                history = resend.after_pause(history, offer.wait, loop_time())
            await asyncio.sleep(min(max(offer.wait, 0.001), _LOOK_AGAIN_SECONDS))


def _texts(request: ProviderRequest) -> list[Any]:
    """The inputs. A list of numbers is one input, given as tokens."""
    given = items(request.fields.get("input"))
    return given if given and all(isinstance(text, str | list) for text in given) else [given]


def _with_input(request: ProviderRequest, texts: Sequence[Any]) -> ProviderRequest:
    return request.with_fields({**request.fields, "input": texts})


def _joined(replies: list[Reply], expected: int) -> Reply | Failure:
    documents = [parse_json(reply.body) for reply in replies]
    data = [item for document in documents for item in _in_order(dig(document, "data"))]
    if len(data) != expected:
        return Failure(Kind.UNAVAILABLE, "The provider did not give one embedding for each text.")
    tokens = sum(tokens_in([document]).prompt for document in documents)
    joined = {
        **documents[0],
        "data": [{**item, "index": index} for index, item in enumerate(data)],
        "usage": {"prompt_tokens": tokens, "total_tokens": tokens},
    }
    return replace(replies[-1], body=json.dumps(joined).encode())


def _in_order(data: Any) -> list[dict[str, Any]]:
    found = [item for item in items(data) if isinstance(item, dict)]
    return sorted(found, key=lambda item: n if isinstance(n := item.get("index"), int) else 0)
