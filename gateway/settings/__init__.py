"""Settings, read from the environment and `.env`, and checked before anything starts."""

import re
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import BeforeValidator, Field, SecretStr, model_validator
from pydantic_settings import NoDecode
from starlette.routing import compile_path

from gateway.settings.providers import (
    ANY_FREE_MODEL,
    DEFAULT_PROVIDER,
    Concurrency,
    Count,
    ExtraBodyText,
    ProviderConfig,
    WindowSeconds,
    is_openrouter,
    pace_of,
    read_providers,
)
from shared.environment import (
    DAY,
    ClientSettings,
    Environment,
    Neo4jUri,
    Port,
    Seconds,
    SetupError,
    Token,
    Url,
    UserPath,
    http_url,
    is_loopback,
    load,
    reachable,
)
from shared.folders import FOLDERS

__all__ = [
    "ANY_FREE_MODEL",
    "DAY",
    "DEFAULT_PROVIDER",
    "ClientSettings",
    "Environment",
    "ModelSettings",
    "Neo4jSettings",
    "Port",
    "ProviderConfig",
    "Settings",
    "SettingsWithoutKey",
    "SetupError",
    "Token",
    "Url",
    "http_url",
    "is_loopback",
    "load",
    "reachable",
]


def _routes(text: str) -> frozenset[tuple[str, str]]:
    routes = set()
    for entry in filter(None, map(str.strip, text.split(","))):
        if not (route := re.fullmatch(r"([A-Za-z]+)\s+((?:/(?:[\w.~-]*|\{\w+\}))+)", entry)):
            raise ValueError("must look like 'POST /search, GET /entity-edge/{uuid}'")
        compile_path(route[2])  # refuses a parameter that is named twice
        routes.add((route[1].upper(), route[2]))
    return frozenset(routes)


Routes = Annotated[frozenset[tuple[str, str]], NoDecode, BeforeValidator(_routes)]


class Neo4jSettings(Environment):
    neo4j_uri: Neo4jUri = "bolt://127.0.0.1:7687"
    neo4j_user: str = "neo4j"
    neo4j_password: SecretStr | None = None
    neo4j_password_file: Path | None = None
    neo4j_database: str = "neo4j"


class ModelSettings(ClientSettings):
    """How the bundled service asks the model, and so how `ask` and `doctor` do."""

    model_name: str = ""
    structured_output: Literal["json_schema", "json_object"] = "json_schema"
    max_output_tokens: int = Field(default=16_384, ge=1)

    @property
    def model(self) -> str:
        return self.model_name or ANY_FREE_MODEL


