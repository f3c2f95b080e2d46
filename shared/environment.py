"""How both programs read settings from the environment and `.env`, and how they find a gateway."""

import re
from contextlib import suppress
from ipaddress import ip_address
from pathlib import Path
from typing import Annotated, Any, Self, TypeVar
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    Field,
    SecretStr,
    ValidationError,
    field_validator,
    model_validator,
)
from pydantic_settings import BaseSettings, SettingsConfigDict

from shared.folders import FOLDERS, kept_secret

NEO4J_SCHEMES = ("bolt", "bolt+s", "bolt+ssc", "neo4j", "neo4j+s", "neo4j+ssc")
DAY = 86_400
LOOPBACK = "127.0.0.1"
GATEWAY_PORT = 8644
NO_TOKEN = "none"


class SetupError(Exception):
    """Something that the operator has to mend before a command can run."""


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def reachable(host: str) -> str:
    """Where to connect to a server that listens on `host`."""
    return {"0.0.0.0": LOOPBACK, "::": "::1"}.get(host, host)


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


def _host(host: str) -> str:
    if not re.fullmatch(r"[\w.:%-]+", host := host.strip("[]")):
        raise ValueError("must be a host name or an IP address")
    _address(http_url(host, 1), ("http",))
    return host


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
Host = Annotated[str, AfterValidator(_host)]
UserPath = Annotated[Path, AfterValidator(Path.expanduser)]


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


class ClientSettings(Environment):
    """What it takes to reach a running gateway."""

    gateway_host: Host = LOOPBACK
    gateway_port: Port = GATEWAY_PORT
    gateway_url: Url | None = None
    gateway_token: Token | None = None
    gateway_token_file: Path | None = None
    gateway_state_dir: UserPath = Field(default_factory=lambda: FOLDERS.user_state_path)

    @field_validator("gateway_port", mode="before")
    @classmethod
    def _not_from_kubernetes(cls, port: object) -> object:
        """It sets GATEWAY_PORT to a URL wherever a service is called `gateway`."""
        return GATEWAY_PORT if str(port).startswith("tcp://") else port

    @property
    def listening_at(self) -> str:
        return http_url(self.gateway_host, self.gateway_port)

    @property
    def gateway_address(self) -> str:
        return self.gateway_url or self.listening_at

    @property
    def token(self) -> str | None:
        """GATEWAY_TOKEN, or else the one that was made for the gateway at this address."""
        if self.gateway_token:
            given = self.gateway_token.get_secret_value()
            return None if given.lower() == NO_TOKEN else given
        with suppress(OSError):  # the gateway's 401 then says what is missing
            return self._made_token_file(self.gateway_address).read_text().strip()
        return None

    @property
    def is_open(self) -> bool:
        return bool(self.gateway_token) and not self.token

    def with_token(self, gateway: str) -> Self:
        """For a server. Without GATEWAY_TOKEN, one is made for the gateway at this URL."""
        if self.gateway_token:
            return self
        file = self._made_token_file(gateway)
        try:
            token = _fits_a_header(SecretStr(kept_secret(file)))
        except OSError as error:
            raise SetupError(f"GATEWAY_STATE_DIR: cannot keep {file}: {error.strerror}") from None
        except ValueError:
            raise SetupError(f"{file} is damaged. Delete it, and a new token is made.") from None
        return self.model_copy(update={"gateway_token": token})

    def _made_token_file(self, gateway: str) -> Path:
        """Named after the address, so that the token is sent to no other."""
        url = urlsplit(gateway)
        host = LOOPBACK if url.hostname == "localhost" else reachable(url.hostname or "")
        return self.gateway_state_dir / f"token-{host}-{url.port or 80}"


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
