"""One writer at a time, and one run. The kernel frees a lock however its holder dies."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from importer.errors import RunActive

# Long enough for another process that only tests a lock to let go again.
_PATIENCE_SECONDS = 0.25


class QueueLock:
    """A run lets other writers in while it waits, and a patient one after each batch."""

    def __init__(
        self, queue_path: Path, *, for_run: bool = False, on_wait: Callable[[], None] | None = None
    ) -> None:
        """With `on_wait` it is patient, and calls that before it waits."""
        self._for_run = for_run
        self._on_wait = on_wait
        self._path = queue_path
        self._writer, self._run, self._waiting, self._asking = (
            FileLock(f"{queue_path.resolve()}{suffix}")
            for suffix in (".lock", ".run.lock", ".wait.lock", ".ask.lock")
        )

    @contextmanager
    def held(self) -> Iterator[None]:
        self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with ExitStack() as releases:
            for lock in (self._run, self._writer, self._waiting):
                releases.callback(lock.release)
            if (self._for_run and not _acquire(self._run)) or not self._acquire_writer():
                raise RunActive(f"Another run is active on {self._path}.")
            yield

    @contextmanager
    def lent(self) -> Iterator[None]:
        """Others may write meanwhile. Until `stop_waiting`, they also outwait this run's scans."""
        if not self._waiting.is_locked:
            self._waiting.acquire()
        self._writer.release()
        yield
        self._writer.acquire()

    def give_way(self) -> bool:
        """Lets a patient writer go first. Returns whether there was one."""
        if not _is_held_elsewhere(self._asking):
            return False
        self._writer.release()
        with self._asking:  # which the other holds until it has become the writer
            self._writer.acquire()
        return True

    def stop_waiting(self) -> None:
        """From now on the run may take long, so other writers are turned away."""
        self._waiting.release()

    @property
    def is_writer(self) -> bool:
        return self._writer.is_locked

    def is_another_run_alive(self) -> bool:
        return _is_held_elsewhere(self._run)

    def is_in_use(self) -> bool:
        return _is_held_elsewhere(self._run) or _is_held_elsewhere(self._writer)

    def _acquire_writer(self) -> bool:
        if self._on_wait and not _acquire(self._writer):
            self._on_wait()
            with self._asking:
                self._writer.acquire()
        if self._writer.is_locked:
            return True
        while not _acquire(self._writer):
            if not _is_held_elsewhere(self._waiting):
                return _acquire(self._writer)  # the waiting run may have just ended
        return True


def _acquire(lock: FileLock) -> bool:
    with suppress(Timeout):
        return bool(lock.acquire(timeout=_PATIENCE_SECONDS))
    return False


def _is_held_elsewhere(lock: FileLock) -> bool:
    if not Path(lock.lock_file).exists():
        return False
    try:
        with lock.acquire(timeout=0):
            return False
    except Timeout:
        return True
