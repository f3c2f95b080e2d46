"""Looks at processes from outside."""

import subprocess
import time
from collections.abc import Callable


def wait_for(condition: Callable[[], object], seconds: float = 180) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.1)


def _ps(*options: str) -> list[str]:
    return subprocess.run(["ps", *options], capture_output=True, text=True).stdout.splitlines()


def is_running(pid: int) -> bool:
    return any(not state.strip().startswith("Z") for state in _ps("-o", "stat=", "-p", str(pid)))


def children(parent: int) -> dict[int, str]:
    """The command line of each child, by process id."""
    rows = (line.split(maxsplit=2) for line in _ps("-A", "-ww", "-o", "ppid=,pid=,args="))
    return {int(pid): command for ppid, pid, command in rows if int(ppid) == parent}
