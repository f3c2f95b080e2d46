"""The gateway's answers as text, for the terminal and for agents. Each says what it left out."""

import json
from collections.abc import Iterator
from typing import Any

from shared.report import counted

NOTE_CHARS = 12_000  # of one answer of read_note
_QUOTE_CHARS = 300
_SUMMARY_CHARS = 300
_NOTES_A_FACT = 2
_LINKS_SHOWN = 50
_NEAREST_SHOWN = 5

Json = dict[str, Any]
Lines = Iterator[str]


def search_lines(found: Json) -> Lines:
    passages, facts, offset = found["passages"], found["facts"], found.get("offset", 0)
    if not (passages or facts or found["errors"]):
        yield "Nothing found. Try other words, or fewer filters."
    yield from _facts(facts, found.get("total", 0), offset)
    if passages:
        yield "Passages:"
    for number, passage in enumerate(passages, start=offset + 1):
        about = dict.fromkeys(filter(None, (passage[key] for key in ("title", "heading", "date"))))
        yield f"{number}. {passage['relative_path']} ({' | '.join(about)})"
        behind = map(_out_of_date, passage.get("superseded", ()))
        lines = (*passage["snippet"].split("\n"), *behind, passage["url"])
        yield from (f"   {line}" for line in lines if line)
    yield from _more("passages", found.get("passages_total", 0), offset + len(passages))
    if named := found.get("entities"):
        yield f"Ask `entity` for all about: {'; '.join(entity['name'] for entity in named)}"


def warning_lines(found: Json) -> Lines:
    """Why the answer to a search may be poor."""
    yield from (f"Warning: {warning}" for warning in found["warnings"])
    yield from (f"Warning: no {kind}. {problem}" for kind, problem in found["errors"].items())


def answer_lines(found: Json) -> Lines:
    answer = found["answer"]
    if not answer:
        yield f"No answer. {found['reason']}" if answer is None else "The notes do not say."
        yield from ["A local note below may."] if found["local"] and answer is not None else ()
    for sentence in answer or ():
        numbers = "".join(f"[{number}]" for number in sentence["sources"])
        doubt = "" if sentence["checked"] else " (Unchecked: its sources lack one of its figures.)"
        yield f"{sentence['text']} {numbers}{doubt}"
    if answer and any(found["left_out"].values()):
        yield "Not all that was found could be read, so a list may be incomplete."
    cited = {number for sentence in answer or () for number in sentence["sources"]}
    sources = [s for s in found["sources"] if s["n"] in cited] or found["sources"][:_NEAREST_SHOWN]
    for heading, listed in (
        ("Sources:" if cited else "The nearest that was found:", sources),
        ("Not used, since local notes and properties are never sent:", found["local"]),
    ):
        yield from ("", heading) if listed else ()
        for source in listed:
            label = f"[{source['n']}]" if source["n"] else "-"
            yield f"{label} {_note(source | {'path': source['relative_path'], 'name': None})}"
            quote = source["quote"][:_QUOTE_CHARS] + "…" * (len(source["quote"]) > _QUOTE_CHARS)
            yield from (f"    {line}" for line in f'"{quote}"'.splitlines())
            yield from (f"    ({remark})" for remark in source["remarks"])
            if source["url"] and source["source"] != "youtube":
                yield f"    {source['url']}"
    yield from ("", f"This cost {counted(found['requests'], 'request')}.")


def entities_lines(found: Json) -> Lines:
    yield "The most mentioned:" if found["entities"] else "There are no entities so far."
    yield from (f"- {e['name']} ({counted(e['fact_count'], 'fact')})" for e in found["entities"])
    yield from _more("entities", found["total"], found["offset"] + len(found["entities"]))


