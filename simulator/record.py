"""The simulated provider's own log: every request as it saw it, one JSON line each."""

from itertools import accumulate
from pathlib import Path

from pydantic import BaseModel

from simulator.behaviour import Fault

CHAT_ROUTES = ("/v1/chat/completions", "/v1/responses")


class Entry(BaseModel):
    route: str
    arrived: float
    ended: float = 0
    status: int = 499
    """499 if the caller left before there was a reply."""
    fault: Fault | None = None
    injected: bool = False
    reset_at: float | None = None
    request_hash: str = ""
    model: str = ""
    prompt_chars: int = 0
    answer_chars: int = 0
    tasks: int = 0
    """How many questions a chat call held: more than one if it was packed."""
    prompt: str | None = None


def append(log: Path, entry: Entry) -> None:
    with log.open("a", encoding="utf-8") as file:
        file.write(entry.model_dump_json() + "\n")


def chat_calls(log: Path) -> list[Entry]:
    """The finished chat calls, in order of arrival."""
    whole_lines = log.read_bytes().split(b"\n")[:-1] if log.exists() else []
    entries = map(Entry.model_validate_json, whole_lines)
    return sorted((e for e in entries if e.route in CHAT_ROUTES), key=lambda e: e.arrived)


def most_in_a_window(calls: list[Entry], seconds: float) -> int:
    return _deepest_overlap([(call.arrived, call.arrived + seconds) for call in calls])


def most_at_once(calls: list[Entry]) -> int:
    return _deepest_overlap([(call.arrived, call.ended) for call in calls])


def _deepest_overlap(spans: list[tuple[float, float]]) -> int:
    steps = sorted([(start, 1) for start, _ in spans] + [(end, -1) for _, end in spans])
    return max(accumulate(step for _, step in steps), default=0)
