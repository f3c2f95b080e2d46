"""Brings frozen parts up to date, so that text which left a note is never sent.

A part keeps its label. The gateway knows an episode by its markers, so a part lands once even if
its old text was still on the way.
"""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import replace

from importer.documents.document import Document
from importer.documents.parts import Part, halve


def is_stale(part: Part, document: Document) -> bool:
    """Whether the part has yet to land, and holds something that the note no longer does."""
    stands = part.text in document.prose and part.title == document.title
    return not part.episode_uuid and not stands


def revise(parts: Sequence[Part], document: Document, limit: int) -> list[Part]:
    """Each part that has not landed gets the text that now stands in its place, or is dropped."""
    if not any(is_stale(part, document) for part in parts):
        return list(parts)
    prose, position = document.prose, 0
    revised: list[Part] = []
    edited: list[Part] = []
    for part in parts:
        start = prose.find(part.text, position) if part.text else -1
        if start < 0:
            edited.append(part)
        else:
            revised += [*_share(prose[position:start], edited, prose), part]
            position, edited = start + len(part.text), []
    revised += _share(prose[position:], edited, prose)
    return [
        piece
        for part in revised
        for piece in ([part] if part.episode_uuid else _fit(part, document.title, limit))
    ]


def _share(stretch: str, parts: Sequence[Part], prose: str) -> Iterator[Part]:
    """Divides the text between two unchanged parts among the parts that stood there."""
    holders: dict[str, deque[int]] = defaultdict(deque)
    for index, part in enumerate(parts):
        for line in part.text.split("\n"):
            holders[line.strip()].append(index)
    open_indexes = [index for index, part in enumerate(parts) if not part.episode_uuid]
    shares: dict[int, list[str]] = defaultdict(list)
    current = open_indexes[0] if open_indexes else -1
    for line in stretch.split("\n"):
        # A known line stays with its part, and a new one joins the open part before it.
        known = holders[line.strip()] if line.strip() else None
        holder = known.popleft() if known else current
        shares[holder].append(line)
        if holder >= 0 and not parts[holder].episode_uuid:
            current = holder
    for index, part in enumerate(parts):
        if part.episode_uuid:
            yield part
        elif text := "\n".join(shares[index]).strip():
            yield replace(part, text=text)
        elif part.text in prose:  # it was moved
            yield part


def _fit(part: Part, title: str, limit: int) -> list[Part]:
    part = replace(part, title=title)
    halves = halve(part) if part.size > limit and not part.may_land else None
    return [piece for half in halves for piece in _fit(half, title, limit)] if halves else [part]
