"""Everything that is printed passes through here, so a note cannot control the terminal."""

import json
import re
import sys
from collections.abc import Callable, Iterable
from typing import TextIO, TypeVar

_Report = TypeVar("_Report")
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def show(report: _Report, as_json: bool, render: Callable[[_Report], Iterable[str]]) -> None:
    if as_json:
        print(json.dumps(report, indent=2), flush=True)
        return
    for line in render(report):
        _write(line, sys.stdout)


def warn(line: str) -> None:
    """Progress and problems go to stderr, which keeps stdout clean for `--json`."""
    _write(line, sys.stderr)


def _write(line: str, stream: TextIO) -> None:
    text = _CONTROL_CHARACTERS.sub(lambda match: ascii(match[0])[1:-1], line)
    encoding = stream.encoding or "utf-8"
    print(text.encode(encoding, "backslashreplace").decode(encoding), file=stream, flush=True)
