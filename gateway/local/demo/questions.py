"""The demo's questions, one of each kind."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from gateway.common.json_values import Json
from gateway.graph import demo as graph
from gateway.local.demo.stage import Stage, console, require


@dataclass(frozen=True)
class Question:
    words: str
    command: tuple[str, ...]
    finds: str = "facts"
    """The list in the answer that must not be empty."""


SAMPLE = (
    Question("Where is it written?", ("search", "--limit", "2", "When was OpenStreetMap founded?")),
    Question("What do we know of it, and what is true now?", ("entity", "Heimserver")),
    Question("What was true in March?", ("entity", "--as-of", "2025-03-15", "Heimserver")),
    Question("How are they connected?", ("path", "--limit", "1", "Heimserver", "Rhein"), "paths"),
    Question("Which videos discuss it?", ("entity", "--source", "youtube", "Rhein"), "notes"),
    Question("What changed this week?", ("changes", "--limit", "2"), "notes"),
    Question("Which note is behind?", ("review",), "superseded"),
)
_OF_THE_SAMPLE = "Wie viel Arbeitsspeicher hat der Heimserver?"
_LOCAL = (
    Question("What is still to do?", ("search", "--task", "open"), "passages"),
    Question("What does the PDF say?", ("search", "--limit", "1", "Kündigungsfrist"), "passages"),
)
_ONLY_IN_LOCAL_NOTES = ("Lindenweg", "Sperling", "Nachsendeauftrag", "2.400", "Mietvertrag")


def for_any_vault(stage: Stage, note: str) -> list[Question]:
    """About the entity with the most facts, or else about this note."""
    name = stage.in_neo4j(graph.WITH_MOST_FACTS)
    words = f"What about {name or PurePosixPath(note).stem}?"
    questions = [Question("Where is it written?", ("search", "--limit", "2", words), "passages")]
    if name:
        entity = ("entity", "--limit", "3")
        questions.append(Question("What do we know of it?", (*entity, "--", name)))
        known = stage.report("entity", "--", name)
        for day in [fact["valid_at"][:10] for fact in known["facts"] if fact["valid_at"]][-1:]:
            questions.append(Question("What was true then?", (*entity, "--as-of", day, "--", name)))
        for other in known["neighbours"][-1:]:
            command = ("path", "--limit", "1", "--", name, other["name"])
            questions.append(Question("How are they connected?", command, "paths"))
    return [*questions, SAMPLE[-2]]


def ask(stage: Stage, question: Question, notes: list[str]) -> Json:
    answer = stage.report(*question.command)
    require(answer[question.finds] and not answer.get("errors"), f"no answer: {question.words}")
    require(all(passage["url"] for passage in answer.get("passages", ())), "a source has no link.")
    require(cited(answer) <= set(notes), "a source is not among the imported notes.")
    quotes = (note["quote"] for fact in _facts(answer) for note in fact["notes"])
    require(all(quotes), "a fact has no quote.")
    console.print(f"\n{question.words}")
    console.print(stage.command(*question.command).stdout, end="")
    return dict(answer)


def have_it_answered(stage: Stage, asked: Sequence[Question]) -> None:
    words = _OF_THE_SAMPLE if stage.is_sample else asked[0].command[-1]
    console.print(f"\n{words}")
    said = stage.command("ask", "--", words).stdout
    require("\nSources:\n" in said or not stage.is_sample, "the answer cites no source.")
    console.print(said, end="")


def ask_about_local_notes(stage: Stage, notes: list[str]) -> None:
    console.print(stage.command("explain", "Wohnung/Umzug.md").stdout.partition("\n")[0])
    tasks, in_the_pdf = (ask(stage, question, notes) for question in _LOCAL)
    require(tasks["passages_total"] == 2, "the open tasks are not those of the note.")
    require(in_the_pdf["passages"][0]["page"] == 2, "the page of the PDF is not cited.")
    answered = stage.report("ask", f"Wie hoch ist die Kaution? {_OF_THE_SAMPLE}")
    require(answered["local"], "the question has not touched a local note.")
    has_heard = stage.stack.provider_has_heard
    require(has_heard("Heimserver"), "the provider has kept no requests.")
    require(not any(map(has_heard, _ONLY_IN_LOCAL_NOTES)), "a local note reached the provider.")
    words = ", ".join(_ONLY_IN_LOCAL_NOTES)
    console.print(f"\nNo request to extract, judge, answer or embed has held any of: {words}.")


def cited(answer: Json) -> set[str]:
    by_facts = {note["path"] for fact in _facts(answer) for note in fact["notes"]}
    mentioning = {note["path"] for note in answer.get("notes", ())}
    return by_facts | mentioning | {hit["relative_path"] for hit in answer.get("passages", ())}


def _facts(answer: Json) -> list[Json]:
    return [fact for part in answer.get("paths", [answer]) for fact in part.get("facts", ())]
