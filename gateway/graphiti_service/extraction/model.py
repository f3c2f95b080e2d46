"""Lean extraction's way to the model: one call through the gateway, and its JSON or its failure."""

from typing import NamedTuple

import openai

from gateway.common.json_values import dig, parse_json
from gateway.failure import Cause, Failure, Kind
from gateway.graphiti_service.extraction.prompts import Json, Prompt
from gateway.graphiti_service.openai_client import gateway_failure, no_gateway, openai_client
from gateway.graphiti_service.settings import ServiceSettings
from gateway.providers.upstream import LOAD_HEADER


class Answer(NamedTuple):
    json: Json
    load: float | None
    """The share of its limits that it took. Unknown for one from the gateway's journal."""
    model: str


class Model:
    def __init__(self, settings: ServiceSettings) -> None:
        self._client = openai_client(settings.provider_door, settings.token, read_seconds=None)
        self._name = settings.model_name
        self._max_tokens = settings.max_output_tokens
        self._output = settings.structured_output

    async def ask(self, prompt: Prompt, given: Json) -> Answer:
        request = prompt.request(given, self._name, self._max_tokens, self._output)
        try:
            reply = await self._client.chat.completions.with_raw_response.create(**request)
        except openai.APIStatusError as error:
            problem = f"GATEWAY_URL answers {error.status_code}, and not as the gateway does."
            raise gateway_failure(error) or Failure(Kind.GRAPHITI_UNAVAILABLE, problem) from None
        except openai.APIConnectionError:
            raise no_gateway(self._client) from None
        body = parse_json(reply.content)
        choice = dig(body, "choices", 0)
        if dig(choice, "finish_reason") == "length":
            raise Failure(Kind.BAD_OUTPUT, "The model's answer is cut off.", cause=Cause.CUT_OFF)
        answer = parse_json(str(dig(choice, "message", "content")))
        if not all(isinstance(dig(answer, key), list) for key in prompt.schema["required"]):
            raise Failure(Kind.BAD_OUTPUT, "The model's answer is not the JSON that was asked for.")
        load = reply.headers.get(LOAD_HEADER)
        return Answer(
            dict(answer), float(load) if load else None, str(dig(body, "model") or self._name)
        )
