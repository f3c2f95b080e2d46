"""Divides a document into parts, keeping those of its earlier versions that still stand."""

from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import PurePosixPath
from urllib.parse import quote

from importer.documents.document import Document
from importer.documents.parts import Part
from importer.text import keys
from importer.text.cutting import LINES, WORDS, pack, sections
from importer.text.phrases import lines_of, phrases_of

CONTEXT_CHARS = 1_000  # about what the model reads around an edit


def plan_parts(
    document: Document,
    group_id: str,
    limit: int,
    earlier: Sequence[Part] = (),
    *,
    succeeds: Sequence[Part] = (),
    refresh: str | None = None,
    is_taken: Callable[[Part], bool] = lambda _: False,
) -> list[Part]:
    """As few parts as fit.

    `earlier` is newest first, and `succeeds` are those among them that stand for the note so far.
    """
    blank = Part("", document.import_key, group_id, document.title, byline=document.byline)
    usable = [p for p in earlier if p.sent and p.text and not p.replaced and _fits(p, document)]
    usable = [part for part in usable if part.group_id == group_id]

    # Without quotes, sending a text again means paying for all of it again.
    costly = [part for part in usable if part.episode_uuid and not part.quoted]
    standing, rest = _take_out(costly, document)
    by_content = {part.content: part for part in reversed(usable) if part not in costly}
    fresh = [replace(blank, text=text) for stretch in rest for text in _cut(stretch, blank, limit)]
    parts = [*standing, *(by_content.pop(part.content, part) for part in fresh)]
    if standing:
        parts.sort(key=lambda part: document.prose.find(part.text.partition("\n")[0]))

    kept = {part.identity for part in parts}
    left = [
        p
        for p in succeeds
        if p.episode_uuid and p.identity not in kept and _is_of_its_day(p, document)
    ]
    is_edit = any(p.markers.get("content_hash") != document.content_hash for p in succeeds)
    is_edit = is_edit and not document.is_about_one_day and not (refresh and left)
    markers = {
        "path": document.relative_path,
        "content_hash": document.content_hash,
        "youtube_id": document.youtube_id,
        "replaces": ",".join(sorted({part.import_key for part in left})),
        "edited": document.edit_time if is_edit else None,
        "refresh": refresh,
    }
    read = {line for part in left if part.quoted and not refresh for line in lines_of(part.text)}
    new = {
        index: replace(
            part,
            label=f"{index + 1}/{len(parts)}",
            reference_time=_reference_time(part, left, document, is_edit),
            known_chars=_known_chars(part, read),
        )
        for index, part in enumerate(parts)
        if not part.label
    }
    # An earlier text may return, and must not be taken for the episodes that it once was.
    take = 1
    while any(is_taken(_marked(part, markers, take)) for part in new.values()):
        take += 1
    return [_marked(new[n], markers, take) if n in new else part for n, part in enumerate(parts)]


def _marked(part: Part, markers: dict[str, str | None], take: int) -> Part:
    markers = markers | {"take": str(take) if take > 1 else None}
    origin = " ".join(
        f"{k}={quote(v, '/,' if k == 'replaces' else '/')}" for k, v in markers.items() if v
    )
    return replace(part, import_key=keys.of_take(part.import_key, take), origin=origin)


def _fits(part: Part, document: Document) -> bool:
    """A title that was only the file's name is no text of the note, and so is never taken back."""
    file_name = PurePosixPath(part.markers.get("path", "")).stem
    return part.title in (document.title, file_name) and _is_of_its_day(part, document)


def _is_of_its_day(part: Part, document: Document) -> bool:
    """If a note turns out to be about another day, nothing that was read from it holds."""
    has_a_day = document.is_about_one_day and document.source == "obsidian"
    return not has_a_day or part.reference_time[:10] in ("", document.reference_time[:10])


def _take_out(parts: Sequence[Part], document: Document) -> tuple[list[Part], list[str]]:
    """The parts that still stand, and each stretch of the text that is in none of them.

    A part's lines may be in any order. But a new line among them needs them to be understood.
    """
    lines = document.prose.split("\n")
    free: dict[str, list[int]] = defaultdict(list)
    for number, line in enumerate(lines if parts else ()):
        free[line.strip()].append(number)
    places = {part: found for part in parts if (found := _claim(lines_of(part.text), free))}
    while True:
        taken = {number for found in places.values() for number in found}
        new = [number for number, line in enumerate(lines) if line.strip() and number not in taken]
        broken = [p for p, own in places.items() if bisect(new, own[0]) != bisect(new, own[-1])]
        if not broken:
            break
        places = {part: own for part, own in places.items() if part not in broken}

    runs = groupby(enumerate(lines), lambda line: line[0] in taken)
    stretches = ("\n".join(line for _, line in run) for is_taken, run in runs if not is_taken)
    return list(places), [s for s in stretches if not places or s.strip() != f"# {document.title}"]


def _claim(lines: Sequence[str], free: dict[str, list[int]]) -> list[int]:
    """Takes a number for each line out of `free`, or none. Of repeats, the one next in order."""
    if any(len(free[line]) < count for line, count in Counter(lines).items()):
        return []
    rarest = min(range(len(lines)), key=lambda index: len(free[lines[index]]), default=0)
    numbers: list[int] = []
    for step, run in ((1, lines[rarest:]), (-1, lines[:rarest][::-1])):
        last = numbers[0] if numbers else -1
        for line in run:
            index = bisect(free[line], last) - (step < 0)
            numbers.append(last := free[line].pop(min(max(index, 0), len(free[line]) - 1)))
    return sorted(numbers)


def _cut(text: str, blank: Part, limit: int) -> list[str]:
    text = text.strip()
    if replace(blank, text=text).size <= limit:
        return [text] if text else []
    room = max(limit - blank.size, limit // 4)
    return pack((section.text for section in sections(text)), room, (LINES, WORDS))


def _reference_time(part: Part, left: Sequence[Part], document: Document, is_edit: bool) -> str:
    """Text that is sent again keeps its date, or it would end what was written since."""
    own = phrases_of(part.text) if left else set()
    times = (p.reference_time for p in left if not own.isdisjoint(phrases_of(p.text)))
    otherwise = document.edit_time if is_edit else document.reference_time
    return min(filter(None, times), default=otherwise)


def _known_chars(part: Part, read: set[str]) -> int:
    known = sum(len(line) for line in lines_of(part.text) if line in read)
    return max(known - CONTEXT_CHARS, 0)
