"""What a provider's list of models says, and which free one serves calls that name none."""

import asyncio
import logging
import re
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from pydantic import AliasPath, BaseModel, Field, ValidationError

from gateway.common.clock import Clock
from gateway.common.json_values import dig, items
from gateway.common.logs import log
from gateway.failure import PAUSES, Failure, Kind
from gateway.providers import advice
from gateway.providers.blocks import BACKOFFS, Block
from gateway.settings import DAY, ProviderConfig
from gateway.storage.state import State

HOUR = 3600
TRIALS_PER_DAY = 10  # requests
TRIALS_PER_MODEL = 2  # it has to extract, and to judge
BUSY_IN_A_ROW = 6  # after these, the chosen model is given up
_REMEMBERED_TRIALS = 100


class Listing(BaseModel):
    """A model in OpenRouter's form of `GET /models`. Prices are dollars for a token."""

    id: str = Field(pattern=r"^[A-Za-z0-9_.:/@~+-]{1,200}$")
    pricing: dict[str, Any]
    price_in: float = Field(validation_alias=AliasPath("pricing", "prompt"), ge=0)
    price_out: float = Field(validation_alias=AliasPath("pricing", "completion"), ge=0)
    parameters: list[str] = Field(validation_alias="supported_parameters")
    outputs: list[str] = Field(
        default=["text"], validation_alias=AliasPath("architecture", "output_modalities")
    )
    max_output_tokens: int | None = Field(
        default=None, validation_alias=AliasPath("top_provider", "max_completion_tokens")
    )
    context_length: int | None = None
    reasoning: dict[str, Any] | None = None

    @property
    def is_free(self) -> bool:
        return all(re.fullmatch(r"[0.]+", str(price or 0)) for price in self.pricing.values())

    @property
    def can_extract(self) -> bool:
        """A model that also makes pictures or music may charge for those, whatever is listed."""
        is_plain = self.outputs == ["text"] and not is_router(self.id)
        return is_plain and "structured_outputs" in self.parameters

    @property
    def low_effort(self) -> str | None:
        """None if the model does not think unless it is asked to."""
        efforts = items(dig(self.reasoning, "supported_efforts")) or ["low"]  # the highest first
        if "reasoning" not in self.parameters or dig(self.reasoning, "default_enabled") is False:
            return None
        return "low" if "low" in efforts else next((e for e in efforts[::-1] if e != "none"), None)

    def price(self, tokens_in: int, tokens_out: int) -> float:
        return tokens_in * self.price_in + tokens_out * self.price_out


def is_router(model: str) -> bool:
    """Whether each request may be answered by another model."""
    return model.startswith("openrouter/")


def listings_in(document: Any) -> dict[str, Listing]:
    """By id. Most providers list neither prices nor parameters, and so have none."""
    found = []
    for entry in items(dig(document, "data")):
        with suppress(ValidationError):
            found.append(Listing.model_validate(entry))
    return {listing.id: listing for listing in found}


