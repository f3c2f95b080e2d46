"""`graphiti-gateway doctor`: checks each link of the chain, and says how to mend a broken one."""

import asyncio
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal

import httpx
from prometheus_client.parser import text_string_to_metric_families

from gateway.common.json_values import Json, dig, items, parse_json
from gateway.common.redaction import excerpt
from gateway.episodes.graphiti import Graphiti
from gateway.failure import Cause, Failure, Kind
from gateway.graph import episodes
from gateway.graph.connection import Graph
from gateway.graphiti_service.extraction import sample
from gateway.graphiti_service.extraction.prompts import NOTE_GRAPHS, VERDICTS, Prompt
from gateway.monitoring.readiness import BYPASSED
from gateway.providers import advice, key_probe
from gateway.providers.catalogue import listings_in, paid_prices
from gateway.providers.classify.output import answer_in
from gateway.providers.classify.replies import tokens_in
from gateway.providers.upstream import MODELS, PROVIDER_HEADER, Upstream
from gateway.settings import (
    ANY_FREE_MODEL,
    DEFAULT_PROVIDER,
    ProviderConfig,
    Settings,
    SetupError,
    StackSettings,
    load,
)
from gateway.web.client import connect, error_message
from shared.keys import sha256

# Past Ollama's default context of 4,096 tokens, as a full pack of notes is.
_FILLER = " ".join(f"Line {number} is left blank." for number in range(100, 900))
_LONG = {"notes": [*sample.NOTES["notes"], {"id": "2", "date": "2024-03-01", "text": _FILLER}]}
_LONG_BUDGET = 1000
_MOST_CHARS_PER_TOKEN = 5


@dataclass(frozen=True)
class Finding:
    """One line of `doctor`'s output."""

    level: Literal["ok", "note", "FAIL"]
    subject: str
    text: str

    def __str__(self) -> str:
        return f"{self.level:<5}{self.subject:<10}{self.text}"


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


async def _provider(config: ProviderConfig, upstream: Upstream, model: str) -> Finding:
    about, now = _about(config), time.time()
    check_url = f"Check {config.setting('base_url', 'PROVIDER_BASE_URL')}"
    try:
        about_key = await key_probe.ask(upstream, key_probe.key_route(config), now)
    except Failure as failure:
        if failure.kind is Kind.AUTH:
            return Finding("FAIL", "provider", about + advice.for_kind(Kind.AUTH, config))
        if failure.kind is Kind.UNAVAILABLE and not failure.may_be_caused_by_record:
            return Finding("FAIL", "provider", f"{about}{failure.message} {check_url}.")
        unsure = f"{check_url}; if it is right, only --live can test the key."
        return Finding("note", "provider", f"{about}{failure.message} {unsure}")
    left = ""
    if (quota := key_probe.free_quota(about_key, now)) and key_probe.is_free(model):
        left = f" {quota.left} of {quota.limit} calls are left today, for free models."
    return Finding("ok", "provider", f"{about}{config.base_url} takes the key.{left}")


async def _price(upstream: Upstream, model: str, backlog: tuple[int, int]) -> str | None:
    """None unless the provider lists prices."""
    listings = listings_in(await key_probe.ask(upstream, MODELS, time.time()))
    if (listing := listings.get(model)) and not listing.is_free:
        return f"costs about ${listing.price(*backlog):,.2f} with {listing.id}"
    prices = paid_prices(listings, *backlog)
    return prices and f"would cost, of the paid models, {prices}"


def _backlog(gateway: httpx.Client) -> tuple[int, int]:
    """The tokens in and out that the importer last reported."""
    tokens = {}
    with suppress(httpx.HTTPError, ValueError):
        for family in text_string_to_metric_families(gateway.get("/metrics").text):
            if family.name.endswith("importer_backlog_tokens"):
                tokens = {found.labels["kind"]: int(found.value) for found in family.samples}
    return tokens.get("prompt", 0), tokens.get("completion", 0)


async def _neighbours(settings: Settings, name: str, backlog: tuple[int, int]) -> list[Finding]:
    found = []
    for config in settings.providers:
        upstream, model = Upstream(config, settings.api_keys, time.time), config.model or name
        found.append(await _provider(config, upstream, model))
        with suppress(Failure):
            if any(backlog) and (price := await _price(upstream, model, backlog)):
                text = f"{_about(config)}The backlog of {sum(backlog):,} tokens {price}."
                found.append(Finding("ok", "price", text))
        await upstream.close()
    graph, graphiti = Graph(settings), Graphiti(settings)
    try:
        count = await episodes.count(graph)
        found.append(Finding("ok", "Neo4j", f"{settings.neo4j_uri} holds {count} episodes."))
    except Failure as failure:
        found.append(Finding("FAIL", "Neo4j", failure.message))
    try:
        await graphiti.check_health()
        found.append(Finding("ok", "Graphiti", f"{settings.graphiti_url} is ready."))
    except Failure as failure:
        found.append(Finding("FAIL", "Graphiti", failure.message))
    await asyncio.gather(graph.close(), graphiti.close())
    return found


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
        yield Finding("note" if health["ready"] else "FAIL", "gateway", health["reason"])
    else:
        yield Finding("ok", "gateway", f"{gateway.base_url} is ready.")
    yield from (Finding("note", "gateway", w) for w in health["warnings"] if w != BYPASSED)
    for provider in health["providers"]:
        if model := provider.get("chosen_model"):
            yield Finding("ok", "model", f"The gateway has chosen the free model {model}.")
        if provider["blocked_by"] and len(health["providers"]) > 1:
            text = f"{provider['name']}: {provider['reason']}"
            yield Finding("note" if provider["usable"] else "FAIL", "pool", text)
    if health["limiter_bypassed"]:
        yield Finding("FAIL", "limiter", BYPASSED)
    elif health["last_landing_at"]:
        yield Finding("ok", "limiter", "The last episode's calls came through the gateway.")
    else:
        yield Finding("note", "limiter", "No episode has landed yet. Import one, and ask again.")


