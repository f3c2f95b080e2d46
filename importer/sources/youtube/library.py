"""All routes together, with each video arriving by only one of them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from importer.config import Config
from importer.errors import Unreadable
from importer.sources import files
from importer.sources.inventory import Found, Inventory, Sighting
from importer.sources.scope import Exclusion
from importer.sources.youtube.database import VideoDatabase
from importer.sources.youtube.downloads import Downloads
from importer.sources.youtube.ids import ROUTES, Route, route_of
from importer.sources.youtube.notes import VideoNotes

_OPTED_OUT = Exclusion("content", "a note about this video opts out", opted_out=True)
_OTHER_ROUTE = Exclusion("content", "this video arrives by another route")


class KnownVideo(NamedTuple):
    """What the queue knows of one version of a video."""

    route: Route
    youtube_id: str | None
    seen_hash: str
    size: int
    is_live: bool
    is_begun: bool
    is_completed: bool
    forgotten: bool


class VideoLibrary:
    def __init__(self, config: Config) -> None:
        notes, downloads = config.youtube.notes, config.youtube.downloads
        database = config.youtube.database
        self.notes = VideoNotes(config, notes) if notes else None
        self._downloads = Downloads(config, downloads) if downloads else None
        self._database = VideoDatabase(database, config.min_chars) if database else None
        self._notes_read_at: object = None  # the notes' stamps when their opt-outs were read

    def scan(self, records: Sequence[KnownVideo]) -> Inventory:
        inventory = self._scan_notes()
        if inventory.outages:
            inventory.unseen_prefixes.append("")  # the notes hold the opt-outs for every route
            return inventory
        if self._downloads:
            live = (r for r in records if r.is_live and r.route == "downloads")
            sizes = {record.seen_hash: record.size for record in live}
            excluded = self._ruled_out("downloads", inventory, records)
            self._downloads.scan_into(inventory, excluded, sizes)
        if self._database:
            self._database.scan_into(inventory, self._ruled_out("database", inventory, records))

        chosen = _choose_routes(inventory.found.values(), records)
        for path, found in list(inventory.found.items()):
            if found.youtube_id and route_of(path) != chosen[found.youtube_id]:
                del inventory.found[path]
                inventory.add(path, _OTHER_ROUTE)
        return inventory

    def look(self, path: str) -> Sighting:
        route = route_of(path)
        reader = {"notes": self.notes, "downloads": self._downloads, "database": self._database}
        source = reader[route]
        if source is None:
            return Exclusion("not-allowlisted", f"youtube.{route} is not configured")
        stale = route != "notes" and self._notes_read_at != self._stamps()
        if stale and (outages := self._scan_notes().outages):
            raise Unreadable(outages[0])
        return _OPTED_OUT if self._opted_out(path) else source.look(path)

    def _scan_notes(self) -> Inventory:
        inventory, stamps = Inventory("youtube"), self._stamps()
        if self.notes:
            self.notes.scan_into(inventory)
        self._notes_read_at = None if inventory.outages else stamps
        return inventory

    def _stamps(self) -> object:
        return files.stamps(self.notes.root) if self.notes else {}

    def _ruled_out(
        self, route: Route, so_far: Inventory, records: Sequence[KnownVideo]
    ) -> dict[str, Exclusion]:
        """Videos whose transcripts this route need not even parse."""
        begun = {r.youtube_id for r in records if r.is_begun and r.route == route}
        offered = {found.youtube_id for found in so_far.found.values()}
        elsewhere = dict.fromkeys(filter(None, offered - begun), _OTHER_ROUTE)
        return elsewhere | dict.fromkeys(self.notes.opted_out if self.notes else (), _OPTED_OUT)

    def _opted_out(self, path: str) -> bool:
        if self.notes is None or route_of(path) == "notes":
            return False
        return path.partition(":")[2] in self.notes.opted_out


def _choose_routes(found: Iterable[Found], records: Sequence[KnownVideo]) -> dict[str, Route]:
    """The preferred route of each video, unless it has already begun to arrive by another."""
    offered: dict[str, set[Route]] = defaultdict(set)
    for item in found:
        if item.youtube_id:
            offered[item.youtube_id].add(route_of(item.relative_path))
    chosen = {video: min(routes, key=ROUTES.index) for video, routes in offered.items()}
    for record in sorted(records, key=lambda record: record.is_completed):
        if record.youtube_id in chosen and record.is_begun:
            route = record.route
            if record.is_completed or record.forgotten or route in offered[record.youtube_id]:
                chosen[record.youtube_id] = route
    return chosen
