"""Answers Graphiti's questions and ours from the prompt. The schema tells which one it is."""

import ast
import json
import math
import re
from collections.abc import Callable
from functools import partial
from typing import Any

from gateway.common.json_values import Json
from gateway.local.simulated_model import (
    cited_answer,
    first_date,
    names,
    note_graphs,
    sentences,
    verdicts,
    words,
)
from simulator.context import read_in_context

MOST_LINKS = 22
_NOTE = "TEXT|JSON|CURRENT[ _]MESSAGE"
_BLANKS = {"string": "", "integer": 0, "number": 0, "boolean": False, "array": []}


def is_known(name: str, schema: Json) -> bool:
    """`Answer` is the name for a schema that only has to be satisfied."""
    return name == "Answer" or frozenset(schema.get("properties", ())) in _QUESTIONS


def answer(prompt: str, schema: Json, definitions: Json) -> Any:
    schema = _resolved(schema, definitions)
    if respond := _QUESTIONS.get(frozenset(schema.get("properties", ()))):
        try:
            return respond(prompt)
        except (ValueError, SyntaxError, LookupError, TypeError):
            pass  # a known schema with somebody else's prompt
    return _least(schema, definitions)


def _section(prompt: str, tag: str) -> str:
    """The last block of that name: an earlier one may be part of a note."""
    blocks = re.findall(rf"^<(?:{tag})>\n(.*?)\n</(?:{tag})>", prompt, re.DOTALL | re.MULTILINE)
    return str(blocks[-1]) if blocks else ""


def _links(text: str) -> list[tuple[str, list[str]]]:
    """The sentences that relate two names: about two in a short note, and six in a README."""
    named = {sentence.text: names(sentence.text) for sentence in sentences(text)}
    links = [(sentence, found) for sentence, found in named.items() if len(found) > 1]
    return links[: min(math.ceil(math.sqrt(len(text)) / 12), MOST_LINKS)]


def _entities(prompt: str) -> Json:
    # A third name has no fact, so Graphiti asks for its summary, as it does with a real model.
    named = (name for _, found in _links(_section(prompt, _NOTE)) for name in found[:3])
    return {
        "extracted_entities": [
            {"name": name, "entity_type_id": 0, "episode_indices": [0]}
            for name in dict.fromkeys(named)
        ]
    }


def _same_entities(prompt: str) -> Json:
    existing = json.loads(_section(prompt, "EXISTING ENTITIES"))
    known = {entity["name"].casefold(): entity["candidate_id"] for entity in existing}
    return {
        "entity_resolutions": [
            {
                "id": entity["id"],
                "name": entity["name"],
                "duplicate_candidate_id": known.get(entity["name"].casefold(), -1),
            }
            for entity in json.loads(_section(prompt, "ENTITIES"))
        ]
    }


def _facts(prompt: str) -> Json:
    return {
        "edges": [
            {
                "source_entity_name": found[0],
                "target_entity_name": found[1],
                "relation_type": "MENTIONED_WITH",
                "fact": sentence,
                "valid_at": first_date(sentence),
                "invalid_at": None,
                "episode_indices": [0],
            }
            for sentence, found in _links(_section(prompt, _NOTE))
        ]
    }


def _same_facts(prompt: str) -> Json:
    new = set(words(_section(prompt, "NEW FACT")))
    existing = ast.literal_eval(_section(prompt, "EXISTING FACTS"))
    return {
        "duplicate_facts": [old["idx"] for old in existing if set(words(old["fact"])) == new],
        "contradicted_facts": [],
    }


def _timestamps(prompt: str) -> Json:
    since = first_date(_section(prompt, "FACT")) or _section(prompt, "REFERENCE TIME")
    return {"valid_at": since or None, "invalid_at": None}


def _summaries(prompt: str) -> Json:
    note = json.loads(_section(prompt, "MESSAGES|EPISODES").rpartition("\n")[2])
    said = [sentence.text for sentence in sentences(note)]
    asked = [entity["name"] for entity in json.loads(_section(prompt, "ENTITIES"))]
    return {
        "summaries": [
            {"name": name, "summary": " ".join([s for s in said if name in s][:2]) or name}
            for name in asked
        ]
    }


_QUESTIONS: dict[frozenset[str], Callable[[str], Json]] = {
    frozenset({"extracted_entities"}): _entities,
    frozenset({"entity_resolutions"}): _same_entities,
    frozenset({"edges"}): _facts,
    frozenset({"duplicate_facts", "contradicted_facts"}): _same_facts,
    frozenset({"valid_at", "invalid_at"}): _timestamps,
    frozenset({"summaries"}): _summaries,
    frozenset({"notes"}): partial(note_graphs, read=read_in_context),
    frozenset({"verdicts"}): verdicts,
    frozenset({"sentences"}): cited_answer,
}


def _resolved(schema: Json, definitions: Json) -> Json:
    return dict(definitions[schema["$ref"].rpartition("/")[2]]) if "$ref" in schema else schema


def _least(schema: Json, definitions: Json) -> Any:
    """The emptiest value of the right shape."""
    schema = _resolved(schema, definitions)
    if choices := schema.get("enum"):
        return choices[0]
    if options := schema.get("anyOf"):
        return _least(options[-1], definitions)
    if (kind := schema.get("type", "object")) != "object":
        return _BLANKS.get(kind if isinstance(kind, str) else kind[0])
    properties = schema.get("properties", {})
    return {
        name: _least(properties.get(name, {}), definitions) for name in schema.get("required", ())
    }
