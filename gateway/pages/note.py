"""The page of a note or a transcript."""

import asyncio
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from markupsafe import Markup
from pydantic import BaseModel

from gateway.documents.captions import Timeline, second_of
from gateway.documents.library import Library
from gateway.documents.messages import Int64, NoteAddress
from gateway.documents.urls import url_of
from gateway.pages.addresses import MARKED_CHARS, note_address
from gateway.pages.markdown import Resolve, file_name, linked_note, to_html
from gateway.pages.marking import marked
from gateway.pages.site import Context, Form, question
from gateway.search.explorer import Explorer

FACTS = 50
PARAGRAPH_SECONDS = 30
Note = dict[str, Any]


class _Paging(BaseModel):
    offset: Int64 = 0


class Block(NamedTuple):
    html: Markup
    second: int | None
    url: str | None  # to the video at that second


async def note_view(library: Library, explorer: Explorer, form: Form) -> Context:
    place = question(NoteAddress, form, relative_path=form.get("path", ""))
    paging = question(_Paging, form)
    note = await library.read(place)
    facts = await explorer.note_facts(place, limit=FACTS, offset=paging.offset)
    # A long note takes a second, for which no LLM call should wait.
    return facts | {"size": FACTS} | await asyncio.to_thread(_shown, note, form.get("at", ""))


def _shown(note: Note, quote: str) -> Context:
    blocks = _blocks(note, quote[:MARKED_CHARS])
    second = second_of(quote, note["text"], _timeline(note))
    return {
        "note": note | {"url": url_of(note, second=second)},
        "blocks": blocks,
        "second": second,
        "is_marked": any('<mark id="here">' in block.html for block in blocks),
    }


def _timeline(note: Note) -> Timeline:
    return list(note.get("timeline", ())) if note["youtube_id"] else []


def _blocks(note: Note, quote: str) -> list[Block]:
    resolve, stretches = _resolver(note), list(_stretches(note))
    is_spoken = bool(_timeline(note))
    rendered = [to_html(text, resolve, is_spoken=is_spoken) for text, _ in stretches]
    rendered[0] = rendered[0].removeprefix(to_html(f"# {note['title']}"))
    return [
        Block(Markup(html), second, None if second is None else url_of(note, second=second))
        for html, (_, second) in zip(marked(rendered, to_html(quote)), stretches, strict=True)
        if html.strip()
    ]


def _stretches(note: Note) -> Iterator[tuple[str, int | None]]:
    """A note in one piece; a transcript in paragraphs, each with the second at which it begins."""
    text, start, began = note["text"], 0, None
    for offset, second in _timeline(note):
        is_due = began is None or abs(second - began) >= PARAGRAPH_SECONDS
        if is_due or text.startswith("#", offset):
            yield text[start:offset], began
            start, began = offset, second
    yield text[start:], began


def _resolver(note: Note) -> Resolve:
    own, by_name = note["relative_path"], defaultdict(list)
    for path in (own, *note["links"]):
        by_name[file_name(path)].append(path)

    def resolve(target: str, heading: str) -> str | None:
        path = linked_note(target, own, by_name[file_name(target)]) if target else own
        return path and note_address({"path": path, "group_id": note["group_id"]}, heading)

    return resolve
