"""`doctor --live`: whether a provider's model can extract a note, and reads a long prompt whole."""

import json
from collections.abc import Iterator
from typing import Any

import httpx

from gateway.common.json_values import dig, items, parse_json
from gateway.failure import Cause, Kind
from gateway.graphiti_service.extraction import sample
from gateway.monitoring.findings import Finding
from gateway.providers.classify.output import answer_in
from gateway.providers.classify.replies import tokens_in
from gateway.providers.upstream import PROVIDER_HEADER
from gateway.settings import ModelSettings
from gateway.web.client import error_message

# Past Ollama's default context of 4,096 tokens, as a full pack of notes is.
_FILLER = " ".join(f"Line {number} is left blank." for number in range(100, 900))
_LONG_BUDGET = 1000
_MOST_CHARS_PER_TOKEN = 5
_CUTS = (
    "Raise the server's context length to 16,384 tokens or more "
    "(for Ollama, OLLAMA_CONTEXT_LENGTH)."
)


def check_model(
    gateway: httpx.Client, provider: str, model: str, label: str, settings: ModelSettings
) -> Iterator[Finding]:
    """Costs two calls, or one if the first fails."""

    def ask(request: dict[str, Any]) -> httpx.Response:
        headers = {PROVIDER_HEADER: provider}
        return gateway.post("/v1/chat/completions", json=request, headers=headers, timeout=None)

    request = sample.request(model, settings.max_output_tokens, settings.structured_output)
    try:
        yield (finding := _extraction(short := ask(request), label))
        if finding.verdict != "FAIL":
            yield _context(short, ask(_lengthened(request)), label)
    except httpx.HTTPError:
        yield Finding("FAIL", "model", "The call needs a running gateway.")


def _content(response: httpx.Response) -> Any:
    answer = answer_in(parse_json(response.content))
    return answer and parse_json(answer.text)


def _extraction(response: httpx.Response, label: str) -> Finding:
    if not response.is_success:
        outcome = response.headers.get("x-gateway-outcome")
        fix = " Choose another model." if outcome in (Kind.BAD_OUTPUT, Kind.MISCONFIGURED) else ""
        return Finding("FAIL", "model", f"{label}: {error_message(response)}{fix}")
    if not (score := sample.score(_content(response))):
        problem = "its answer to a sample note cannot be used. Choose another model."
        return Finding("FAIL", "model", f"{label}: {problem}")
    found = (
        f"{label} gives structured output. In a sample note it finds {score.entities} of "
        f"{score.known_entities} entities and {score.facts} of {score.known_facts} facts."
    )
    return Finding("ok" if score.entities and score.facts else "note", "model", found)


def _lengthened(request: dict[str, Any]) -> dict[str, Any]:
    """The sample, with a long and empty note after it."""
    *opening, last = request["messages"]
    notes = json.loads(last["content"])["notes"]
    filler = {**notes[0], "id": str(len(notes) + 1), "text": _FILLER}
    content = json.dumps({"notes": [*notes, filler]}, ensure_ascii=False)
    budget = min(request["max_tokens"], _LONG_BUDGET)
    return {**request, "messages": [*opening, {**last, "content": content}], "max_tokens": budget}


def _context(short: httpx.Response, long: httpx.Response, label: str) -> Finding:
    if not long.is_success:
        error = dig(parse_json(long.content), "error")
        if dig(error, "cause") == Cause.TOO_LARGE:
            return Finding("ok", "context", f"{label} refuses a long prompt, so packs are split.")
        if dig(error, "class") == Kind.BAD_OUTPUT and dig(error, "cause") is None:
            return Finding("FAIL", "context", f"{label} fails on a long prompt. {_CUTS}")
        return Finding("note", "context", f"{label} is not tested: {error_message(long)}")
    before, after = (tokens_in([parse_json(reply.content)])[0] for reply in (short, long))
    if after > before:
        is_whole = after - before >= len(_FILLER) / _MOST_CHARS_PER_TOKEN
    else:  # it does not count tokens, so the answer has to show that it saw both notes
        is_whole = len(items(dig(_content(long), "notes"))) > 1
    if is_whole:
        return Finding("ok", "context", f"{label} reads a long prompt whole.")
    return Finding("FAIL", "context", f"{label} cuts a long prompt without an error. {_CUTS}")
