"""Answers extraction's questions from the text of the prompt. The schema tells which one it is."""

import ast
import json
import re
from collections.abc import Callable
from typing import Any

from gateway.local.simulator.reading import first_date, sentences, statements, words

Json = dict[str, Any]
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


def _entities(prompt: str) -> Json:
    # A third name has no fact, so Graphiti asks for its summary, as it does with a real model.
    names = (name for found in statements(_section(prompt, _NOTE)) for name in found.names[:3])
    return {
        "extracted_entities": [
            {"name": name, "entity_type_id": 0, "episode_indices": [0]}
            for name in dict.fromkeys(names)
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
                "source_entity_name": found.names[0],
                "target_entity_name": found.names[1],
                "relation_type": "MENTIONED_WITH",
                "fact": found.sentence,
                "valid_at": first_date(found.sentence),
                "invalid_at": None,
                "episode_indices": [0],
            }
            for found in statements(_section(prompt, _NOTE))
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
    said = sentences(json.loads(_section(prompt, "MESSAGES|EPISODES").rpartition("\n")[2]))
    names = [entity["name"] for entity in json.loads(_section(prompt, "ENTITIES"))]
    return {
        "summaries": [
            {"name": name, "summary": " ".join([s for s in said if name in s][:2]) or name}
            for name in names
        ]
    }


def _input(prompt: str, key: str) -> list[Json]:
    """Lean extraction's input is JSON on one line."""
    return list(json.loads(re.findall(rf'^\{{"{key}":.*', prompt, re.MULTILINE)[-1])[key])


def _note_graphs(prompt: str) -> Json:
    return {"notes": [_note_graph(note) for note in _input(prompt, "notes")]}


def _note_graph(note: Json) -> Json:
    """The same entities and facts that Graphiti's own questions get for this text."""
    found = statements(note["text"])
    summaries: dict[str, str] = {}
    for statement in found:
        for name in statement.names[:3]:
            summaries.setdefault(name, statement.sentence)
    facts = [
        {
            "source": statement.names[0],
            "relation": "MENTIONED_WITH",
            "target": statement.names[1],
            "fact": statement.sentence,
            "valid_at": first_date(statement.sentence),
            "invalid_at": None,
        }
        for statement in found
    ]
    entities = [{"name": name, "summary": summary} for name, summary in summaries.items()]
    return {"id": note["id"], "entities": entities, "facts": facts}


def _verdicts(prompt: str) -> Json:
    return {"verdicts": [_verdict(question) for question in _input(prompt, "questions")]}


def _verdict(question: Json) -> Json:
    """The same are two names, or two facts, with the same words. Nothing contradicts."""

    def gist(text: str) -> set[str]:
        return set(words(text.partition(": ")[0] if question["kind"] == "entity" else text))

    same = (old["id"] for old in question["known"] if gist(old["text"]) == gist(question["new"]))
    return {"id": question["id"], "same_as": next(same, None), "contradicts": []}


_QUESTIONS: dict[frozenset[str], Callable[[str], Json]] = {
    frozenset({"extracted_entities"}): _entities,
    frozenset({"entity_resolutions"}): _same_entities,
    frozenset({"edges"}): _facts,
    frozenset({"duplicate_facts", "contradicted_facts"}): _same_facts,
    frozenset({"valid_at", "invalid_at"}): _timestamps,
    frozenset({"summaries"}): _summaries,
    frozenset({"notes"}): _note_graphs,
    frozenset({"verdicts"}): _verdicts,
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
