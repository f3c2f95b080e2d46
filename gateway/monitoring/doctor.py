"""`graphiti-gateway doctor`: checks each link of the chain, and says how to mend a broken one."""

import asyncio
import time
from collections.abc import Iterator, Sequence

import httpx

from gateway.common.hashes import sha256
from gateway.common.json_values import dig, parse_json
from gateway.common.redaction import excerpt
from gateway.episodes.graphiti import Graphiti
from gateway.failure import Failure, Kind
from gateway.graph import episodes
from gateway.graph.connection import Graph
from gateway.monitoring.findings import Finding
from gateway.monitoring.model_check import check_model
from gateway.monitoring.providers import advice
from gateway.monitoring.readiness import BYPASSED
from gateway.providers.key_probe import ask_about_key, free_quota, is_free
from gateway.providers.upstream import Upstream
from gateway.settings import (
    DEFAULT_PROVIDER,
    ModelSettings,
    ProviderConfig,
    Settings,
    SetupError,
    load,
)
from gateway.settings.stack import StackSettings
from gateway.web.client import connect


def _about(config: ProviderConfig) -> str:
    return "" if config.name == DEFAULT_PROVIDER else f"{config.name}: "


def _limits(config: ProviderConfig) -> Finding:
    further = {
        "calls a day": config.calls_per_day,
        "tokens a minute": config.tokens_per_minute,
        "tokens a day": config.tokens_per_day,
    }
    limits = [f"{config.calls} calls in {config.window_seconds:g} s"]
    limits += [f"{limit} {unit}" for unit, limit in further.items() if limit]
    return Finding("ok", "settings", f"{_about(config)}Valid. The limit is {', '.join(limits)}.")


def _key(config: ProviderConfig) -> Finding:
    key = config.key.get_secret_value()
    fingerprint = sha256(key)[:8]
    facts = f"Set, {len(key)} characters, SHA-256 starts with {fingerprint}."
    return Finding("ok", "key", _about(config) + facts)


async def _provider(config: ProviderConfig, keys: list[str], model: str) -> Finding:
    upstream, about, now = Upstream(config, keys, time.time), _about(config), time.time()
    check_url = f"Check {config.setting('base_url', 'PROVIDER_BASE_URL')}"
    try:
        quota = free_quota(await ask_about_key(config, upstream, now), now)
    except Failure as failure:
        if failure.kind is Kind.AUTH:
            return Finding("FAIL", "provider", about + advice(Kind.AUTH, config))
        if failure.kind is Kind.UNAVAILABLE and not failure.may_be_the_records:
            return Finding("FAIL", "provider", f"{about}{failure.message} {check_url}.")
        unsure = f"{check_url}; if it is right, only --live can test the key."
        return Finding("note", "provider", f"{about}{failure.message} {unsure}")
    finally:
        await upstream.close()
    left, model = "", config.model or model
    if quota and (is_free(model) or not model):
        left = f" {quota.left} of {quota.limit} calls are left today, for free models."
    return Finding("ok", "provider", f"{about}{config.base_url} takes the key.{left}")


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
    if len(providers := health.get("providers", [])) > 1:
        for provider in filter(lambda provider: provider["blocked_by"], providers):
            text = excerpt(f"{provider['name']}: {provider['reason']}")
            yield Finding("note" if provider["usable"] else "FAIL", "pool", text)
    if health["limiter_bypassed"]:
        yield Finding("FAIL", "limiter", BYPASSED)
    elif health["last_landing_at"]:
        yield Finding("ok", "limiter", "The last episode's calls came through the gateway.")
    else:
        yield Finding("note", "limiter", "No episode has landed yet. Import one, and ask again.")


async def _neighbours(settings: Settings, model: str) -> list[Finding]:
    providers = (_provider(config, settings.api_keys, model) for config in settings.providers)
    return list(await asyncio.gather(*providers, _neo4j(settings), _graphiti(settings)))


def _models(
    gateway: httpx.Client, providers: Sequence[ProviderConfig], name: str, settings: ModelSettings
) -> Iterator[Finding]:
    for config in providers:
        if model := config.model or name:
            label = _about(config) + excerpt(model)
            yield from check_model(gateway, config.name, model, label, settings)
        else:
            fix = "Name the model with --model or MODEL_NAME."
            yield Finding("FAIL", "model", _about(config) + fix)


def examine(live: bool, model: str | None) -> Iterator[Finding]:
    try:
        settings, model_settings = load(StackSettings).wired(), load(ModelSettings)
    except SetupError as error:
        yield from (Finding("FAIL", "settings", problem) for problem in str(error).splitlines())
        return
    model = model or model_settings.model_name
    yield from map(_limits, settings.providers)
    yield from map(_key, settings.providers)
    yield from asyncio.run(_neighbours(settings, model))
    with connect(settings) as gateway:
        yield from _gateway(gateway)
        if live:
            yield from _models(gateway, settings.providers, model, model_settings)
