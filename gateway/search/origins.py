"""Which notes stand behind an episode, by their current paths, and which episodes have none."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from gateway.documents.captions import opening_words, second_in_chunk
from gateway.documents.urls import url_of
from gateway.graph import citations
from gateway.graph.connection import Query, Rows
from gateway.graph.documents import Address
from gateway.graph.episode_markers import read_markers
from gateway.graph.facts import Hidden
from gateway.graph.passages import Filters

Json = dict[str, Any]
_NO_PLACE = dict.fromkeys(("path", "title", "url", "source", "date"))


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

    def cited(self, filters: Filters) -> list[Json]:
        """Empty if what it says is not to be shown. An imported one with no note has lost it."""
        if filters.group_id not in (None, self.group_id):
            return []
        origin = {"name": self.name, "episode_uuid": self.uuid, "group_id": self.group_id}
        if self.notes or self.is_imported or filters.narrow_the_group:
            return [origin | place(note) for note in self.notes if note["is_wanted"]]
        return [origin | _NO_PLACE]


def place(note: Mapping[str, Any]) -> Json:
    return {
        "path": note["relative_path"],
        "url": url_of(note),
        **{name: note[name] for name in ("title", "source", "date", "group_id")},
    }


def identity(note: Json) -> tuple[str | None, str]:
    """The same for all parts of one note."""
    return note["source"], note["path"] or note["episode_uuid"]


async def notes_of(query: Query, uuids: Iterable[str], filters: Filters) -> dict[str, list[Json]]:
    """For each episode that exists, the notes to cite for it."""
    return await _cited(query, await citations.episodes(query, list(set(uuids)), filters), filters)


async def open_videos_at_their_quotes(query: Query, cited: Iterable[Json]) -> None:
    videos = [note for note in cited if note["source"] == "youtube" and note["quote"]]
    wanted = [
        {
            "key": Address(source="youtube", group_id=v["group_id"], relative_path=v["path"]).key,
            "words": opening_words(v["quote"]),
        }
        for v in videos
    ]
    for row in reversed(await citations.timed_chunks_with(query, wanted)):  # the first one wins
        video = videos[row["index"]]
        if (second := second_in_chunk(video["quote"], row["chunk"])) is not None:
            video["url"] = url_of(row["note"], second=second)


async def hidden_episodes(query: Query, filters: Filters) -> Hidden:
    """Those with no note to cite, so that a query can leave them out before it counts."""
    loose = await _cited(query, await citations.episodes_without_a_note(query, filters), filters)
    hidden = [uuid for uuid, notes in loose.items() if not notes]
    if filters.narrow_the_group:
        hidden += await citations.episodes_of_unwanted_notes(query, filters)
    return dict.fromkeys(filter(None, hidden), True)


async def _cited(query: Query, rows: Rows, filters: Filters) -> dict[str, list[Json]]:
    episodes = [_Episode(markers=read_markers(row.pop("description")), **row) for row in rows]
    loose = [episode for episode in episodes if episode.is_imported and not episode.notes]
    at_path: dict[str, list[Json]] = {episode.markers["path"]: [] for episode in loose}
    for note in await citations.notes_at(query, list(at_path), filters):
        at_path[note["relative_path"]].append(note)
    for episode in loose:
        episode.notes.extend(filter(episode.belongs_to, at_path[episode.markers["path"]]))
    return {episode.uuid: episode.cited(filters) for episode in episodes}
