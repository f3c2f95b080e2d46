"""The notes and videos of a run, and what their owner does to them during the import."""

import json
import time
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from random import Random
from threading import RLock

from chaos.checker.evidence import Record, Span
from chaos.checker.markers import marker
from chaos.modes import BATCH_CHARS

EPISODE_CHARS = 800
_SYLLABLES = ("ba", "dor", "fe", "gün", "hal", "ki", "lo", "mer", "nu", "ös", "pra", "sel", "tu")
# No capitals, so the simulated provider finds no fact here. Two of these fill a part.
_FILLER = " und so geht der text noch eine weile weiter" * 6
_SHARED_NAMES = 0.3
_PRIVATE = "private: true\n"


class Kind(StrEnum):
    NOTE = "note"
    VIDEO_NOTE = "video_note"
    DOWNLOAD = "download"


@dataclass(eq=False)
class Item:
    number: int
    kind: Kind
    paragraphs: list[str]
    file: Path
    record: Record
    was_posted: bool = False
    has_landed: bool = False
    hidden_in: Path | None = field(default=None, repr=False)

    @property
    def video_id(self) -> str:
        return f"chaos{self.number:06}"


class Library:
    """Each change is one atomic step on disk, so that it has a moment."""

    def __init__(self, folder: Path, random: Random) -> None:
        self.items: list[Item] = []
        self.poison: dict[str, str] = {}
        """Texts that the provider always refuses, each with its fault."""
        self.lock = RLock()
        self._names: list[str] = []
        self._folder, self._vault, self._random = folder, folder / "vault", random
        self._homes = {
            Kind.NOTE: self._vault / "Notizen",
            Kind.VIDEO_NOTE: self._vault / "Videos",
            Kind.DOWNLOAD: folder / "downloads",
        }

    def write_config(self, on_change: str, max_attempts: int) -> Path:
        config = {
            "vault": "vault",
            "allow_roots": ["Notizen", "Projekte"],
            "deny_patterns": ["archiv"],
            "min_chars": 40,
            "episode_chars": EPISODE_CHARS,
            "batch_chars": BATCH_CHARS,
            "on_change": on_change,
            "max_attempts": max_attempts,
            "youtube": {"notes": "vault/Videos", "downloads": "downloads"},
        }
        self._put(file := self._folder / "config.json", json.dumps(config))
        return file

    def add(self, kind: Kind, paragraphs: int = 1) -> Item:
        number = len(self.items)
        markers = [marker(number, n) for n in range(paragraphs)]
        texts = [self._paragraph(found, is_long=paragraphs > 1) for found in markers]
        item = Item(number, kind, texts, Path(), Record("", [markers]))
        name = f"{self._name()} {number}"
        ending = f" [{item.video_id}].de.json3" if kind is Kind.DOWNLOAD else ".md"
        self._place(item, self._homes[kind] / (name + ending))
        self._save(item)
        self.items.append(item)
        return item

    def add_refused(self, fault: str) -> None:
        item = self.add(Kind.NOTE)
        item.record.refused_with = self.poison[item.paragraphs[0]] = fault

    def add_too_large(self) -> None:
        """A note that the provider takes only in halves."""
        paragraphs = self.add(Kind.NOTE, 2).paragraphs
        for gap in ("\n\n", r"\n\n"):  # lean extraction sends JSON
            self.poison[gap.join(paragraphs)] = "too_large"

    def edit(self, item: Item) -> None:
        markers = list(item.record.versions[-1])
        index = self._random.randrange(len(markers))
        markers[index] = marker(item.number, len(item.record.markers))
        item.paragraphs[index] = self._paragraph(markers[index], is_long=len(markers) > 1)
        item.record.versions.append(markers)
        self._save(item)
        item.record.edited_at = time.time()

    def rename(self, item: Item) -> None:
        folder = self._vault / "Projekte" if item.kind is Kind.NOTE else item.file.parent
        old = item.file
        self._place(item, folder / f"Neu {old.name}")
        self._move(old, item.file)

    def mark_private(self, item: Item) -> None:
        """A download has no front matter, so it opts out by a note about its video."""
        self._put(self._note_about(item), self._markdown(item, _PRIVATE))
        item.record.opt_out, item.record.is_taken_back = Span(time.time()), True

    def move_away(self, item: Item) -> None:
        """Into a denied folder, or out of the library altogether."""
        denied = item.kind is Kind.NOTE and self._random.random() < 0.5
        folder = item.file.parent / "Archiv" if denied else self._folder / "elsewhere"
        item.hidden_in = folder / item.file.name
        self._move(item.file, item.hidden_in)
        item.record.opt_out = Span(time.time())

    def opt_in_again(self, item: Item) -> None:
        assert item.record.opt_out
        item.record.opt_out.until = time.time()
        if item.hidden_in:
            self._move(item.hidden_in, item.file)
        elif item.kind is Kind.DOWNLOAD:
            self._note_about(item).unlink()
        else:
            self._save(item)

    def _note_about(self, item: Item) -> Path:
        is_note = item.kind is not Kind.DOWNLOAD
        return item.file if is_note else self._homes[Kind.VIDEO_NOTE] / f"{item.video_id}.md"

    def _name(self) -> str:
        return "".join(self._random.choices(_SYLLABLES, k=3)).capitalize()

    def _two_people(self) -> tuple[str, str]:
        """Notes share entities, so that forgetting one has summaries to rewrite."""
        is_known = self._names and self._random.random() < _SHARED_NAMES
        first = self._random.choice(self._names) if is_known else self._name()
        while (second := self._name()) == first:
            pass
        self._names.append(second)
        return first, second

    def _paragraph(self, found: str, is_long: bool) -> str:
        """One fact. If it has no date, that costs Graphiti's pipeline one more call."""
        when = self._random.choice(["im jahr 2021", "im jahr 2024", "vor langer zeit"])
        first, second = self._two_people()
        fact = f"{first} traf {second} {when} bei der marke {found}."
        return fact + _FILLER + "." if is_long else fact

    def _place(self, item: Item, file: Path) -> None:
        item.file = file
        in_vault = item.kind is not Kind.DOWNLOAD
        item.record.path = (
            file.relative_to(self._vault).as_posix() if in_vault else f"downloads:{item.video_id}"
        )

    def _save(self, item: Item) -> None:
        if item.kind is Kind.DOWNLOAD:
            events = [
                {"tStartMs": 60_000 * n, "dDurationMs": 9000, "segs": [{"utf8": text}]}
                for n, text in enumerate(item.paragraphs)
            ]
            self._put(item.file, json.dumps({"events": events}))
        else:
            self._put(item.file, self._markdown(item))

    def _markdown(self, item: Item, flag: str = "") -> str:
        video = "" if item.kind is Kind.NOTE else f"youtube_id: {item.video_id}\n"
        # Titles repeat, as they do in a real vault.
        head = f"---\ntitle: notiz {item.number % 50}\ndate: 2025-01-01\n{video}{flag}---\n"
        return head + "\n\n".join(item.paragraphs) + "\n"

    def _put(self, file: Path, text: str) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        (draft := self._folder / "draft").write_text(text, "utf-8")
        self._move(draft, file)

    def _move(self, old: Path, new: Path) -> None:
        new.parent.mkdir(parents=True, exist_ok=True)
        old.replace(new)
