"""Hands a stream's events to the caller as they arrive, all but errors and the end mark."""

import asyncio
import json
from collections.abc import AsyncIterator, Callable, Mapping

from gateway.common.json_values import parse_json
from gateway.failure import Failure
from gateway.providers.classify.replies import STREAM_END, EventSplitter, error_in, event_data


class Relay:
    """Opens at the first good event. Until then, a failure can still get its true status."""

    def __init__(self, on_open: Callable[["Relay"], None], abandon: Callable[[], None]) -> None:
        self.abandon = abandon  # to be called if the caller leaves in mid-stream
        self.headers: Mapping[str, str] = {}
        self.is_open = False
        self.has_ended = False
        self._on_open = on_open
        self._events: asyncio.Queue[bytes | None] = asyncio.Queue()
        self._splitter = EventSplitter()
        self._end_mark = b""

    def feed(self, piece: bytes, scrub: Callable[[bytes], bytes]) -> None:
        for lines in self._splitter.feed(piece):
            if not self.has_ended:
                self._pass_on([scrub(line) for line in lines])

    def _pass_on(self, lines: list[bytes]) -> None:
        data, event = event_data(lines), b"\n".join(lines) + b"\n\n"
        if data == STREAM_END:
            self.has_ended, self._end_mark = True, event
        elif error_in(parse_json(data)):
            self.has_ended = True
        elif data or self.is_open:
            self._events.put_nowait(event)
            if not self.is_open:
                self.is_open = True
                self._on_open(self)

    def close(self, failure: Failure | None) -> None:
        if failure:
            error = json.dumps({"type": "error", "error": failure.as_json()})
            self._events.put_nowait(f"data: {error}\n\n".encode())
        else:
            self._events.put_nowait(self._end_mark)
        self._events.put_nowait(None)

    async def events(self) -> AsyncIterator[bytes]:
        while (event := await self._events.get()) is not None:
            yield event
