"""One provider: its settings, connection, limits, blocks, key probe and what is known of it."""

import logging
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import httpx

from gateway.common.clock import Clock
from gateway.common.json_values import dig, parse_json
from gateway.common.logs import log
from gateway.failure import Cause, Failure, Kind
from gateway.knowledge.usefulness import Assessment
from gateway.providers import advice, dialects
from gateway.providers.blocks import Block, Gate
from gateway.providers.catalogue import (
    BUSY_IN_A_ROW,
    Catalogue,
    Listing,
    is_router,
    is_the_models_fault,
)
from gateway.providers.classify.outcomes import Outcome, classify
from gateway.providers.classify.output import Wanted, answer_in
from gateway.providers.classify.replies import (
    ProviderError,
    Reply,
    Tokens,
    documents_in,
    find_error,
    tokens_in,
)
from gateway.providers.dialects import Dialect, Size, least
from gateway.providers.key_probe import KeyProbe, is_free
from gateway.providers.limiter import Demand, Limiter
from gateway.providers.model_watch import ModelWatch, assess, hidden_limit
from gateway.providers.profiles import Profiles, Quota, Unit, spent_quota, spent_unit, stated_limit
from gateway.providers.request import ProviderRequest, estimated_tokens
from gateway.providers.upstream import LOAD_HEADER, Relay, Upstream
from gateway.settings import ANY_FREE_MODEL, ProviderConfig
from gateway.settings.providers import is_openrouter
from gateway.storage.state import State


@dataclass(frozen=True)
class Plan:
    """A chat request as it would go to one provider."""

    request: ProviderRequest
    model: str
    dialect: Dialect
    listing: Listing | None  # only for our own prompts
    size: Size
    demand: Demand


