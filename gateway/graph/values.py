"""Sends many values to Neo4j at once, and reads those that another service wrote in its own way."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Generic, TypeVar

from gateway.graph.connection import Query
from shared.days import storable

Item = TypeVar("Item")


@dataclass(frozen=True)
class Write(Generic[Item]):
    """Cypher that takes a list of `$rows`. It is not run for an empty one."""

    cypher: str
    as_row: Callable[[Item], object] = lambda item: item

    async def __call__(self, query: Query, items: Iterable[Item], **parameters: object) -> None:
        if rows := list(map(self.as_row, items)):
            await query(self.cypher, rows=rows, **parameters)


@dataclass(frozen=True)
class Read(Generic[Item]):
    """Cypher that takes a list of `$keys`, and collects its results in a list called `found`.

    That makes one row, since the driver spends more time on a row than on its values.
    """

    cypher: str
    as_item: Callable[[Any], Item] = lambda found: found

    async def __call__(self, query: Query, keys: Iterable[object], **more: object) -> list[Item]:
        rows = await query(self.cypher, keys=wanted, **more) if (wanted := list(keys)) else []
        return [self.as_item(found) for row in rows for found in row["found"]]


def moment(value: Any) -> datetime | None:
    """It may be stored as a date, a time with no zone, or text."""
    try:
        time = datetime.fromisoformat(str(value))
        return storable(time if time.tzinfo else time.replace(tzinfo=UTC))
    except ValueError:
        return None


def texts(value: Any) -> tuple[str, ...]:
    return tuple(item for item in value if isinstance(item, str)) if isinstance(value, list) else ()
