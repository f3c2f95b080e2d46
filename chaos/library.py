"""The notes and videos of a run, and what their owner does to them during the import."""

import json
import os
import re
import time
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from pathlib import Path
from random import Random
from threading import RLock

from chaos.checker.evidence import Record, Span
from chaos.checker.markers import marker, markers_in
from chaos.modes import BATCH_CHARS
from chaos.stories import Story

EPISODE_CHARS = 800
_SYLLABLES = ("ba", "dor", "fe", "gün", "hal", "ki", "lo", "mer", "nu", "ös", "pra", "sel", "tu")
# It begins in lower case, so it continues the marker's sentence. Two of these fill a part.
# It repeats no phrase, since a loop is taken out of captions.
_FILLER = (
    " und so geht der text noch eine weile weiter, ohne dass darin jemand genannt oder etwas"
    " behauptet wird, was sich zu merken lohnte, denn er soll nur so viel platz brauchen, dass"
    " zwei solche absätze gerade in einen teil passen und ein dritter nicht mehr hineingeht"
)
_SHARED_NAMES = 0.3
_PARAGRAPHS_IN_A_SECTION = 2
_MARKERS_IN_A_STORY = 3
_PRIVATE = "private: true\n"
_LOCAL_FOLDER = "Lokal"
# Each makes a note local: in its front matter, or after its text.
_LOCAL_MARKS = {
    "property": ("local-only: true\n", ""),
    "tag": ("", "\n#local-only\n"),
    "key": ("", f"\n%% sk-or-v1-{'3f' * 32} %%\n"),
}
WAYS_TO_BE_LOCAL = ("folder", *_LOCAL_MARKS)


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
    text: str = ""
    """As it was saved last."""
    saved_on: str = ""
    is_read: bool = False
    """Of a story: the day of that text, and whether the gateway has said that it is read."""
    to_come: list[tuple[str, str]] = field(default_factory=list)
    """Its later texts, each after its day."""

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
            "local_only": [f"{_LOCAL_FOLDER}/"],
            "min_chars": 40,
            "episode_chars": EPISODE_CHARS,
            "batch_chars": BATCH_CHARS,
            "on_change": on_change,
            "max_attempts": max_attempts,
            "youtube": {"notes": "vault/Videos", "downloads": "downloads"},
        }
        self._put(file := self._folder / "config.json", json.dumps(config))
        return file

    def add(self, kind: Kind, paragraphs: int = 1, mentioning: str = "") -> Item:
        number = len(self.items)
        markers = [marker(number, n) for n in range(paragraphs)]
        texts = [self._paragraph(found, is_long=paragraphs > 1) for found in markers]
        if mentioning:
            texts[0] = f"{texts[0].rstrip('.')}, siehe {mentioning}."
        item = Item(number, kind, texts, Path(), Record("", []))
        name = f"{self._name()} {number}"
        ending = f" [{item.video_id}].de.json3" if kind is Kind.DOWNLOAD else ".md"
        self._place(item, self._homes[kind] / (name + ending))
        self._save(item)
        self.items.append(item)
        return item

    def add_story(self, story: Story) -> Item:
        number = len(self.items)
        markers = [marker(number, n) for n in range(_MARKERS_IN_A_STORY)]
        facts = [fact._replace(sentence=fact.sentence.format(*markers)) for fact in story.facts]
        item = Item(number, Kind.NOTE, [], Path(), Record("", [], facts=facts))
        item.to_come = [(day, text.format(*markers)) for day, text in story.texts.items()]
        self._place(item, self._homes[Kind.NOTE] / f"{story.name}.md")
        self.continue_story(item)
        self.items.append(item)
        return item

    def continue_story(self, item: Item) -> None:
        day, text = item.to_come.pop(0)
        item.saved_on, item.is_read = day, False
        self._write(item, text, datetime.fromisoformat(f"{day}T12:00").timestamp())

    def add_local_ones(self) -> None:
        """One of each kind, and a note that embeds them all."""
        local = [self.add(Kind.NOTE) for _ in range(len(WAYS_TO_BE_LOCAL) + 1)]
        short, *others = local
        self._put(short.file, f"Ki traf Lo bei {short.record.versions[0][0]}.")
        for item, way in zip(others, WAYS_TO_BE_LOCAL, strict=True):
            self.make_local(item, way)
        for record in (item.record for item in local):
            record.opt_out, record.is_taken_back, record.is_local = Span(0), True, True
        self.add(Kind.NOTE, mentioning=" ".join(f"![[{item.file.stem}]]" for item in local))

    def add_refused(self, fault: str) -> None:
        item = self.add(Kind.NOTE)
        item.record.refused_with = self.poison[item.paragraphs[0]] = fault

    def add_too_large(self) -> None:
        """A note that the provider takes only in halves."""
        paragraphs = self.add(Kind.NOTE, 2).paragraphs
        for gap in ("\n\n", r"\n\n"):  # lean extraction sends JSON
            self.poison[gap.join(paragraphs)] = "too_large"

    def edit(self, item: Item) -> None:
        index = self._random.randrange(len(item.paragraphs))
        found = marker(item.number, len(item.record.markers))
        item.paragraphs[index] = self._paragraph(found, is_long=len(item.paragraphs) > 1)
        self._save(item)

    def rename(self, item: Item) -> None:
        folder = self._vault / "Projekte" if item.kind is Kind.NOTE else item.file.parent
        self._move_to(item, folder / f"Neu {item.file.name}")

    def mark_private(self, item: Item) -> None:
        """A download has no front matter, so it opts out by a note about its video."""
        self._put(self._note_about(item), self._markdown(item, _PRIVATE))
        item.record.opt_out, item.record.is_taken_back = Span(time.time()), True

    def make_local(self, item: Item, way: str) -> None:
        if way == "folder":
            self._move_to(item, self._vault / _LOCAL_FOLDER / item.file.name)
        else:
            flag, ending = _LOCAL_MARKS[way]
            self._put(item.file, self._markdown(item, flag) + ending)
        record = item.record
        record.opt_out, record.is_taken_back, record.is_local = Span(time.time()), True, True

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
        elif item.file.parent.name == _LOCAL_FOLDER:
            self._move_to(item, self._homes[item.kind] / item.file.name)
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

    def _move_to(self, item: Item, file: Path) -> None:
        old = item.file
        self._place(item, file)
        self._move(old, file)

    def _save(self, item: Item) -> None:
        if item.kind is Kind.DOWNLOAD:
            # Captions are cut between sentences, and no part may be left without a marker.
            sentences = (text.replace(". ", ", ") for text in item.paragraphs)
            events = [
                {"tStartMs": 60_000 * n, "dDurationMs": 9000, "segs": [{"utf8": text}]}
                for n, text in enumerate(sentences)
            ]
            self._write(item, json.dumps({"events": events}))
        else:
            self._write(item, self._markdown(item))

    def _write(self, item: Item, text: str, modified_at: float | None = None) -> None:
        record, before = item.record, item.text
        if text != before:
            item.text = text
            record.versions.append(markers_in(text))
            record.changed.update(*map(markers_in, _sections(before) - _sections(text)))
        self._put(item.file, text, modified_at)
        if before not in ("", text):
            record.edited_at = min(record.edited_at, time.time())

    def _markdown(self, item: Item, flag: str = "") -> str:
        video = "" if item.kind is Kind.NOTE else f"youtube_id: {item.video_id}\n"
        # Titles repeat, as they do in a real vault.
        head = f"---\ntitle: notiz {item.number % 50}\ndate: 2025-01-01\n{video}{flag}---\n"
        blocks = [
            f"## teil {n}\n\n{text}" if n and n % _PARAGRAPHS_IN_A_SECTION == 0 else text
            for n, text in enumerate(item.paragraphs)
        ]
        return head + "\n\n".join(blocks) + "\n"

    def _put(self, file: Path, text: str, modified_at: float | None = None) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        (draft := self._folder / "draft").write_text(text, "utf-8")
        if modified_at:
            os.utime(draft, (modified_at, modified_at))
        self._move(draft, file)

    def _move(self, old: Path, new: Path) -> None:
        new.parent.mkdir(parents=True, exist_ok=True)
        old.replace(new)


def _sections(text: str) -> set[str]:
    """The front matter is one too."""
    return {section.strip() for section in re.split(r"\n---\n|\n(?=## )", text)}