def entity_lines(entity: Json) -> Lines:
    """Without its summary, which only repeats its facts, unless it has none."""
    offset, neighbours = entity["offset"], entity["neighbours"]
    aliases = f" (also: {'; '.join(entity['aliases'])})" if entity["aliases"] else ""
    yield f"{entity['name']}{aliases}"
    if not entity["fact_count"] and entity["summary"]:
        yield _short(entity["summary"], _SUMMARY_CHARS)
    if own := entity["note"]:
        yield f"Its note: {_note(own)}"
        yield from (f"  {line}" for line in own["properties"].splitlines() if not offset)
        yield from _notes("Linked from:", own["backlinks"], own["backlinks_total"], offset, "links")
    if not entity["total"]:
        yield "No facts."
    yield from _facts(entity["facts"], entity["total"], offset)
    if neighbours:
        yield f"Connected to: {'; '.join(neighbour['name'] for neighbour in neighbours)}"
    yield from _more("entities", entity["neighbours_total"], offset + len(neighbours))
    yield from _notes("Mentioned in:", entity["notes"], entity["notes_total"], offset)
    if entity["other_matches"]:
        yield "The name also fits these. Give the uuid as the name to read one:"
    for other in entity["other_matches"]:
        about = f"{counted(other['fact_count'], 'fact')}, uuid {other['uuid']}"
        summary = _short(other["summary"], _SUMMARY_CHARS // 3)
        yield f"- {other['name']} ({about}) {summary}".rstrip()


def path_lines(found: Json) -> Lines:
    offset = found["offset"]
    for end in (found["from"], found["to"]):
        if others := [f"{one['name']} (uuid {one['uuid']})" for one in end["other_matches"]]:
            yield f"The name fits {end['name']}, and also: {'; '.join(others)}"
    if found["from"]["uuid"] == found["to"]["uuid"]:
        yield f"Both names mean {found['to']['name']}."
    elif not found["total"]:
        yield f"No six facts or fewer lead from {found['from']['name']} to {found['to']['name']}."
    yield from _notes("Both are mentioned in:", found["notes"], found["notes_total"], offset)
    for path in found["paths"]:
        yield " > ".join(entity["name"] for entity in path["entities"])
        for fact in path["facts"]:
            yield from _fact(fact)
    yield from _more("paths", found["total"], offset + len(found["paths"]))


def changes_lines(found: Json) -> Lines:
    counts = counted(found["notes_total"], "note"), counted(found["total"], "fact")
    yield f"Since {found['since'][:10]}: {', '.join(counts)}."
    yield from _notes("Notes:", found["notes"], found["notes_total"], found["offset"])
    yield from _facts(found["facts"], found["total"], found["offset"])


def review_lines(found: Json) -> Lines:
    offset = found["offset"]
    yield "Notes that are behind:" if found["superseded"] else "No note is behind."
    for fact in found["superseded"]:
        yield from (f"- {_note(fact['note'])}", f"  {_out_of_date(fact)}")
    yield from _more("sentences", found["superseded_total"], offset + len(found["superseded"]))
    for conflict in found["conflicts"]:
        yield "These contradict, and neither is the later:"
        for fact in conflict["facts"]:
            yield from _fact(fact)
    yield from _more("conflicts", found["conflicts_total"], offset + len(found["conflicts"]))
    if found["duplicates"]:
        yield "Probably one. Join or part them on the Review page, or under [corrections]:"
    for pair in found["duplicates"]:
        yield f"- {json.dumps([e['name'] for e in pair['entities']], ensure_ascii=False)}"
    yield from _more("pairs", found["duplicates_total"], offset + len(found["duplicates"]))


def note_lines(note: Json, offset: int) -> Lines:
    yield from (
        f"{key}: {note[key]}" for key in ("relative_path", "title", "date", "url") if note[key]
    )
    if note.get("local"):
        yield f"local: {note['local']}"
    for key in ("tags", "links", "backlinks"):
        if names := note[key]:
            more = f"; and {len(names) - _LINKS_SHOWN} more" * (len(names) > _LINKS_SHOWN)
            yield f"{key}: {'; '.join(names[:_LINKS_SHOWN])}{more}"
    if note["properties"] and not offset:
        yield note["properties"][:NOTE_CHARS]
    yield from map(_out_of_date, note["superseded"])
    end = offset + NOTE_CHARS
    yield f"\n{note['text'][offset:end]}"
    if (left := len(note["text"]) - end) > 0:
        yield f"\n[{left:,} more characters. Ask again with offset {end}.]"


def status_lines(health: Json) -> Lines:
    if health["blocked_by"]:
        yield f"The import is held up ({health['blocked_by']}). {health['reason']}"
    else:
        yield "The import is ready."
    if not health["neo4j"]:
        yield "Search does not work, since Neo4j does not answer."
        return
    vectors = health["vectors"]
    yield f"Words find {vectors['passages']:,} passages, and meaning {vectors['embedded']:,}."
    yield f"Facts come from {health['episodes']:,} episodes so far."
    yield from (f"Warning: {text}" for text in (vectors["problem"], *health["warnings"]) if text)


def _notes(heading: str, notes: list[Json], total: int, offset: int, what: str = "notes") -> Lines:
    if notes:
        yield heading
    yield from (f"- {_change(note)}{_note(note)}" for note in notes)
    yield from _more(what, total, offset + len(notes))


def _facts(facts: list[Json], total: int, offset: int) -> Lines:
    if facts:
        yield "Facts:"
    for fact in facts:
        yield from _fact(fact)
    yield from _more("facts", total, offset + len(facts))


def _fact(fact: Json) -> Lines:
    sentence, notes = " ".join(fact["fact"].split()), fact["notes"]
    dates = fact["period"]
    cited = [f"[{_note(note)}]" for note in notes[:_NOTES_A_FACT]]
    if len(notes) > _NOTES_A_FACT:
        cited.append(f"and {len(notes) - _NOTES_A_FACT} more")
    yield " ".join(filter(None, (f"- {_change(fact)}{sentence}", dates and f"({dates})", *cited)))
    quote = _short(notes[0]["quote"] or "", _QUOTE_CHARS) if notes else ""
    if quote and quote != sentence:
        yield f'  "{quote}"'


def _out_of_date(fact: Json) -> str:
    later = fact["replaced_by"]
    cited = "".join(f" [{_note(note)}]" for note in later["notes"][:1])
    quote, sentence = (_short(text, _QUOTE_CHARS) for text in (fact["quote"], later["fact"]))
    return f'Out of date since {fact["invalid_at"][:10]}: "{quote}" Now: {sentence}{cited}'


def _note(note: Json) -> str:
    """A video's path is what read_note takes, but does not say which video it is."""
    video = (note["title"], note["url"]) if note["source"] == "youtube" else ()
    parts = (note["path"] or note["name"] or "an episode", *video, note["date"])
    return " ".join(" | ".join(filter(None, parts)).split())


def _change(item: Json) -> str:
    return f"{item['change']} {item['changed_at'][:10]}: " if "change" in item else ""


def _more(what: str, total: int, given: int) -> Lines:
    if total > given:
        yield f"[{total - given:,} more {what}. Ask again with offset {given}.]"


def _short(text: str, most: int) -> str:
    line = " ".join(text.split())
    return line if len(line) <= most else f"{line[:most]}…"
