"""How a provider wants to be asked, as data; a request rewritten so; what a refusal teaches."""

import json
import math
import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from pydantic import BaseModel, ConfigDict

from gateway.common.json_values import dig, items
from gateway.providers.catalogue import Listing
from gateway.providers.classify.output import SCHEMA_SENTENCE
from gateway.providers.classify.replies import ProviderError
from gateway.providers.request import BUDGET_NAMES, ProviderRequest
from gateway.providers.upstream import CHAT
from gateway.settings import ProviderConfig
from gateway.settings.providers import is_openrouter

# An answer is given at least this much room, or half of its prompt's size if that is more.
LEAST_BUDGET = 512
FORMATS = ("response_format", "text")  # the fields that hold a schema, in either API

_EFFORTS = ("reasoning", "reasoning_effort")  # how OpenRouter and OpenAI are asked to think less

Lesson = dict[str, Any]  # new values for fields of a dialect

_NUMBER = r"([0-9]{1,3}(?:,[0-9]{3})+|[0-9]{1,9})"
# Not a part of a model's name, a version or a date.
_LONE_NUMBER = re.compile(rf"(?<![\w./-]){_NUMBER}(?![\w/-]|\.[0-9])( \(exclusive\))?")
_REFUSED = re.compile(
    r"not[ _]?support|n't support|unsupported|unavailable|not (available|enabled|allowed|permitted)"
    r"|unknown|unrecognized|deprecated|extra.forbidden|\binstead\b|\bonly\b"
)
_BUDGET = re.compile(r"max(imum)?[ _]?(completion|output|new)?[ _]?tokens|output tokens")
_SCHEMA = re.compile(r"response.format|json.schema|structured output")
_NULL_TYPE = re.compile(
    r"\bnull|not repeating|cannot start list|\btypes?\b.{0,40}\b(array|list|a string)|\bunion"
)
_REQUEST_LIMIT = re.compile(
    rf"limit:? {_NUMBER},.{{0,30}}requested|context (?:length|window|size) (?:is|of) {_NUMBER}"
)
_REQUESTED = re.compile(rf"requested:? (?:about |~)?{_NUMBER}")
_OTHER_BUDGET_NAME = {"max_tokens": "max_completion_tokens", "max_completion_tokens": "max_tokens"}
_SMALLEST_OUTPUT_CEILING = 256
_LARGEST_TOKEN_SCALE = 3


class Dialect(BaseModel):
    """What refusals have taught about one model at one provider."""

    model_config = ConfigDict(frozen=True)

    budget_name: str | None = None  # `max_tokens` or `max_completion_tokens`
    max_output_tokens: int | None = None
    max_request_tokens: int | None = None  # for the prompt and the budget together
    max_prompt_tokens: int | None = None  # the server cuts a longer prompt without an error
    token_scale: float = 1  # its count of a prompt, over our estimate
    takes_schemas: bool = True
    takes_null_type: bool = True  # or else it wants OpenAPI's `nullable`
    refused_parameters: tuple[str, ...] = ()
    thinks: bool = False  # as an answer has shown
    takes_effort: bool = True
    max_embedding_batch: int | None = None


class Size(NamedTuple):
    """A request's tokens at one provider."""

    prompt: int
    budget: int | None

    @property
    def tokens(self) -> int:
        return self.prompt + (self.budget or 0)


def least(*limits: int | None) -> int | None:
    return min((limit for limit in limits if limit is not None), default=None)


