"""Which notes stand behind an episode, by their current paths."""

from collections.abc import Iterable
from dataclasses import dataclass

from gateway.common.json_values import Json
from gateway.documents.locators import opening_words, second_in_chunk, url_of
from gateway.graph import citations
from gateway.graph.connection import Query
from gateway.graph.documents import Address
from gateway.graph.episodes import read_markers
from gateway.graph.passages import Filters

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
        """The notes to cite. Empty if none passes the filters, or if its imported note is gone."""
        if filters.group_id not in (None, self.group_id):
            return []
        origin = {"name": self.name, "episode_uuid": self.uuid, "group_id": self.group_id}
        if self.notes or self.is_imported or filters.narrow_the_group:
            return [origin | place(note) for note in self.notes if note["is_wanted"]]
        return [origin | _NO_PLACE]


def place(note: Json) -> Json:
    return {
        "path": note["relative_path"],
        "url": url_of(note),
        **{name: note[name] for name in ("title", "source", "date", "group_id")},
    }


def identity(note: Json) -> tuple[str | None, ...]:
    """The same for all parts of one note."""
    return note["group_id"], note["source"], note["path"] or note["episode_uuid"]


async def notes_of(query: Query, uuids: Iterable[str], filters: Filters) -> dict[str, list[Json]]:
    """For each episode that exists, the notes to cite for it."""
    rows = await citations.episodes(query, list(set(uuids)), filters)
    episodes = [_Episode(markers=read_markers(row.pop("description")), **row) for row in rows]
    loose = [episode for episode in episodes if episode.is_imported and not episode.notes]
    at_path: dict[str, list[Json]] = {episode.markers["path"]: [] for episode in loose}
    for note in await citations.notes_at(query, list(at_path), filters):
        at_path[note["relative_path"]].append(note)
    for episode in loose:
        episode.notes.extend(filter(episode.belongs_to, at_path[episode.markers["path"]]))
    return {episode.uuid: episode.cited(filters) for episode in episodes}


async def open_at_their_quotes(query: Query, cited: Iterable[Json]) -> None:
    """A video at its second, and a PDF at its page."""
    quoted = (note for note in cited if note["quote"] and note["path"])
    notes = [n for n in quoted if n["source"] == "youtube" or n["path"].lower().endswith(".pdf")]
    wanted = [
        {
            "key": Address(source=n["source"], group_id=n["group_id"], relative_path=n["path"]).key,
            "words": opening_words(n["quote"]),
        }
        for n in notes
    ]
    for row in reversed(await citations.located_chunks_with(query, wanted)):  # the first one wins
        note, page = notes[row["index"]], row["chunk"]["page"]
        if (second := second_in_chunk(note["quote"], row["chunk"])) is not None or page:
            note["url"] = url_of(row["note"], second=second, page=page)
