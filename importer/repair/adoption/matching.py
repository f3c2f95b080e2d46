"""Ties each old row to a note of today, and to the episodes that Neo4j holds of it."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from importer.client.gateway import Gateway
from importer.client.preflight import foreign_among
from importer.client.replies import Episode
from importer.errors import Unreadable
from importer.queue.scanner import Scan, Scanner
from importer.repair.adoption.history import OldRow, legacy_hashes
from importer.sources.files import normalise
from importer.sources.inventory import Found
from importer.text import keys


@dataclass(frozen=True)
class Match:
    row: OldRow
    path: str  # where the note is today, or last was
    content_hash: str  # in today's terms, if the text is unchanged
    youtube_id: str | None
    is_current: bool  # the note still has this text
    episodes: list[Episode]


class Matcher:
    def __init__(self, scanner: Scanner, scan: Scan, gateway: Gateway) -> None:
        self._folders = {"obsidian": scanner.vault, "youtube": scanner.videos.notes}
        self._found = {"obsidian": scan.vault.found, "youtube": scan.youtube.found}
        self._gateway = gateway

    def match(self, row: OldRow) -> Match:
        same_text = self._by_legacy_hash.get((row.source, row.content_hash), [])
        note = self._at_old_path(row) or next(iter(same_text), None)
        is_current = note in same_text
        video = row.youtube_id or (note.youtube_id if note else None)
        return Match(
            row=row,
            path=note.relative_path if note else self._tidy_path(row),
            content_hash=note.content_hash if note and is_current else row.content_hash,
            youtube_id=video,
            is_current=is_current,
            episodes=self._episodes(row, video),
        )

    def _at_old_path(self, row: OldRow) -> Found | None:
        return self._found[row.source].get(self._tidy_path(row))

    def _tidy_path(self, row: OldRow) -> str:
        """Old paths may be NFD, absolute, or relative to the folder of video notes."""
        path = normalise(row.path).replace("\\", "/").removeprefix("./")
        folder = self._folders[row.source]
        if folder is None:
            return path
        inside = path.removeprefix(normalise(folder.root.as_posix()) + "/")
        if inside.startswith("/"):  # from where the folder used to be mounted
            inside = inside.partition(f"/{normalise(folder.root.name)}/")[2] or inside
        return folder.prefix + inside.removeprefix(folder.prefix)

    @cached_property
    def _by_legacy_hash(self) -> dict[tuple[str, str], list[Found]]:
        notes: dict[tuple[str, str], list[Found]] = {}
        for source, found in self._found.items():
            for note in found.values():
                for old_hash in {note.content_hash, *self._hashes(source, note.relative_path)}:
                    notes.setdefault((source, old_hash), []).append(note)
        return notes

    def _hashes(self, source: str, path: str) -> Iterator[str]:
        folder = self._folders[source]
        with suppress(Unreadable, OSError):
            if folder and (file := folder.locate(path)):
                yield from legacy_hashes(file.read_bytes())

    def _episodes(self, row: OldRow, video: str | None) -> list[Episode]:
        """In any group, since the previous importer chose its own."""
        episodes: list[Episode] = []
        for path in dict.fromkeys((row.path, self._tidy_path(row))) if row.content_hash else ():
            import_key = keys.import_key(row.source, path, row.content_hash)
            episodes += self._gateway.find_episodes(import_key=import_key)
            episodes += self._gateway.find_episodes(
                relative_path=path, content_hash=row.content_hash
            )
        if video and not foreign_among(episodes):
            episodes = self._gateway.find_episodes(youtube_id=video)
        return foreign_among(episodes)
