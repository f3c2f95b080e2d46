"""Everything that changes what the notes say. Each is called inside one transaction."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

from gateway.derivation.scope import UNDATED, Touched, adopt
from gateway.derivation.update import Removed, Vectors, erase, update
from gateway.graph import adoption, derived, statements
from gateway.graph.connection import Query
from gateway.graph.derived import NewEpisode
from gateway.knowledge import edits
from gateway.knowledge.edits import CurrentText, Version
from gateway.knowledge.likeness import words_of
from gateway.knowledge.partition import grouped
from gateway.knowledge.statements import Outcome, Reading, Statement, Verdict


@dataclass
class Additions:
    """New episodes of one group."""

    episodes: Mapping[NewEpisode, Reading | None]
    statements: Sequence[Statement]
    verdicts: Collection[Verdict] = ()
    touched: Touched = field(default_factory=Touched)
    """The entities and facts that the verdicts are about, since they may have no statements."""


@dataclass(frozen=True)
class Revision:
    statements: int
    """How many were erased or marked."""
    outdated: list[str]
    """The episodes without quotes that have to be sent again."""
    unjudged: bool
    """Others arrived while it was dormant. Sending it again has the judge compare them."""
    cut: list[str]
    """The episodes that have lost text."""
    lost_words: set[str]


async def add(query: Query, new: Additions, now: datetime, vectors: Vectors) -> None:
    first = next(iter(new.episodes))
    if await derived.has_episode(query, first.uuid):
        return  # the transaction is being repeated, although its commit went through
    await derived.create_episodes(query, new.episodes)
    await statements.put_readings(query, {e.uuid: own for e, own in new.episodes.items()})
    await statements.put(query, new.statements)
    await statements.put_verdicts(query, new.verdicts)
    for statement in new.statements:
        new.touched.add(statement)
    new.touched.episodes.update(episode.uuid for episode in new.episodes)
    await update(query, first.group_id, new.touched, now, vectors)


async def forget(query: Query, uuids: Collection[str], now: datetime) -> Removed:
    await adoption.give_uuids(query, uuids)
    await adopt(query, uuids)
    await derived.disown_summaries(query, uuids)
    removed = Removed()
    for gone in grouped(
        await statements.find(query, "episode", uuids), lambda p: p.statement.group
    ):
        await erase(query, gone, touched := Touched())
        removed += await update(query, gone[0].statement.group, touched, now)
    await statements.delete_readings(query, uuids)
    return replace(removed, episodes=await derived.delete_episodes(query, uuids))


async def revise(
    query: Query,
    uuids: Collection[str],
    texts: Sequence[str] | None,
    removed: edits.Removed,
    dormant: bool | None,
    at: datetime,
    now: datetime,
) -> Revision:
    """Bring a note's episodes in line with its `texts`, and with whether it is `dormant`."""
    if texts is not None or dormant:
        await adoption.give_uuids(query, uuids)
        await adopt(query, uuids)
    before = after = await statements.versions(query, uuids, UNDATED)
    if texts is not None:
        current = CurrentText(texts, before)
        after = [edits.revised(version, current, removed, at) for version in before]
    if dormant:
        after = [edits.put_to_sleep(version, now) for version in after]
    elif dormant is not None:
        last_arrival = await derived.last_arrival(query)
        after = [edits.woken(version, last_arrival) for version in after]
    pairs = list(zip(before, after, strict=True))
    contents = {new.uuid: new.content for old, new in pairs if new.content != old.content}
    await derived.set_contents(query, contents)
    await statements.put_readings(
        query, {n.uuid: n.reading for o, n in pairs if n.reading != o.reading}
    )
    changed = await _replace_statements(query, pairs, now)
    outdated = [v.uuid for v in after if not v.reading and any(s.outdated for s in v.statements)]
    unjudged = dormant is False and any(v.reading and v.reading.unjudged_since for v in after)
    lost = (Counter(words_of(old.content)) - Counter(words_of(new.content)) for old, new in pairs)
    return Revision(changed, outdated, unjudged, list(contents), set().union(*lost))


async def _replace_statements(
    query: Query, versions: Sequence[tuple[Version, Version]], now: datetime
) -> int:
    """Returns how many claims were erased or marked."""
    old = {s.id: s for before, _ in versions for s in before.statements}
    new = {s.id: s for _, after in versions for s in after.statements}
    changed = {id_ for id_, statement in old.items() if new.get(id_) != statement}
    taken = (id_ for id_ in changed if id_ not in new or new[id_].dormant or new[id_].outdated)
    await derived.disown_summaries(query, {old[id_].episode for id_ in taken})
    renamed = {pair for before, after in versions for pair in edits.renamings(before, after)}
    await statements.put_verdicts(
        query, (Verdict.on(a.key, b.key, Outcome.SAME) for a, b in renamed)
    )

    stored = await statements.find(query, "episode", {old[id_].episode for id_ in changed})
    for own in grouped(
        (p for p in stored if p.statement.id in changed), lambda p: p.statement.group
    ):
        await erase(query, [p for p in own if p.statement.id not in new], touched := Touched())
        staying = {new[p.statement.id]: p.fact for p in own if p.statement.id in new}
        await statements.put(query, staying)
        for statement, fact in staying.items():
            touched.add(statement, fact)
            touched.episodes.add(statement.episode)
        await update(query, own[0].statement.group, touched, now)
    return sum(bool(old[id_].claim) for id_ in changed)