def _live(
    gateway: httpx.Client, config: ProviderConfig, model: str, settings: Settings
) -> Iterator[Finding]:
    """Costs three calls, or one if the first fails."""
    label = _about(config) + ("The free model" if model == ANY_FREE_MODEL else excerpt(model))

    def ask(
        prompt: Prompt, given: Json, budget: int = settings.max_output_tokens
    ) -> httpx.Response:
        request = prompt.request(given, model, budget, settings.structured_output)
        headers = {PROVIDER_HEADER: config.name}
        return gateway.post("/v1/chat/completions", json=request, headers=headers, timeout=None)

    try:
        yield (finding := _extraction(short := ask(NOTE_GRAPHS, sample.NOTES), label))
        if finding.level != "FAIL":
            yield _judging(ask(VERDICTS, sample.QUESTIONS), label)
            long = ask(NOTE_GRAPHS, _LONG, min(settings.max_output_tokens, _LONG_BUDGET))
            yield _context(short, long, label)
    except httpx.HTTPError:
        yield Finding("FAIL", "model", "The call needs a running gateway.")


def _content(response: httpx.Response) -> Any:
    answer = answer_in(parse_json(response.content))
    return answer and parse_json(answer.text)


def _failed(subject: str, response: httpx.Response, label: str) -> Finding:
    problem, outcome = error_message(response), response.headers.get("x-gateway-outcome")
    names_a_fix = re.search("Choose another|No (free )?model", problem)
    if outcome in (Kind.BAD_OUTPUT, Kind.MISCONFIGURED) and not names_a_fix:
        problem += " Choose another model."
    return Finding("FAIL", subject, f"{label}: {problem}")


def _extraction(response: httpx.Response, label: str) -> Finding:
    if not response.is_success:
        return _failed("model", response, label)
    if not (score := sample.score(_content(response))):
        problem = "its answer to a sample note cannot be used. Choose another model."
        return Finding("FAIL", "model", f"{label}: {problem}")
    found = (
        f"{label} gives structured output. In a sample note it finds {score.entities} of "
        f"{len(sample.ENTITIES)} entities and {score.facts} of {len(sample.FACTS)} facts, and "
        f"{score.grounded} of its {score.stated} statements are grounded in the note."
    )
    return Finding("ok" if score.is_good else "note", "model", found)


def _judging(response: httpx.Response, label: str) -> Finding:
    if not response.is_success:
        return _failed("judge", response, label)
    right, asked = sample.right_verdicts(_content(response)), len(sample.PAIRS)
    found = (
        f"{label} passes the control questions, and judges {right} of {asked} harder ones right."
    )
    if right < asked:
        return Finding("note", "judge", f"{found} Expect duplicates, and facts that never end.")
    return Finding("ok", "judge", found)


def _context(short: httpx.Response, long: httpx.Response, label: str) -> Finding:
    cuts = Finding("FAIL", "context", f"{label} cuts a long prompt. {advice.RAISE_CONTEXT}")
    if not long.is_success:
        error = dig(parse_json(long.content), "error")
        kind, cause = dig(error, "class"), dig(error, "cause")
        is_garbled = kind == Kind.BAD_OUTPUT and cause in (None, Cause.USELESS)
        if is_garbled or advice.RAISE_CONTEXT in error_message(long):
            return cuts
        if cause == Cause.TOO_LARGE:
            return Finding("ok", "context", f"{label} refuses a long prompt, so packs are split.")
        return Finding("note", "context", f"{label} is not tested: {error_message(long)}")
    before, after = (tokens_in([parse_json(reply.content)]).prompt for reply in (short, long))
    if after > before:
        is_whole = after - before >= len(_FILLER) / _MOST_CHARS_PER_TOKEN
    else:  # it does not count tokens, so the answer has to show that it saw both notes
        is_whole = len(items(dig(_content(long), "notes"))) > 1
    return Finding("ok", "context", f"{label} reads a long prompt whole.") if is_whole else cuts


def examine(live: bool, model: str | None) -> Iterator[Finding]:
    try:
        settings = load(StackSettings).wired()
    except SetupError as error:
        yield from (Finding("FAIL", "settings", problem) for problem in str(error).splitlines())
        return
    model = model or settings.model
    yield from map(_limits, settings.providers)
    yield from map(_key, settings.providers)
    with connect(settings) as gateway:
        yield from asyncio.run(_neighbours(settings, model, _backlog(gateway)))
        yield from _gateway(gateway)
        for config in settings.providers if live else ():
            yield from _live(gateway, config, config.model or model, settings)
