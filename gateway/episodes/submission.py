"""What the gateway reads of a posted episode. The rest of the body is Graphiti's business."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from pydantic import BaseModel, Field

from gateway.common.hashes import sha256
from gateway.failure import Failure, Kind
from gateway.graph.episode_markers import part_identity, read_markers
from gateway.graph.episodes import MAX_NAME_CHARS

MAX_BATCH = 64


class Batch(BaseModel, frozen=True):
    episodes: list[Any] = Field(max_length=MAX_BATCH)  # each is validated, and may fail, alone


@dataclass(frozen=True)
class Submission:
    identity: str
    body_hash: str
    name: str
    group_id: str | None
    part: tuple[str, str] | None  # import key and part, if the importer sent it

    @property
    def owners(self) -> tuple[str, ...]:
        """What its stored answers are erased by."""
        return (self.identity, self.part[0]) if self.part else (self.identity,)

    @classmethod
    def of(cls, fields: dict[str, Any], idempotency_key: str | None) -> "Submission":
        name, group_id = fields.get("name"), fields.get("group_id")
        if not isinstance(name, str) or not name.strip() or len(name) > MAX_NAME_CHARS:
            message = f"name must be a text of 1 to {MAX_NAME_CHARS} characters."
            raise Failure(Kind.INVALID_REQUEST, message, status=422)
        body_hash = sha256(json.dumps(fields, sort_keys=True))
        return cls(
            identity=sha256(f"key|{idempotency_key}") if idempotency_key else body_hash,
            body_hash=body_hash,
            name=name,
            group_id=group_id if isinstance(group_id, str) and group_id else None,
            part=_part_of(fields),
        )


class Post(NamedTuple):
    episode: Submission
    body: bytes

    @classmethod
    def in_batch(cls, fields: object) -> "Post":
        """Its key is the one that the importer gives a single post: the hash of the body."""
        if not isinstance(fields, dict):
            raise Failure(Kind.INVALID_REQUEST, "An episode must be a JSON object.")
        text = json.dumps(fields, sort_keys=True)
        return cls(Submission.of(fields, sha256(text)), text.encode())


def batches(posts: Iterable[Post]) -> Iterator[list[Post]]:
    """Cut wherever the proof could take one episode's node for another's."""
    batch: list[Post] = []
    for post in posts:
        if any(_look_alike(post.episode, other.episode) for other in batch):
            yield batch
            batch = []
        batch.append(post)
    if batch:
        yield batch


def _look_alike(one: Submission, other: Submission) -> bool:
    return one.part == other.part if one.part and other.part else one.name == other.name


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
