"""How the answers in Graphiti's pipeline are recorded: by note, by fact, and by pair."""

import ast
import json
import re
from collections.abc import Callable

from benchmarks.quality.recording import Codec, Entries, Json, Lookup
from simulator.calls import Call


def _section(call: Call, tag: str) -> str:
    return str(re.findall(rf"^<(?:{tag})>\n(.*?)\n</", call.prompt, re.DOTALL | re.MULTILINE)[-1])


def _note(call: Call) -> str:
    """Its title. One prompt holds the note as a JSON string."""
    text = _section(call, "TEXT|CURRENT[ _]MESSAGE|MESSAGES")
    return str(re.findall(r'^"?# ([^\n\\]+)', text, re.MULTILINE)[0])


def _whole(key: Callable[[Call], str], empty: Json) -> Codec:
    def take_apart(call: Call, answer: Json) -> Entries:
        yield key(call), answer

    return Codec(take_apart, lambda call, recorded: recorded.get(key(call), empty))


def _resolutions(call: Call) -> tuple[list[Json], dict[int, str]]:
    """The new entities, and the candidates. The start of a summary tells namesakes apart."""
    new, known = (json.loads(_section(call, tag)) for tag in ("ENTITIES", "EXISTING ENTITIES"))
    return new, {e["candidate_id"]: f"{e['name']}: {e.get('summary', '')[:20]}" for e in known}


def _take_resolutions(call: Call, answer: Json) -> Entries:
    new, known = _resolutions(call)
    chosen = {
        given["id"]: given["duplicate_candidate_id"] for given in answer["entity_resolutions"]
    }
    for entity in new:
        yield f"{_note(call)} | {entity['name']}", known.get(chosen.get(entity["id"], -1))


def _put_resolutions(call: Call, recorded: Lookup) -> Json:
    new, known = _resolutions(call)
    numbers = {candidate: number for number, candidate in known.items()}
    return {
        "entity_resolutions": [
            {"id": e["id"], "name": e["name"], "duplicate_candidate_id": numbers.get(same, -1)}
            for e in new
            for same in [recorded.get(f"{_note(call)} | {e['name']}")]
        ]
    }


def _candidates(call: Call) -> dict[int, str]:
    tags = ("EXISTING FACTS", "FACT INVALIDATION CANDIDATES")
    return {
        old["idx"]: old["fact"] for tag in tags for old in ast.literal_eval(_section(call, tag))
    }


def _take_duplicates(call: Call, answer: Json) -> Entries:
    known = _candidates(call)
    chosen = {kind: [known[n] for n in numbers if n in known] for kind, numbers in answer.items()}
    yield _section(call, "NEW FACT"), chosen


def _put_duplicates(call: Call, recorded: Lookup) -> Json:
    chosen = recorded.get(_section(call, "NEW FACT"), {})
    return {
        kind: [number for number, old in _candidates(call).items() if old in chosen.get(kind, ())]
        for kind in ("duplicate_facts", "contradicted_facts")
    }


CODECS = {
    "ExtractedEntities": _whole(_note, {"extracted_entities": []}),
    "ExtractedEdges": _whole(_note, {"edges": []}),
    "SummarizedEntities": _whole(_note, {"summaries": []}),
    "EdgeTimestamps": _whole(lambda c: _section(c, "FACT"), {"valid_at": None, "invalid_at": None}),
    "NodeResolutions": Codec(_take_resolutions, _put_resolutions),
    "EdgeDuplicate": Codec(_take_duplicates, _put_duplicates),
}
