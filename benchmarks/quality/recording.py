"""A model's answers, filed by what they are about, so that they outlast the requests that got them.

Packs are cut anew, and candidates come in another order, whenever the code or the embedder changes.
So an answer is taken apart into entries, about one note or one pair, and put together on demand.
"""

import json
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from simulator.calls import Call

Json = dict[str, Any]
Entries = Iterator[tuple[str, Any]]


class Lookup:
    """Reads entries, and notes those that are asked for in vain."""

    def __init__(self, entries: Mapping[str, Any]) -> None:
        self.entries = entries
        self.missing: list[str] = []

    def get(self, key: str, default: Any = None) -> Any:
        if key not in self.entries:
            self.missing.append(key)
        return self.entries.get(key, default)


class Codec(NamedTuple):
    """For the answers of one schema."""

    take_apart: Callable[[Call, Json], Entries]
    put_together: Callable[[Call, Lookup], Json]


def schema_of(call: Call) -> str:
    return str(call.schema_name or (call.schema or {}).get("title"))


class Recording:
    def __init__(self, file: Path, codecs: Mapping[str, Codec]) -> None:
        self._file = file
        self._codecs = codecs
        self._entries: dict[str, Json] = {schema: {} for schema in codecs}
        if file.exists():
            self._entries |= json.loads(file.read_text("utf-8"))

    def answer(self, call: Call) -> tuple[Json, list[str]]:
        """And what it lacks. A note that it lacks has no facts, and a pair is unrelated."""
        lookup = Lookup(self._entries[schema := schema_of(call)])
        return self._codecs[schema].put_together(call, lookup), lookup.missing

    def add(self, call: Call, answer: Json) -> None:
        schema = schema_of(call)
        new = dict(self._codecs[schema].take_apart(call, answer))
        self._entries[schema] = new | self._entries[schema]

    def save(self) -> None:
        self._file.parent.mkdir(parents=True, exist_ok=True)
        entries = {schema: dict(sorted(own.items())) for schema, own in self._entries.items()}
        self._file.write_text(json.dumps(entries, ensure_ascii=False, indent=1) + "\n", "utf-8")
