"""Graphiti's facts for a query, each with the notes that say it, by their current paths."""

import asyncio
import json
from dataclasses import dataclass
from typing import Any

from gateway.common.json_values import dig, parse_json
from gateway.documents.urls import url_of
from gateway.episodes.graphiti import Graphiti
from gateway.failure import Failure, Kind
from gateway.graph import citations
from gateway.graph.connection import Query
from gateway.graph.episode_markers import read_markers
from gateway.graph.passages import Filters

FACT_SECONDS = 10
_MOST_FACTS = 100  # that the bundled service gives
_QUERY_CHARS = 1000  # that it takes

Json = dict[str, Any]


@dataclass(frozen=True)
class _Episode:
    uuid: str
    name: str | None
    group_id: str | None
    markers: dict[str, str]
    notes: list[Json]

    @property
    def is_imported(self) -> bool:
        return "import_key" in self.markers and "path" in self.markers

    def belongs_to(self, note: Json) -> bool:
        """For a note that is not joined to it: the episode has just landed, or is from format 1."""
        if (note["relative_path"], note["group_id"]) != (self.markers.get("path"), self.group_id):
            return False
        return note["content_hash"] is None or note["import_key"] == self.markers.get("import_key")


async def find_facts(
    graphiti: Graphiti, query: Query, text: str, filters: Filters, limit: int
) -> Any:
    """A list, unless another service than the bundled one answers in a shape of its own."""
    # More than wanted, since the service knows neither the filters nor which notes are gone.
    asked = _MOST_FACTS if filters.narrow_the_group else min(2 * limit, _MOST_FACTS)
    facts = await _ask(graphiti, text, filters.group_id, asked)
    if not isinstance(facts, list):
        return [] if filters.narrow_the_group else facts
    untraced = [dig(fact, "uuid") for fact in facts if not _episodes_named(fact)]
    traced = await citations.episodes_of_facts(query, _strings(untraced))
    sources = [_episodes_named(f) or _strings(traced.get(str(dig(f, "uuid")))) for f in facts]
    episodes = await _episodes(query, sorted({uuid for own in sources for uuid in own}), filters)

    shown = []
    for fact, uuids in zip(facts, sources, strict=True):
        if uuids:
            if notes := _citations([episodes[u] for u in uuids if u in episodes], filters):
                shown.append(fact | {"notes": notes})
        elif not filters.narrow_the_group and _may_be_in_group(fact, filters.group_id):
            shown.append(fact)
    return shown[:limit]


async def _ask(graphiti: Graphiti, text: str, group_id: str | None, limit: int) -> Any:
    # Graphiti's own server knows the group and the limit by other names.
    body: Json = {"query": text[:_QUERY_CHARS], "limit": limit, "max_facts": limit}
    if group_id is not None:
        body |= {"group_id": group_id, "group_ids": [group_id]}
    try:
        async with asyncio.timeout(FACT_SECONDS):
            reply = await graphiti.ask("POST", "/search", json.dumps(body).encode())
    except TimeoutError:
        raise Failure(Kind.TIMEOUT, "Graphiti did not answer in time.") from None
    answer = parse_json(reply.body)
    if not reply.is_success or answer is None:
        message = f"Graphiti answers {reply.status} at /search, with no facts. See its log."
        raise Failure(Kind.GRAPHITI_ERROR, message)
    return answer.get("facts", answer) if isinstance(answer, dict) else answer


def _strings(values: Any) -> list[str]:
    return [value for value in values if isinstance(value, str)] if isinstance(values, list) else []


def _episodes_named(fact: Any) -> list[str]:
    notes = dig(fact, "notes")
    cited = [dig(note, "episode_uuid") for note in notes] if isinstance(notes, list) else []
    return _strings(cited) or _strings(dig(fact, "episodes"))


def _may_be_in_group(fact: Any, group_id: str | None) -> bool:
    return group_id is None or dig(fact, "group_id") in (None, group_id)


async def _episodes(query: Query, uuids: list[str], filters: Filters) -> dict[str, _Episode]:
    episodes = [
        _Episode(markers=read_markers(row.pop("description")), **row)
        for row in await citations.episodes(query, uuids, filters)
    ]
    loose = [episode for episode in episodes if episode.is_imported and not episode.notes]
    notes = await citations.notes_at(query, sorted({e.markers["path"] for e in loose}), filters)
    for episode in loose:
        episode.notes.extend(filter(episode.belongs_to, notes))
    return {episode.uuid: episode for episode in episodes}


def _citations(episodes: list[_Episode], filters: Filters) -> list[Json]:
    """Empty if the fact is not to be shown. An imported episode with no note has lost it."""
    cited: dict[str, Json] = {}
    for episode in episodes:
        if filters.group_id not in (None, episode.group_id):
            continue
        origin = {"name": episode.name, "episode_uuid": episode.uuid}
        for note in episode.notes:
            if note["is_wanted"]:
                place = {"path": note["relative_path"], "title": note["title"], "url": url_of(note)}
                cited.setdefault(note["relative_path"], origin | place)
        if not (episode.notes or episode.is_imported or filters.narrow_the_group):
            cited[episode.uuid] = origin | {"path": None, "title": None, "url": None}
    return list(cited.values())
