"""What one refusal teaches about a provider's dialect. To extend, add a function to `_LESSONS`."""

import re
from typing import Any

from gateway.common.json_values import dig
from gateway.providers.classify.replies import ProviderError
from gateway.providers.dialects import FORMATS, Dialect, Size, without_null_type
from gateway.providers.request import BUDGET_NAMES

Change = dict[str, Any] | None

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
_OPTIONAL_PARAMETERS = ("temperature", "top_p", "seed")
_SMALLEST_OUTPUT_CEILING = 256
_LARGEST_TOKEN_SCALE = 3


def _said(error: ProviderError) -> str:
    return "\n".join(value for _, value in error.fields if not value.isdigit()).lower()


def _integer(text: str) -> int:
    return int(text.replace(",", ""))


def _ceiling_below(sent: int, error: ProviderError) -> int | None:
    """The largest figure in the message that is less than what was sent."""
    found = _LONE_NUMBER.findall(_said(error))
    numbers = (_integer(number) - bool(exclusive) for number, exclusive in found)
    return max((n for n in numbers if 0 < n < sent and n != error.status), default=None)


def _request_limit(error: ProviderError, _: dict[str, Any], size: Size, known: Dialect) -> Change:
    if not (limit := _REQUEST_LIMIT.search(said := _said(error))):
        return None
    scale = known.token_scale
    if requested := _REQUESTED.search(said):
        counted = _integer(requested[1]) - (size.budget or 0)
        if counted > size.prompt > 0:
            scale = min(scale * 1.1 * counted / size.prompt, _LARGEST_TOKEN_SCALE)
    return {"max_request_tokens": _integer(limit[1] or limit[2]), "token_scale": scale}


def _output_ceiling(error: ProviderError, _: dict[str, Any], size: Size, __: Dialect) -> Change:
    said = _said(error)
    if not size.budget or not _BUDGET.search(said) or re.search(r"context (length|size)", said):
        return None
    ceiling = _ceiling_below(size.budget, error) or 0
    return {"max_output_tokens": ceiling} if ceiling >= _SMALLEST_OUTPUT_CEILING else None


def _budget_name(error: ProviderError, sent: dict[str, Any], _: Size, known: Dialect) -> Change:
    said, names = _said(error), BUDGET_NAMES[:2]
    if known.budget_name or not _REFUSED.search(said):
        return None
    others = (other for name, other in (names, names[::-1]) if name in sent and name in said)
    return next(({"budget_name": other} for other in others), None)


def _null_type(error: ProviderError, sent: dict[str, Any], _: Size, known: Dialect) -> Change:
    if not _NULL_TYPE.search(_said(error)):
        return None
    forms = [sent.get(name) for name in FORMATS]
    if without_null_type(forms) != forms:
        return {"takes_null_type": False}
    return None if known.takes_null_type else {"takes_schemas": False}  # nor `nullable`, then


def _no_schemas(error: ProviderError, sent: dict[str, Any], _: Size, __: Dialect) -> Change:
    said = _said(error)
    form = sent.get("response_format") or dig(sent, "text", "format")
    # One caller's faulty schema says nothing about the schemas of others.
    if dig(form, "type") != "json_schema" or re.search("invalid (json.)?schema", said):
        return None
    is_refused = _SCHEMA.search(said) and (_REFUSED.search(said) or "json_object" in said)
    return {"takes_schemas": False} if is_refused else None


def _parameter(error: ProviderError, sent: dict[str, Any], _: Size, known: Dialect) -> Change:
    said = _said(error)
    named = [name for name in _OPTIONAL_PARAMETERS if name in sent and name in said]
    if not named or not _REFUSED.search(said):
        return None
    return {"refused_parameters": (*known.refused_parameters, *named)}


_LESSONS = (_request_limit, _output_ceiling, _budget_name, _null_type, _no_schemas, _parameter)


def learn(error: ProviderError, sent: dict[str, Any], size: Size, known: Dialect) -> Dialect:
    """The dialect after this refusal of a chat request."""
    changes = (lesson(error, sent, size, known) for lesson in _LESSONS)
    return known.model_copy(update=next(filter(None, changes), {}))


def embedding_batch(error: ProviderError, sent_texts: int) -> int | None:
    """The most texts that the provider embeds at once, if this refusal says that we sent more."""
    if not re.search(r"batch|too many (inputs|texts|items)|array|\binputs\b", _said(error)):
        return None
    return _ceiling_below(sent_texts, error)
