"""Everything that changes what the notes say. Each is called inside one transaction."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

from gateway.derivation.scope import Touched
from gateway.derivation.update import Erased, Vectors, erase, update
from gateway.graph import adoption, derived, statements
from gateway.graph.connection import Query
from gateway.graph.derived import NewEpisode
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


async def add(query: Query, new: Additions, now: datetime, vectors: Vectors) -> None:
    first = next(iter(new.episodes))
    if await derived.has_episode(query, first.uuid):
        return  # the transaction is being repeated, although its commit went through
    await derived.create_episodes(query, new.episodes)
    await statements.put_readings(query, {e.uuid: own for e, own in new.episodes.items()})
    await statements.put(query, new.statements)
    await statements.put_verdicts(query, new.verdicts)
    new.touched.add(new.statements)
    new.touched.episodes.update(episode.uuid for episode in new.episodes)
    await update(query, first.group_id, new.touched, now, vectors)


async def forget(query: Query, uuids: Collection[str], now: datetime) -> Erased:
    await adoption.give_uuids(query, uuids)
    await adoption.adopt(query, uuids)
    await derived.blank_communities(query, uuids)  # a saga may tell of one that states nothing
    erased = await revise(query, await statements.find(query, "episode", uuids), [], now)
    await statements.delete_readings(query, uuids)
    return replace(erased, episodes=len(await derived.delete_episodes(query, uuids)))


async def revise(
    query: Query, stored: Iterable[Statement], revised: Iterable[Statement], now: datetime
) -> Erased:
    """Put the `revised` statements in the place of the `stored`. Any that they lack is erased."""
    new, erased = {statement.id: statement for statement in revised}, Erased()
    for changed in grouped((s for s in stored if new.get(s.id) != s), lambda s: s.group):
        gone = [s for s in changed if s.id not in new]
        staying = {s: new[s.id] for s in changed if s.id in new}
        hidden = [s for s in staying.values() if s.dormant or s.outdated]
        await derived.disown_summaries(query, {s.episode for s in (*gone, *hidden)})
        await derived.blank_communities(query, {s.episode for s in gone})
        await erase(query, gone, touched := Touched())
        await statements.put(query, staying.values())
        touched.add([*staying, *staying.values()])

        # A name whose description has changed is a new one, and its entity is to keep its uuid.
        ends = (zip(before.ends, after.ends, strict=True) for before, after in staying.items())
        heirs = {(old.key, heir.key) for own in ends for old, heir in own if old != heir}
        await statements.pass_on_entities(query, heirs)
        await statements.put_verdicts(query, (Verdict.on(*keys, Outcome.SAME) for keys in heirs))
        erased += await update(query, changed[0].group, touched, now)
    return erased
