"""Vectors, from the bundled service's `POST /embed`.

A passage is embedded in windows that a small model reads whole. The index finds it by their mean,
and the windows themselves refine its rank.
"""

import asyncio
import json
import math
import re
from array import array
from collections.abc import Sequence
from typing import Literal, NamedTuple

from pydantic import BaseModel, FiniteFloat, ValidationError

from gateway.common.json_values import dig, parse_json
from gateway.episodes.graphiti import Graphiti
from gateway.failure import Failure, Kind

MAX_DIMENSIONS = 4096  # of Neo4j's vector index
# About 100 tokens. In bytes, because a Chinese character is three of them and nearly a token.
WINDOW_BYTES = 400
_MAX_WINDOWS = 16
_CONTEXT_CHARS = 60
_WORD = re.compile(r"\s*+\S{1,20}")
_LINK_ADDRESS = re.compile(r"\]\([^()\s]*+\)")

Vector = list[float]
Purpose = Literal["query", "passage"]  # some models embed them differently


class EmbedderDown(Failure):
    """The service answers, but its embedder does not."""


class _Reply(BaseModel):
    model: str
    vectors: list[list[FiniteFloat]]
    is_local: bool = False


class Embedded(NamedTuple):
    embedder: str  # the model and its dimensions; only vectors of one embedder compare
    vectors: list[Vector]
    is_local: bool = False  # whether the texts stay on this machine


async def embed(
    graphiti: Graphiti, texts: Sequence[str], purpose: Purpose, seconds: float, *, is_local: bool
) -> Embedded:
    """Raises a `Failure`, which is global unless one of the texts may be at fault.

    With `is_local`, a service that has been given a remote embedder meanwhile refuses the texts.
    """
    body = json.dumps({"texts": texts, "purpose": purpose, "is_local": is_local}).encode()
    try:
        async with asyncio.timeout(seconds):
            reply = await graphiti.ask("POST", "/embed", body)
    except TimeoutError:
        message = "The embedder does not answer in time."
        raise EmbedderDown(Kind.GRAPHITI_UNAVAILABLE, message) from None
    if reply.status >= 400 and reply.status not in (404, 405):
        message = f"The embedder fails with status {reply.status}. See Graphiti's log."
        if dig(parse_json(reply.body), "error", "scope") == "record":
            raise Failure(Kind.GRAPHITI_ERROR, message)
        raise EmbedderDown(Kind.GRAPHITI_UNAVAILABLE, message)
    try:
        answer = _Reply.model_validate_json(reply.body)
    except ValidationError:
        raise Failure(Kind.NOT_FOUND, "This Graphiti service offers no embedder.") from None
    sizes = set(map(len, answer.vectors))
    if len(answer.vectors) != len(texts) or len(sizes) > 1 or not 0 < max(sizes) <= MAX_DIMENSIONS:
        message = f"The embedder's vectors must be of one size, {MAX_DIMENSIONS} at most."
        raise Failure(Kind.GRAPHITI_UNAVAILABLE, message)
    return Embedded(f"{answer.model} ({max(sizes)})", answer.vectors, answer.is_local)


def windows(title: str, heading: str | None, body: str) -> list[str]:
    """Stretches of equal length, each after the names of its note and its section."""
    names = dict.fromkeys(name[:_CONTEXT_CHARS] for name in (title, heading) if name)
    text = " ".join(_LINK_ADDRESS.sub("]", body).split())
    size = len(text.encode())
    count = min(math.ceil(size / WINDOW_BYTES), _MAX_WINDOWS) or 1
    stretches, used = [""] * count, 0
    for word in _WORD.findall(text):
        stretches[used * count // size] += word
        used += len(word.encode())
    return [f"{' - '.join(names)}: {text.strip()[: 2 * WINDOW_BYTES]}" for text in stretches]


def direction(vectors: Sequence[Vector]) -> Vector | None:
    """The mean direction, of length 1. None if there is none, since Neo4j refuses a zero vector."""
    total = [sum(column) for column in zip(*vectors, strict=True)]
    length = math.hypot(*total)
    return [value / length for value in total] if 0 < length < math.inf else None


def packed(vectors: Sequence[Vector]) -> bytes | None:
    """One after the other, with a signed byte for each number. None if the mean says as much."""
    peaks = ((vector, max(map(abs, vector))) for vector in vectors)
    numbers = (round(value / peak * 127) for vector, peak in peaks if peak for value in vector)
    return array("b", numbers).tobytes() if len(vectors) > 1 else None
