"""Starts again whatever ends under `up`."""

import logging

from gateway.common.logs import log
from gateway.local.processes import ProcessGroup

LONGEST_RESTART_DELAY = 60
STEADY_SECONDS = 300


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
