"""A call on its way through the provider door, and the episode that it belongs to."""

import asyncio
import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from gateway.calls.episode_calls import EpisodeCalls
from gateway.calls.packing.packs import pack_key
from gateway.failure import Failure
from gateway.providers.classify.replies import Reply
from gateway.providers.relay import Relay
from gateway.providers.upstream import CHAT


@dataclass(eq=False)
class Call:
    path: str
    body: bytes
    request: dict[str, Any]
    headers: dict[str, str]
    request_id: str
    episode_calls: EpisodeCalls | None

    result: asyncio.Future[Reply | Relay | Failure] = field(default_factory=asyncio.Future)
    arrived_at: float = field(default_factory=lambda: asyncio.get_running_loop().time())
    callers: int = 0
    sends: int = 0
    held: float = 0  # seconds of pauses and outages waited out so far
    held_until: float = 0  # the end of the last pause that is counted in `held`
    not_before: float = 0
    had_bad_output: bool = False
    goes_alone: bool = False
    abandon: Callable[[], object] = lambda: None  # stops a send that nobody has a use for

    @cached_property
    def hash(self) -> str:
        canonical = json.dumps([self.path, self.request], sort_keys=True)
        return hashlib.sha256(canonical.encode()).hexdigest()

    @cached_property
    def pack_key(self) -> str | None:
        return pack_key(self.request) if self.path == CHAT else None

    @property
    def is_streamed(self) -> bool:
        return self.request.get("stream") is True

    def finish(self, result: Reply | Relay | Failure) -> None:
        if isinstance(result, Failure) and self.episode_calls:
            self.episode_calls.note_failure(result)
        if not self.result.done():
            self.result.set_result(result)
