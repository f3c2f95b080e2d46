"""What the checker knows: what was done to the stack, and what was seen around it.

Times are seconds on this machine's wall clock.
"""

import json
import math
import re
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import zip_longest
from pathlib import Path
from typing import Any, Self
from urllib.parse import unquote

from chaos.checker.markers import described, markers_in
from chaos.checker.snapshots import Fact, Snapshot

CHAT = "/v1/chat/completions"
# For a provider that takes no schema, the gateway moves it into the prompt.
_SCHEMA = re.compile(r"\s*Respond with a JSON object in the following format:\n\n\{.*\}")
Json = dict[str, Any]


@dataclass
class Span:
    since: float
    until: float = math.inf

    def __contains__(self, moment: float) -> bool:
        return self.since <= moment < self.until


@dataclass
class Record:
    """A note or a video."""

    path: str
    versions: list[list[str]]
    """The markers of each text that it has had, oldest first."""
    edited_at: float = math.inf
    """For the first time."""
    changed: set[str] = field(default_factory=set)
    """The markers of each section that an edit has changed or removed."""
    opt_out: Span | None = None
    """While it is private, local, moved away or forgotten."""
    is_taken_back: bool = False
    """Its opt-out erases it, which moving it away does not."""
    is_local: bool = False
    """Its opt-out leaves it its passages."""
    refused_with: str | None = None
    """The fault that every request with its text gets."""
    facts: list[Fact] = field(default_factory=list)
    """Of a story: exactly those that it must have at the end."""

    @property
    def markers(self) -> set[str]:
        return {found for version in self.versions for found in version}

    @property
    def removed(self) -> set[str]:
        return self.markers.difference(self.versions[-1])

    @property
    def in_scope(self) -> bool:
        return self.opt_out is None or self.opt_out.until < math.inf

    @property
    def may_fail_for_good(self) -> bool:
        return self.refused_with == "moderated"

    def is_in(self, text: str) -> bool:
        return not self.markers.isdisjoint(markers_in(text))


@dataclass(frozen=True)
class Limit:
    """The gateway's limit for a provider, from `since` until the next one."""

    since: float
    calls: int
    seconds: float


@dataclass(frozen=True)
class Call:
    """A line of a simulated provider's log."""

    provider: str
    arrived: float
    ended: float
    route: str = CHAT
    status: int = 200
    fault: str | None = None
    injected: bool = False
    reset_at: float | None = None
    prompt: str = ""

    @classmethod
    def parse(cls, provider: str, line: bytes) -> Self:
        fields = json.loads(line).items()
        return cls(provider, **{k: v for k, v in fields if v and k in cls.__annotations__})

    @property
    def is_chat(self) -> bool:
        return self.route == CHAT

    @property
    def is_for_an_answer(self) -> bool:
        """It comes from `/ask`, and not from an episode."""
        return '{"question":' in self.prompt

    @property
    def question(self) -> str:
        """The same in every dialect."""
        return _SCHEMA.sub("", self.prompt)


@dataclass(frozen=True)
class Post:
    """One episode of a request, alone or in a batch, with its own result."""

    began: float
    ended: float
    episode: Json
    status: int | None
    result: Json

    @cached_property
    def body(self) -> str:
        return json.dumps(self.episode, sort_keys=True)

    @property
    def has_landed(self) -> bool:
        return self.status in (200, 201)

    @property
    def error(self) -> Json:
        return self.result.get("error", {})

    @cached_property
    def part(self) -> tuple[str, str]:
        """Its note's key, and its label."""
        description = self.episode.get("source_description", "")
        return described(description, "note"), unquote(described(description, "part"))


@dataclass(frozen=True)
class Reading:
    """The importer asks for one note to be read."""

    began: float
    ended: float
    note: Json
    status: int | None
    progress: Json
    """Empty if the request failed, or the batch had no room for it."""

    @property
    def text(self) -> str:
        return self.note["text"]

    @property
    def posts(self) -> list[Post]:
        """The gateway's verdicts. The note's text stands in for the episode that it has cut."""
        replies = [(r["label"], r["reply"]) for r in self.progress.get("results", ())]
        return [
            Post(self.began, self.ended, self._episode(label), reply["status"], reply)
            for label, reply in replies
        ]

    def _episode(self, label: str) -> Json:
        return {
            "name": f"{self.note['relative_path']} ({label})",
            "content": self.text,
            "source_description": f"note={self.note['key']} part={label}",
        }


