"""The notes about videos, and all routes together, with each video arriving by only one."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from importer.config import Config
from importer.errors import Unreadable
from importer.sources import copies, files, scope
from importer.sources.document import Document
from importer.sources.folder import FORMATS, NoteFolder
from importer.sources.inventory import Finding, Found, Inventory, Memory, Sighting
from importer.sources.scope import NO_PROSE, Exclusion, OptOut
from importer.sources.vault import video_notes_in_vault
from importer.sources.youtube import ids
from importer.sources.youtube.captions import without_timestamps
from importer.sources.youtube.ids import ROUTES, Route, route_of
from importer.sources.youtube.transcripts import Downloads, VideoDatabase
from importer.text.front_matter import split_front_matter
from shared.sources import Source

_ID_KEYS = ("youtube_id", "youtube-id", "video_id", "video-id", "videoid")
_OTHER_ROUTE = Exclusion("content", "this video arrives by another route")


class VideoNotes(NoteFolder):
    """The vault's path rules do not apply here, since they are what excludes this folder."""

    source = Source.YOUTUBE

    def __init__(self, config: Config, memory: Memory, root: Path) -> None:
        prefix = video_notes_in_vault(config) or files.normalise(root.name) + "/"
        super().__init__(config, memory, root, prefix)
        self.opted_out: dict[str, OptOut] = {}  # by video id. A local note counts as one
        # Notes that cannot be read, by the id of their video. None: it may be any video.
        self._unread: dict[str | None, str] = {}

    def scan_into(self, inventory: Inventory) -> None:
        self.opted_out = {}
        super().scan_into(inventory)
        notes = (path for path in inventory.unreadable if not path.lower().endswith(tuple(FORMATS)))
        self._unread = {self._video_of_unread(path): path for path in notes}

    def recall(self, path: str, file: str) -> Finding:
        finding = super().recall(path, file)
        video = finding.youtube_id
        if isinstance(finding, Exclusion) and finding.opted_out and finding.opt_out and video:
            self.opted_out[video] = finding.opt_out
        elif isinstance(finding, Found) and finding.local and finding.local.is_asked_for and video:
            self.opted_out[video] = OptOut(finding.content_hash)
        return finding

    def doubt_about(self, video: str) -> str | None:
        """Why this video has to wait: a note that cannot be read may hide its opt-out."""
        path = self._unread.get(video) or self._unread.get(None)
        return path and f"{path} cannot be read, and may opt out"

    def rules_against(self, path: str) -> list[Exclusion]:
        if not path.startswith(self.prefix):
            return [Exclusion("not-allowlisted", "it is not in youtube.notes")]
        name = path.removeprefix(self.prefix)
        if files.is_in_hidden_folder(name):
            return [scope.HIDDEN_FOLDER]
        if not name.lower().endswith(self.config.extensions):
            return [scope.WRONG_SUFFIX]
        return [scope.SYNC_COPY] if copies.is_copy(name) else []

    def judge(self, path: str, content: files.Content) -> Document | Exclusion:
        verdict = super().judge(path, content)
        if content.prose is not None:
            return verdict  # a PDF or a canvas is no transcript
        video = _video_of(path, content.text)
        if isinstance(verdict, Document):
            prose, timeline = without_timestamps(verdict.prose)
            if prose:
                return replace(verdict, prose=prose, timeline=timeline, youtube_id=video)
            verdict = NO_PROSE
        if scope.local_on_request(self.source, path, content.text, self.config):
            verdict = replace(verdict, opted_out=True, opt_out=OptOut(content.hash))
        return replace(verdict, youtube_id=video)

    def _video_of_unread(self, path: str) -> str | None:
        """An id is ASCII, so it can be made out in a note that was saved in another encoding."""
        with suppress(Unreadable):
            if file := self.locate(path):
                text, _ = files.read_text(file, errors="ignore")
                return _video_of(path, text.replace("\0", ""))
        return None


def _video_of(path: str, text: str) -> str | None:
    front_matter, body = split_front_matter(text)
    stated = (ids.id_in_value(front_matter.get(key) or "") for key in _ID_KEYS)
    stem = PurePosixPath(path).stem
    return (
        next(filter(None, stated), None)
        or ids.id_in_url(front_matter.text)
        # Any word of eleven letters looks like an id, so a note's name counts only with brackets.
        or (ids.id_in_file_name(stem) if stem.endswith("]") else None)
        or ids.id_in_url(body)
    )


