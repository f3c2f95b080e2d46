"""What the simulated provider does to an import. Times are in windows, which stand for minutes."""

from dataclasses import dataclass

from simulator.behaviour import Behaviour, Fault

PROVIDER_CALLS = 16
OUR_CALLS = 12
ANSWER_MINUTES = 1 / 60
DAY_CALLS = 50
# The quota lasts four minutes. The rest is a night that is longer than any retry of one call.
DAY_MINUTES = 7
GIVE_UP_MINUTES = 150
PASSING_FAULTS = (
    Fault.UPSTREAM_LIMITED,
    Fault.LIMITED_INSIDE_200,
    Fault.BAD_GATEWAY,
    Fault.ONLY_PADDING,
    Fault.EMPTY,
    Fault.CUT_OFF,
    Fault.OFF_SCHEMA,
)


@dataclass(frozen=True)
class Scenario:
    name: str
    day_calls: int | None = None
    fault_rate: float = 0
    hold_minutes: float = 2
    lean_only: bool = False

    def provider(self, window: float, *, log_prompts: bool) -> Behaviour:
        return Behaviour(
            window_calls=PROVIDER_CALLS,
            window_seconds=window,
            latency_seconds=ANSWER_MINUTES * window,
            day_calls=self.day_calls,
            day_seconds=DAY_MINUTES * window,
            fault_rate=self.fault_rate,
            random_faults=PASSING_FAULTS,
            log_prompts=log_prompts,
        )


MINUTE_LIMIT = Scenario("minute limit")
# No call can be held through a real night, so none is held through a short one.
DAY_QUOTA = Scenario("day quota", day_calls=DAY_CALLS, hold_minutes=0.01)
# Lean extraction is done before the usual quota is. The others would need weeks of this one.
SMALL_QUOTA = Scenario("small day quota", day_calls=10, hold_minutes=0.01, lean_only=True)
FAULTS = Scenario("10% faults", fault_rate=0.1)
SCENARIOS = {"minute": MINUTE_LIMIT, "day": DAY_QUOTA, "small-day": SMALL_QUOTA, "faults": FAULTS}