def paid_prices(listings: Mapping[str, Listing], tokens_in: int, tokens_out: int) -> str | None:
    """What this many tokens cost with the paid models that could do the work."""
    paid = (model for model in listings.values() if model.can_extract and not model.is_free)
    prices = sorted((model.price(tokens_in, tokens_out), model.id) for model in paid)
    if not prices or not tokens_in:
        return None
    (least, cheapest), (median, _) = prices[0], prices[len(prices) // 2]
    return f"${least:,.2f} with the cheapest, {cheapest}, and ${median:,.2f} with the median"


def is_the_models_fault(failure: Failure) -> bool:
    """Whether another model of the same provider might not have failed so."""
    if failure.kind in PAUSES:  # OpenRouter's words for the limit of a host, and not of the account
        return bool(re.search("upstream|Provider returned error", failure.message))
    return failure.kind in (Kind.MISCONFIGURED, Kind.UNAVAILABLE, Kind.REJECTED, Kind.BAD_OUTPUT)


class _Record(BaseModel):
    chosen: str = ""
    passed: set[str] = set()
    trials: list[tuple[str, float]] = []  # the model and the time of each request


class Catalogue:
    """The choice and its trials are on disk. Why a model was passed over ends with a restart."""

    def __init__(self, config: ProviderConfig, state: State, clock: Clock) -> None:
        self.listings: dict[str, Listing] = {}
        self.is_wanted = asyncio.Event()  # a call waits for the choice
        self.busy_in_a_row = 0
        self._config = config
        self._state = state
        self._clock = clock
        self._fact = f"choice:{config.name}:{config.base_url}"
        self._record = _Record.model_validate(state.get(self._fact) or {})
        self._listed_at = 0.0
        self._passed_over: dict[str, Block] = {}
        self._block: Block | None = None

    def note_list(self, document: Any) -> None:
        self.listings, self._listed_at = listings_in(document), self._clock()

    @property
    def is_stale(self) -> bool:
        return not 0 <= self._clock() - self._listed_at < HOUR

    @property
    def chosen(self) -> str | None:
        """The model that has passed, for as long as the list says that it is free."""
        listing = self.listings.get(self._record.chosen)
        return listing.id if listing and listing.is_free else None

    @property
    def trials_left(self) -> int:
        return TRIALS_PER_DAY - sum(at > self._clock() - DAY for _, at in self._record.trials)

    def has_passed(self, model: str) -> bool:
        return model in self._record.passed

    def next_candidate(self) -> str:
        """In the list's order, those never tried first. Raises a `Failure` if none is left."""
        now, tried_at = self._clock(), dict(self._record.trials)
        free = [m.id for m in self.listings.values() if m.is_free and m.can_extract]
        blocks = {m: b for m, b in self._passed_over.items() if b.until > now and m in free}
        for model in sorted(free, key=lambda model: tried_at.get(model, 0)):
            may_be_tried = self.has_passed(model) or self.trials_left >= TRIALS_PER_MODEL
            if may_be_tried and model not in blocks:
                return model
        reasons = Counter(blocks[m].message if m in blocks else advice.NOT_TRIED for m in free)
        message = advice.none_free(reasons) if self.listings else advice.no_prices(self._config)
        raise Failure(Kind.MISCONFIGURED, message, retry_after=HOUR * self._config.pace)

    def note_trial(self, model: str) -> None:
        self._update(trials=[*self._record.trials, (model, self._clock())][-_REMEMBERED_TRIALS:])

    def keep(self, model: str) -> None:
        self.busy_in_a_row = 0
        self._update(chosen=model, passed=self._record.passed | {model})
        log("model chosen", provider=self._config.name, model=model)

    def pass_over(self, model: str, failure: Failure) -> None:
        """For an hour if it is busy or down, and else for a day."""
        is_busy = failure.kind is not Kind.MISCONFIGURED and not failure.may_be_caused_by_record
        now, reason = self._clock(), advice.BUSY if is_busy else advice.why_unfit(failure)
        self._passed_over[model] = Block(
            failure.kind, reason, now, now + (HOUR if is_busy else DAY)
        )
        if model == self._record.chosen:
            self._update(chosen="")
        log("model passed over", logging.WARNING, model=model, reason=reason)

    def give_up(self, failure: Failure) -> None:
        """No choice can be made for now. Calls that need one get this failure meanwhile."""
        now, kind = self._clock(), failure.kind if failure.kind in BACKOFFS else Kind.UNAVAILABLE
        wait = failure.retry_after or BACKOFFS[kind].first * self._config.pace
        self._block = Block(kind, failure.message, now, now + wait)

    @property
    def block(self) -> Block | None:
        block = self._block
        if not block or not block.since <= self._clock() < block.until:
            return None
        if block.kind is not Kind.MISCONFIGURED or not self.listings:
            return block
        report: dict[str, Any] = {}
        with suppress(Failure):
            report = self._state.get("importer_report") or {}
        prices = paid_prices(self.listings, report.get("tokens_in", 0), report.get("tokens_out", 0))
        return replace(block, message=f"{block.message} {advice.choices(self._config, prices)}")

    def resume(self) -> None:
        if self._block:  # or the provider would pass for usable until the next call
            self.is_wanted.set()
        self._block = None
        self._passed_over.clear()

    def _update(self, **changes: Any) -> None:
        self._record = self._record.model_copy(update=changes)
        with suppress(Failure):  # if the state file is faulty, nothing is sent anyway
            self._state.put(self._fact, self._record.model_dump(mode="json"))
