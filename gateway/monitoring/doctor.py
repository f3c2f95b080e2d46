"""`graphiti-gateway doctor`: checks each link of the chain, and says how to mend a broken one."""

import asyncio
import hashlib
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

import httpx

from gateway.common.redaction import excerpt
from gateway.episodes.graphiti import Graphiti
from gateway.failure import Failure, Kind
from gateway.graph import episodes
from gateway.graph.connection import Graph
from gateway.monitoring.readiness import ADVICE, BYPASSED
from gateway.providers.classify.replies import dig, parse_json
from gateway.providers.key_probe import ask_about_key, day_quota
from gateway.providers.upstream import Upstream
from gateway.settings import ClientSettings, Settings, SetupError, load
from gateway.web.client import connect, error_message

_LIVE_SCHEMA = {
    "type": "object",
    "properties": {"cities": {"type": "array", "items": {"type": "string"}}},
    "required": ["cities"],
    "additionalProperties": False,
}


class ModelSettings(ClientSettings):
    model_name: str | None = None


@dataclass(frozen=True)
class Finding:
    verdict: Literal["ok", "note", "FAIL"]
    subject: str
    text: str

    def __str__(self) -> str:
        return f"{self.verdict:<5}{self.subject:<10}{self.text}"


def _key(key: str) -> Finding:
    fingerprint = hashlib.sha256(key.encode()).hexdigest()[:8]
    return Finding("ok", "key", f"Set, {len(key)} characters, SHA-256 starts with {fingerprint}.")


async def _provider(settings: Settings) -> Finding:
    upstream = Upstream(settings, time.time)
    try:
        quota = day_quota(await ask_about_key(settings, upstream, time.time()))
    except Failure as failure:
        if failure.kind is Kind.AUTH:
            return Finding("FAIL", "provider", ADVICE[Kind.AUTH])
        if failure.kind is Kind.UNAVAILABLE:
            return Finding("FAIL", "provider", f"{failure.message} Check PROVIDER_BASE_URL.")
        unsure = "Check PROVIDER_BASE_URL; if it is right, only --live can test the key."
        return Finding("note", "provider", f"{failure.message} {unsure}")
    finally:
        await upstream.close()
    left = f" {quota[1]} of {quota[0]} calls are left today." if quota else ""
    return Finding("ok", "provider", f"{settings.provider_base_url} takes the key.{left}")


async def _neo4j(settings: Settings) -> Finding:
    graph = Graph(settings)
    try:
        count = await episodes.count(graph)
    except Failure as failure:
        return Finding("FAIL", "Neo4j", failure.message)
    finally:
        await graph.close()
    return Finding("ok", "Neo4j", f"{settings.neo4j_uri} holds {count} episodes.")


async def _graphiti(settings: Settings) -> Finding:
    graphiti = Graphiti(settings)
    try:
        await graphiti.check_health()
    except Failure as failure:
        return Finding("FAIL", "Graphiti", failure.message)
    finally:
        await graphiti.close()
    return Finding("ok", "Graphiti", f"{settings.graphiti_url} is ready.")


def _gateway(gateway: httpx.Client) -> Iterator[Finding]:
    try:
        health = parse_json(gateway.get("/health").content)
        token_refused = gateway.get("/episodes/count").status_code == 401
    except httpx.HTTPError:
        fix = "Start `graphiti-gateway serve` or `up`."
        yield Finding("FAIL", "gateway", f"Nothing answers at {gateway.base_url}. {fix}")
        return
    if dig(health, "limiter_bypassed") is None:
        fix = "Move it, or change GATEWAY_PORT."
        yield Finding("FAIL", "gateway", f"Another program answers at {gateway.base_url}. {fix}")
        return
    if token_refused:
        yield Finding("FAIL", "gateway", "It wants another token. Set GATEWAY_TOKEN to its own.")
    elif health["blocked_by"]:
        yield Finding("note" if health["ready"] else "FAIL", "gateway", excerpt(health["reason"]))
    else:
        yield Finding("ok", "gateway", f"{gateway.base_url} is ready.")
    if health["limiter_bypassed"]:
        yield Finding("FAIL", "limiter", BYPASSED)
    elif health["last_landing_at"]:
        yield Finding("ok", "limiter", "The last episode's calls came through the gateway.")
    else:
        yield Finding("note", "limiter", "No episode has landed yet. Import one, and ask again.")


def _live_request(model: str) -> dict[str, Any]:
    task = "List the cities in this sentence as JSON: The night train runs from Vienna to Rome."
    form = {"type": "json_schema", "json_schema": {"name": "Cities", "schema": _LIVE_SCHEMA}}
    return {
        "model": model,
        "messages": [{"role": "user", "content": task}],
        "response_format": form,
    }


def _model(gateway: httpx.Client, model: str | None) -> Finding:
    """The gateway checks the answer against the schema, so its 200 is the proof."""
    if not model:
        return Finding("FAIL", "model", "Name the model with --model or MODEL_NAME.")
    try:
        response = gateway.post("/v1/chat/completions", json=_live_request(model), timeout=None)
    except httpx.HTTPError:
        return Finding("FAIL", "model", "The call needs a running gateway.")
    if response.is_success:
        return Finding("ok", "model", f"{model} gives structured output.")
    fix = ""
    if response.headers.get("x-gateway-outcome") in (Kind.BAD_OUTPUT, Kind.MISCONFIGURED):
        fix = " Choose another model, or let Graphiti ask for json_object."
    return Finding("FAIL", "model", f"{error_message(response)}{fix}")


async def _neighbours(settings: Settings) -> list[Finding]:
    return list(await asyncio.gather(_provider(settings), _neo4j(settings), _graphiti(settings)))


def examine(live: bool, model: str | None) -> Iterator[Finding]:
    try:
        settings = load(Settings)
    except SetupError as error:
        yield from (Finding("FAIL", "settings", problem) for problem in str(error).splitlines())
        return
    limit = f"{settings.limit_calls} calls in {settings.limit_window_seconds:g} s"
    yield Finding("ok", "settings", f"Valid. The limit is {limit}.")
    yield _key(settings.api_key)
    yield from asyncio.run(_neighbours(settings))
    with connect(settings) as gateway:
        yield from _gateway(gateway)
        if live:
            yield _model(gateway, model or load(ModelSettings).model_name)
