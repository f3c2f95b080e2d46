"""Markdown notes about videos."""

from dataclasses import replace
from pathlib import Path, PurePosixPath

from importer.config import Config
from importer.documents.document import Document
from importer.sources import files, scope
from importer.sources.folder import NO_PROSE, NoteFolder
from importer.sources.inventory import Inventory
from importer.sources.scope import Exclusion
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
        self.opted_out: set[str] = set()
        self._videos: set[str] = set()

    def scan_into(self, inventory: Inventory) -> None:
        self.opted_out, self._videos = set(), inventory.videos
        super().scan_into(inventory)

    def rules_against(self, path: str) -> list[Exclusion]:
        if not path.startswith(self.prefix):
            return [Exclusion("not-allowlisted", "it is not in youtube.notes")]
        if files.is_hidden(path.removeprefix(self.prefix).rpartition("/")[0]):
            return [Exclusion("denylist", "it is in a hidden folder")]
        wrong_suffix = scope.wrong_suffix(path, self.config)
        return [wrong_suffix] if wrong_suffix else []

    def judge(self, path: str, text: str, modified_at: float) -> Document | Exclusion:
        verdict = super().judge(path, text, modified_at)
        video = _video_of(path, text)
        if video:
            self._videos.add(video)
        if isinstance(verdict, Exclusion):
            if video and verdict.opted_out:
                self.opted_out.add(video)
            return verdict
        prose = without_timestamps(verdict.prose)
        return replace(verdict, prose=prose, youtube_id=video) if prose else NO_PROSE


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