class BegunVideo(NamedTuple):
    """What the queue knows of one version of a video that has begun to arrive."""

    path: str
    youtube_id: str | None
    seen_hash: str
    is_live: bool
    completed_at: float | None
    forgotten: bool


Begun = Sequence[BegunVideo]


class VideoLibrary:
    def __init__(
        self, config: Config, begun: Callable[[], Begun], memory: Memory | None = None
    ) -> None:
        self.memory = memory = memory or Memory(config)
        notes, downloads = config.youtube.notes, config.youtube.downloads
        database = config.youtube.database
        self.folder = VideoNotes(config, memory, notes) if notes else None
        self._downloads = (
            Downloads(config, memory, downloads, self._begun_hashes) if downloads else None
        )
        self._database = VideoDatabase(config, database, memory) if database else None
        self._begun = begun
        self._notes_read_at: object = None  # the notes' stamps when their opt-outs were read

    def scan(self) -> Inventory:
        records = self._begun()
        inventory = self._scan_notes()
        if inventory.outages:
            inventory.unseen_prefixes.append("")  # the notes hold the opt-outs for every route
            return inventory
        if self._downloads:
            self._downloads.scan_into(inventory, self._ruled_out("downloads", inventory, records))
        if self._database:
            self._database.scan_into(inventory, self._ruled_out("database", inventory, records))

        offers = _offers(inventory)
        chosen = _choose_routes(offers.values(), records)
        for path, found in offers.items():
            if found.youtube_id and route_of(path) != chosen[found.youtube_id]:
                del inventory.found[path]
                inventory.add(path, _OTHER_ROUTE)
        self._withhold_doubtful(inventory)
        # Also where the file or row is gone by now: what it once held may be in the graph.
        for video, opt_out in self._opt_outs.items():
            inventory.opted_out |= {ids.video_path(route, video): opt_out for route in ROUTES[1:]}
        return inventory

    def look(self, path: str) -> Sighting:
        route = route_of(path)
        reader = {"notes": self.folder, "downloads": self._downloads, "database": self._database}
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
        return self.folder.opted_out if self.folder else {}

    def _scan_notes(self) -> Inventory:
        inventory, stamps = Inventory(Source.YOUTUBE), self._stamps()
        if self.folder:
            self.folder.scan_into(inventory)
        self._notes_read_at = None if inventory.outages else stamps
        return inventory

    def _stamps(self) -> object:
        return files.stamps(self.folder.root) if self.folder else {}

    def _ruled_out(self, route: Route, so_far: Inventory, records: Begun) -> dict[str, Exclusion]:
        """Videos whose transcripts this route need not even parse."""
        begun = {r.youtube_id for r in records if route_of(r.path) == route}
        offered = {found.youtube_id for found in _offers(so_far).values()}
        elsewhere = dict.fromkeys(filter(None, offered - begun), _OTHER_ROUTE)
        return elsewhere | {video: _kept_out_by(note) for video, note in self._opt_outs.items()}

    def _doubt(self, path: str, video: str | None) -> str | None:
        if self.folder and video and route_of(path) != "notes":
            return self.folder.doubt_about(video)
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
        """By path, the captions with which each video began to arrive."""
        return {r.path: r.seen_hash for r in sorted(self._begun(), key=lambda r: r.is_live)}


def _kept_out_by(note: OptOut) -> Exclusion:
    detail = "a note about this video opts out or is local"
    return Exclusion("content", detail, opted_out=True, opt_out=note)


def _offers(inventory: Inventory) -> dict[str, Found]:
    """A stub, or a note with a key, does not keep the transcript of its video out."""
    return {p: f for p, f in inventory.found.items() if not f.local or f.local.is_asked_for}


def _choose_routes(found: Collection[Found], records: Begun) -> dict[str, Route]:
    """The preferred route of each video, unless it has already begun to arrive by another."""
    offered: dict[str, set[Route]] = defaultdict(set)
    for item in found:
        if item.youtube_id:
            offered[item.youtube_id].add(route_of(item.relative_path))
    chosen = {video: min(routes, key=ROUTES.index) for video, routes in offered.items()}
    for record in sorted(records, key=lambda record: bool(record.completed_at)):
        if record.youtube_id in chosen:
            route = route_of(record.path)
            if record.completed_at or record.forgotten or route in offered[record.youtube_id]:
                chosen[record.youtube_id] = route
    for item in found:
        if item.youtube_id and item.local and route_of(item.relative_path) == "notes":
            chosen[item.youtube_id] = "notes"  # so that no more of the video is sent
    return chosen
