"""The gateway's answers as short text for an agent: with quotes and dates, and what is left out."""

from collections.abc import Iterator
from typing import Any

NOTE_CHARS = 12_000  # of one answer of read_note
_QUOTE_CHARS = 300
_SUMMARY_CHARS = 300
_NOTES_A_FACT = 2
_LINKS_SHOWN = 50

Json = dict[str, Any]
Lines = Iterator[str]


def search_lines(found: Json) -> Lines:
    passages, facts, offset = found["passages"], found["facts"], found.get("offset", 0)
    if not (passages or facts):
        yield "Nothing found. Try other words, or fewer filters."
    for number, passage in enumerate(passages, start=offset + 1):
        about = dict.fromkeys(filter(None, (passage[key] for key in ("title", "heading", "date"))))
        yield f"{number}. {passage['relative_path']} ({' | '.join(about)})"
        yield from (f"   {line}" for line in (passage["snippet"], passage["url"]) if line)
    yield from _more("passages", found.get("passages_total", 0), offset + len(passages))
    yield from _facts(facts, found.get("total", 0), offset)
    if named := found.get("entities"):
        yield f"Call entity for all about: {'; '.join(entity['name'] for entity in named)}"
    yield from (f"Warning: {warning}" for warning in found["warnings"])
    yield from (f"Warning: no {kind}. {problem}" for kind, problem in found["errors"].items())


def entities_lines(found: Json) -> Lines:
    yield "The most mentioned:" if found["entities"] else "There are no entities so far."
    yield from (f"- {e['name']} ({e['fact_count']:,} facts)" for e in found["entities"])
    yield from _more("entities", found["total"], found["offset"] + len(found["entities"]))


def entity_lines(entity: Json, others: list[Json]) -> Lines:
    """Without its summary, which only repeats its facts, unless it has none."""
    offset, neighbours, notes = entity["offset"], entity["neighbours"], entity["notes"]
    aliases = f" (also: {'; '.join(entity['aliases'])})" if entity["aliases"] else ""
    yield f"{entity['name']}{aliases}"
    if not entity["fact_count"] and entity["summary"]:
        yield _short(entity["summary"], _SUMMARY_CHARS)
    if not entity["total"]:
        yield "No facts."
    yield from _facts(entity["facts"], entity["total"], offset)
    if neighbours:
        yield f"Connected to: {'; '.join(neighbour['name'] for neighbour in neighbours)}"
    yield from _more("entities", entity["neighbours_total"], offset + len(neighbours))
    if notes:
        yield "Mentioned in:"
    yield from (f"- {_note(note)}" for note in notes)
    yield from _more("notes", entity["notes_total"], offset + len(notes))
    if others:
        yield "The name also fits these. Give the uuid as the name to read one:"
    for other in others:
        yield f"- {other['name']} ({other['uuid']}) {_short(other['summary'], _SUMMARY_CHARS // 3)}"


def path_lines(found: Json) -> Lines:
    if not found["total"]:
        yield f"No six facts or fewer lead from {found['from']['name']} to {found['to']['name']}."
    for path in found["paths"]:
        yield " > ".join(entity["name"] for entity in path["entities"])
        for fact in path["facts"]:
            yield from _fact(fact)
    yield from _more("paths", found["total"], found["offset"] + len(found["paths"]))


def changes_lines(found: Json) -> Lines:
    notes, offset = found["notes"], found["offset"]
    yield f"Since {found['since'][:10]}: {found['notes_total']:,} notes, {found['total']:,} facts."
    if notes:
        yield "Notes:"
    yield from (f"- {_change(note)}{_note(note)}" for note in notes)
    yield from _more("notes", found["notes_total"], offset + len(notes))
    yield from _facts(found["facts"], found["total"], offset)


def note_lines(note: Json, offset: int) -> Lines:
    yield from (
        f"{key}: {note[key]}" for key in ("relative_path", "title", "date", "url") if note[key]
    )
    for key in ("tags", "links", "backlinks"):
        if names := note[key]:
            more = f"; and {len(names) - _LINKS_SHOWN} more" * (len(names) > _LINKS_SHOWN)
            yield f"{key}: {'; '.join(names[:_LINKS_SHOWN])}{more}"
    if note["properties"] and not offset:
        yield note["properties"][:NOTE_CHARS]
    end = offset + NOTE_CHARS
    yield f"\n{note['text'][offset:end]}"
    if (left := len(note["text"]) - end) > 0:
        yield f"\n[{left:,} more characters. Call read_note with offset={end} for them.]"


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


def _note(note: Json) -> str:
    """A video's path is what read_note takes, but does not say which video it is."""
    video = (note["title"], note["url"]) if note["source"] == "youtube" else ()
    parts = (note["path"] or note["name"], *video, note["date"])
    return " ".join(" | ".join(filter(None, parts)).split())


def _change(item: Json) -> str:
    return f"{item['change']} {item['changed_at'][:10]}: " if "change" in item else ""


def _more(what: str, total: int, given: int) -> Lines:
    if total > given:
        yield f"[{total - given:,} more {what}. Call again with offset={given}.]"


def _short(text: str, most: int) -> str:
    line = " ".join(text.split())
    return line if len(line) <= most else f"{line[:most]}…"
