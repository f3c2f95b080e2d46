"""What the gateway reads of a posted episode. The rest of the body is Graphiti's business."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, Self, TypeVar

from pydantic import BaseModel, Field

from gateway.failure import Failure, Kind
from gateway.graph.episodes import MAX_NAME_CHARS, part_identity, read_markers
from gateway.web.messages import parse_object
from shared.keys import sha256
from shared.wire import MAX_BATCH

Read = TypeVar("Read")


class Batch(BaseModel, frozen=True):
    episodes: list[Any] = Field(max_length=MAX_BATCH)

    def read_each(self, read: Callable[[Any], Read]) -> list[Read | Failure]:
        """An episode that is invalid fails alone."""
        episodes: list[Read | Failure] = []
        for fields in self.episodes:
            try:
                episodes.append(read(fields))
            except Failure as failure:
                episodes.append(failure)
        return episodes


@dataclass(frozen=True)
class Submission:
    identity: str
    body_hash: str
    name: str
    group_id: str | None
    part: tuple[str, str] | None  # import key and part, if the importer sent it
    body: bytes = field(default=b"", repr=False)  # the ledger does not keep it

    @property
    def owners(self) -> tuple[str, ...]:
        """What its stored answers are erased by."""
        return (self.identity, self.part[0]) if self.part else (self.identity,)

    @classmethod
    def of(cls, body: bytes, idempotency_key: str | None) -> Self:
        fields = parse_object(body)
        name, group_id = fields.get("name"), fields.get("group_id")
        if not isinstance(name, str) or not name.strip() or len(name) > MAX_NAME_CHARS:
            message = f"name must be a text of 1 to {MAX_NAME_CHARS} characters."
            raise Failure(Kind.INVALID_REQUEST, message, status=422)
        body_hash = sha256(json.dumps(fields, sort_keys=True))
        identity = sha256(f"key|{idempotency_key}") if idempotency_key else body_hash
        group_id = group_id if isinstance(group_id, str) and group_id else None
        return cls(identity, body_hash, name, group_id, _part_of(fields), body)

    @classmethod
    def in_batch(cls, fields: object) -> Self:
        """Its Idempotency-Key is the hash of its body."""
        text = json.dumps(fields, sort_keys=True)
        return cls.of(text.encode(), sha256(text))

    def looks_like(self, other: Self) -> bool:
        return self.part == other.part if self.part and other.part else self.name == other.name


def batches(episodes: Iterable[Submission], *, singly: bool) -> list[list[Submission]]:
    """Cut wherever the proof could take one episode's node for another's."""
    cut: list[list[Submission]] = []
    for episode in episodes:
        if singly or not cut or any(map(episode.looks_like, cut[-1])):
            cut.append([])
        cut[-1].append(episode)
    return cut


def _part_of(fields: dict[str, Any]) -> tuple[str, str] | None:
    description = fields.get("source_description")
    if not isinstance(description, str):
        # The field was renamed. Look for one that holds only markers, as a note never does.
        texts = (
            text for text in fields.values() if isinstance(text, str) and "import_key=" in text
        )
        description = next((t for t in texts if all("=" in word for word in t.split())), "")
    part = part_identity(read_markers(description))
    return part if part and len(part[0]) <= MAX_NAME_CHARS else None
