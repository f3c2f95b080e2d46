"""How the answers in lean extraction are recorded: facts by their quotes, and verdicts by pair."""

import json
import re

from benchmarks.quality.recording import Codec, Entries, Json, Lookup
from gateway.common.json_values import items, objects
from gateway.local.simulated_model import sentences
from simulator.calls import Call


def asked_in(call: Call, key: str) -> list[Json]:
    return objects(json.loads(call.messages[-1]).get(key))


def _take_notes(call: Call, answer: Json) -> Entries:
    given = {str(entry.get("id")): entry for entry in objects(answer.get("notes"))}
    for note in asked_in(call, "notes"):
        if entry := given.get(note["id"]):
            yield note["text"], {part: objects(entry.get(part)) for part in ("entities", "facts")}


def _put_notes(call: Call, recorded: Lookup) -> Json:
    return {"notes": [_note_graph(note, recorded) for note in asked_in(call, "notes")]}


def _note_graph(note: Json, recorded: Lookup) -> Json:
    """What was said of the texts that share a sentence with this one, unless it quotes the rest."""
    text = note["text"]
    said = [sentence.quote for sentence in sentences(text)]
    read = {old: graph for old, graph in recorded.entries.items() if any(s in old for s in said)}
    recorded.missing += [s for s in said if not any(s in old for old in read)]
    facts = [
        fact
        for old, graph in read.items()
        for fact in graph["facts"]
        if (quote := str(fact.get("quote"))) in text or quote not in old
    ]
    entities = [entity for graph in read.values() for entity in graph["entities"]]
    return {"id": note["id"], "entities": entities, "facts": facts}


def _pairs(question: Json) -> dict[str, str]:
    """The key of each candidate's pair, by its id. It does not matter which of the two is new."""

    def label(text: str) -> str:
        """An entity's name and kind. The facts that follow them depend on the batch."""
        return re.sub(r"(: .*?)\. .*", r"\1", text) if question["kind"] == "entity" else text

    return {
        known["id"]: " | ".join(sorted(map(label, (question["new"], known["text"]))))
        for known in question["known"]
    }


def _take_verdicts(call: Call, answer: Json) -> Entries:
    given = {str(verdict.get("id")): verdict for verdict in objects(answer.get("verdicts"))}
    for question in asked_in(call, "questions"):
        if verdict := given.get(question["id"]):
            outcomes = dict.fromkeys(map(str, items(verdict.get("contradicts"))), "contradicts")
            outcomes[str(verdict.get("same_as"))] = "same"
            yield from ((pair, outcomes.get(id_)) for id_, pair in _pairs(question).items())


def _put_verdicts(call: Call, recorded: Lookup) -> Json:
    return {"verdicts": [_verdict(question, recorded) for question in asked_in(call, "questions")]}


def _verdict(question: Json, recorded: Lookup) -> Json:
    outcomes = {id_: recorded.get(pair) for id_, pair in _pairs(question).items()}
    return {
        "id": question["id"],
        "same_as": next((id_ for id_, outcome in outcomes.items() if outcome == "same"), None),
        "contradicts": [id_ for id_, outcome in outcomes.items() if outcome == "contradicts"],
    }


CODECS = {
    "NoteGraphs": Codec(_take_notes, _put_notes),
    "Verdicts": Codec(_take_verdicts, _put_verdicts),
}
