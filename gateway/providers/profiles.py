"""What has been learned about each model of one provider: its dialect, and its quota for a day."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel, ConfigDict

from gateway.failure import Failure
from gateway.providers.classify.outcomes import QUOTA_WAIT_SECONDS
from gateway.providers.classify.replies import ProviderError
from gateway.providers.dialects import Dialect
from gateway.settings import DAY, ProviderConfig
from gateway.storage.state import State

Unit = Literal["calls", "tokens"]
UsedSince = Callable[[float], int]  # how much of a quota we have used since that moment
MAX_MODELS = 64

_DAILY = re.compile(r"per.?day|daily|\b[rt]pd\b")
_OF_TOKENS = re.compile(r"tokens.{0,12}per.?day|daily token|\btpd\b")
_STATED = re.compile(r"\blimit:? (?:of )?([0-9]{1,12})\b(?![.,][0-9])")


class Allowance(NamedTuple):
    """A day's limit, and what is left of it now."""

    limit: int
    left: int
    renews_at: float | None


class Quota(BaseModel):
    """As the provider has stated it, or as its refusal has shown it."""

    model_config = ConfigDict(frozen=True)

    limit: int
    left: int  # as of `seen_at`
    seen_at: float
    renews_at: float | None
    is_stated: bool = True  # or else it is our count, which misses what others sent with the key

    def day_began(self, now: float) -> float:
        if self.renews_at is None:
            return now - DAY
        return self.renews_at + (now - self.renews_at) // DAY * DAY

    def at(self, now: float, used_since: UsedSince) -> Allowance | None:
        """None once the provider has answered more than the limit, which must have been raised."""
        began = self.day_began(now)
        left, used_unseen = self.limit - used_since(began), used_since(self.seen_at)
        if left < 0 and used_unseen:
            return None
        if self.renews_at is not None and began <= self.seen_at:
            if used_unseen > self.left:  # others may use the key too, which our count misses
                return None
            left = self.left - used_unseen
        renews_at = None if self.renews_at is None else began + DAY
        return Allowance(self.limit, max(0, left), renews_at)


def spent_quota(
    before: Quota | None, stated: int | None, used_since: UsedSince, now: float, wait: float | None
) -> Quota | None:
    """The quota as a refusal shows it. If that states no limit, our count of the day stands in."""
    renews_at = None if wait is None else now + min(wait, DAY)
    began = (renews_at or now) - DAY
    if before and before.renews_at and before.renews_at <= now:
        began = max(began, before.day_began(now))
    if not (limit := stated or max(used_since(began), before.limit if before else 0)):
        return None
    is_stated = bool(stated or (before and before.is_stated and before.limit == limit))
    return Quota(limit=limit, left=0, seen_at=now, renews_at=renews_at, is_stated=is_stated)


def spent_unit(error: ProviderError, wait: float | None) -> Unit | None:
    """What a refusal for quota says that the day has run out of. None: credit, or a month's cap."""
    ends_within_a_day = wait is not None and QUOTA_WAIT_SECONDS <= wait <= DAY + 3600
    if error.status == 402 or not (_DAILY.search(error.text) or ends_within_a_day):
        return None
    return "tokens" if _OF_TOKENS.search(error.text) else "calls"


def stated_limit(error: ProviderError, headers: Mapping[str, str], unit: Unit) -> int | None:
    fields = {**dict(error.fields), **headers}
    suffix = "requests" if unit == "calls" else "tokens"
    is_spent = fields.get(f"x-ratelimit-remaining-{suffix}") == "0"
    in_text = _STATED.search(error.text) if error.status == 429 else None
    figures = (
        _googles_day_figure(error),
        in_text and in_text[1],
        fields.get(f"x-ratelimit-limit-{suffix}-day"),
        fields.get(f"x-ratelimit-limit-{suffix}") if is_spent else None,
        fields.get("x-ratelimit-limit") if unit == "calls" else None,
    )
    return next((int(n) for n in figures if n and re.fullmatch("[1-9][0-9]{0,11}", n)), None)


def _googles_day_figure(error: ProviderError) -> str | None:
    """It lists every quota that is spent, each with its id and then its value."""
    is_daily = False
    for key, value in error.fields:
        if key == "quotaid":
            is_daily = "PerDay" in value
        elif key == "quotavalue" and is_daily:
            return value
    return None


@dataclass(frozen=True)
class Statements:
    """Of all that a model has extracted."""

    kept: int = 0
    dropped: int = 0


class Profile(BaseModel):
    model_config = ConfigDict(frozen=True)

    dialect: Dialect = Dialect()
    quotas: dict[Unit, Quota] = {}
    statements: Statements = Statements()
    cut_off_at: int | None = None  # tokens, if it stops below the budget without saying so


class _Learned(BaseModel):
    base_url: str
    episode_model: str = ""
    models: dict[str, Profile] = {}


class Profiles:
    """Kept across restarts."""

    def __init__(self, config: ProviderConfig, state: State) -> None:
        self._state = state
        self._fact = f"learned:{config.name}"
        self._fixed_model = config.model
        stored = state.get(self._fact)
        is_same_provider = stored and stored["base_url"] == config.base_url
        self._learned = _Learned.model_validate(
            stored if is_same_provider else {"base_url": config.base_url}
        )

    @property
    def episode_model(self) -> str:
        """The model that episodes ask for, and whose quota therefore sets an import's pace."""
        return self._fixed_model or self._learned.episode_model

    def note_episode_model(self, model: str) -> None:
        if not self._fixed_model and model != self.episode_model:
            self._learned.episode_model = model
            self._store()

    def of(self, model: str) -> Profile:
        return self._learned.models.get(model) or Profile()

    def update(self, model: str, **changes: Any) -> None:
        models = self._learned.models
        models[model] = models.pop(model, Profile()).model_copy(update=changes)
        if len(models) > MAX_MODELS:
            del models[next(iter(models))]
        self._store()

    def count_statements(self, model: str, kept: int, dropped: int) -> None:
        if kept or dropped:
            before = self.of(model).statements
            self.update(model, statements=Statements(before.kept + kept, before.dropped + dropped))

    def start_over(self, now: float) -> None:
        """The account may have changed: learn its dialects anew, and take its day as renewed."""
        for model, profile in list(self._learned.models.items()):
            renewed = {
                unit: quota.model_copy(update={"left": quota.limit, "seen_at": now})
                for unit, quota in profile.quotas.items()
            }
            self.update(model, dialect=Dialect(), cut_off_at=None, quotas=renewed)

    def _store(self) -> None:
        with suppress(Failure):  # if the state file is faulty, nothing is sent anyway
            self._state.put(self._fact, self._learned.model_dump(mode="json"))
