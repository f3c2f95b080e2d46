"""The settings of `graphiti-gateway graphiti`. The provider's key is not among them."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from gateway.common.folders import state_dir
from gateway.settings import ModelSettings, Neo4jSettings, Port, Token, Url, is_loopback


def is_provider_key(variable: str) -> bool:
    return variable.upper().removesuffix("_FILE") in ("PROVIDER_API_KEY", "OPENROUTER_API_KEY")


class ServiceSettings(ModelSettings, Neo4jSettings):
    graphiti_host: str = "127.0.0.1"
    graphiti_port: Port = 8645
    extraction: Literal["lean", "graphiti"] = "lean"
    extract_chars: int = Field(default=12_000, ge=100)
    graphiti_state_dir: Annotated[Path, AfterValidator(Path.expanduser)] = Field(
        default_factory=lambda: state_dir() / "graphiti"
    )
    episode_context: Literal["same_note", "recent_episodes"] = "same_note"
    embed_model: str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    embed_base_url: Url | None = None
    embed_api_key: Token | None = None
    embed_api_key_file: Path | None = None

    @property
    def needs_model(self) -> bool:
        return True

    @property
    def provider_door(self) -> str:
        return f"{self.gateway_address}/v1"

    @property
    def embed_key(self) -> str | None:
        """Through the gateway, embeddings need only its token; it adds the provider's key."""
        if self.embed_api_key:
            return self.embed_api_key.get_secret_value()
        return self.token if self.embed_base_url == self.provider_door else None

    @model_validator(mode="after")
    def _is_safe_to_start(self) -> Self:
        if not self.model_name and self.needs_model:
            raise ValueError(
                "MODEL_NAME is empty. Set it to the id of a chat model in your provider's list, "
                "one that supports structured output. OpenRouter's free ones end in ':free'"
            )
        if not self.gateway_token and not is_loopback(self.graphiti_host):
            raise ValueError("GATEWAY_TOKEN must be set when GRAPHITI_HOST is not loopback")
        return self
