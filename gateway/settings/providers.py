"""One provider's settings, and `PROVIDERS_FILE`, which lists several."""

import json
import os
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from dotenv import dotenv_values
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    JsonValue,
    SecretStr,
    ValidationError,
)

from gateway.common.redaction import excerpt
from shared.environment import DAY, Token, Url, read_text

DEFAULT_PROVIDER = "default"
ANY_FREE_MODEL = "gateway/free"  # a call that names this leaves the choice to the gateway
_NAME = r"[A-Za-z0-9][A-Za-z0-9_.-]{0,63}"  # it goes into a header and a metric's label
_NO_KEY_HERE = "the file must not hold the key itself; use api_key_env or api_key_file"


def _name(name: str) -> str:
    if not re.fullmatch(_NAME, name):
        raise ValueError(
            "must be 1 to 64 of the letters a to z and A to Z, digits, and (not first) . - or _"
        )
    return name


def is_openrouter(url: str) -> bool:
    return f".{urlsplit(url).hostname}".endswith(".openrouter.ai")


def pace_of(window_seconds: float) -> float:
    """What the first wait of a pause or breaker is multiplied by: a short window shortens it."""
    return min(window_seconds / 60, 1)


def _adds_to_a_request(body: dict[str, JsonValue]) -> dict[str, JsonValue]:
    if taken := body.keys() & {"messages", "input", "stream"}:
        raise ValueError(f"must not set {min(taken)}, which is the caller's")
    json.dumps(body, allow_nan=False)
    return body


Count = Annotated[int, Field(ge=1, lt=2**53)]
Concurrency = Annotated[int, Field(ge=1, le=100)]
WindowSeconds = Annotated[float, Field(ge=0.01, le=DAY)]
ExtraBody = Annotated[dict[str, JsonValue], AfterValidator(_adds_to_a_request)]
ExtraBodyText = Annotated[
    ExtraBody, BeforeValidator(lambda given: json.loads(given) if isinstance(given, str) else given)
]


class _Entry(BaseModel):
    """A `[[provider]]` table. The limits that it leaves out come from `LIMIT_*`."""

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, hide_input_in_errors=True)

    name: Annotated[str, AfterValidator(_name)]
    base_url: Url
    api_key_env: str | None = None
    api_key_file: str | None = None
    model: str | None = Field(default=None, min_length=1)
    calls: Count
    window_seconds: WindowSeconds
    concurrency: Concurrency
    calls_per_day: Count | None = None
    tokens_per_minute: Count | None = None
    tokens_per_day: Count | None = None
    max_output_tokens: Count | None = None
    structured_output: Literal["json_schema", "json_object"] = "json_schema"
    extra_body: ExtraBody = {}


class ProviderConfig(_Entry):
    key: Token | Annotated[SecretStr, Field(max_length=0)]  # empty only under `up`
    reserve_per_day: int
    timeout_seconds: float

    @property
    def pace(self) -> float:
        return pace_of(self.window_seconds)

    @property
    def is_from_file(self) -> bool:
        return bool(self.api_key_env or self.api_key_file)

    def setting(self, key: str, variable: str) -> str:
        """What the operator calls a setting: a key in the file, or else an environment variable."""
        return f"the {key} of provider {self.name}" if self.is_from_file else variable


def read_providers(path: Path, shared: Mapping[str, Any]) -> tuple[ProviderConfig, ...]:
    """Raises a ValueError with a line for each mistake. No line shows a value."""
    try:
        document = tomllib.loads(read_text(path, "PROVIDERS_FILE"))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise ValueError(f"PROVIDERS_FILE is not valid TOML: {excerpt(str(error))}") from None
    tables = document.pop("provider", None)
    if document:
        raise ValueError(f"PROVIDERS_FILE: {excerpt(min(document))}: belongs under a [[provider]]")
    if not tables or not isinstance(tables, list) or not all(isinstance(t, dict) for t in tables):
        raise ValueError("PROVIDERS_FILE must hold at least one [[provider]]")
    providers: list[ProviderConfig] = []
    mistakes = []
    for number, table in enumerate(tables, start=1):
        name = table.get("name")
        entry = name if isinstance(name, str) and re.fullmatch(_NAME, name) else f"number {number}"
        try:
            providers.append(_distinct(_provider(table, shared, path.parent), providers))
        except ValueError as error:
            mistakes += [f"PROVIDERS_FILE: provider {entry}: {said}" for said in _problems(error)]
    if mistakes:
        raise ValueError("\n".join(mistakes))
    return tuple(providers)


def _problems(error: ValueError) -> list[str]:
    if not isinstance(error, ValidationError):
        return [str(error)]
    return [excerpt(f"{problem['loc'][0]}: {problem['msg']}") for problem in error.errors()]


def _provider(table: dict[str, Any], shared: Mapping[str, Any], folder: Path) -> ProviderConfig:
    if "api_key" in table:
        raise ValueError(f"api_key: {_NO_KEY_HERE}")
    defaults = {name: value for name, value in shared.items() if name in _Entry.model_fields}
    entry = _Entry.model_validate(defaults | table)
    if entry.api_key_env and not entry.api_key_file:
        source, key = "api_key_env", _key_in_variable(entry.api_key_env)
    elif entry.api_key_file and not entry.api_key_env:
        source = "api_key_file"
        key = read_text(folder / Path(entry.api_key_file).expanduser(), source).strip()
    else:
        raise ValueError("set either api_key_env or api_key_file")
    try:
        return ProviderConfig.model_validate({**shared, **dict(entry), "key": SecretStr(key)})
    except ValidationError:
        raise ValueError(f"{source}: the key must be one word of printable ASCII") from None


def _key_in_variable(name: str) -> str:
    """Read like every other secret: from the environment, `.env`, or the file in `NAME_FILE`."""
    dotenv = dotenv_values(".env", encoding="utf-8-sig")

    def value(variable: str) -> str:
        return (os.environ.get(variable) or dotenv.get(variable) or "").strip()

    if key := value(name):
        return key
    if file := value(f"{name}_FILE"):
        return read_text(Path(file).expanduser(), f"api_key_env: {name}_FILE").strip()
    # Anything that does not look like a variable's name may be the key, and is not shown.
    if re.fullmatch(r"[A-Z][A-Z0-9]{0,19}(_[A-Z0-9]{1,20})*", name):
        raise ValueError(f"api_key_env: {name} is empty. If no key is needed, set it to 'none'")
    raise ValueError(f"api_key_env: names no variable that is set; {_NO_KEY_HERE}")


def _distinct(new: ProviderConfig, earlier: list[ProviderConfig]) -> ProviderConfig:
    if any(new.name == other.name for other in earlier):
        raise ValueError("name: is used twice")
    for other in earlier:
        if (new.base_url, new.model) == (other.base_url, other.model) and new.key != other.key:
            raise ValueError(
                f"base_url and model: are those of {other.name}. "
                "Rotating keys to get round one provider's limit is not supported"
            )
    return new
