"""The page of a note or a transcript."""

import asyncio
from collections import defaultdict
from collections.abc import Iterator
from html import escape
from typing import Any, NamedTuple

from markupsafe import Markup

from gateway.documents.captions import Timeline, second_of
from gateway.documents.library import Library
from gateway.documents.messages import NoteAddress
from gateway.documents.urls import url_of
from gateway.pages.addresses import MARKED_CHARS, note_address
from gateway.pages.markdown import Resolve, file_name, linked_note, to_html
from gateway.pages.marking import marked
from gateway.pages.site import Context, Form, question
from gateway.search.explorer import Explorer
from gateway.search.questions import Question

FACTS = 50
PARAGRAPH_SECONDS = 30
Note = dict[str, Any]


class Block(NamedTuple):
    html: Markup
    second: int | None
    url: str | None  # to the video at that second


async def note_view(library: Library, explorer: Explorer, form: Form) -> Context:
    place = question(NoteAddress, form, relative_path=form.get("path", ""))
    paging = question(Question, form, limit=FACTS)
    note = await library.read(place)
    facts = await explorer.note_facts(place, limit=FACTS, offset=paging.offset)
    # A long note takes a second, for which no LLM call should wait.
    return facts | {"size": FACTS} | await asyncio.to_thread(_shown, note, form.get("at", ""))


def _shown(note: Note, quote: str) -> Context:
    texts, seconds = zip(*_stretches(note), strict=True)
    resolve, is_spoken = _resolver(note), bool(_timeline(note))
    rendered = [to_html(text, resolve, is_spoken=is_spoken) for text in texts]
    rendered[0] = rendered[0].removeprefix(to_html(f"# {note['title']}"))
    rendered.append(escape(note["properties"], quote=False))
    *prose, properties = map(Markup, marked(rendered, to_html(quote[:MARKED_CHARS])))
    said_at = second_of(quote, note["text"], _timeline(note))
    return {
        "note": note if said_at is None else note | {"url": url_of(note, second=said_at)},
        "second": said_at,
        "blocks": [
            Block(html, second, None if second is None else url_of(note, second=second))
            for html, second in zip(prose, seconds, strict=True)
        ],
        "properties": properties,
        "is_marked": any("<mark" in html for html in (*prose, properties)),
    }


def _timeline(note: Note) -> Timeline:
    return list(note.get("timeline", ())) if note["youtube_id"] else []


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
