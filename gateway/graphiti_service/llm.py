"""Graphiti's way to the model: through the gateway, once per call, for as long as it is held."""

from typing import Any

import openai
from graphiti_core.llm_client import LLMConfig, RateLimitError
from graphiti_core.llm_client.config import ModelSize
from graphiti_core.llm_client.openai_generic_client import OpenAIGenericClient
from graphiti_core.prompts.models import Message
from pydantic import BaseModel

from gateway.failure import Failure, Kind
from gateway.graphiti_service.attempt import current_attempt
from gateway.graphiti_service.openai_client import no_gateway, openai_client, wrong_token
from gateway.graphiti_service.settings import ServiceSettings
from gateway.knowledge.dates import without_bad_dates


class GatewayLLM(OpenAIGenericClient):
    def __init__(self, settings: ServiceSettings) -> None:
        super().__init__(
            LLMConfig(model=settings.model_name),
            client=openai_client(settings.provider_door, settings.token, read_seconds=None),
            max_tokens=settings.max_output_tokens,
            structured_output_mode=settings.structured_output,
        )

    async def _generate_response_with_retry(  # type: ignore[override]
        self,
        messages: list[Message],
        response_model: type[BaseModel] | None,
        max_tokens: int,
        model_size: ModelSize,
        model: str | None,
    ) -> dict[str, Any]:
        """Graphiti's hook for retries. There are none: the gateway has made those that help."""
        with current_attempt.get().call():
            return await self._ask(messages, response_model, max_tokens)

    async def _ask(
        self, messages: list[Message], response_model: type[BaseModel] | None, max_tokens: int
    ) -> dict[str, Any]:
        try:
            # Fact extraction asks for 16,384 tokens, whatever the client was given.
            limit = min(max_tokens, self.max_tokens)
            answer = await self._generate_response(messages, response_model, limit)
            if response_model:
                response_model.model_validate(answer)
            answer |= without_bad_dates(answer)
        except Exception as error:
            cause = error.__cause__ if isinstance(error, RateLimitError) else error
            raise self._failure(cause) from None
        return answer

    def _failure(self, error: BaseException | None) -> Failure:
        """In our own words: the library's can quote the note."""
        problem = "the answer is not the JSON that was asked for"
        if isinstance(error, openai.APIConnectionError):
            return no_gateway(self.client)
        if isinstance(error, openai.APIStatusError):
            outcome = error.response.headers.get("x-gateway-outcome")
            if outcome == Kind.UNAUTHORIZED:
                return wrong_token()
            problem = f"the gateway says {outcome}" if outcome else f"status {error.status_code}"
        return Failure(Kind.GRAPHITI_ERROR, f"An LLM call failed: {problem}.")
