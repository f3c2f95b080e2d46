"""`doctor --live`: whether a provider's model can extract and judge, and reads a long prompt."""

from collections.abc import Iterator
from typing import Any

import httpx

from gateway.common.json_values import dig, items, parse_json
from gateway.failure import Cause, Kind
from gateway.graphiti_service.extraction import sample
from gateway.graphiti_service.extraction.prompts import NOTE_GRAPHS, VERDICTS, Json, Prompt
from gateway.monitoring.findings import Finding
from gateway.providers.classify.output import answer_in
from gateway.providers.classify.replies import tokens_in
from gateway.providers.upstream import PROVIDER_HEADER
from gateway.settings import ModelSettings
from gateway.web.client import error_message

# Past Ollama's default context of 4,096 tokens, as a full pack of notes is.
_FILLER = " ".join(f"Line {number} is left blank." for number in range(100, 900))
_LONG = {"notes": [*sample.NOTES["notes"], {"id": "2", "date": "2024-03-01", "text": _FILLER}]}
_LONG_BUDGET = 1000
_WELL_GROUNDED = 0.75  # below this share, the alert StatementsDropped fires
_MOST_CHARS_PER_TOKEN = 5
_CUTS = (
    "Raise the server's context length to 16,384 tokens or more "
    "(for Ollama, OLLAMA_CONTEXT_LENGTH)."
)


def check_model(
    gateway: httpx.Client, provider: str, model: str, label: str, settings: ModelSettings
) -> Iterator[Finding]:
    """Costs three calls, or one if the first fails."""

    def ask(
        prompt: Prompt, given: Json, budget: int = settings.max_output_tokens
    ) -> httpx.Response:
        request = prompt.request(given, model, budget, settings.structured_output)
        headers = {PROVIDER_HEADER: provider}
        return gateway.post("/v1/chat/completions", json=request, headers=headers, timeout=None)

    try:
        yield (finding := _extraction(short := ask(NOTE_GRAPHS, sample.NOTES), label))
        if finding.verdict != "FAIL":
            yield _judging(ask(VERDICTS, sample.QUESTIONS), label)
            long = ask(NOTE_GRAPHS, _LONG, min(settings.max_output_tokens, _LONG_BUDGET))
            yield _context(short, long, label)
    except httpx.HTTPError:
        yield Finding("FAIL", "model", "The call needs a running gateway.")


def _content(response: httpx.Response) -> Any:
    answer = answer_in(parse_json(response.content))
    return answer and parse_json(answer.text)


def _failed(subject: str, response: httpx.Response, label: str) -> Finding:
    is_the_models = response.headers.get("x-gateway-outcome") in (
        Kind.BAD_OUTPUT,
        Kind.MISCONFIGURED,
    )
    problem = error_message(response)
    fix = " Choose another model." if is_the_models and "Choose another" not in problem else ""
    return Finding("FAIL", subject, f"{label}: {problem}{fix}")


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
    is_good = score.facts and score.grounded >= score.stated * _WELL_GROUNDED
    return Finding("ok" if is_good else "note", "model", found)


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
    if not long.is_success:
        error = dig(parse_json(long.content), "error")
        if dig(error, "cause") == Cause.TOO_LARGE:
            return Finding("ok", "context", f"{label} refuses a long prompt, so packs are split.")
        if dig(error, "class") == Kind.BAD_OUTPUT and dig(error, "cause") in (None, Cause.USELESS):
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