def fit(
    request: ProviderRequest, config: ProviderConfig, dialect: Dialect, listing: Listing | None
) -> Size | None:
    """The budget that the provider's limits leave the answer. None if they leave too little."""
    if dialect.max_prompt_tokens and request.message_tokens > dialect.max_prompt_tokens:
        return None
    prompt = math.ceil(request.prompt_tokens * dialect.token_scale)
    context = least(dialect.max_request_tokens, listing.context_length if listing else None)
    ceiling = least(config.tokens_per_minute, config.tokens_per_day, context)
    budget = least(request.budget, config.max_output_tokens)
    if budget is None:
        return None if ceiling and prompt > ceiling else Size(prompt, None)
    longest = least(dialect.max_output_tokens, listing.max_output_tokens if listing else None)
    budget = min(budget, longest or budget)
    needed = min(budget, max(LEAST_BUDGET, prompt // 2))
    if config.tokens_per_day:
        # A call goes only while the day has room for its whole budget, so a large one would
        # leave much of the day unused.
        budget = min(budget, max(config.tokens_per_day // 10, 2 * needed))
    if ceiling:
        budget = min(budget, ceiling - prompt)
    return Size(prompt, budget) if budget >= needed else None


def tuned(
    fields: dict[str, Any], config: ProviderConfig, dialect: Dialect, listing: Listing | None
) -> dict[str, Any]:
    """The fields of one of our own prompts, with little thinking and no harmful temperature."""
    is_set = bool(config.extra_body.keys() & _EFFORTS)
    if listing:
        thinks = "reasoning" in listing.parameters
        effort: dict[str, Any] = (
            {"reasoning": {"effort": listing.low_effort}} if listing.low_effort else {}
        )
    else:  # Google's list and replies do not show that its models think
        thinks = dialect.thinks or is_set or "gemini" in fields["model"]
        effort = {"reasoning_effort": "low"} if thinks else {}
    # The makers of thinking models warn that they loop at a low temperature.
    if thinks or (listing and "temperature" not in listing.parameters):
        fields = {name: value for name, value in fields.items() if name != "temperature"}
    if listing and listing.is_free and is_openrouter(config.base_url):
        # The price may have changed since the list was read.
        nothing = dict.fromkeys(("prompt", "completion", "request"), "0")
        fields = fields | {"provider": {"max_price": nothing}}
    return fields | effort if dialect.takes_effort and not is_set else fields


def adapt(
    request: ProviderRequest, config: ProviderConfig, dialect: Dialect, size: Size
) -> dict[str, Any]:
    """The request's fields as this provider takes them."""
    fields = {k: v for k, v in request.fields.items() if k not in dialect.refused_parameters}
    if size.budget:
        given = [name for name in BUDGET_NAMES if fields.pop(name, None) is not None]
        if request.path == CHAT:
            given = [dialect.budget_name] if dialect.budget_name else given or ["max_tokens"]
        fields |= dict.fromkeys(given or ["max_output_tokens"], size.budget)
    if config.structured_output == "json_object" or not dialect.takes_schemas:
        fields = _with_schema_in_prompt(fields, request.wanted.schema)
    elif not dialect.takes_null_type:
        fields |= {name: without_null_type(fields[name]) for name in FORMATS if name in fields}
    return dict(_merged(fields, config.extra_body))


def _with_schema_in_prompt(fields: dict[str, Any], schema: Any) -> dict[str, Any]:
    """The schema goes into the system message, since the last one may have to stay pure JSON."""
    sentence, form = SCHEMA_SENTENCE + json.dumps(schema), {"type": "json_object"}
    if dig(fields, "text", "format", "type") == "json_schema":
        instructions = f"{fields.get('instructions') or ''}\n\n{sentence}".lstrip()
        return {**fields, "instructions": instructions, "text": {**fields["text"], "format": form}}
    if dig(fields, "response_format", "type") != "json_schema":
        return fields
    messages = list(items(fields.get("messages")))
    opening = dig(messages, 0, "content")
    if dig(messages, 0, "role") in ("system", "developer") and isinstance(opening, str):
        messages[0] = {**messages[0], "content": f"{opening}\n\n{sentence}"}
    else:
        messages.insert(0, {"role": "system", "content": sentence})
    return {**fields, "messages": messages, "response_format": form}


def without_null_type(schema: Any) -> Any:
    """Each union of one type with null, as that type and `nullable`."""
    if isinstance(schema, list):
        return [without_null_type(inner) for inner in schema]
    if not isinstance(schema, dict):
        return schema
    rest = {name: without_null_type(inner) for name, inner in schema.items()}
    match rest:
        case {"type": ["null", kind] | [kind, "null"]}:
            return {**rest, "type": kind, "nullable": True}
        case {"anyOf": [{"type": "null"}, {**other}] | [{**other}, {"type": "null"}]}:
            del rest["anyOf"]
            return {**rest, **other, "nullable": True}
    return rest


def _merged(fields: Any, extra: Any) -> Any:
    """The operator's `extra_body` wins over the caller's fields, key by key."""
    if not isinstance(fields, dict) or not isinstance(extra, dict):
        return extra
    return fields | {name: _merged(fields.get(name), value) for name, value in extra.items()}


class Refusal(NamedTuple):
    error: ProviderError
    sent: Mapping[str, Any]
    size: Size
    known: Dialect

    def says(self, pattern: str | re.Pattern[str]) -> re.Match[str] | None:
        return re.search(pattern, _said(self.error))


def _said(error: ProviderError) -> str:
    return "\n".join(value for _, value in error.fields if not value.isdigit()).lower()


def _integer(text: str) -> int:
    return int(text.replace(",", ""))


def _ceiling_below(sent: int, error: ProviderError) -> int | None:
    """The largest figure in the message that is less than what was sent."""
    found = _LONE_NUMBER.findall(_said(error))
    numbers = (_integer(number) - bool(exclusive) for number, exclusive in found)
    return max((n for n in numbers if 0 < n < sent and n != error.status), default=None)


def _request_limit(refusal: Refusal) -> Lesson:
    if not (limit := refusal.says(_REQUEST_LIMIT)):
        return {}
    size, scale = refusal.size, refusal.known.token_scale
    if requested := refusal.says(_REQUESTED):
        counted = _integer(requested[1]) - (size.budget or 0)
        if counted > size.prompt > 0:
            scale = min(scale * 1.1 * counted / size.prompt, _LARGEST_TOKEN_SCALE)
    return {"max_request_tokens": _integer(limit[1] or limit[2]), "token_scale": scale}


def _output_ceiling(refusal: Refusal) -> Lesson:
    if not refusal.says(_BUDGET) or refusal.says("context (length|size)"):
        return {}
    ceiling = _ceiling_below(refusal.size.budget or 0, refusal.error) or 0
    return {"max_output_tokens": ceiling} if ceiling >= _SMALLEST_OUTPUT_CEILING else {}


def _refused(refusal: Refusal, names: Iterable[str]) -> list[str]:
    """Those of these fields that were sent, and that the provider says it does not take."""
    named = [name for name in names if name in refusal.sent and refusal.says(name)]
    return named if refusal.says(_REFUSED) else []


def _budget_name(refusal: Refusal) -> Lesson:
    names = [] if refusal.known.budget_name else _refused(refusal, _OTHER_BUDGET_NAME)
    return {"budget_name": _OTHER_BUDGET_NAME[names[0]]} if names else {}


def _null_type(refusal: Refusal) -> Lesson:
    if not refusal.says(_NULL_TYPE):
        return {}
    forms = [refusal.sent.get(name) for name in FORMATS]
    if without_null_type(forms) != forms:
        return {"takes_null_type": False}
    return {} if refusal.known.takes_null_type else {"takes_schemas": False}  # nor `nullable`


def _no_schemas(refusal: Refusal) -> Lesson:
    form = refusal.sent.get("response_format") or dig(refusal.sent, "text", "format")
    # One caller's faulty schema says nothing about the schemas of others.
    if dig(form, "type") != "json_schema" or refusal.says("invalid (json.)?schema"):
        return {}
    is_refused = refusal.says(_SCHEMA) and (refusal.says(_REFUSED) or refusal.says("json_object"))
    return {"takes_schemas": False} if is_refused else {}


def _parameter(refusal: Refusal) -> Lesson:
    names = _refused(refusal, ("temperature", "top_p", "seed"))
    return {"refused_parameters": (*refusal.known.refused_parameters, *names)} if names else {}


def _effort(refusal: Refusal) -> Lesson:
    is_named = refusal.says("reasoning|think|handle the requested parameters")
    return {"takes_effort": False} if is_named and refusal.sent.keys() & _EFFORTS else {}


def lesson_in(refusal: Refusal) -> Lesson:
    """What the first rule that fits learns. To extend, add a function here."""
    rules = _request_limit, _output_ceiling, _budget_name, _null_type, _no_schemas, _parameter
    return next(filter(None, (rule(refusal) for rule in (*rules, _effort))), {})


def embedding_batch(error: ProviderError, sent_texts: int) -> int | None:
    """The most texts that the provider embeds at once, if this refusal says that we sent more."""
    if not re.search(r"batch|too many (inputs|texts|items)|array|\binputs\b", _said(error)):
        return None
    return _ceiling_below(sent_texts, error)
