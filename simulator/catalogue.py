"""A provider of many models, which lists, refuses and withdraws them as OpenRouter does."""

from collections.abc import Sequence

from pydantic import BaseModel, ConfigDict

from gateway.common.json_values import Json
from simulator.flaws import Flaw

_OPTIONAL = ("temperature", "reasoning", "response_format")


class Model(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    id: str
    price: str = "0"
    """Dollars for a token of the prompt, and for one of the answer."""
    structured_outputs: bool = True
    thinks: bool = False
    trains: bool = False
    """Its only hosts train on prompts, so a call has to allow that."""
    for_agents: bool = False
    is_busy: bool = False
    flaw: Flaw | None = None

    @property
    def parameters(self) -> list[str]:
        structured = ["response_format", "structured_outputs"] * self.structured_outputs
        return ["max_tokens", "temperature", *structured, *["reasoning"] * self.thinks]

    def listed(self) -> Json:
        efforts = {"mandatory": True, "supported_efforts": ["high", "medium", "low"]}
        return {
            "id": self.id,
            "context_length": 131_072,
            "architecture": {"input_modalities": ["text"], "output_modalities": ["text"]},
            "pricing": {"prompt": self.price, "completion": self.price, "request": "0"},
            "top_provider": {"max_completion_tokens": None},
            "supported_parameters": self.parameters,
            **({"reasoning": efforts} if self.thinks else {}),
        }


def find(models: Sequence[Model], name: str) -> Model | None:
    return next((model for model in models if model.id == name), None)


def model_objection(models: Sequence[Model], body: Json) -> tuple[int, str] | None:
    """The status and message of the refusal, if there is one."""
    routing = body.get("provider") or {}
    if not (model := find(models, body["model"])):
        return 404, f"No endpoints found for {body['model']}."
    if model.for_agents:
        return 403, f"{model.id} is only available on agentic harnesses."
    if model.trains and routing.get("data_collection") != "allow":
        return 404, "No endpoints found matching your data policy (Free model training)."
    if routing.get("require_parameters") and (body.keys() & _OPTIONAL) - set(model.parameters):
        return 404, "No endpoints found that can handle the requested parameters."
    if float(model.price) * 1e6 > float(routing.get("max_price", {}).get("prompt", "inf")):
        return 404, "No endpoints found that satisfy the max price for this request."
    if model.is_busy:
        return 429, f"{model.id} is temporarily rate-limited upstream. Please retry shortly."
    return None
