"""How settings are read from the environment and `.env`, and the kinds of value they take."""

import re
from ipaddress import ip_address
from pathlib import Path
from typing import Annotated, Any, TypeVar
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, SecretStr, ValidationError, model_validator
from pydantic.functional_validators import BeforeValidator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict
from starlette.routing import compile_path

NEO4J_SCHEMES = ("bolt", "bolt+s", "bolt+ssc", "neo4j", "neo4j+s", "neo4j+ssc")
DAY = 86_400


class SetupError(Exception):
    """Something that the operator has to mend before a command can run."""


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def reachable(host: str) -> str:
    """Where to connect to a server that listens on `host`."""
    return {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)


def http_url(host: str, port: int) -> str:
    host = reachable(host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _address(url: str, schemes: tuple[str, ...]) -> str:
    try:
        parts = urlsplit(url)
        is_sound = parts.scheme in schemes and parts.hostname and parts.port != 0
    except ValueError:  # its message quotes the value
        is_sound = False
    if not is_sound or not url.isprintable() or " " in url:
        raise ValueError(f"must be an address such as {schemes[0]}://host:port")
    if parts.username or parts.password or parts.query or parts.fragment:
        raise ValueError("must not hold a user, a password or a query")
    return url.rstrip("/")


def _fits_a_header(secret: SecretStr) -> SecretStr:
    if not re.fullmatch(r"[!-~]+", secret.get_secret_value()):
        raise ValueError("must be one word of printable ASCII")
    return secret


def _routes(text: str) -> frozenset[tuple[str, str]]:
    routes = set()
    for entry in filter(None, map(str.strip, text.split(","))):
        if not (route := re.fullmatch(r"([A-Za-z]+)\s+((?:/(?:[\w.~-]*|\{\w+\}))+)", entry)):
            raise ValueError("must look like 'POST /search, GET /entity-edge/{uuid}'")
        compile_path(route[2])  # refuses a parameter that is named twice
        routes.add((route[1].upper(), route[2]))
    return frozenset(routes)


def read_text(path: Path, setting: str) -> str:
    """The text of the file that a setting names."""
    try:
        text = path.read_text("utf-8-sig")
    except (OSError, ValueError) as error:
        # Not the path: it may be the secret itself, put into the wrong variable.
        reason = error.strerror if isinstance(error, OSError) else "not UTF-8 text"
        raise ValueError(f"{setting} cannot be read: {reason}") from None
    if not text.strip():
        raise ValueError(f"{setting} names an empty file")
    return text


Url = Annotated[str, AfterValidator(lambda url: _address(url, ("http", "https")))]
Neo4jUri = Annotated[str, AfterValidator(lambda uri: _address(uri, NEO4J_SCHEMES))]
Port = Annotated[int, Field(ge=1, le=65_535)]
Seconds = Annotated[float, Field(gt=0, le=DAY)]
Token = Annotated[SecretStr, AfterValidator(_fits_a_header)]
Routes = Annotated[frozenset[tuple[str, str]], NoDecode, BeforeValidator(_routes)]


class Environment(BaseSettings):
    """How settings are read: an empty one is unset, and `NAME_FILE` supplies the secret `NAME`."""

    model_config = SettingsConfigDict(
        env_file=".env",
        env_file_encoding="utf-8-sig",
        env_ignore_empty=True,
        extra="ignore",
        frozen=True,
        hide_input_in_errors=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _read_secret_files(cls, given: dict[str, Any]) -> dict[str, Any]:
        values = {k: v.strip() if isinstance(v, str) else v for k, v in given.items()}
        for field in cls.model_fields:
            if not (path := values.get(f"{field}_file")):
                continue
            name = field.upper()
            if values.get(field):
                raise ValueError(f"{name} and {name}_FILE are both set; keep one")
            values[field] = read_text(Path(path).expanduser(), f"{name}_FILE").strip()
        return {name: value for name, value in values.items() if value != ""}

    def secrets(self) -> list[str]:
        return [value.get_secret_value() for _, value in self if isinstance(value, SecretStr)]


AnySettings = TypeVar("AnySettings", bound=Environment)


def load(kind: type[AnySettings], env_file: str | None = ".env") -> AnySettings:
    """Read settings, or name each bad one without showing its value."""
    try:
        return kind(_env_file=env_file)
    except ValidationError as error:
        problems = [
            ": ".join(
                [*(str(name).upper() for name in problem["loc"][:1]), problem["msg"]]
            ).replace("Value error, ", "")
            for problem in error.errors()
        ]
        raise SetupError("\n".join(problems)) from None
    except UnicodeError:
        raise SetupError(".env is not UTF-8 text; save it as UTF-8") from None
    except OSError as error:
        raise SetupError(f".env cannot be read: {error.strerror}") from None
