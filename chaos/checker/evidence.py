"""What the checker knows: what was done to the stack, and what was seen around it.

Times are seconds on this machine's wall clock.
"""

import json
import math
import re
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from chaos.checker.markers import markers_in
from chaos.checker.snapshots import Snapshot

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
    opt_out: Span | None = None
    """While it is private, moved away or forgotten."""
    is_taken_back: bool = False
    """Its opt-out erases it, which moving it away does not."""
    refused_with: str | None = None
    """The fault that every request with its text gets."""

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
        return self.route == "POST /forget"

    def withdraws_from(self, record: Record) -> bool:
        """Whether it tells the gateway of the note's text after an edit."""
        is_newest = set(record.versions[-1]) <= set(markers_in(self.body))
        return self.route == "POST /episodes/revise" and bool(record.removed) and is_newest

    @cached_property
    def forgotten_paths(self) -> list[str]:
        addresses = json.loads(self.body)["addresses"] if self.is_forget else []
        return [address["relative_path"] for address in addresses]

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
    """Taken before and after each forgetting, and before the graph is emptied."""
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
    def posts(self) -> list[Post]:
        return [post for exchange in self.from_importer for post in exchange.posts]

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
        forgets = self.forgets if record.is_taken_back else ()
        return [forget for forget in forgets if record.path in forget.forgotten_paths]

    def record_in(self, text: str) -> Record:
        return self._records_by_marker[markers_in(text)[0]]

    @cached_property
    def _records_by_marker(self) -> dict[str, Record]:
        return {found: record for record in self.records for found in record.markers}

    def was_emptied(self, span: Span) -> bool:
        return any(loss.at in span for loss in self.losses)
