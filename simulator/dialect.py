"""The requests that the simulated provider refuses for their form, each in a real one's manner."""

from pydantic import BaseModel, ConfigDict

from gateway.common.json_values import Json


class Dialect(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    takes_max_tokens: bool = True
    takes_temperature: bool = True
    takes_schemas: bool = True
    max_output_tokens: int | None = None
    max_request_tokens: int | None = None
    """For the prompt and the output budget together."""
    max_embedding_batch: int | None = None
    context_tokens: int | None = None
    """A longer prompt is not refused. Only its count in the reply shows that it was cut."""

    def counted(self, prompt_tokens: int) -> int:
        """Like Ollama, it keeps half a context of a prompt that is longer than the whole."""
        is_cut = self.context_tokens and prompt_tokens > self.context_tokens
        return (self.context_tokens or 0) // 2 + 2 if is_cut else prompt_tokens

    def chat_objection(self, body: Json, prompt_tokens: int) -> tuple[int, str] | None:
        """The status and message of the refusal, if there is one."""
        requested = prompt_tokens + budget(body)
        if "max_tokens" in body and not self.takes_max_tokens:
            return 400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."
        if body.get("temperature", 1) != 1 and not self.takes_temperature:
            return 400, "Unsupported value: 'temperature' can only be the default, 1."
        if body.get("response_format", {}).get("type") == "json_schema" and not self.takes_schemas:
            return 400, "This response_format type is unavailable."
        if (ceiling := self.max_output_tokens) and budget(body) > ceiling:
            return 400, f"max_tokens is too large: {budget(body)}. The most is {ceiling}."
        if (limit := self.max_request_tokens) and requested > limit:
            return 413, f"Request too large: Limit {limit}, Requested {requested}."
        return None

    def embedding_objection(self, texts: int) -> tuple[int, str] | None:
        if (limit := self.max_embedding_batch) and texts > limit:
            return 400, f"The batch size should not be larger than {limit}."
        return None


def budget(body: Json) -> int:
    names = ("max_tokens", "max_completion_tokens", "max_output_tokens")
    return next((int(body[name]) for name in names if body.get(name)), 0)
