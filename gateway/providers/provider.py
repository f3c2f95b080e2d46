"""One provider: its settings, connection, limits, blocks, key probe and what is known of it."""

import logging
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import httpx

from gateway.common.clock import Clock
from gateway.common.logs import log
from gateway.failure import Cause, Failure, Kind
from gateway.knowledge.usefulness import Assessment
from gateway.providers import lessons
from gateway.providers.assessment import assess, hidden_limit, load_of
from gateway.providers.blocks import Block
from gateway.providers.classify.outcomes import Outcome, classify
from gateway.providers.classify.output import Wanted
from gateway.providers.classify.replies import (
    ProviderError,
    Reply,
    documents_in,
    find_error,
    tokens_in,
)
from gateway.providers.data_policy import no_host_left, with_data_policy
from gateway.providers.dialects import Size, adapt, fit, least
from gateway.providers.gate import Gate
from gateway.providers.key_probe import KeyProbe, is_free
from gateway.providers.limiter import Demand, Limiter, Ticket
from gateway.providers.model_watch import ModelWatch
from gateway.providers.profiles import Profiles
from gateway.providers.quotas import Quota, Unit, spent_unit, stated_limit
from gateway.providers.relay import Relay
from gateway.providers.request import ProviderRequest, estimated_tokens
from gateway.providers.upstream import LOAD_HEADER, Upstream
from gateway.settings import DAY, ProviderConfig
from gateway.storage.state import State


@dataclass(frozen=True)
class Plan:
    """A chat request as it would go to one provider."""

    request: ProviderRequest
    model: str
    size: Size
    demand: Demand


@dataclass(frozen=True)
class Exchange:
    """One send, and what came of it."""

    outcome: Outcome
    reply: Reply | None = None
    error: ProviderError | None = None
    prompt_tokens: int = 0
    completion_tokens: int = 0
    sent: Mapping[str, Any] | None = None  # a chat request's fields, in the provider's dialect
    assessment: Assessment = field(default_factory=Assessment)

    @property
    def tokens(self) -> int:
        return self.prompt_tokens + self.completion_tokens

    @property
    def refusal_of_form(self) -> ProviderError | None:
        """The error, if the same request in another form might pass."""
        failure = self.outcome
        is_of_form = isinstance(failure, Failure) and (
            failure.kind is Kind.MISCONFIGURED
            or failure.cause in (Cause.TOO_LARGE, Cause.UNEXPLAINED)
        )
        return self.error if is_of_form else None


