"""How the simulated provider is told to behave, and what it therefore does with the next call."""

from bisect import bisect_left, insort
from collections import Counter, deque
from dataclasses import dataclass
from enum import StrEnum
from random import Random
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from gateway.settings import DAY
from simulator.catalogue import Model
from simulator.dialect import Dialect
from simulator.flaws import Flaw


class Fault(StrEnum):
    """Grouped by the class that the gateway should give them."""

    # rate_limited
    WINDOW_FULL = "window_full"
    UPSTREAM_LIMITED = "upstream_limited"
    LIMITED_INSIDE_200 = "limited_inside_200"
    MINUTE_TOKENS_SPENT = "minute_tokens_spent"
    # quota_exhausted
    DAY_SPENT = "day_spent"
    DAY_TOKENS_SPENT = "day_tokens_spent"
    NO_CREDIT = "no_credit"
    # auth
    BAD_KEY = "bad_key"
    # misconfigured
    NO_SUCH_MODEL = "no_such_model"
    WRONG_DIALECT = "wrong_dialect"
    # unavailable
    PLAIN_400 = "plain_400"
    BAD_GATEWAY = "bad_gateway"
    ONLY_PADDING = "only_padding"
    HANG = "hang"
    # rejected
    MODERATED = "moderated"
    TOO_LARGE = "too_large"
    # bad_output
    EMPTY = "empty"
    CUT_OFF = "cut_off"
    OVER_BUDGET = "over_budget"  # cut off, since the answer is longer than the call allows
    OFF_SCHEMA = "off_schema"
    PROSE = "prose"
    # ok
    FENCED = "fenced"


_ONLY_ON_REQUEST = (
    Fault.HANG,
    Fault.PLAIN_400,
    Fault.PROSE,
    Fault.OVER_BUDGET,
    Fault.WRONG_DIALECT,
    Fault.MINUTE_TOKENS_SPENT,
    Fault.DAY_TOKENS_SPENT,
)


class Behaviour(BaseModel):
    """`POST /control` changes any of these while the simulator runs."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    key: str = "sk-or-v1-simulated-0123456789abcdef"
    window_calls: int = Field(default=16, ge=1)
    window_seconds: float = Field(default=60, gt=0)
    day_calls: int | None = Field(default=None, ge=0)
    day_seconds: float = Field(default=DAY, gt=0)
    days_from: float | None = None
    """When a short day begins. By default, at the simulator's start."""
    minute_tokens: int | None = Field(default=None, ge=1)
    """In any 60 real seconds. A call counts with its prompt and its whole output budget."""
    day_tokens: int | None = Field(default=None, ge=1)
    dialect: Dialect = Dialect()
    models: tuple[Model, ...] = ()
    """If given, they are listed with their prices, and calls for any other are refused."""
    latency_seconds: float = Field(default=0, ge=0)
    log_prompts: bool = False

    flaw: Flaw | None = None
    outage: Fault | None = None
    """Every call gets this fault until it is set back to null."""
    script: tuple[Fault | None, ...] = ()
    """What the next calls get, one entry each; null is a good answer."""
    poison: dict[str, Fault] = {}
    """A prompt that holds one of these texts always gets that fault."""
    fault_rate: float = Field(default=0, ge=0, le=1)
    random_faults: tuple[Fault, ...] = Field(
        default=tuple(fault for fault in Fault if fault not in _ONLY_ON_REQUEST), min_length=1
    )
    seed: int = 0


@dataclass(frozen=True)
class Decision:
    fault: Fault | None = None
    reset_at: float | None = None
    injected: bool = False
    """False if the caller earned the fault, by a wrong key or by passing a limit."""


class Limits:
    """Counts chat calls against the limits, and deals out the faults."""

    def __init__(self, behaviour: Behaviour, now: float) -> None:
        self.behaviour = behaviour
        self._started = now
        self._window: deque[float] = deque()
        self._admitted: list[float] = []
        self._minute: deque[tuple[float, int]] = deque()
        self._tokens_by_day_end: Counter[float] = Counter()
        self._script = deque(behaviour.script)
        self._random = Random(behaviour.seed)

    def change(self, fields: dict[str, Any]) -> None:
        self.behaviour = Behaviour.model_validate({**self.behaviour.model_dump(), **fields})
        if "script" in fields:
            self._script = deque(self.behaviour.script)
        if "seed" in fields:
            self._random.seed(self.behaviour.seed)

    def calls_today(self, now: float) -> int:
        began = self._day_end(now) - self.behaviour.day_seconds
        return len(self._admitted) - bisect_left(self._admitted, began)

    def note_tokens(self, tokens: int, now: float) -> None:
        self._tokens_by_day_end[self._day_end(now)] += tokens

    def admit(self, prompt: str, now: float, tokens: int = 0) -> Decision:
        """`tokens` is the most that the call can cost."""
        rules = self.behaviour
        while self._window and self._window[0] <= now - rules.window_seconds:
            self._window.popleft()
        if rules.day_calls is not None and self.calls_today(now) >= rules.day_calls:
            return Decision(Fault.DAY_SPENT, self._day_end(now))
        if len(self._window) >= rules.window_calls:
            return Decision(Fault.WINDOW_FULL, self._window[0] + rules.window_seconds)
        if over := self._over_a_token_limit(tokens, now):
            return over
        self._minute.append((now, tokens))
        self._window.append(now)
        insort(self._admitted, now)
        fault = self._injected_fault(prompt)
        names_a_reset = fault in (Fault.WINDOW_FULL, Fault.DAY_SPENT)
        return Decision(fault, now + rules.window_seconds if names_a_reset else None, bool(fault))

    def _over_a_token_limit(self, tokens: int, now: float) -> Decision | None:
        rules, day_end = self.behaviour, self._day_end(now)
        while self._minute and self._minute[0][0] <= now - 60:
            self._minute.popleft()
        if rules.day_tokens and self._tokens_by_day_end[day_end] + tokens > rules.day_tokens:
            return Decision(Fault.DAY_TOKENS_SPENT, day_end)
        if rules.minute_tokens and sum(n for _, n in self._minute) + tokens > rules.minute_tokens:
            return Decision(Fault.MINUTE_TOKENS_SPENT, (self._minute or [(now, 0)])[0][0] + 60)
        return None

    def _injected_fault(self, prompt: str) -> Fault | None:
        rules = self.behaviour
        if rules.outage:
            return rules.outage
        if self._script:
            return self._script.popleft()
        for text, fault in rules.poison.items():
            if text in prompt:
                return fault
        if self._random.random() < rules.fault_rate:
            return self._random.choice(rules.random_faults)
        return None

    def _day_end(self, now: float) -> float:
        # A real day ends at 00:00 UTC. A short one begins with the run, so that runs compare.
        length = self.behaviour.day_seconds
        origin = 0 if length == DAY else self.behaviour.days_from or self._started
        return origin + ((now - origin) // length + 1) * length