@dataclass(frozen=True)
class Exchange:
    """One send, and what came of it."""

    outcome: Outcome
    reply: Reply | None = None
    error: ProviderError | None = None
    tokens: Tokens = field(default_factory=Tokens)
    sent: Mapping[str, Any] = field(default_factory=dict)  # a chat request's fields, as they went
    assessment: Assessment = field(default_factory=Assessment)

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
        self.catalogue = Catalogue(config, state, clock)
        self.probe = KeyProbe(config, self.upstream, self.gate, self.catalogue, clock)
        self.profiles = Profiles(config, state)
        self._state = state
        self._clock = clock
        self._refused_for_credit: int | None = None  # the count of successes at that moment
        self._usual_tokens = 1  # of an episode's call

    def _resolved(self, asked: str) -> str:
        """The model that a call gets. It stays `ANY_FREE_MODEL` while none is chosen."""
        model = self.config.model or asked
        return self.catalogue.chosen or model if model == ANY_FREE_MODEL else model

    @property
    def episode_model(self) -> str:
        return self._resolved(self.profiles.episode_model)

    def quotas(self, model: str) -> Mapping[Unit, Quota]:
        learned, probed = self.profiles.of(model).quotas, self.probe.free_quota
        if probed and (is_free(model) or model == self.catalogue.chosen):
            known = filter(None, (probed, learned.get("calls")))
            return {**learned, "calls": max(known, key=lambda quota: quota.seen_at)}
        return learned

    def _demand(self, asked: str, tokens: int, for_episode: bool) -> Demand:
        needs_choice = (self.config.model or asked) == ANY_FREE_MODEL
        return Demand(tokens, for_episode, self.quotas(self._resolved(asked)), needs_choice)

    @property
    def episode_demand(self) -> Demand:
        """What the next call of an episode is likely to ask for."""
        return self._demand(self.profiles.episode_model, self._usual_tokens, for_episode=True)

    def plan(
        self, request: ProviderRequest, for_episode: bool, learned: Dialect | None = None
    ) -> Plan | None:
        """None if the request is too large. `learned` is what this call's refusals have taught."""
        model = self._resolved(request.model)
        # Behind a router, a refusal says nothing about the model that gets the next call.
        dialect = (learned or Dialect()) if is_router(model) else self.profiles.of(model).dialect
        listing = self.catalogue.listings.get(model) if request.is_own else None
        if not (size := dialects.fit(request, self.config, dialect, listing)):
            return None
        demand = self._demand(request.model, size.tokens, for_episode)
        return Plan(request, model, dialect, listing, size, demand)

    def too_large(self, asked: str) -> Failure:
        """The refusal of a request for which there is no plan."""
        cut_at = self.profiles.of(self._resolved(asked)).dialect.max_prompt_tokens
        plain = "The request is too large for the provider's token limits."
        message = advice.for_a_cut(cut_at) if cut_at else plain
        return Failure(Kind.REJECTED, message, cause=Cause.TOO_LARGE)

    @property
    def concurrency(self) -> int:
        """After a block, one call finds out whether its cause has gone."""
        return 1 if self.gate.is_recovering else self.config.concurrency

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
        no_choice = self.catalogue.block if demand.needs_choice else None
        if block := _longest(self.breaker, self.pause(demand), no_choice):
            return block.refusal(self._clock())
        return self._state.fault and self._state.fault.lasting(None)

    def take(self, plan: Plan) -> int | None:
        """Count a send, and return its row. None: it has to wait until a free model is chosen."""
        # Until the first episode, any caller's model is a better guess than none.
        if plan.demand.for_episode or not (self.profiles.episode_model or plan.request.is_own):
            self.profiles.note_episode_model(plan.request.model)
        if plan.demand.needs_choice and (plan.model == ANY_FREE_MODEL or self.catalogue.is_stale):
            self.catalogue.is_wanted.set()
            return None
        if plan.demand.for_episode:
            self._usual_tokens = plan.demand.tokens
        return self.limiter.usage.add(plan.demand.tokens)

    def _fields(self, plan: Plan) -> dict[str, Any]:
        request = plan.request
        fields = request.fields | ({"model": plan.model} if plan.model != request.model else {})
        if request.is_own:
            fields = dialects.tuned(fields, self.config, plan.dialect, plan.listing)
        return dialects.adapt(replace(request, fields=fields), self.config, plan.dialect, plan.size)

    async def chat(self, plan: Plan, row: int, wanted: Wanted, relay: Relay | None) -> Exchange:
        request, fields, began = plan.request, self._fields(plan), self._clock()
        if fields != request.fields:
            request = request.with_fields(fields)
        on_arrival = partial(self.limiter.usage.note_arrival, row)
        exchange = replace(await self.send(request, wanted, relay, on_arrival), sent=fields)
        seconds = self._clock() - began
        async with self._state.writable:  # writing during a scrub would stop the event loop
            self._settle(plan, row, exchange)
        # Behind a router, what a reply shows is true only of the model that gave it.
        document = parse_json(exchange.reply.body) if exchange.reply else None
        model = str(dig(document, "model"))[:200] if is_router(plan.model) else plan.model
        if request.was_cut(exchange.tokens.prompt, exchange.tokens.cached):
            self.teach(model, max_prompt_tokens=exchange.tokens.prompt)
            return replace(exchange, outcome=self.too_large(model))
        if not plan.request.task.is_lean:
            return exchange
        if exchange.tokens.thinking or ((answer := answer_in(document)) and answer.reasoning):
            self.teach(model, thinks=True)
        return self._assessed(plan, model, exchange, seconds)

    def teach(self, model: str, **lesson: Any) -> None:
        known = self.profiles.of(model).dialect
        if (dialect := known.model_copy(update=lesson)) != known:
            self.profiles.update(model, dialect=dialect)
            log("dialect learned", provider=self.name, **lesson)

    def _assessed(self, plan: Plan, model: str, exchange: Exchange, seconds: float) -> Exchange:
        """A useless answer becomes a failure, and a good one is told its load."""
        outcome, tokens = exchange.outcome, exchange.tokens.completion
        is_cut_off = isinstance(outcome, Failure) and outcome.cause is Cause.CUT_OFF
        known = self.profiles.of(model).cut_off_at
        if (limit := hidden_limit(known, tokens, plan.size.budget, is_cut_off)) != known:
            self.profiles.update(model, cut_off_at=limit)
        if isinstance(outcome, Failure):
            return exchange
        found = assess(plan.request, reply := outcome.reply)
        self.profiles.count_statements(plan.model, found.kept, found.dropped)
        if found.fault:
            message = f"The model's answer is useless: {found.fault}."
            failure = Failure(Kind.BAD_OUTPUT, message, cause=Cause.USELESS)
            if found.blames_the_model:
                self.set_aside(plan.request, failure)
            return replace(exchange, outcome=failure, assessment=found)
        tokens, budget = tokens or estimated_tokens(len(reply.body)), least(plan.size.budget, limit)
        load = max(tokens / budget if budget else 0, seconds / self.config.timeout_seconds)
        reply = replace(reply, headers={**reply.headers, LOAD_HEADER: f"{load:.4f}"})
        return replace(exchange, outcome=replace(outcome, reply=reply), assessment=found)

    def set_aside(self, request: ProviderRequest, last: Failure) -> None:
        """A model that the gateway chose makes way for the next. Any other stops the provider."""
        model = self._resolved(request.model)
        if (self.config.model or request.model) == ANY_FREE_MODEL:
            self.catalogue.pass_over(model, last)
            self.watch.note_other_model()
        else:
            self.watch.set_aside(model, last)

    async def send(
        self,
        request: ProviderRequest,
        wanted: Wanted,
        relay: Relay | None = None,
        on_arrival: Callable[[float], None] = lambda _: None,
    ) -> Exchange:
        """Send a request in the dialect that it has, whatever the limits say."""
        if request.body and is_openrouter(self.config.base_url):
            # No text goes to hosts that keep it or train on it, unless the operator agrees.
            routing = given if isinstance(given := request.fields.get("provider"), dict) else {}
            routing = routing | {"data_collection": advice.data_policy(self.config)}
            request = request.with_fields(request.fields | {"provider": routing})
        try:
            reply = await self.upstream.send(request, relay, on_arrival)
            documents = documents_in(reply)
            error = find_error(reply, documents)
            outcome = self._explained(error) or classify(reply, wanted, self._clock())
            return Exchange(outcome, reply, error, tokens_in(documents))
        except Failure as failure:
            return Exchange(failure)
        except Exception as fault:  # a fault of ours must not leave callers waiting for ever
            log("send failed unexpectedly", logging.ERROR, error=type(fault).__name__)
            message = "The gateway could not read the provider's reply."
            return Exchange(Failure(Kind.UNAVAILABLE, message))

    def _explained(self, error: ProviderError | None) -> Failure | None:
        for words, message in advice.for_refusals(self.config).items():
            if error and error.status in (403, 404) and words in error.text:
                return Failure(Kind.MISCONFIGURED, message)
        return None

    def _settle(self, plan: Plan, row: int, exchange: Exchange) -> None:
        """Replace the send's reserved tokens with those that it cost."""
        reply, reserved = exchange.reply, plan.size.tokens
        if reply is None or exchange.error:
            self.limiter.usage.settle(row, False, 0, 0 if reply else reserved)
            return
        guess = plan.size.prompt + min(estimated_tokens(len(reply.body)), plan.size.budget or 2**32)
        used = exchange.tokens.prompt + exchange.tokens.completion or guess
        # Some providers count the whole budget against the minute, used or not.
        self.limiter.usage.settle(row, True, used, max(used, reserved))
        self._drop_exceeded_quotas(plan.model)

    def _drop_exceeded_quotas(self, model: str) -> None:
        """They have been raised, and the next day must not begin with the old limit."""
        quotas = self.profiles.of(model).quotas
        with suppress(Failure):
            holding = {u: quota for u, quota in quotas.items() if self.limiter.left_of(quota, u)}
            if holding != quotas:
                self.profiles.update(model, quotas=holding)

    def learn_dialect(self, plan: Plan, exchange: Exchange) -> Dialect | None:
        """The new dialect, if the refusal has taught something that changes the request."""
        if not (error := exchange.refusal_of_form):
            return None
        lesson = dialects.lesson_in(dialects.Refusal(error, exchange.sent, plan.size, plan.dialect))
        dialect = plan.dialect.model_copy(update=lesson)
        size = dialects.fit(plan.request, self.config, dialect, plan.listing)
        if size and self._fields(replace(plan, dialect=dialect, size=size)) == exchange.sent:
            return None
        if not is_router(plan.model):
            self.teach(plan.model, **lesson)
        return dialect

    def moves_on(self, plan: Plan, exchange: Exchange, failure: Failure) -> bool:
        """Gives up the chosen model if it is gone, or has been busy for long."""
        is_refused = exchange.reply or failure.cause is Cause.TOO_SLOW  # and not out of reach
        if not (plan.demand.needs_choice and is_refused and is_the_models_fault(failure)):
            return False
        self.catalogue.busy_in_a_row += not failure.may_be_caused_by_record
        is_gone = failure.kind in (Kind.MISCONFIGURED, Kind.QUOTA_EXHAUSTED)
        if not is_gone and self.catalogue.busy_in_a_row < BUSY_IN_A_ROW:
            return False
        self.catalogue.pass_over(plan.model, failure)
        self.gate.end_streak()
        return True

    def note_success(self) -> None:
        self.gate.note_success()
        self.catalogue.busy_in_a_row = 0

    def note_failure(self, plan: Plan, exchange: Exchange, failure: Failure) -> Failure:
        """Block the provider if need be. The failure comes back with the wait that now applies."""
        noted = self.gate.note_failure(failure)
        if failure.kind is Kind.QUOTA_EXHAUSTED and exchange.reply and exchange.error:
            unit = spent_unit(exchange.error, failure.retry_after)
            self._refused_for_credit = None if unit else self.gate.successes
            if unit and not self._state.fault:
                stated = stated_limit(exchange.error, exchange.reply.headers, unit)
                before, used = self.quotas(plan.model).get(unit), self.limiter.used_since(unit)
                if quota := spent_quota(before, stated, used, self._clock(), failure.retry_after):
                    quotas = self.profiles.of(plan.model).quotas | {unit: quota}
                    self.profiles.update(plan.model, quotas=quotas)
        return noted

    def resume(self) -> None:
        self.gate.resume()
        self.embedding_gate.resume()
        self.watch.resume()
        self.catalogue.resume()
        self.profiles.start_over(self._clock())
        self._refused_for_credit = None


def _longest(*blocks: Block | None) -> Block | None:
    return max(filter(None, blocks), key=lambda block: block.until, default=None)
