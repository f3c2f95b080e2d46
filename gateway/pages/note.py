"""The page of a note or a transcript."""

import asyncio
import posixpath
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress

from markdown_it.token import Token

from gateway.common.json_values import Json
from gateway.documents.library import Library
from gateway.documents.locators import Timeline, second_of, url_of
from gateway.documents.messages import NoteAddress
from gateway.failure import Failure
from gateway.graph.links import link_key
from gateway.pages.addresses import MARKED_CHARS, address, note_address
from gateway.pages.markdown import element, markup, section, to_html, tokens_of, with_footnotes_at
from gateway.pages.marking import mark
from gateway.pages.site import Context, Form, question
from gateway.pages.wording import clock
from gateway.search.explorer import Explorer
from gateway.search.questions import Question
from shared.markdown import title_of
from shared.sources import Source

FACTS = 50
PARAGRAPH_SECONDS = 30
MOST_EMBEDS, MOST_EMBEDDED_CHARS = 50, 500_000  # further embeds stay links


async def note_view(library: Library, explorer: Explorer, form: Form) -> Context:
    place = question(NoteAddress, form, relative_path=form.get("path", ""))
    paging, cited = question(Question, form, limit=FACTS), form.get("at", "")[:MARKED_CHARS]
    note = await library.read(place)
    facts, ended = await asyncio.gather(
        explorer.note_facts(place, limit=FACTS, offset=paging.offset), explorer.ended_in(note)
    )
    # A long note takes a second, for which no LLM call should wait.
    body, properties, is_found = await asyncio.to_thread(_parsed, note, ended, cited)
    if "heading" in form and not is_found and (wanted := section(body, form["heading"])):
        wanted[0].attrs["id"], is_found = "here", True
    if body and body[0].meta.get("rank") == 1 and title_of(f"# {body[1].content}") == note["title"]:
        del body[:3]  # the page shows the title itself
    await _fill_embeds(library, explorer, body, note["group_id"])
    second = second_of(cited, note["text"], _timeline(note))
    return facts | {
        "size": FACTS,
        "note": note if second is None else note | {"url": url_of(note, second=second)},
        "second": second,
        "body": await asyncio.to_thread(to_html, body),
        "properties": to_html(properties),
        "is_found": is_found,
    }


def linked_note(target: str, own_path: str, paths: Sequence[str]) -> str | None:
    """Which of the notes that a note links to is meant. A link names the end of a path."""
    beside = link_key(None, posixpath.normpath(posixpath.join(posixpath.dirname(own_path), target)))
    wanted, keys = link_key(None, target), {link_key(None, path): path for path in paths}
    found = {key: path for key, path in keys.items() if key.startswith((wanted[:-1], beside))}
    return found.get(wanted) or found.get(beside) or min(found.values(), key=len, default=None)


def _parsed(note: Json, ended: list[Json], cited: str) -> tuple[list[Token], list[Token], bool]:
    """Its body and its properties, with links and marks, and whether it has the cited words."""
    # The lines of captions and of a PDF end where the screen or the paper did.
    flows = note["source"] == Source.YOUTUBE or note["relative_path"].lower().endswith(".pdf")
    body, properties = [], tokens_of(note["properties"])
    for text, second in _stretches(note):
        tokens = tokens_of(text, flows=flows)
        if second is not None and tokens:
            link = '<a href="{}" rel="noreferrer">{}</a>\n'
            time = markup(link, url_of(note, second=second), clock(second))
            tokens = element("div", [time, *element("div", tokens)], "timed")
        body += tokens
    _resolve(note, body + properties)
    remarks = [(fact["quote"], _remark(fact)) for fact in ended]
    is_found = bool(cited or remarks) and mark(body + properties, cited, remarks)
    return body, properties, is_found


async def _fill_embeds(
    library: Library, explorer: Explorer, body: list[Token], group_id: str | None
) -> None:
    """One level deep. The gateway has no text of a note that is left out."""
    embeds = [link.meta for link in _links(body) if "slot" in link.meta and "path" in link.meta]
    room = MOST_EMBEDDED_CHARS
    for number, embed in enumerate(embeds[:MOST_EMBEDS]):
        with suppress(Failure):  # it has just been deleted
            note = await library.read(NoteAddress(relative_path=embed["path"], group_id=group_id))
            if (room := room - len(note["text"])) < 0:
                return
            tokens, *_ = await asyncio.to_thread(_parsed, note, await explorer.ended_in(note), "")
            if embed["heading"]:
                page = address("note", path=embed["path"], group_id=group_id)
                tokens = with_footnotes_at(page, section(tokens, embed["heading"]))
            tokens = tokens or [markup('<p class="quiet">The note has no such part.</p>')]
            embed["slot"].content = to_html(element("div", tokens, "embed"), str(number))


def _remark(fact: Json) -> Token:
    later, remark = fact["replaced_by"], ' <span class="ending"><b>Ended by:</b> {} {}</span>'
    links = [
        markup(
            '<a href="{}">{}</a>',
            note_address({"group_id": fact["group_id"]} | note, note["quote"] or later["fact"]),
            note["title"] or note["path"],
        )
        for note in later["notes"]
        if note["path"]  # an episode that an agent posted has no page
    ]
    return markup(remark, later["fact"], to_html(links[:1]))


def _timeline(note: Json) -> Timeline:
    return list(note.get("timeline", ())) if note["youtube_id"] else []


def _stretches(note: Json) -> Iterator[tuple[str, int | None]]:
    """A note in one piece; a transcript in paragraphs, each with the second at which it begins."""
    text, start, began = note["text"], 0, None
    for offset, second in _timeline(note):
        is_due = began is None or abs(second - began) >= PARAGRAPH_SECONDS
        if is_due or text.startswith("#", offset):
            yield text[start:offset], began
            start, began = offset, second
    yield text[start:], began


def _resolve(note: Json, tokens: list[Token]) -> None:
    """Gives an address to each link that leads to a note which the gateway has."""
    own, group_id, by_name = note["relative_path"], note["group_id"], defaultdict(list)
    for path in (own, *note["links"]):
        by_name[_file_name(path)].append(path)
    for link in _links(tokens):
        target, _, heading = link.meta["target"].partition("#")
        namesakes = by_name[_file_name(target)]
        if path := linked_note(target, own, namesakes) if target else own:
            page = address("note", path=path, group_id=group_id, heading=heading)
            link.attrs["href"] = f"{page}#here" if heading else page
            link.meta.update(path=path, heading=heading)
        else:
            link.attrs["title"] = "Not imported"


def _links(tokens: list[Token]) -> Iterator[Token]:
    return (child for token in tokens for child in token.children or () if "target" in child.meta)


def _file_name(path: str) -> str:
    return link_key(None, path).partition("/")[0]