class Settings(ModelSettings, Neo4jSettings):
    """The settings of `graphiti-gateway serve`."""

    needs_key: ClassVar[bool] = True

    graphiti_url: Url = "http://127.0.0.1:8645"
    providers_file: UserPath | None = None
    provider_base_url: Url = "https://openrouter.ai/api/v1"
    provider_api_key: Token | None = None
    provider_api_key_file: Path | None = None
    openrouter_api_key: Token | None = None
    openrouter_api_key_file: Path | None = None
    provider_extra_body: Annotated[ExtraBodyText, NoDecode] = Field(default_factory=dict)
    limit_calls: Count = 12
    limit_window_seconds: WindowSeconds = 60
    limit_concurrency: Concurrency = 1
    limit_calls_per_day: Count | None = None
    limit_reserve_per_day: int = Field(default=0, ge=0)
    max_hold_seconds: float = Field(default=120, ge=0, le=DAY)
    call_timeout_seconds: Seconds = 300
    episode_timeout_seconds: Seconds = 3600
    settle_seconds: float = Field(default=120, ge=0, le=DAY)
    pass_routes: Routes = "POST /search"  # type: ignore[assignment]
    pack_size: int = Field(default=1, ge=1, le=50)

    @property
    def api_key(self) -> str:
        """The key of the provider `default`."""
        stand_in = self.openrouter_api_key if is_openrouter(self.provider_base_url) else None
        key = self.provider_api_key or stand_in
        return key.get_secret_value() if key else ""

    @cached_property
    def providers(self) -> tuple[ProviderConfig, ...]:
        """The pool, in the order of preference."""
        shared: dict[str, Any] = {
            "calls": self.limit_calls,
            "window_seconds": self.limit_window_seconds,
            "concurrency": self.limit_concurrency,
            "calls_per_day": self.limit_calls_per_day,
            "reserve_per_day": self.limit_reserve_per_day,
            "timeout_seconds": self.call_timeout_seconds,
        }
        if self.providers_file:
            return read_providers(self.providers_file, shared)
        if not self.api_key and self.needs_key:
            also = " (or OPENROUTER_API_KEY)" if is_openrouter(self.provider_base_url) else ""
            raise ValueError(
                f"PROVIDER_API_KEY{also} is empty; set it, or PROVIDER_API_KEY_FILE. "
                "If the provider wants no key, set it to 'none'"
            )
        default = ProviderConfig(
            name=DEFAULT_PROVIDER,
            base_url=self.provider_base_url,
            key=SecretStr(self.api_key),
            extra_body=self.provider_extra_body,
            **shared,
        )
        return (default,)

    @property
    def has_key(self) -> bool:
        return bool(self.api_keys)

    @property
    def api_keys(self) -> list[str]:
        return [provider.key.get_secret_value() for provider in self.providers if provider.key]

    @property
    def key_variables(self) -> frozenset[str]:
        """The environment variables that PROVIDERS_FILE takes keys from."""
        names = filter(None, (provider.api_key_env for provider in self.providers))
        return frozenset(name + ending for name in names for ending in ("", "_FILE"))

    def secrets(self) -> list[str]:
        return [*super().secrets(), *self.api_keys]

    @property
    def pace(self) -> float:
        return pace_of(self.limit_window_seconds)

    @model_validator(mode="after")
    def _is_safe_to_start(self) -> Self:
        caps = [provider.calls_per_day for provider in self.providers]
        if all(cap and cap <= self.limit_reserve_per_day for cap in caps):
            raise ValueError("LIMIT_RESERVE_PER_DAY leaves episodes none of the day's calls")
        if self.providers_file and self.provider_extra_body:
            raise ValueError("PROVIDER_EXTRA_BODY does not apply to PROVIDERS_FILE; use extra_body")
        if self.is_open and not is_loopback(self.gateway_host):
            raise ValueError("GATEWAY_TOKEN cannot be none when GATEWAY_HOST is not loopback")
        return self


class SettingsWithoutKey(Settings):
    """For the gateway of an `up` that has no key yet. It serves search, and calls no provider."""

    needs_key: ClassVar[bool] = False


class StackSettings(Settings):
    """Where `up` puts the programs that it starts, which is where `doctor` looks for them."""

    gateway_data_dir: UserPath = Field(default_factory=lambda: FOLDERS.user_data_path)
    graphiti_host: str = "127.0.0.1"
    graphiti_port: Port = 8645
    neo4j_port: Port = 7687

    @property
    def folder(self) -> Path:
        """One level down, since the data folder itself may be where the user keeps `.env`."""
        return self.gateway_data_dir.absolute() / "up"

    @property
    def runs_neo4j(self) -> bool:
        return "neo4j_uri" not in self.model_fields_set

    @property
    def made_password_file(self) -> Path:
        return self.folder / "neo4j-password"

    def wired(self) -> Self:
        """With the addresses and the password that follow from the other settings."""
        implied: dict[str, object] = {}
        if "graphiti_url" not in self.model_fields_set:
            implied["graphiti_url"] = http_url(self.graphiti_host, self.graphiti_port)
        if self.runs_neo4j:
            implied["neo4j_uri"] = f"bolt://127.0.0.1:{self.neo4j_port}"
            if not self.neo4j_password and self.made_password_file.is_file():
                implied["neo4j_password"] = SecretStr(self.made_password_file.read_text().strip())
        return self.model_copy(update=implied)
