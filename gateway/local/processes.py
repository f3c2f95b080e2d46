"""Child processes that are started, stopped and restarted by name, and never outlive us."""

import ctypes
import logging
import os
import shutil
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cache
from itertools import cycle, islice
from pathlib import Path
from typing import Self

from gateway.common.logs import log
from gateway.settings import SetupError
from gateway.web.server import listen

LOOPBACK = "127.0.0.1"
STOP_SECONDS = 30
POLL_SECONDS = 0.05
LOG_BYTES = 10 * 2**20
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_PR_SET_PDEATHSIG = 1
_PORTS_A_BLOCK = 200

LONGEST_RESTART_DELAY = 60
STEADY_SECONDS = 300


def free_ports(count: int) -> list[int]:
    """Different ports that nothing listens on, and that stay free until a program is started."""
    _, ports = _own_ports()
    return list(islice(filter(_is_free, islice(ports, _PORTS_A_BLOCK - 1)), count))


@cache
def _own_ports() -> tuple[socket.socket, Iterator[int]]:
    """A block below the ports that the system hands out, claimed by listening on its first."""
    for first in range(20_000, 32_000, _PORTS_A_BLOCK):
        with suppress(OSError):
            claim = socket.create_server((LOOPBACK, first))
            return claim, cycle(range(first + 1, first + _PORTS_A_BLOCK))
    raise SetupError("No port from 20000 to 32000 is free.")


def _is_free(port: int) -> bool:
    with suppress(OSError), socket.create_server((LOOPBACK, port)):
        return True
    return False


def require_free(host: str, port: int, setting: str) -> None:
    listen(host, port, setting).close()


@dataclass(frozen=True)
class Program:
    name: str
    arguments: list[str]
    """What follows `python -m`."""
    environment: Mapping[str, str]
    folder: Path
    address: tuple[str, int] | None = None
    """Where it listens once it has started."""

    @property
    def command(self) -> list[str]:
        # -P: a folder named `gateway` in the user's directory must not be taken for us.
        return [sys.executable, "-P", "-m", *self.arguments]

    def run(self) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            self.command, cwd=self.folder, env=self.environment, capture_output=True, text=True
        )


