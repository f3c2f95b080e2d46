"""Reads JSON from elsewhere, which may have any shape or be no JSON at all."""

from typing import Any

from pydantic_core import from_json

Json = dict[str, Any]


def parse_json(text: bytes | str) -> Any:
    try:
        return from_json(text, allow_inf_nan=False, cache_strings="keys")
    except ValueError:
        return None


def dig(value: Any, *path: str | int) -> Any:
    """`value[a][b]...`, or None where the shape is another."""
    try:
        for step in path:
            value = None if isinstance(value, str) else value[step]
    except (LookupError, TypeError):
        return None
    return value


def items(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def objects(value: Any) -> list[dict[str, Any]]:
    return [item for item in items(value) if isinstance(item, dict)]
