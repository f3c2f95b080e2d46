"""Asks Neo4j, through the gateway, what is there already."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from importer.client.gateway import Gateway
from importer.client.replies import Episode
from importer.documents.parts import Part, make_a_whole
from importer.errors import Failure, GatewayError
from importer.queue.records import Record
from importer.sources.youtube.ids import route_of


def find_imported(
    gateway: Gateway, record: Record, group_id: str, claimants: Callable[[str], list[Record]]
) -> list[Part]:
    """The parts of a record that reached Neo4j without this queue's knowledge, if all did.

    Our own episodes count within our group. Another importer's count in any group.
    """
    by_key = gateway.find_episodes(import_key=record.import_key)
    own = [episode for episode in by_key if episode.label and episode.group_id == group_id]
    if own:  # if they are claimed, then by a note that had this path and text before
        is_free = not any(claimants(episode.uuid) for episode in own)
        return _as_parts(own, record) if is_free and _are_whole(own) else []

    by_text = gateway.find_episodes(
        relative_path=record.relative_path, content_hash=record.content_hash
    )
    foreign = foreign_among([*by_key, *by_text])
    if not foreign and record.youtube_id:
        by_video = gateway.find_episodes(youtube_id=record.youtube_id)
        unclaimed = [episode for episode in by_video if not claimants(episode.uuid)]
        foreign = foreign_among(unclaimed)
        if not foreign:
            return _as_parts(_by_another_route(by_video, record, group_id), record)
    return _as_parts(_at_most_one(foreign), record)


def find_part(gateway: Gateway, part: Part) -> str | None:
    """The uuid of the episode that an earlier attempt landed, if one did."""
    matches = _at_most_one(episodes_of(gateway, part))
    return matches[0].uuid if matches else None


def episodes_of(gateway: Gateway, part: Part) -> list[Episode]:
    episodes = gateway.find_episodes(import_key=part.import_key, group_id=part.group_id)
    return [episode for episode in episodes if episode.label == part.label]


def foreign_among(episodes: Sequence[Episode]) -> list[Episode]:
    return list({episode.uuid: episode for episode in episodes if not episode.label}.values())


def found_part(episode: Episode, import_key: str) -> Part:
    return Part(
        label=episode.label or "1/1",
        import_key=episode.markers.get("import_key", import_key),
        group_id=episode.group_id or "",
        episode_uuid=episode.uuid,
        dormant=None,
    )


def several_matches(episodes: Sequence[Episode]) -> Failure:
    uuids = ", ".join(episode.uuid for episode in episodes[:10])
    return Failure("duplicate", f"{len(episodes)} episodes match: {uuids}", "record")


def _at_most_one(episodes: list[Episode]) -> list[Episode]:
    if len(episodes) > 1:
        raise GatewayError(several_matches(episodes))
    return episodes


def _are_whole(episodes: Sequence[Episode]) -> bool:
    return make_a_whole(episode.label or "" for episode in episodes)


def _by_another_route(episodes: Sequence[Episode], record: Record, group_id: str) -> list[Episode]:
    imports: dict[str | None, list[Episode]] = defaultdict(list)
    for episode in episodes:
        elsewhere = route_of(episode.markers.get("path", "")) != route_of(record.relative_path)
        if episode.label and episode.group_id == group_id and elsewhere:
            imports[episode.markers.get("import_key")].append(episode)
    return next(filter(_are_whole, imports.values()), [])


def _as_parts(episodes: Sequence[Episode], record: Record) -> list[Part]:
    return [found_part(episode, record.import_key) for episode in episodes]
