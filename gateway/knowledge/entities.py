"""Which names are one entity, and what it is called."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from gateway.knowledge.corrections import Corrections
from gateway.knowledge.likeness import kind_stems, plain
from gateway.knowledge.partition import Partition, grouped
from gateway.knowledge.statements import Name, Outcome, Verdict

MAX_SUMMARY_CHARS = 1000  # Graphiti's own limit


@dataclass(frozen=True)
class Entity:
    name: str
    names: frozenset[Name]
    dormant: bool


def entities_of(
    names: Iterable[Name],
    live: Collection[Name],
    verdicts: Collection[Verdict],
    corrections: Corrections,
    established: Collection[Name] = (),
) -> list[Entity]:
    """A name that is not `live` still joins others, but is never shown while one of those is."""
    by_key = {name.key: name for name in sorted(names, key=lambda name: name.key)}
    judged = [
        (by_key[one], by_key[other], outcome)
        for one, other, outcome in sorted(verdicts)
        if one in by_key and other in by_key
    ]
    by_plain = {equal[0].plain: equal for equal in grouped(by_key.values(), lambda n: n.plain)}
    clusters = _Clusters(by_key.values(), _kept_apart(judged, corrections))
    used = {name.plain for name in live}
    lines = [*corrections.joined, *(a for a in corrections.aliases if plain(a[0]) in used)]

    # The surest links first, since of two that cannot both hold, the later is left out.
    for equal in by_plain.values():
        for alike in _by_kind(equal):
            clusters.join(alike, across_origins=False)
    for adopted in grouped((name for name in by_key.values() if name.origin), lambda n: n.origin):
        clusters.join(adopted)
    for line in lines:
        named = [name for text in line for name in by_plain.get(plain(text), ())]
        for alike in (*_by_kind(named), named):  # of namesakes, the one that is described alike
            clusters.join(alike)
    for one, other, outcome in judged:
        if outcome is Outcome.SAME:
            clusters.join([one, other])
    for equal in by_plain.values():
        clusters.join(equal, across_origins=False)

    entities = []
    for members in grouped(by_key.values(), clusters.root):
        shown = [name for name in members if name in live]
        own = {name.plain for name in members}
        # A line that could not join its names gives none of them the name of another entity.
        naming = (line for line in lines if plain(line[0]) in own or plain(line[0]) not in by_plain)
        called = _called(shown or members, naming, established)
        entities.append(Entity(called, frozenset(members), not shown))
    return entities


def summary_of(newest_first: Iterable[str]) -> str:
    """As many sentences as fit, each once, with the oldest of them first."""
    kept: list[str] = []
    room = MAX_SUMMARY_CHARS
    for sentence in dict.fromkeys(filter(None, map(str.strip, newest_first))):
        if kept and len(sentence) > room:
            break
        kept.append(sentence[:room])
        room -= len(sentence) + 1
    return " ".join(reversed(kept))


def _called(
    names: Sequence[Name], lines: Iterable[Sequence[str]], established: Collection[Name]
) -> str:
    """As the user wants it, or as the graph had it before statements, or by its fullest name."""
    plains = {name.plain for name in names}
    for line in lines:
        if not plains.isdisjoint(map(plain, line)):
            return line[0]
    return min(names, key=lambda name: (name not in established, -len(name.text), name.text)).text


def _kept_apart(
    judged: Iterable[tuple[Name, Name, Outcome]], corrections: Corrections
) -> Iterator[Sequence[Hashable]]:
    yield from corrections.kept_apart()
    for one, other, outcome in judged:
        are_namesakes = outcome is Outcome.CONTRADICTS and one.plain == other.plain
        if are_namesakes and one.plain not in corrections.without_namesakes:
            yield from ((one, other), (other, one))


def _by_kind(equal: Iterable[Name]) -> list[list[Name]]:
    """Those whose descriptions have a word in common."""
    having = defaultdict(list)
    for name in equal:
        for stem in kind_stems(name.text, name.kind):
            having[stem].append(name)
    return [having[stem] for stem in sorted(having)]


class _Clusters:
    def __init__(self, names: Iterable[Name], apart: Iterable[Sequence[Hashable]]) -> None:
        """`apart` are pairs of names, or of plain names, that no cluster may hold together."""
        shunned = defaultdict(set)
        for one, other in apart:
            shunned[one].add(other)
        self._partition = Partition()
        self._holds: dict[Hashable, set[Hashable]] = {name: {name, name.plain} for name in names}
        self._shuns: dict[Hashable, set[Hashable]] = {
            name: shunned[name] | shunned[name.plain] for name in names
        }
        self._adopted: set[Hashable] = {name for name in names if name.origin}

    def root(self, name: Name) -> Hashable:
        return self._partition.root(name)

    def join(self, names: Iterable[Name], *, across_origins: bool = True) -> None:
        """Put each with the first of the others that it may be with."""
        roots: list[Hashable] = []
        for root in dict.fromkeys(map(self.root, names)):
            allowed = (other for other in roots if self._may_join(root, other, across_origins))
            if (other := next(allowed, None)) is None:
                roots.append(root)
                continue
            self._partition.join(other, root)
            self._holds[other] |= self._holds.pop(root)
            self._shuns[other] |= self._shuns.pop(root)
            if root in self._adopted:
                self._adopted.add(other)

    def _may_join(self, one: Hashable, other: Hashable, across_origins: bool) -> bool:
        if not across_origins and {one, other} <= self._adopted:
            return False  # whoever wrote the two entities saw that their names are equal
        return self._shuns[one].isdisjoint(self._holds[other])
