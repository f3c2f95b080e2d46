import json

import pytest
from graphiti_core.prompts import dedupe_edges, extract_edges, extract_nodes

from gateway.calls.packs import pack
from gateway.graphiti_service.extraction import sample
from gateway.graphiti_service.extraction.prompts import NOTE_GRAPHS
from simulator.calls import completion, read_call
from tests.support.episodes import DANUBE, RHINE


def request(messages, model):
    form = {"name": model.__name__, "schema": model.model_json_schema()}
    return {
        "model": "simulated",
        "messages": [message.model_dump() for message in messages],
        "response_format": {"type": "json_schema", "json_schema": form},
    }


def entities(text):
    context = {"episode_content": text, "entity_types": [], "custom_extraction_instructions": ""}
    return request(extract_nodes.extract_text(context), extract_nodes.ExtractedEntities)


def timestamps(fact):
    context = {"fact": fact, "reference_time": "2024-03-01T00:00:00+00:00"}
    return request(extract_edges.extract_timestamps(context), extract_edges.EdgeTimestamps)


def duplicates(fact):
    existing = [{"idx": 0, "fact": RHINE}, {"idx": 1, "fact": DANUBE}]
    context = {"existing_edges": existing, "edge_invalidation_candidates": [], "new_edge": fact}
    return request(dedupe_edges.resolve_edge(context), dedupe_edges.EdgeDuplicate)


def answer(body):
    return json.loads(completion(read_call(body)))


@pytest.mark.parametrize("question", [entities, timestamps, duplicates])
def test_packed_tasks_get_the_answers_that_they_would_get_alone(question):
    singles = [question(text) for text in (RHINE, DANUBE, "Graz joined the Network in 2011.")]

    packed = answer(pack(singles))

    assert packed == {f"task_{n}": answer(single) for n, single in enumerate(singles)}
    assert packed["task_0"] != packed["task_2"]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("# Title\nThe [[Black Forest]] borders on France.", ["Black Forest", "France"]),
        ("captions have neither capitals", ["captions", "capitals", "neither"]),
    ],
)
def test_entities_come_from_the_notes_text(text, names):
    assert [entity["name"] for entity in answer(entities(text))["extracted_entities"]] == names


@pytest.mark.parametrize("output", ["json_schema", "json_object"])
def test_the_sample_note_gets_what_can_be_read_without_resolving_pronouns(output):
    score = sample.score(answer(NOTE_GRAPHS.request(sample.NOTES, "simulated", 1000, output)))

    assert (score.entities, score.facts) == (6, 2)


def test_a_named_schema_that_is_unknown_is_an_error():
    body = timestamps("")
    body["response_format"]["json_schema"] = {"name": "Colours", "schema": {"type": "object"}}

    with pytest.raises(ValueError, match="Colours"):
        answer(body)


def test_an_unnamed_schema_gets_a_valid_answer():
    schema = {"properties": {"colour": {"enum": ["red"]}}, "required": ["colour"]}
    body = {**timestamps(""), "response_format": {"type": "json_schema", "schema": schema}}

    assert answer(body) == {"colour": "red"}
