"""Markdown notes about videos."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PurePosixPath

from importer.config import Config
from importer.documents.document import Document
from importer.errors import Unreadable
from importer.sources import files, scope
from importer.sources.folder import NO_PROSE, NoteFolder
from importer.sources.inventory import Inventory
from importer.sources.scope import Exclusion, OptOut
from importer.sources.vault import video_notes_in_vault
from importer.sources.youtube import ids
from importer.sources.youtube.captions import without_timestamps
from importer.text.front_matter import split_front_matter

_ID_KEYS = ("youtube_id", "youtube-id", "video_id", "video-id", "videoid")


class VideoNotes(NoteFolder):
    """The vault's path rules do not apply here, since they are what excludes this folder."""

    source = "youtube"

    def __init__(self, config: Config, root: Path) -> None:
        prefix = video_notes_in_vault(config) or files.normalise(root.name) + "/"
        super().__init__(config, root, prefix)
        self.opted_out: dict[str, OptOut] = {}  # by video id
        # Notes that cannot be read, by the id of their video. None: it may be any video.
        self._unread: dict[str | None, str] = {}
        self._videos: set[str] = set()

    def scan_into(self, inventory: Inventory) -> None:
        self.opted_out, self._videos = {}, inventory.videos
        super().scan_into(inventory)
        self._unread = {self._video_of_unread(path): path for path in inventory.unreadable}

    def doubt_about(self, video: str) -> str | None:
        """Why this video has to wait: a note that cannot be read may hide its opt-out."""
        path = self._unread.get(video) or self._unread.get(None)
        return path and f"{path} cannot be read, and may opt out"

    def rules_against(self, path: str) -> list[Exclusion]:
        if not path.startswith(self.prefix):
            return [Exclusion("not-allowlisted", "it is not in youtube.notes")]
        name = path.removeprefix(self.prefix)
        denial = scope.hidden_folder(name) or scope.wrong_suffix(path, self.config)
        denial = denial or scope.sync_copy(name)
        return [denial] if denial else []

    def judge(self, path: str, text: str, modified_at: float) -> Document | Exclusion:
        verdict = super().judge(path, text, modified_at)
        video = _video_of(path, text)
        if video:
            self._videos.add(video)
        if isinstance(verdict, Exclusion):
            if video and verdict.opt_out:
                both = verdict.opt_out, self.opted_out.get(video, verdict.opt_out)
                self.opted_out[video] = max(both, key=lambda opt_out: opt_out.modified_at)
            return verdict
        prose, timeline = without_timestamps(verdict.prose)
        if not prose:
            return NO_PROSE
        return replace(verdict, prose=prose, timeline=timeline, youtube_id=video)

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
