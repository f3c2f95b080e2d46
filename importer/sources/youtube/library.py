"""All routes together, with each video arriving by only one of them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from importer.config import Config
from importer.documents.document import Document
from importer.errors import Unreadable
from importer.sources import files
from importer.sources.inventory import Found, Inventory, Sighting
from importer.sources.scope import Exclusion, OptOut
from importer.sources.youtube.database import VideoDatabase
from importer.sources.youtube.downloads import Downloads
from importer.sources.youtube.ids import ROUTES, Route, route_of, video_path
from importer.sources.youtube.notes import VideoNotes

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
    relative_path: str


class VideoLibrary:
    def __init__(self, config: Config, known: Callable[[], Sequence[KnownVideo]]) -> None:
        notes, downloads = config.youtube.notes, config.youtube.downloads
        database = config.youtube.database
        self.notes = VideoNotes(config, notes) if notes else None
        self._downloads = Downloads(config, downloads, self._begun_hashes) if downloads else None
        self._database = VideoDatabase(database, config.min_chars) if database else None
        self._known = known
        self._notes_read_at: object = None  # the notes' stamps when their opt-outs were read

    def scan(self) -> Inventory:
        records = self._known()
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
        self._withhold_doubtful(inventory)
        # Also where the file or row is gone by now: what it once held may be in the graph.
        for video, opt_out in self._opt_outs.items():
            inventory.opted_out |= {video_path(route, video): opt_out for route in ROUTES[1:]}
        return inventory

    def look(self, path: str) -> Sighting:
        route = route_of(path)
        reader = {"notes": self.notes, "downloads": self._downloads, "database": self._database}
        source = reader[route]
        if source is None:
            return Exclusion("not-allowlisted", f"youtube.{route} is not configured")
        if route == "notes":
            return source.look(path)
        if self._notes_read_at != self._stamps() and (outages := self._scan_notes().outages):
            raise Unreadable(outages[0])
        if opt_out := self._opt_outs.get(path.partition(":")[2]):
            return _kept_out_by(opt_out)
        sighting = source.look(path)
        if isinstance(sighting, Document) and (doubt := self._doubt(path, sighting.youtube_id)):
            raise Unreadable(doubt)
        return sighting

    @property
    def _opt_outs(self) -> Mapping[str, OptOut]:
        return self.notes.opted_out if self.notes else {}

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
        return elsewhere | {video: _kept_out_by(note) for video, note in self._opt_outs.items()}

    def _doubt(self, path: str, video: str | None) -> str | None:
        if self.notes and video and route_of(path) != "notes":
            return self.notes.doubt_about(video)
        return None

    def _withhold_doubtful(self, inventory: Inventory) -> None:
        """Such a video is neither found nor gone, so its record stays as it is."""
        waiting = Counter[str]()
        for path, found in list(inventory.found.items()):
            if doubt := self._doubt(path, found.youtube_id):
                del inventory.found[path]
                inventory.withheld.add(path)
                waiting[doubt] += 1
        inventory.warnings += [f"{why}; videos that wait for it: {n}" for why, n in waiting.items()]

    def _begun_hashes(self) -> dict[str, str]:
        """By path, the captions with which each download began to arrive."""
        begun = (r for r in self._known() if r.is_begun and r.route == "downloads")
        return {r.relative_path: r.seen_hash for r in sorted(begun, key=lambda r: r.is_live)}


def _kept_out_by(note: OptOut) -> Exclusion:
    return Exclusion("content", "a note about this video opts out", opted_out=True, opt_out=note)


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
