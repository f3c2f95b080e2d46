"""Where `up` puts the programs that it starts, which is also where `doctor` looks for them."""

from pathlib import Path
from typing import Annotated, Self

from pydantic import AfterValidator, Field, SecretStr

from gateway.common.folders import data_dir
from gateway.settings import Port, Settings, http_url


class StackSettings(Settings):
    gateway_data_dir: Annotated[Path, AfterValidator(Path.expanduser)] = Field(
        default_factory=data_dir
    )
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
