"""Vectors, from the bundled service's `POST /embed`."""

import asyncio
import json
from collections.abc import Sequence
from typing import Literal, NamedTuple

from pydantic import BaseModel, FiniteFloat, ValidationError

from gateway.common.json_values import dig, parse_json
from gateway.episodes.graphiti import Graphiti
from gateway.failure import Failure, Kind

MAX_DIMENSIONS = 4096  # of Neo4j's vector index
Vector = list[float]
Purpose = Literal["query", "passage"]  # some models embed them differently


class _Reply(BaseModel):
    model: str
    vectors: list[list[FiniteFloat]]


class Embedded(NamedTuple):
    embedder: str  # the model and its dimensions; only vectors of one embedder compare
    vectors: list[Vector]


async def embed(
    graphiti: Graphiti, texts: Sequence[str], purpose: Purpose, seconds: float
) -> Embedded:
    """Raises a `Failure`, which is global unless one of the texts may be at fault."""
    body = json.dumps({"texts": texts, "purpose": purpose}).encode()
    try:
        async with asyncio.timeout(seconds):
            reply = await graphiti.ask("POST", "/embed", body)
    except TimeoutError:
        raise Failure(Kind.GRAPHITI_UNAVAILABLE, "The embedder does not answer in time.") from None
    if reply.status >= 400 and reply.status not in (404, 405):
        is_global = dig(parse_json(reply.body), "error", "scope") != "record"
        kind = Kind.GRAPHITI_UNAVAILABLE if is_global else Kind.GRAPHITI_ERROR
        raise Failure(kind, f"The embedder fails with status {reply.status}. See Graphiti's log.")
    try:
        answer = _Reply.model_validate_json(reply.body)
    except ValidationError:
        raise Failure(Kind.NOT_FOUND, "This Graphiti service offers no embedder.") from None
    sizes = set(map(len, answer.vectors))
    if len(answer.vectors) != len(texts) or len(sizes) > 1 or not 0 < max(sizes) <= MAX_DIMENSIONS:
        message = f"The embedder's vectors must be of one size, {MAX_DIMENSIONS} at most."
        raise Failure(Kind.GRAPHITI_UNAVAILABLE, message)
    return Embedded(f"{answer.model} ({max(sizes)})", answer.vectors)
