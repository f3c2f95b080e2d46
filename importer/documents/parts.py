"""A part of a document, which becomes one episode."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Self
from urllib.parse import unquote

from importer.config import RenamableField
from importer.text.cutting import halves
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
    byline: str = ""
    known_chars: int = 0  # what the service takes over from earlier episodes, without reading it
    quoted: bool = False  # its facts are known to have quotes
    replaced: bool = False  # it goes once the note's current version has landed
    told: str | None = None  # the `Note.stamp` that its episode follows; None: its record's text
    dormant: bool | None = False  # None: not known

    @property
    def identity(self) -> tuple[str, str]:
        return self.import_key, self.label

    @property
    def markers(self) -> dict[str, str]:
        pairs = (word.partition("=") for word in self.origin.split())
        return {key: unquote(value) for key, _, value in pairs}

    @property
    def content(self) -> str:
        heading = f"# {self.title}"
        first_line, _, rest = self.text.partition("\n")
        if first_line.rstrip() != heading:
            return "\n\n".join([heading, *filter(None, [self.byline]), self.text])
        return f"{heading}\n\n{self.byline}\n\n{rest.lstrip()}" if self.byline else self.text

    @property
    def size(self) -> int:
        return len(self.content)

    @property
    def new_chars(self) -> int:
        return self.size - self.known_chars

    def landed_as(self, episode_uuid: str) -> Self:
        return replace(self, sent=True, may_land=False, episode_uuid=episode_uuid)

    def body(self, renamed: Mapping[RenamableField, str]) -> dict[str, str]:
        fields: dict[RenamableField, str] = {
            "content": self.content,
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


def halve(part: Part) -> list[Part] | None:
    """The two halves of a part, or None if it is too short for its length to be the problem."""
    if len(part.text) < MIN_HALVABLE_CHARS:
        return None
    number, total = part.label.split("/")
    unsent = replace(part, sent=False, may_land=False, cut_offs=0, known_chars=0)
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
