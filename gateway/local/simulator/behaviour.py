"""How the simulated provider is told to behave, and what it therefore does with the next call."""

from collections import Counter, deque
from dataclasses import dataclass
from enum import StrEnum
from random import Random
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from gateway.settings import DAY


class Fault(StrEnum):
    """Grouped by the class that the gateway should give them."""

    # rate_limited
    WINDOW_FULL = "window_full"
    UPSTREAM_LIMITED = "upstream_limited"
    LIMITED_INSIDE_200 = "limited_inside_200"
    # quota_exhausted
    DAY_SPENT = "day_spent"
    NO_CREDIT = "no_credit"
    # auth
    BAD_KEY = "bad_key"
    # misconfigured
    NO_SUCH_MODEL = "no_such_model"
    # unavailable
    BAD_GATEWAY = "bad_gateway"
    ONLY_PADDING = "only_padding"
    HANG = "hang"
    # rejected
    MODERATED = "moderated"
    TOO_LARGE = "too_large"
    # bad_output
    EMPTY = "empty"
    CUT_OFF = "cut_off"
    OFF_SCHEMA = "off_schema"
    # ok
    FENCED = "fenced"


class Behaviour(BaseModel):
    """`POST /control` changes any of these while the simulator runs."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    key: str = "sk-or-v1-simulated-0123456789abcdef"
    window_calls: int = Field(default=16, ge=1)
    window_seconds: float = Field(default=60, gt=0)
    day_calls: int | None = Field(default=None, ge=0)
    day_seconds: float = Field(default=DAY, gt=0)
    latency_seconds: float = Field(default=0, ge=0)
    log_prompts: bool = False

    outage: Fault | None = None
    """Every call gets this fault until it is set back to null."""
    script: tuple[Fault | None, ...] = ()
    """What the next calls get, one entry each; null is a good answer."""
    poison: dict[str, Fault] = {}
    """A prompt that holds one of these texts always gets that fault."""
    fault_rate: float = Field(default=0, ge=0, le=1)
    random_faults: tuple[Fault, ...] = Field(
        default=tuple(fault for fault in Fault if fault is not Fault.HANG), min_length=1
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
        self._calls_by_day_end: Counter[float] = Counter()
        self._script = deque(behaviour.script)
        self._random = Random(behaviour.seed)

    def change(self, fields: dict[str, Any]) -> None:
        self.behaviour = Behaviour.model_validate({**self.behaviour.model_dump(), **fields})
        if "script" in fields:
            self._script = deque(self.behaviour.script)
        if "seed" in fields:
            self._random.seed(self.behaviour.seed)

    def calls_today(self, now: float) -> int:
        return self._calls_by_day_end[self._day_end(now)]

    def admit(self, prompt: str, now: float) -> Decision:
        rules = self.behaviour
        while self._window and self._window[0] <= now - rules.window_seconds:
            self._window.popleft()
        if rules.day_calls is not None and self.calls_today(now) >= rules.day_calls:
            return Decision(Fault.DAY_SPENT, self._day_end(now))
        if len(self._window) >= rules.window_calls:
            return Decision(Fault.WINDOW_FULL, self._window[0] + rules.window_seconds)
        self._window.append(now)
        self._calls_by_day_end[self._day_end(now)] += 1
        fault = self._injected_fault(prompt)
        names_a_reset = fault in (Fault.WINDOW_FULL, Fault.DAY_SPENT)
        return Decision(fault, now + rules.window_seconds if names_a_reset else None, bool(fault))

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
        origin = 0 if length == DAY else self._started
        return origin + ((now - origin) // length + 1) * length
