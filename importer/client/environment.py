"""Where the gateway is and how to authenticate, from the environment or `.env`."""

import re
from ipaddress import ip_address
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from importer.client.gateway import Gateway
from importer.config import Config, describe_invalid, http_url
from importer.errors import UsageError


class _Environment(BaseSettings):
    model_config = SettingsConfigDict(
        env_file=".env", env_file_encoding="utf-8-sig", env_ignore_empty=True, extra="ignore"
    )

    GATEWAY_URL: Annotated[str, AfterValidator(http_url)] | None = None
    GATEWAY_HOST: str = "127.0.0.1"
    GATEWAY_PORT: str = "8644"  # checked only if used: Kubernetes puts a URL of its own there
    GATEWAY_TOKEN: SecretStr | None = None
    GATEWAY_TOKEN_FILE: Path | None = None

    def url(self) -> str:
        return self.GATEWAY_URL or _listening_at(self.GATEWAY_HOST, self.GATEWAY_PORT)

    def token(self) -> str:
        if self.GATEWAY_TOKEN:
            return self.GATEWAY_TOKEN.get_secret_value().strip()
        if self.GATEWAY_TOKEN_FILE:
            return self.GATEWAY_TOKEN_FILE.read_text(encoding="utf-8-sig").strip()
        return ""


def _listening_at(host: str, port: str) -> str:
    """The URL of a gateway that binds this address. A wildcard is reached over loopback."""
    host, port = host.strip().strip("[]"), port.strip()
    if not (port.isascii() and port.isdecimal() and 0 < int(port[:6]) < 2**16):
        raise UsageError("GATEWAY_PORT: must be a number from 1 to 65535")
    try:
        address = ip_address(host)
    except ValueError:
        if not re.fullmatch(r"[\w.-]+", host):
            raise UsageError("GATEWAY_HOST: must be a host name or an IP address") from None
        return f"http://{host}:{port}"
    if address.version == 6:
        return f"http://[{'::1' if address.is_unspecified else host}]:{port}"
    return f"http://{'127.0.0.1' if address.is_unspecified else host}:{port}"


def connect(config: Config) -> Gateway:
    try:
        environment = _Environment()
        token = environment.token()
    except ValidationError as error:
        raise UsageError(describe_invalid(error)) from None
    except OSError as error:
        raise UsageError(f"GATEWAY_TOKEN_FILE or .env: {error}") from None
    except UnicodeDecodeError:
        raise UsageError("GATEWAY_TOKEN_FILE or .env: not UTF-8; save it as UTF-8") from None
    if not (token.isascii() and token.isprintable()):
        raise UsageError("GATEWAY_TOKEN: must be one line of ASCII characters")
    return Gateway(config.graphiti_url or environment.url(), token)
