"""The note that a name or a link means. It says more of an entity, or stands in for one."""

from pathlib import PurePosixPath

from gateway.common.json_values import Json
from gateway.documents.words import plain, stems, whole_name, words_of
from gateway.graph import entities, surroundings
from gateway.graph.connection import Query, Rows
from gateway.graph.passages import Filters
from gateway.graph.surroundings import Scope
from gateway.search import origins
from gateway.search.names import Called, distance
from shared.markdown import links_of
from shared.sources import Source

_UUID_PREFIX = "note-"
_MOST_NAMES = 50
_MOST_WORDS = 4
_SAME_WORDS = 1  # of `distance`


async def linked_as(query: Query, link: str, filters: Filters) -> Rows:
    """For `[[Note#Heading]]`, the end of a path, a title or an alias: those that fit best."""
    target = next(iter(links_of(link) if "[[" in link else ()), link)
    target = target.strip("/ ").casefold().removesuffix(".md")
    found = await _with_a_whole_name(query, [target, target.rpartition("/")[2]], filters)
    paths = [(n["relative_path"].casefold().removesuffix(".md"), n) for n in found]
    return (
        [note for path, note in paths if path == target]
        or [note for path, note in paths if path.endswith(f"/{target}")]
        or [note for note in found if _is_called(note, target)]
    )


async def called(query: Query, name: str, group_id: str | None) -> list[Called]:
    """Notes in the shape of entities."""
    words = [word for word in words_of(name) if stems(word)][:_MOST_WORDS]
    each = (f'+(names:"{stems(word)[0]}" names:{plain(word)}*)' for word in words)
    either = f"whole_names:{whole_name(name)}^100" + f" ({' '.join(each)})" * bool(words)
    found = await entities.notes_by_words(query, either, Filters(group_id, Source.OBSIDIAN))
    distances = ((_distance(note, name), note) for note in found)
    return [Called(how_far, _as_entity(note)) for how_far, note in distances if how_far is not None]


async def with_uuid(query: Query, uuid: str, group_id: str | None) -> list[Json]:
    return list(map(_as_entity, await _by_uuid(query, uuid, group_id)))


async def of_entity(scope: Scope, entity: Json) -> Json | None:
    """Its own note, with that note's properties and the notes that link to it."""
    names, group_id = [entity["name"], *entity["aliases"]][:_MOST_NAMES], entity["group_id"]
    if not (own := await _by_uuid(scope.query, entity["uuid"], group_id)):
        found = await _with_a_whole_name(scope.query, names, Filters(group_id, Source.OBSIDIAN))
        found.sort(key=lambda note: not _is_called(note | {"aliases": []}, names[0]))
        own = [note for note in found if any(_is_called(note, name) for name in names)]
    if not own:
        return None
    backlinks = await scope.page(surroundings.BACKLINKS, key=own[0]["key"])
    return origins.place(own[0]) | {
        "properties": await surroundings.properties(scope.query, own[0]["key"]),
        "backlinks": list(map(origins.place, backlinks.items)),
        "backlinks_total": backlinks.total,
    }


async def _by_uuid(query: Query, uuid: str, group_id: str | None) -> Rows:
    if not uuid.startswith(_UUID_PREFIX):
        return []
    return await entities.note_by_key(query, uuid.removeprefix(_UUID_PREFIX), Filters(group_id))


async def _with_a_whole_name(query: Query, names: list[str], filters: Filters) -> Rows:
    words = " ".join(f"whole_names:{whole_name(name)}" for name in names)
    return await entities.notes_by_words(query, words, filters)


def _distance(note: Json, name: str) -> int | None:
    own = (PurePosixPath(note["relative_path"]).stem, note["title"], *note["aliases"])
    return min((d for known in own if (d := distance(name, known)) is not None), default=None)


def _is_called(note: Json, name: str) -> bool:
    return _distance(note, name) in range(_SAME_WORDS + 1)


def _as_entity(note: Json) -> Json:
    names = {"uuid": _UUID_PREFIX + note["key"], "name": note["title"], "aliases": note["aliases"]}
    return names | {"summary": "", "fact_count": 0, "group_id": note["group_id"]}
