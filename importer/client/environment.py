"""Where the gateway is and how to authenticate, from the environment or `.env`."""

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

    GATEWAY_URL: Annotated[str, AfterValidator(http_url)] = "http://127.0.0.1:8644"
    GATEWAY_TOKEN: SecretStr | None = None
    GATEWAY_TOKEN_FILE: Path | None = None

    def token(self) -> str:
        if self.GATEWAY_TOKEN:
            return self.GATEWAY_TOKEN.get_secret_value().strip()
        if self.GATEWAY_TOKEN_FILE:
            return self.GATEWAY_TOKEN_FILE.read_text(encoding="utf-8-sig").strip()
        return ""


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
    return Gateway(config.graphiti_url or environment.GATEWAY_URL, token)
