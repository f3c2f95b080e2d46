"""What the commands share: the global options, and the way to the queue and the gateway."""

import re
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import Annotated

import typer

from importer.cli.output import warn
from importer.client.gateway import Gateway
from importer.clock import Clock
from importer.config import Config, load_config
from importer.errors import UsageError
from importer.queue.locks import QueueLock
from importer.queue.scanner import Scanner
from importer.queue.store import Store, open_queue, own_queue
from shared.environment import ClientSettings, SetupError, load

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]

_SECONDS_PER_UNIT = {"": 1, "s": 1, "sec": 1, "m": 60, "min": 60, "h": 3600, "d": 86_400}
_AMOUNT = re.compile(r"(\d{1,9}(?:\.\d+)?)(?![\d.]) ?(sec|min|[smhd]|$) ?")


@dataclass
class Session:
    file: Path | None
    vault: Path | None
    db: Path | None
    url: str | None
    clock: Clock = field(default_factory=Clock)

    @cached_property
    def config(self) -> Config:
        return load_config(self.file, self.vault, self.db, self.url)

    def read_queue(self) -> AbstractContextManager[Store]:
        return open_queue(self.config.queue_path)

    def own_queue(self, lock: QueueLock | None = None) -> AbstractContextManager[Store]:
        return own_queue(self.config.queue_path, self.clock.now(), lock)

    def await_queue(self) -> AbstractContextManager[Store]:
        """As `own_queue`, but an active run is waited for, until its batch ends."""
        waiting = partial(warn, "A run is active. Waiting for its batch to end ...")
        return self.own_queue(QueueLock(self.config.queue_path, on_wait=waiting))

    def scanner(self, store: Store) -> Scanner:
        return Scanner(self.config, store, self.clock)

    def connect(self) -> Gateway:
        return gateway_at(self.config.graphiti_url)


class Context(typer.Context):
    obj: Session


def gateway_at(url: str | None) -> Gateway:
    """Without a URL, the environment says where it is."""
    try:
        settings = load(ClientSettings)
    except SetupError as error:
        raise UsageError(str(error)) from None
    if url:
        settings = settings.model_copy(update={"gateway_url": url})
    return Gateway(settings.gateway_address, settings.token or "")


def parse_duration(option: str, text: str) -> float:
    """Seconds, from `90`, `15m` or `1h30m`."""
    amounts = text.strip().lower()
    seconds = sum(float(n) * _SECONDS_PER_UNIT[unit] for n, unit in _AMOUNT.findall(amounts))
    if _AMOUNT.sub("", amounts) or seconds <= 0:
        raise UsageError(f"{option}: {text!r} is not a duration such as 90s, 15m or 1h30m.")
    return seconds
