"""An Obsidian canvas as a note: its cards under their groups, and its labelled edges."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from textwrap import indent, shorten

from pydantic import BaseModel, Field, ValidationError

from importer.errors import Unreadable
from importer.sources.files import Content, HeldBack, read_text
from importer.text.front_matter import split_front_matter
from importer.text.secrets import masked
from shared.markdown import escaped, prose_of, visible, without_code

MAX_NODES = 3_000  # each is compared with each group
_NAME_CHARS = 100


class _Node(BaseModel):
    id: str
    type: str
    x: float = 0
    y: float = 0
    width: float = 0
    height: float = 0
    text: str = ""
    label: str = ""
    file: str = ""
    url: str = ""

    @property
    def markdown(self) -> str:
        """A card that shows a file only links to it, since that file has rules of its own."""
        if self.file:
            return f"[[{self.file.removesuffix('.md')}]]"
        return prose_of(split_front_matter(self.text)[1]) or _plain(self.label or self.url)

    @property
    def name(self) -> str:
        line = self.markdown.partition("\n")[0]
        return shorten(_plain(visible(line)), _NAME_CHARS, placeholder=" …") if self.text else line

    def holds(self, other: "_Node") -> bool:
        is_across = self.x <= other.x and other.x + other.width <= self.x + self.width
        return is_across and self.y <= other.y and other.y + other.height <= self.y + self.height


class _Edge(BaseModel):
    start: str = Field(alias="fromNode")
    end: str = Field(alias="toNode")
    start_tip: str = Field(default="none", alias="fromEnd")
    end_tip: str = Field(default="arrow", alias="toEnd")
    label: str = ""


class _Canvas(BaseModel):
    nodes: list[_Node] = []
    edges: list[_Edge] = []


def read(file: Path) -> Content:
    source, modified_at = read_text(file)
    try:
        canvas = _Canvas.model_validate_json(source.strip() or "{}")
    except ValidationError:
        raise Unreadable("is a broken canvas, or none") from None
    if len(canvas.nodes) + len(canvas.edges) > MAX_NODES:
        raise HeldBack(f"it has more than {MAX_NODES:,} cards, groups and edges; split it")
    nodes = sorted(canvas.nodes, key=lambda node: (node.y, node.x))
    # Code is blanked card by card, or a fence left open would hide the marks of the next ones.
    said = [f"{without_code(node.text.strip())}{node.label}{node.url}{node.file}" for node in nodes]
    text = "\n\n".join(filter(None, [*said, *(edge.label for edge in canvas.edges)]))
    return Content(text, modified_at, "\n\n".join([*_cards(nodes), *_edges(canvas)]))


def _cards(nodes: list[_Node]) -> Iterator[str]:
    """Each is a quote, so that its headings and its code end with it."""
    groups = [node for node in nodes if node.type == "group" and node.label.strip()]
    outermost_first = sorted(groups, key=lambda group: -group.width * group.height)
    names = {group.id: group.name for group in groups}
    by_heading: dict[str, list[str]] = defaultdict(list, {"": []})
    for node in nodes:
        heading = " / ".join(names[group.id] for group in outermost_first if group.holds(node))
        cards = by_heading[heading]
        if node.type != "group" and (markdown := node.markdown):
            cards.append(indent(markdown, "> ", lambda _: True))
    for heading, cards in by_heading.items():
        yield from (f"## {heading}", *cards) if heading else cards


def _edges(canvas: _Canvas) -> Iterator[str]:
    names, lines = {node.id: node.name for node in canvas.nodes}, []
    for edge in canvas.edges:
        ends = [names.get(edge.start), names.get(edge.end)]
        if (edge.start_tip, edge.end_tip) == ("arrow", "none"):
            ends.reverse()
        if edge.label.strip() and all(ends):
            lines.append(f"- {ends[0]} → {_plain(edge.label)} → {ends[1]}")
    if lines:
        yield from ("## Connections", "\n".join(lines))


def _plain(label: str) -> str:
    return escaped(" ".join(masked(label).split()))
