"""Reads a request's query parameters."""

from collections import Counter
from collections.abc import Sequence
from typing import TypeVar

from pydantic import BaseModel

from gateway.common.redaction import excerpt
from gateway.failure import Failure, Kind
from gateway.web.messages import validate

Model = TypeVar("Model", bound=BaseModel)
Parameters = Sequence[tuple[str, str]]


def read_strictly(model: type[Model], parameters: Parameters) -> Model:
    """A parameter that is unknown, repeated or bad gets a 400 that names it."""
    names = [field.alias or name for name, field in model.model_fields.items()]
    for name, count in Counter(name for name, _ in parameters).items():
        if name not in names:
            known = ", ".join(names)
            message = f"{excerpt(name)}: there is no such parameter. Known are {known}."
            raise Failure(Kind.INVALID_REQUEST, message)
        if count > 1:
            raise Failure(Kind.INVALID_REQUEST, f"{name}: give it only once.")
    try:
        return validate(model, dict(parameters))
    except Failure as failure:
        raise Failure(Kind.INVALID_REQUEST, failure.message) from None
