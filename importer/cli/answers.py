"""The graph's answers as lines of text: with dates and quotes, and with what is left out."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

_NOTES_A_FACT = 3

Json = Mapping[str, Any]
Lines = Iterator[str]


def search(found: Json) -> Lines:
    passages, offset = found["passages"], found.get("offset", 0)
    if "facts" not in found["errors"]:
        yield from _facts(found["facts"], found.get("total", 0), offset)
    if "passages" not in found["errors"]:
        yield "Passages" if passages else "No passages."
    for passage in passages:
        yield f"  - {' > '.join(filter(None, (passage['relative_path'], passage['heading'])))}"
        yield from (f"    {line}" for line in (passage["snippet"], passage["url"]) if line)
    yield from _more(found.get("passages_total", 0), offset + len(passages))


def entities(found: Json) -> Lines:
    yield "The most mentioned" if found["entities"] else "No entities."
    yield from (f"  - {e['name']} ({_count(e['fact_count'])})" for e in found["entities"])
    yield from _more(found["total"], found["offset"] + len(found["entities"]))


def entity(known: Json) -> Lines:
    """Its summary only repeats its facts, so it is shown where there are none."""
    offset, neighbours, notes = known["offset"], known["neighbours"], known["notes"]
    yield known["name"] + (f" (also: {'; '.join(known['aliases'])})" if known["aliases"] else "")
    if known["summary"] and not known["fact_count"]:
        yield _one_line(known["summary"])
    yield from _facts(known["facts"], known["total"], offset)
    if neighbours:
        yield f"Connected to: {'; '.join(neighbour['name'] for neighbour in neighbours)}"
    yield from _more(known["neighbours_total"], offset + len(neighbours))
    yield "Mentioned in" if notes else "No notes."
    yield from (f"  - {_note(note)}" for note in notes)
    yield from _more(known["notes_total"], offset + len(notes))
    if known["other_matches"]:
        yield "The name also fits"
    for other in known["other_matches"]:
        yield f"  - {other['name']} ({_count(other['fact_count'])}, uuid {other['uuid']})"


def paths(found: Json) -> Lines:
    if not found["total"]:
        yield f"No six facts or fewer lead from {found['from']['name']} to {found['to']['name']}."
    for path in found["paths"]:
        yield " > ".join(entity["name"] for entity in path["entities"])
        for fact in path["facts"]:
            yield from _fact(fact)
    yield from _more(found["total"], found["offset"] + len(found["paths"]))


def changes(found: Json) -> Lines:
    notes, offset = found["notes"], found["offset"]
    yield f"Since {found['since'][:10]}"
    yield "Notes" if notes else "No notes."
    yield from (f"  - {_change(note)}{_note(note)}" for note in notes)
    yield from _more(found["notes_total"], offset + len(notes))
    yield from _facts(found["facts"], found["total"], offset)


def _facts(facts: Sequence[Json], total: int, offset: int) -> Lines:
    yield "Facts" if facts else "No facts."
    for fact in facts:
        yield from _fact(fact)
    yield from _more(total, offset + len(facts))


def _fact(fact: Json) -> Lines:
    sentence, notes = _one_line(fact["fact"]), fact["notes"]
    yield f"  - {_change(fact)}{sentence}" + (f" ({fact['period']})" if fact["period"] else "")
    for note in notes[:_NOTES_A_FACT]:
        quote = _one_line(note["quote"] or sentence)
        yield f"    {_note(note)}" + (f': "{quote}"' if quote != sentence else "")
    if len(notes) > _NOTES_A_FACT:
        yield f"    and {len(notes) - _NOTES_A_FACT:,} more"


def _note(note: Json) -> str:
    """A video's path does not say which video it is."""
    if note["source"] == "youtube":
        return f"{note['title']}, {note['url']}"
    return _one_line(note["path"] or note["name"] or "an episode")


def _change(item: Json) -> str:
    return f"{item['change']} {item['changed_at'][:10]}: " if "change" in item else ""


def _more(total: int, given: int) -> Lines:
    if total > given:
        yield f"  {total - given:,} more, with --offset {given}"


def _count(facts: int) -> str:
    return f"{facts:,} fact{'' if facts == 1 else 's'}"


def _one_line(text: str) -> str:
    return " ".join(text.split())