@dataclass
class Exchange:
    """A request between two of the processes, and its reply if one was passed on."""

    began: float
    route: str
    body: str
    ended: float = math.inf
    status: int | None = None
    reply: str = ""
    replied: float = math.inf
    """When the reply came, whether or not it was passed on."""

    @property
    def is_batch(self) -> bool:
        return self.route == "POST /episodes/batch"

    @property
    def is_episode(self) -> bool:
        return self.is_batch or self.route == "POST /episodes"

    @property
    def is_forget(self) -> bool:
        """To the gateway, or from there to the service's cache."""
        return self.route in ("POST /notes/forget", "POST /forget")

    @property
    def is_update(self) -> bool:
        """It tells the gateway how a note reads now."""
        return self.route == "POST /notes"

    @cached_property
    def note(self) -> Json:
        """Empty unless it is about a single one."""
        routes = ("POST /notes", "POST /notes/gone", "POST /notes/forget")
        return json.loads(self.body) if self.route in routes else {}

    @property
    def is_local(self) -> bool:
        """It tells the gateway of a local note."""
        return bool(self.note.get("is_local"))

    @property
    def path(self) -> str | None:
        return self.note.get("relative_path")

    def withdraws_from(self, record: Record) -> bool:
        """Whether it tells the gateway of the note's text after an edit."""
        is_newest = set(record.versions[-1]) == set(markers_in(self.body))
        return self.is_update and bool(record.removed) and is_newest

    @property
    def readings(self) -> list[Reading]:
        if self.route != "POST /notes/read":
            return []
        answered = json.loads(self.reply)["notes"] if self.status == 200 else []
        return [
            Reading(self.began, self.ended, note, self.status, progress)
            for note, progress in zip_longest(
                json.loads(self.body)["notes"], answered, fillvalue={}
            )
        ]

    @property
    def wholly_read(self) -> list[Json]:
        """The notes of which the gateway answers that nothing is left to read."""
        answers = [(reading.note, reading.progress) for reading in self.readings]
        if self.is_update and self.status == 200:
            answers.append((self.note, json.loads(self.reply)))
        return [note for note, progress in answers if progress.get("unread_chars") == 0]

    @property
    def posts(self) -> list[Post]:
        if not self.is_episode:
            return []
        body, reply = json.loads(self.body), json.loads(self.reply or "{}")
        episodes = body["episodes"] if self.is_batch else [body]
        results = reply.get("results") or [{**reply, "status": self.status}] * len(episodes)
        return [
            Post(self.began, self.ended, episode, result["status"], result)
            for episode, result in zip(episodes, results, strict=True)
        ]


@dataclass(frozen=True)
class Command:
    """A command of the importer that the run waited for."""

    arguments: tuple[str, ...]
    began: float
    code: int
    stdout: str = ""
    stderr: str = ""


@dataclass(frozen=True)
class Loss:
    """The graph was emptied. Then came a `run`, and then `verify --repair`."""

    at: float
    done: set[str]
    """The paths that the importer called done just before."""
    run: Command
    repair: Command


@dataclass
class Evidence:
    folders: list[Path]
    """They hold every file and all the output of the run."""
    keys: list[str]
    on_change: str
    is_lean: bool
    records: list[Record]
    limits: dict[str, list[Limit]]
    calls: list[Call]
    from_importer: list[Exchange]
    to_graphiti: list[Exchange]
    from_graphiti: list[Exchange]
    states: dict[str, str]
    """The importer's own word, by path."""
    verify: Command
    """At the end."""
    final: Snapshot
    earlier: list[Snapshot] = field(default_factory=list)
    """Taken around each forgetting, after each withdrawal, and before the graph is emptied."""
    losses: list[Loss] = field(default_factory=list)
    kills: dict[str, list[float]] = field(default_factory=dict)
    unwritable: list[Span] = field(default_factory=list)
    revoked: dict[str, list[Span]] = field(default_factory=dict)
    """By provider: while the gateway held a key that it no longer took."""

    @property
    def snapshots(self) -> list[Snapshot]:
        return [*self.earlier, self.final]

    @cached_property
    def chat_calls(self) -> list[Call]:
        return sorted((call for call in self.calls if call.is_chat), key=lambda call: call.arrived)

    def chat_calls_at(self, provider: str) -> list[Call]:
        return [call for call in self.chat_calls if call.provider == provider]

    @cached_property
    def readings(self) -> list[Reading]:
        return [reading for exchange in self.from_importer for reading in exchange.readings]

    @cached_property
    def posts(self) -> list[Post]:
        """The verdicts that the importer got, each with the episode that Graphiti was given."""

        def with_its_episode(post: Post) -> Post:
            earlier = (f for f in reversed(self.forwards) if f.began < post.ended)
            return replace(
                post, episode=next((f for f in earlier if f.part == post.part), post).episode
            )

        return [with_its_episode(post) for reading in self.readings for post in reading.posts]

    @cached_property
    def forwards(self) -> list[Post]:
        return [post for exchange in self.to_graphiti for post in exchange.posts]

    @cached_property
    def batches(self) -> list[Exchange]:
        """What Graphiti was given. A single episode is a batch of one."""
        return [exchange for exchange in self.to_graphiti if exchange.is_episode]

    def batch_running(self, call: Call) -> Exchange:
        """The batch that Graphiti was given last before this call."""
        earlier = (batch for batch in reversed(self.batches) if batch.began <= call.arrived)
        return next(earlier, Exchange(0, "", ""))

    @cached_property
    def forgets(self) -> list[Exchange]:
        return [exchange for exchange in self.from_importer if exchange.is_forget]

    def forgets_of(self, record: Record) -> list[Exchange]:
        """None for a note that was not taken back, whatever the importer has asked for."""
        if record.is_local:
            return [e for e in self.from_importer if e.is_local and record.is_in(e.body)]
        forgets = self.forgets if record.is_taken_back else ()
        return [forget for forget in forgets if forget.path == record.path]

    def edits_of(self, record: Record) -> list[Exchange]:
        """The requests that told the gateway of the note since its first edit."""
        updates = (e for e in self.from_importer if e.is_update and e.began > record.edited_at)
        return [update for update in updates if record.is_in(update.body)]

    def record_in(self, text: str) -> Record:
        return self._records_by_marker[markers_in(text)[0]]

    @cached_property
    def _records_by_marker(self) -> dict[str, Record]:
        return {found: record for record in self.records for found in record.markers}

    def was_emptied(self, span: Span) -> bool:
        return any(loss.at in span for loss in self.losses)
