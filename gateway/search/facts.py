"""Asks the Graphiti service which facts fit a query."""

import asyncio
import json
from typing import Any

from gateway.common.json_values import dig, items, parse_json
from gateway.episodes.graphiti import Graphiti
from gateway.failure import Failure, Kind

FACT_SECONDS = 10
_MOST_FACTS = 100  # that the bundled service gives
_QUERY_CHARS = 1000  # that it takes


async def find_facts(graphiti: Graphiti, text: str, group_id: str | None) -> list[str]:
    """Their uuids, best first."""
    # Graphiti's own server knows the group and the limit by other names.
    body: dict[str, Any] = {"query": text[:_QUERY_CHARS]}
    body |= {"limit": _MOST_FACTS, "max_facts": _MOST_FACTS}
    if group_id is not None:
        body |= {"group_id": group_id, "group_ids": [group_id]}
    try:
        async with asyncio.timeout(FACT_SECONDS):
            reply = await graphiti.ask("POST", "/search", json.dumps(body).encode())
    except TimeoutError:
        raise Failure(Kind.TIMEOUT, "Graphiti did not answer in time.") from None
    answer = parse_json(reply.body)
    if not reply.is_success or answer is None:
        message = f"Graphiti answers {reply.status} at /search, with no facts. See its log."
        raise Failure(Kind.GRAPHITI_ERROR, message)
    return [str(dig(fact, "uuid")) for fact in items(dig(answer, "facts") or answer)]
