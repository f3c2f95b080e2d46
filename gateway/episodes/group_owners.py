"""What an importer must know even after losing its queue: whose a group is, and what stays out."""

from pydantic import BaseModel, Field

from gateway.storage.state import State


class Group(BaseModel):
    group_id: str = Field(min_length=1, max_length=2000)


class GroupOwner(Group):
    """The vault that imports into a group."""

    vault_id: str = Field(max_length=200)
    folder: str = Field(max_length=4096)
    forgotten: list[str] = []  # content hashes


class GroupOwners:
    def __init__(self, state: State) -> None:
        self._state = state

    def get(self, group: Group) -> object:
        return self._state.get(f"claim {group.group_id}")

    def put(self, owner: GroupOwner) -> None:
        self._state.put(f"claim {owner.group_id}", owner.model_dump())