class Provider:
    def __init__(
        self,
        config: ProviderConfig,
        masked_keys: Sequence[str],
        state: State,
        clock: Clock,
        transport: httpx.AsyncBaseTransport | None = None,
    ) -> None:
        self.name = config.name
        self.config = config
        self.upstream = Upstream(config, masked_keys, clock, transport)
        self.limiter = Limiter(config, state, clock)
        self.gate = Gate(config.name, state, clock, config.pace)
        self.embedding_gate = Gate(f"{config.name}/embeddings", state, clock, config.pace)
        self.watch = ModelWatch(clock, config.pace)
        self.probe = KeyProbe(config, self.upstream, self.gate, clock)
        self.profiles = Profiles(config, state)
        self._state = state
        self._clock = clock
        self._refused_for_credit: int | None = None  # the count of successes at that moment
        self._usual_tokens = 1  # of an episode's call

    def model_for(self, request: ProviderRequest) -> str:
        return self.config.model or request.model

    def quotas(self, model: str) -> Mapping[Unit, Quota]:
        learned, probed = self.profiles.of(model).quotas, self.probe.free_quota
        if probed and is_free(model):
            known = filter(None, (probed, learned.get("calls")))
            return {**learned, "calls": max(known, key=lambda quota: quota.seen_at)}
        return learned

    def plan(self, request: ProviderRequest, for_episode: bool) -> Plan | None:
        """None if the request is too large for this provider's token limits."""
        model = self.model_for(request)
        size = fit(request, self.config, self.profiles.of(model).dialect)
        if size is None:
            return None
        return Plan(request, model, size, Demand(size.tokens, for_episode, self.quotas(model)))

    @property
    def episode_demand(self) -> Demand:
        """What the next call of an episode is likely to ask for."""
        return Demand(self._usual_tokens, True, self.quotas(self.profiles.episode_model))

    @property
    def concurrency(self) -> int:
        """After a block, one call finds out whether its cause has gone."""
        return 1 if self.gate.on_trial else self.config.concurrency

    @property
    def breaker(self) -> Block | None:
        return _longest(self.gate.breaker, self.watch.breaker)

    @property
    def is_out_of_credit(self) -> bool:
        return self._refused_for_credit == self.gate.successes

    def pause(self, demand: Demand) -> Block | None:
        return _longest(self.gate.pause, self.limiter.day_block(demand))

    def refusal(self, demand: Demand) -> Failure | None:
        """Why the call may not be sent now, apart from a full window."""
        if block := _longest(self.breaker, self.pause(demand)):
            return block.refusal(self._clock())
        return self._state.fault and self._state.fault.lasting(None)

    def take(self, plan: Plan) -> Ticket | None:
        if ticket := self.limiter.take(plan.demand):
            self.profiles.note_model(plan.model, plan.demand.for_episode)
            if plan.demand.for_episode:
                self._usual_tokens = plan.demand.tokens
        return ticket

    async def chat(
        self, plan: Plan, ticket: Ticket, wanted: Wanted, relay: Relay | None = None
    ) -> Exchange:
        request = plan.request
        fields = adapt(request, self.config, self.profiles.of(plan.model).dialect, plan.size)
        if fields != request.fields:
            request = request.with_fields(fields)
        on_arrival = partial(self.limiter.window.arrived, ticket.in_window)
        began = self._clock()
        exchange = replace(await self.send(request, wanted, relay, on_arrival), sent=fields)
        self._settle(plan, ticket, exchange)
        if not plan.request.task.is_lean:
            return exchange
        return self._assessed(plan, exchange, self._clock() - began)

    def _assessed(self, plan: Plan, exchange: Exchange, seconds: float) -> Exchange:
        """A useless answer becomes a failure, and a good one is told its load."""
        outcome, tokens = exchange.outcome, exchange.completion_tokens
        is_cut_off = isinstance(outcome, Failure) and outcome.cause is Cause.CUT_OFF
        known = self.profiles.of(plan.model).cut_off_at
        if (limit := hidden_limit(known, tokens, plan.size.budget, is_cut_off)) != known:
            self.profiles.update(plan.model, cut_off_at=limit)
        if isinstance(outcome, Failure):
            return exchange
        found = assess(plan.request, reply := outcome.reply)
        self.profiles.count_statements(plan.model, found.kept, found.dropped)
        if found.fault:
            message = f"The model's answer is useless: {found.fault}."
            failure = Failure(Kind.BAD_OUTPUT, message, cause=Cause.USELESS)
            if found.blames_the_model:
                self.watch.set_aside(plan.model, failure)
            return replace(exchange, outcome=failure, assessment=found)
        tokens = tokens or estimated_tokens(len(reply.body))
        load = load_of(tokens, least(plan.size.budget, limit), seconds, self.config.timeout_seconds)
        reply = replace(reply, headers={**reply.headers, LOAD_HEADER: f"{load:.4f}"})
        return replace(exchange, outcome=replace(outcome, reply=reply), assessment=found)

    async def send(
        self,
        request: ProviderRequest,
        wanted: Wanted,
        relay: Relay | None = None,
        on_arrival: Callable[[float], None] = lambda _: None,
    ) -> Exchange:
        """Send a request in the dialect that it has, whatever the limits say."""
        fields = with_data_policy(request.fields, self.config)
        if request.body and fields != request.fields:
            request = request.with_fields(fields)
        try:
            reply = await self.upstream.send(
                request.path,
                request.body or None,
                request.headers,
                relay=relay,
                on_arrival=on_arrival,
            )
            documents = documents_in(reply)
            error = find_error(reply, documents)
            outcome = no_host_left(error, self.config) or classify(reply, wanted, self._clock())
            return Exchange(outcome, reply, error, *tokens_in(documents))
        except Failure as failure:
            return Exchange(failure)
        except Exception as fault:  # a fault of ours must not leave callers waiting for ever
            log("send failed unexpectedly", logging.ERROR, error=type(fault).__name__)
            message = "The gateway could not read the provider's reply."
            return Exchange(Failure(Kind.UNAVAILABLE, message))

    def _settle(self, plan: Plan, ticket: Ticket, exchange: Exchange) -> None:
        """Replace the send's reserved tokens with those that it cost."""
        reply, reserved = exchange.reply, plan.size.tokens
        if reply is None or exchange.error:
            self.limiter.usage.settle(ticket.in_usage, False, 0, 0 if reply else reserved)
            return
        guess = plan.size.prompt + min(estimated_tokens(len(reply.body)), plan.size.budget or 2**32)
        used = exchange.tokens or guess
        # Some providers count the whole budget against the minute, used or not.
        self.limiter.usage.settle(ticket.in_usage, True, used, max(used, reserved))
        self._drop_passed_quotas(plan.model)

    def _drop_passed_quotas(self, model: str) -> None:
        """Forget quotas that were exceeded, or the next day would begin with the old limit."""
        quotas = self.profiles.of(model).quotas
        with suppress(Failure):
            holding = {u: quota for u, quota in quotas.items() if self.limiter.left_of(quota, u)}
            if holding != quotas:
                self.profiles.update(model, quotas=holding)

    def learn_dialect(self, plan: Plan, exchange: Exchange) -> bool:
        """Whether the refusal has taught something that changes the request."""
        if not (error := exchange.refusal_of_form):
            return False
        known, sent = self.profiles.of(plan.model).dialect, dict(exchange.sent or {})
        dialect = lessons.learn(error, sent, plan.size, known)
        size = fit(plan.request, self.config, dialect)
        if size and adapt(plan.request, self.config, dialect, size) == sent:
            return False
        self.profiles.update(plan.model, dialect=dialect)
        log("dialect learned", provider=self.name, **dialect.model_dump(exclude_defaults=True))
        return True

    def note_failure(self, plan: Plan, exchange: Exchange, failure: Failure) -> Failure:
        """Take a chat failure's effect. It comes back with the wait that now applies."""
        noted = self.gate.note_failure(failure)
        if failure.kind is Kind.QUOTA_EXHAUSTED and exchange.reply and exchange.error:
            unit = spent_unit(exchange.error, failure.retry_after)
            self._refused_for_credit = None if unit else self.gate.successes
            if unit and not self._state.fault:
                stated = stated_limit(exchange.error, exchange.reply.headers, unit)
                self._learn_quota(plan.model, unit, stated, failure.retry_after)
        return noted

    def _learn_quota(self, model: str, unit: Unit, stated: int | None, wait: float | None) -> None:
        now, quotas = self._clock(), self.profiles.of(model).quotas
        renews_at = None if wait is None else now + min(wait, DAY)
        began, before = (renews_at or now) - DAY, self.quotas(model).get(unit)
        if before and before.renews_at and before.renews_at <= now:
            began = max(began, before.day_began(now))
        counted = 0 if stated else self.limiter.used_of_quota(unit, began)
        if limit := stated or max(counted, before.limit if before else 0):
            is_stated = bool(stated or (before and before.is_stated and before.limit == limit))
            quota = Quota(
                limit=limit, left=0, seen_at=now, renews_at=renews_at, is_stated=is_stated
            )
            self.profiles.update(model, quotas={**quotas, unit: quota})

    def resume(self) -> None:
        self.gate.resume()
        self.embedding_gate.resume()
        self.watch.resume()
        self.profiles.start_over(self._clock())
        self._refused_for_credit = None


def _longest(*blocks: Block | None) -> Block | None:
    return max(filter(None, blocks), key=lambda block: block.until, default=None)
