"""What an importer must know even after losing its queue: whose a group is, and what stays out."""

from typing import Any

from pydantic import BaseModel, Field

from gateway.storage.state import State


class Claim(BaseModel):
    group_id: str = Field(min_length=1, max_length=200)
    vault_id: str = Field(max_length=200)
    folder: str = Field(max_length=4096)


class Vaults:
    def __init__(self, state: State) -> None:
        self._state = state

    def describe(self) -> dict[str, Any]:
        return {
            "claims": self._state.get("vaults") or {},
            "tombstones": self._state.get("tombstones") or [],
        }

    def claim(self, claim: Claim) -> None:
        claims = self.describe()["claims"]
        self._state.put("vaults", claims | {claim.group_id: claim.model_dump()})

    def add_tombstone(self, digest: str) -> None:
        """A hash that stands for the text of a note that was forgotten on request."""
        self._state.put("tombstones", sorted({digest, *self.describe()["tombstones"]}))
