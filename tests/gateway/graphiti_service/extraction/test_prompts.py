import subprocess
import sys
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

from gateway.graphiti_service.extraction import sample
from gateway.graphiti_service.extraction.prompts import NOTE_GRAPHS, VERDICTS
from tests.support.scripted_door import graph_of


def objects(schema):
    if schema["type"] == "object":
        yield schema
    for inner in [*schema.get("properties", {}).values(), *filter(None, [schema.get("items")])]:
        yield from objects(inner)


@pytest.mark.parametrize("prompt", [NOTE_GRAPHS, VERDICTS])
def test_the_schema_keeps_the_rules_of_strict_mode(prompt):
    Draft202012Validator.check_schema(prompt.schema)

    assert prompt.schema["type"] == "object"
    for shape in objects(prompt.schema):
        assert shape["required"] == list(shape["properties"])
        assert shape["additionalProperties"] is False


def test_the_sample_counts_only_what_is_known():
    graph = graph_of("The Sorbonne TAUGHT marie curie\nShe BORN_IN Warsaw\nEva OWNS Pump")
    graph["facts"][0]["quote"] = "She studied physics at the Sorbonne"

    found = sample.score({"notes": [{"id": "1", **graph}]})

    assert found == sample.Score(entities=3, facts=1, grounded=2, stated=3)
    assert sample.score({"notes": []}) is sample.score("prose") is None


def test_the_sample_needs_nothing_of_the_graphiti_extra():
    code = f"import sys, {sample.__name__}; sys.exit('openai' in sys.modules)"

    subprocess.run([sys.executable, "-c", code], check=True, cwd=Path(__file__).parents[4])
