"""The settings of `graphiti-gateway graphiti`. The provider's key is not among them."""

from pathlib import Path
from typing import Literal, Self
from urllib.parse import urlsplit

from pydantic import Field, model_validator

from gateway.settings import ModelSettings, Neo4jSettings, Port, Token, Url, is_loopback
from shared.environment import UserPath
from shared.folders import FOLDERS

STARTING = "Starting."  # the reason in /health until the service is ready or has met a fault


def is_provider_key(variable: str) -> bool:
    return variable.upper().removesuffix("_FILE") in ("PROVIDER_API_KEY", "OPENROUTER_API_KEY")


class ServiceSettings(ModelSettings, Neo4jSettings):
    graphiti_host: str = "127.0.0.1"
    graphiti_port: Port = 8645
    extraction: Literal["lean", "graphiti"] = "lean"
    extract_chars: int = Field(default=12_000, ge=100)
    graphiti_state_dir: UserPath = Field(
        default_factory=lambda: FOLDERS.user_state_path / "graphiti"
    )
    episode_context: Literal["same_note", "recent_episodes"] = "same_note"
    embed_model: str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    embed_base_url: Url | None = None
    embed_api_key: Token | None = None
    embed_api_key_file: Path | None = None

    @property
    def provider_door(self) -> str:
        return f"{self.gateway_address}/v1"

    @property
    def embed_key(self) -> str | None:
        """Through the gateway, embeddings need only its token; it adds the provider's key."""
        if self.embed_api_key:
            return self.embed_api_key.get_secret_value()
        return self.token if self.embed_base_url == self.provider_door else None

    @property
    def embeds_locally(self) -> bool:
        """The gateway is on loopback too, by whichever name, but it forwards to a provider."""
        if not self.embed_base_url:
            return True
        url = urlsplit(self.embed_base_url)
        is_gateway = url.port in (self.gateway_port, urlsplit(self.gateway_address).port)
        return is_loopback(url.hostname or "") and not is_gateway

    @model_validator(mode="after")
    def _is_safe_to_start(self) -> Self:
        if self.is_open and not is_loopback(self.graphiti_host):
            raise ValueError("GATEWAY_TOKEN cannot be none when GRAPHITI_HOST is not loopback")
        return self
