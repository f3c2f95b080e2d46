"""How a provider wants to be asked, as data, and a request rewritten accordingly."""

import json
import math
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, ConfigDict

from gateway.common.json_values import dig, items
from gateway.providers.classify.output import SCHEMA_SENTENCE
from gateway.providers.request import BUDGET_NAMES, ProviderRequest
from gateway.providers.upstream import CHAT
from gateway.settings import ProviderConfig

# An answer is given at least this much room, or half of its prompt's size if that is more.
LEAST_BUDGET = 512
FORMATS = ("response_format", "text")  # the fields that hold a schema, in either API


class Dialect(BaseModel):
    """What refusals have taught about one model at one provider."""

    model_config = ConfigDict(frozen=True)

    budget_name: str | None = None  # `max_tokens` or `max_completion_tokens`
    max_output_tokens: int | None = None
    max_request_tokens: int | None = None  # for the prompt and the budget together
    token_scale: float = 1  # its count of a prompt, over our estimate
    takes_schemas: bool = True
    takes_null_type: bool = True  # or else it wants OpenAPI's `nullable`
    refused_parameters: tuple[str, ...] = ()
    max_embedding_batch: int | None = None


@dataclass(frozen=True)
class Size:
    """A request's tokens at one provider."""

    prompt: int
    budget: int | None

    @property
    def tokens(self) -> int:
        return self.prompt + (self.budget or 0)


def least(*limits: int | None) -> int | None:
    return min((limit for limit in limits if limit is not None), default=None)


def fit(request: ProviderRequest, config: ProviderConfig, dialect: Dialect) -> Size | None:
    """The budget that the provider's limits leave the answer. None if they leave too little."""
    prompt = math.ceil(request.prompt_tokens * dialect.token_scale)
    ceiling = least(config.tokens_per_minute, config.tokens_per_day, dialect.max_request_tokens)
    budget = least(request.budget, config.max_output_tokens)
    if budget is None:
        return None if ceiling and prompt > ceiling else Size(prompt, None)
    budget = min(budget, dialect.max_output_tokens or budget)
    needed = min(budget, max(LEAST_BUDGET, prompt // 2))
    if config.tokens_per_day:
        # A call goes only while the day has room for its whole budget, so a large one would
        # leave much of the day unused.
        budget = min(budget, max(config.tokens_per_day // 10, 2 * needed))
    if ceiling:
        budget = min(budget, ceiling - prompt)
    return Size(prompt, budget) if budget >= needed else None


def adapt(
    request: ProviderRequest, config: ProviderConfig, dialect: Dialect, size: Size
) -> dict[str, Any]:
    """The request's fields as this provider takes them."""
    fields = {k: v for k, v in request.fields.items() if k not in dialect.refused_parameters}
    if config.model:
        fields["model"] = config.model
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
