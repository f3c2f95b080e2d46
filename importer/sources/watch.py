"""Notices that a source has changed, so that a repeating run need not wait for its time."""

import os
from collections.abc import Callable, Generator
from contextlib import suppress
from pathlib import Path

import watchfiles

from importer.clock import Clock
from importer.config import Config
from importer.sources.files import is_hidden
from importer.sources.youtube.listing import FORMATS

_QUIET_MILLISECONDS = 100  # after which a burst of changes counts as over
_POLL_MILLISECONDS = 3000  # only where the system reports no changes, as under WSL


class Watch(Clock):
    """A clock whose sleep ends when a file changes."""

    def __init__(self, say: Callable[[str], None]) -> None:
        self._say = say
        self._bursts: Generator[bool, None, None] | None = None
        self._has_news = False

    def start(self, config: Config) -> None:
        """Before each run, since its folders may be others, or mounted anew."""
        self.close()
        self._bursts, self._has_news = self._watch(config), False
        self._look()

    def close(self) -> None:
        if self._bursts:
            self._bursts.close()
        self._bursts = None

    def sleep(self, seconds: float) -> None:
        started = self.now()
        while not self._has_news and 0 <= (slept := self.now() - started) < seconds:
            if not self._bursts:
                super().sleep(seconds - slept)
                return
            self._has_news = self._look()

    def take_news(self) -> bool:
        """Whether a file has changed since this was last asked."""
        has_news, self._has_news = self._has_news or self._look(), False
        return has_news

    def _look(self) -> bool:
        try:
            return next(self._bursts) if self._bursts else False
        except (OSError, RuntimeError) as error:
            self._say(f"cannot watch for changes, so they wait for the next scan: {error}")
            self.close()
            return False

    def _watch(self, config: Config) -> Generator[bool, None, None]:
        named = (
            (config.vault, config.extensions),
            (config.youtube.notes, config.extensions),
            (config.youtube.downloads, tuple(f".{name}" for name in FORMATS)),
        )
        folders = [(root.resolve(), suffixes) for root, suffixes in named if root]
        queue = str(config.queue_path.resolve())

        def matters(_: watchfiles.Change, path: str) -> bool:
            return not path.startswith(queue) and any(_may_be_read(path, *each) for each in folders)

        written = _last_writes(config)
        for changes in watchfiles.watch(
            *{root for root, _ in folders if root.is_dir()},
            watch_filter=matters,
            step=_QUIET_MILLISECONDS,
            rust_timeout=_QUIET_MILLISECONDS,
            yield_on_timeout=True,
            poll_delay_ms=_POLL_MILLISECONDS,
            ignore_permission_denied=True,
        ):
            before, written = written, _last_writes(config)
            yield bool(changes) or written != before


def _last_writes(config: Config) -> list[int]:
    """Of the video database and its log. The system's events would report a mere reader too."""
    times = []
    if database := config.youtube.database:
        for suffix in ("", "-wal"):
            with suppress(OSError):
                times.append(Path(f"{database.path}{suffix}").stat().st_mtime_ns)
    return times


def _may_be_read(path: str, root: Path, suffixes: tuple[str, ...]) -> bool:
    """A folder counts, and so does what is gone, since that may have been one."""
    if not Path(path).is_relative_to(root) or is_hidden(Path(path).relative_to(root).as_posix()):
        return False
    return path.lower().endswith(suffixes) or not os.path.isfile(path)  # noqa: PTH113 (never raises)
