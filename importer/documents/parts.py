"""Divides a document into parts, each of which becomes one episode."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Self
from urllib.parse import quote

from importer.config import RenamableField
from importer.documents.document import Document
from importer.text.cutting import LINES, WORDS, halves, pack, sections
from importer.text.keys import sha256

MIN_HALVABLE_CHARS = 600
_LABEL = re.compile(r"\d{1,6}((?:\.[12]){0,20})/([1-9]\d{0,5})")


@dataclass(frozen=True)
class Part:
    """Everything that an episode's body is made from, so a retry sends the same bytes."""

    label: str  # "2/3", and "2.1/3" for its first half
    import_key: str
    group_id: str
    title: str = ""
    text: str = ""  # empty for an episode that was found in Neo4j, not planned here
    reference_time: str = ""
    origin: str = ""  # the markers that follow `part` in the source description
    sent: bool = False
    may_land: bool = False  # it was posted, and no verdict has ruled that out
    cut_offs: int = 0
    episode_uuid: str | None = None
    degraded: bool = False

    @property
    def size(self) -> int:
        return len(_titled(self.title, self.text))

    def landed_as(self, episode_uuid: str) -> Self:
        return replace(self, sent=True, may_land=False, episode_uuid=episode_uuid)

    def body(self, renamed: Mapping[RenamableField, str]) -> dict[str, str]:
        fields: dict[RenamableField, str] = {
            "content": _titled(self.title, self.text),
            "source_description": f"import_key={self.import_key} part={self.label} {self.origin}",
            "reference_time": self.reference_time,
            "group_id": self.group_id,
        }
        name = self.title if self.label == "1/1" else f"{self.title} ({self.label})"
        return {"name": name} | {renamed.get(key, key): value for key, value in fields.items()}


def idempotency_key(body: Mapping[str, str]) -> str:
    # The gateway refuses a key that comes with another body, so the key follows the body.
    # When a part's body changes, its markers keep it from landing twice.
    return sha256(json.dumps(body, sort_keys=True))


def plan_parts(
    document: Document, group_id: str, limit: int, earlier: Sequence[Part] = ()
) -> list[Part]:
    """As few parts as fit. Text already sent for an `earlier` version keeps its old part."""
    reusable = [part for part in earlier if part.sent and part.text and part.group_id == group_id]
    pieces: list[Part | str] = []
    for stretch in _around(reusable, document.prose):
        pieces += [stretch] if isinstance(stretch, Part) else _cut(stretch, document.title, limit)

    markers = {
        "path": document.relative_path,
        "content_hash": document.content_hash,
        "youtube_id": document.youtube_id,
    }
    blank = Part(
        label="",
        import_key=document.import_key,
        group_id=group_id,
        title=document.title,
        reference_time=document.reference_time,
        origin=" ".join(f"{key}={quote(value)}" for key, value in markers.items() if value),
    )
    return [
        piece if isinstance(piece, Part) else replace(blank, label=f"{n}/{len(pieces)}", text=piece)
        for n, piece in enumerate(pieces, start=1)
    ]


def halve(part: Part) -> list[Part] | None:
    """The two halves of a part, or None if it is too short for its length to be the problem."""
    if len(part.text) < MIN_HALVABLE_CHARS:
        return None
    number, total = part.label.split("/")
    unsent = replace(part, sent=False, may_land=False, cut_offs=0)
    return [
        replace(unsent, label=f"{number}.{n}/{total}", text=text)
        for n, text in enumerate(halves(part.text), start=1)
    ]


def make_a_whole(labels: Iterable[str]) -> bool:
    """Whether these labels cover one document exactly once, however it was cut and halved."""
    matches = [_LABEL.fullmatch(label) for label in labels]
    parsed = {match[0]: (match[1].count("."), int(match[2])) for match in matches if match}
    shares = [Fraction(1, total * 2**halvings) for halvings, total in parsed.values()]
    totals = {total for _, total in parsed.values()}
    return len(parsed) == len(matches) and len(totals) == 1 and sum(shares) == 1


def _around(parts: Sequence[Part], prose: str) -> Iterator[Part | str]:
    """The prose in order: parts that still stand in it as whole lines, and the text between."""
    padded = f"\n{prose}\n"
    places = [(_find_lines(part.text, padded), part) for part in parts]
    standing = [(start, part) for start, part in places if start is not None]
    position = 0
    for start, part in sorted(standing, key=_earliest_then_best):
        if start >= position:
            yield padded[position:start]
            yield part
            position = start + len(part.text)
    yield padded[position:]


def _earliest_then_best(place: tuple[int, Part]) -> tuple[int, bool, int]:
    start, part = place
    return start, part.episode_uuid is None, -len(part.text)


def _find_lines(text: str, padded: str) -> int | None:
    start = padded.find(text)
    if start < 0:
        return None
    end = start + len(text)
    before = padded[padded.rfind("\n", 0, start) : start]
    after = padded[end : padded.find("\n", end)]
    return None if (before + after).strip() else start


def _cut(text: str, title: str, limit: int) -> list[str]:
    text = text.strip()
    if len(_titled(title, text)) <= limit:
        return [text] if text else []
    room = limit - len(_titled(title, ""))
    return pack((section.text for section in sections(text)), room, (LINES, WORDS))


def _titled(title: str, text: str) -> str:
    heading = f"# {title}"
    return text if text.partition("\n")[0].rstrip() == heading else f"{heading}\n\n{text}"
