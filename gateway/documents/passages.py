"""What is stored with a note's passages, so that words, vectors and filters can find them."""

import json
import re
import unicodedata
from bisect import bisect_right
from collections.abc import Container, Iterator, Sequence
from pathlib import PurePosixPath
from typing import Any

from gateway.documents.words import HAS_TERMS, gram_terms, stem_terms, whole_name
from gateway.graph.connection import Rows
from shared.keys import sha256
from shared.markdown import Block, Kind, blocks_of, links_of, visible
from shared.markdown.passages import OVERLAP_CHARS

_NAMES_CHARS = 2000
_BOX = re.compile(r"\[.\]\s")
_LINE_BREAK = re.compile(r"\n[\s>]*+")
_CANCELLED = "[-]"


def joined(chunks: Rows) -> tuple[str, list[int]]:
    """The note's text, and where each chunk starts in it. Those of its properties add nothing."""
    pieces: list[str] = []
    starts, length = [], 0
    for chunk, body in zip(chunks, _bodies(chunks), strict=True):
        gap = "" if not pieces else "\n\n" if chunk["gap"] is None else chunk["gap"]
        starts.append(length + len(gap))
        if not chunk["is_properties"]:
            pieces += [gap, body]
            length += len(gap) + len(body)
    return "".join(pieces).rstrip(), starts


def properties_of(chunks: Rows) -> str:
    return "\n".join(chunk["text"] for chunk in chunks if chunk["is_properties"])


def structure_of(chunks: Rows) -> tuple[dict[str, Any], Rows]:
    """What the filters ask of the note, and the tasks of each chunk."""
    tasks = _tasks(*joined(chunks))
    lists = sorted({name for own in tasks for name in own})
    return {"task_lists": lists, "property_terms": property_terms(properties_of(chunks))}, tasks


def derived(
    note: dict[str, Any], chunks: Rows, tasks: Rows, with_terms: Container[int]
) -> Iterator[dict[str, Any]]:
    """What is stored with each chunk. Only those at the positions `with_terms` get their terms."""
    of_names = _name_terms(note)
    for at, body in enumerate(_bodies(chunks)):
        heading = chunks[at]["heading"]
        yield {
            "overlap": len(chunks[at]["text"]) - len(body),
            # The same for two passages that get the same vector.
            "vector_key": sha256(json.dumps([note["title"], heading, body]))[:32],
            **tasks[at],
            **(_terms(of_names, heading or "", body) if at in with_terms else {}),
        }


def property_terms(properties: str) -> list[str]:
    """For lines such as `people: [[Anna]], Ben`: one for the whole value, and one for each item."""
    lines = (line.partition(": ") for line in properties.split("\n") if line)
    return sorted({property_term(key, one) for key, _, value in lines for one in _values(value)})


def property_term(key: str, value: str) -> str:
    """Case, spacing and the brackets of a link make no difference."""
    parts = key, visible(value) if "[" in value else value
    return unicodedata.normalize("NFC", ":".join(" ".join(p.casefold().split()) for p in parts))


def _bodies(chunks: Rows) -> Iterator[str]:
    """Each passage without the end of the one before, which is repeated at its start."""
    overlap = ""
    for chunk in chunks:
        yield (body := chunk["text"].removeprefix(overlap))
        overlap = body[-OVERLAP_CHARS:] + "\n"


def _name_terms(note: dict[str, Any]) -> dict[str, str]:
    file_name = PurePosixPath(note["relative_path"]).name.removesuffix(".md")
    names = list(dict.fromkeys([file_name, note["title"], *note["aliases"]]))
    text = " ".join(names)[:_NAMES_CHARS]
    return {
        "names": stem_terms(text),
        "whole_names": " ".join([*dict.fromkeys(map(whole_name, names)), HAS_TERMS]),
        "grams": gram_terms([text]),
    }


def _terms(of_names: dict[str, str], heading: str, body: str) -> dict[str, str]:
    return of_names | {
        "stems": stem_terms(body),
        "heading_stems": stem_terms(heading),
        "grams": f"{gram_terms([heading, body])} {of_names['grams']}",
    }


def _tasks(text: str, starts: Sequence[int]) -> list[dict[str, list[str]]]:
    """For each passage, given where it starts in the text: its `open_tasks` and `done_tasks`."""
    tasks: list[dict[str, list[str]]] = [{} for _ in starts]
    for block in blocks_of(text) if _BOX.search(text) else ():
        if block.done is not None and block.says_something:
            state = "done" if block.done or block.text.startswith(_CANCELLED) else "open"
            own = tasks[bisect_right(starts, block.end - 1) - 1]
            own.setdefault(f"{state}_tasks", []).append(_as_a_list(block))
    return tasks


def _values(value: str) -> Iterator[str]:
    yield value
    yield from value.split(", ")
    yield from (link.rpartition("/")[2] for link in links_of(value))


def _as_a_list(task: Block) -> str:
    """With the items that it stands under, unless they are tasks themselves."""
    items = [above.text for above in task.under if above.kind is Kind.ITEM and above.done is None]
    items.append(task.markdown[task.markdown.find("[") :])
    lines = (_LINE_BREAK.sub(" ", item) for item in items)
    return "\n".join(f"{'  ' * depth}- {line}" for depth, line in enumerate(lines))
