"""Reads properties that another service may have written in its own way."""

from datetime import datetime
from typing import Any

from gateway.knowledge.dates import read_date


def moment(value: Any) -> datetime | None:
    return read_date(value.iso_format() if hasattr(value, "iso_format") else value)


def texts(value: Any) -> tuple[str, ...]:
    return tuple(item for item in value if isinstance(item, str)) if isinstance(value, list) else ()