class ProcessGroup:
    """Leaving the `with` block stops every process, the last one added first."""

    def __init__(self, log_dir: Path | None = None) -> None:
        """Output goes to `log_dir/NAME.log`, or with no folder to our own."""
        self._log_dir = log_dir
        self._programs: dict[str, Program] = {}
        self._processes: dict[str, subprocess.Popen[bytes]] = {}
        self._read_to: dict[str, int] = {}  # the offset in each log

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        try:
            for name in reversed(self._processes):
                self.stop(name)
        finally:  # a second Ctrl-C does not wait
            for name in self._processes:
                self.kill(name)

    def start(self, program: Program) -> None:
        with ExitStack() as files:
            output = None
            if self._log_dir:
                self._log_dir.mkdir(parents=True, exist_ok=True)
                output = files.enter_context((self._log_dir / f"{program.name}.log").open("ab"))
                self._read_to.setdefault(program.name, output.tell())
            self._programs[program.name] = program
            self._processes[program.name] = subprocess.Popen(
                program.command,
                cwd=program.folder,
                env=program.environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,  # Ctrl-C reaches us alone, so that we set the order
                preexec_fn=_dying_with_us(),
            )

    def restart(self, name: str, changes: Mapping[str, str] | None = None) -> None:
        """Kill the process if it runs, and start it again, with changes to its environment."""
        self.kill(name)
        program = self._programs[name]
        self.start(replace(program, environment={**program.environment, **(changes or {})}))

    def stop(self, name: str) -> None:
        """SIGTERM, and SIGKILL if that is not enough."""
        self._signal(name, signal.SIGTERM)
        with suppress(subprocess.TimeoutExpired):
            self._processes[name].wait(STOP_SECONDS)
        self.kill(name)

    def kill(self, name: str) -> None:
        self._signal(name, signal.SIGKILL)
        self._processes[name].wait()

    def pid(self, name: str) -> int:
        return self._processes[name].pid

    def ended(self) -> dict[str, int]:
        """The exit code of each process that no longer runs."""
        codes = {name: process.poll() for name, process in self._processes.items()}
        return {name: code for name, code in codes.items() if code is not None}

    def output(self, name: str) -> str:
        if not self._log_dir:
            return ""
        return (self._log_dir / f"{name}.log").read_text("utf-8", errors="replace")

    def new_lines(self, name: str) -> list[str]:
        """The whole lines that the process has written since it was last asked."""
        if not self._log_dir:
            return []
        with (self._log_dir / f"{name}.log").open("rb") as file:
            file.seek(self._read_to[name])
            written = file.read()
        whole = written[: written.rfind(b"\n") + 1]
        self._read_to[name] += len(whole)
        return whole.decode(errors="replace").split("\n")[:-1]

    def shorten_logs(self) -> None:
        """Move the text of each long log to `NAME.old`. Its writer appends, and so carries on."""
        for file in self._log_dir.glob("*.log") if self._log_dir else ():
            with suppress(OSError):  # a full disk must not end the servers
                if file.stat().st_size > LOG_BYTES:
                    shutil.copyfile(file, file.with_suffix(".old"))
                    os.truncate(file, 0)
                    self._read_to[file.stem] = 0

    def wait_until_listening(self, *names: str) -> None:
        """Wait for those named, or for all. No time limit: a first start downloads a lot."""
        waiting = list(names or self._programs)
        while waiting := [name for name in waiting if not _listens(self._programs[name])]:
            self.require_running(*names)
            time.sleep(POLL_SECONDS)

    def require_running(self, *names: str) -> None:
        for name, code in self.ended().items():
            if name in (names or self._programs):
                last_words = self.output(name).splitlines()[-10:]
                raise SetupError("\n".join([f"{name} ended with exit code {code}.", *last_words]))

    def _signal(self, name: str, number: signal.Signals) -> None:
        # The whole session, since Maven may run in it. Once a process is reaped, its id is free.
        if (process := self._processes[name]).poll() is None:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, number)


def _listens(program: Program) -> bool:
    try:
        if program.address:
            socket.create_connection(program.address, timeout=1).close()
    except OSError:
        return False
    return True


def _dying_with_us() -> Callable[[], object] | None:
    """Has Linux stop a child even if we get SIGKILL. It watches the thread, hence the main one."""
    if sys.platform != "linux" or threading.current_thread() is not threading.main_thread():
        return None
    prctl = ctypes.CDLL(None).prctl
    return lambda: prctl(_PR_SET_PDEATHSIG, signal.SIGTERM)


@contextmanager
def stop_signals_interrupt() -> Iterator[None]:
    """Treat SIGTERM and a closed terminal like Ctrl-C, so that `with` blocks clean up."""
    # Under nohup SIGHUP is ignored, and it stays so.
    numbers = [
        n for n in _STOP_SIGNALS if n != signal.SIGHUP or signal.getsignal(n) != signal.SIG_IGN
    ]
    before = {number: signal.signal(number, signal.default_int_handler) for number in numbers}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def restart_delay(previous: float, lifetime: float) -> float:
    """A second at first, and longer for a process that keeps dying."""
    return 1 if lifetime > STEADY_SECONDS else min(max(2 * previous, 1), LONGEST_RESTART_DELAY)


class Restarter:
    def __init__(self, processes: ProcessGroup) -> None:
        self._processes = processes
        self._delays: dict[str, float] = {}
        self._restarted_at: dict[str, float] = {}
        self._due_at: dict[str, float] = {}

    def look(self, now: float) -> None:
        for name, code in self._processes.ended().items():
            if name not in self._due_at:
                lifetime = now - self._restarted_at.get(name, now)
                self._delays[name] = delay = restart_delay(self._delays.get(name, 0), lifetime)
                self._due_at[name] = now + delay
                log("process_ended", logging.ERROR, process=name, code=code, restart_in=delay)
            elif now >= self._due_at[name]:
                self._processes.restart(name)
                self._restarted_at[name] = self._due_at.pop(name)
