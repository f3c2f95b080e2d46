"""Rewrites the generated schemas of docs/openapi.yaml: `python -m scripts.openapi`.

Their shapes come from the models. Their descriptions are written in that file, and are kept.
"""

from pathlib import Path
from typing import Any

import yaml
from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaMode

from gateway.answers.asker import Question
from gateway.documents.messages import Document
from gateway.episodes.routes import Claim
from gateway.graph.episodes import Lookup
from gateway.graph.inventory import Expected
from gateway.knowledge.corrections import CorrectionLines
from gateway.monitoring.readiness import Health
from gateway.monitoring.routes import Maintenance
from shared.report import Report, Waiting
from shared.wire import Batch, Forgotten, Note, NoteName, Progress, Readings

FILE = Path(__file__).parents[1] / "docs/openapi.yaml"
MARKER = "    # From here on, `python -m scripts.openapi` writes everything but the descriptions.\n"
Schema = dict[str, Any]

MODELS: dict[JsonSchemaMode, tuple[Any, ...]] = {
    # Those of requests, and those of replies
    "validation": (
        *(Question, Document, Lookup, CorrectionLines, Maintenance),
        *(Note, NoteName, Batch, Expected, Report, Waiting, Claim),
    ),
    "serialization": (Health, Progress, Forgotten, Readings),
}


class _Generator(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: object) -> bool:
        return False

    def field_is_required(self, field: Any, total: bool) -> bool:
        """A reply has all its fields, also those with a default."""
        return self.mode == "serialization" or super().field_is_required(field, total)

    def normalize_name(self, name: str) -> str:
        """Two models of one name are told apart by their modules: `WireProgress`."""
        *_, module, model = ["", *name.split(".")]
        return super().normalize_name(module.title() + model)


def _schemas_of_models() -> dict[str, Schema]:
    _, schemas = TypeAdapter.json_schemas(
        [(model, mode, TypeAdapter(model)) for mode in MODELS for model in MODELS[mode]],
        ref_template="#/components/schemas/{model}",
        schema_generator=_Generator,
    )
    return schemas["$defs"]


def _described(shape: Schema, written: Schema) -> Schema:
    """`shape`, with the descriptions of `written` in the place of docstrings."""
    left_out = ("title", "description")
    schema = {k: v for k, v in shape.items() if k not in left_out and v is not None}
    if "description" in written:
        schema = {"description": written["description"], **schema}
    if "properties" in shape:
        fields = written.get("properties", {})
        schema["properties"] = {
            name: _described(field, fields.get(name, {}))
            for name, field in shape["properties"].items()
        }
    return schema


def regenerated(text: str) -> str:
    written = yaml.safe_load(text)["components"]["schemas"]
    lines = []
    for name, shape in _schemas_of_models().items():
        schema = _described(shape, written.get(name, {}))
        fields = schema.pop("properties", {})
        lines += [f"    {name}:", *(f"      {_line(*entry)}" for entry in schema.items())]
        if fields:
            lines += ["      properties:", *(f"        {_line(*f)}" for f in fields.items())]
    return text[: text.index(MARKER)] + MARKER + "\n".join(lines) + "\n"


def _line(key: str, value: object) -> str:
    flow = yaml.safe_dump({key: value}, default_flow_style=True, sort_keys=False, width=10_000)
    return flow.strip()[1:-1]  # without the braces


if __name__ == "__main__":
    FILE.write_text(regenerated(FILE.read_text("utf-8")), "utf-8")
