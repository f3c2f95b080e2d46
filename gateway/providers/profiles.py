"""What has been learned about each model of one provider, kept across restarts."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, ConfigDict

from gateway.failure import Failure
from gateway.providers.dialects import Dialect
from gateway.providers.quotas import Quota, Unit
from gateway.settings import ProviderConfig
from gateway.storage.state import State

MAX_MODELS = 64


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


_NOTHING_KNOWN = Profile()


class Profiles:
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
        """The model that episodes get, and whose quota therefore sets an import's pace."""
        return self._fixed_model or self._learned.episode_model

    def note_model(self, model: str, for_episode: bool) -> None:
        if model != self.episode_model and (for_episode or not self.episode_model):
            self._learned.episode_model = model
            self._store()

    def of(self, model: str) -> Profile:
        return self._learned.models.get(model, _NOTHING_KNOWN)

    def update(self, model: str, **changes: Any) -> None:
        models = self._learned.models
        models[model] = models.pop(model, _NOTHING_KNOWN).model_copy(update=changes)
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
