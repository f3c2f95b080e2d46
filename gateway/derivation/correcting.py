"""Applies the user's corrections, and the aliases of their notes."""

from collections.abc import Iterable
from datetime import datetime

from gateway.derivation.scope import Touched
from gateway.derivation.update import update
from gateway.graph import adoption, documents, statements
from gateway.graph.connection import Query
from gateway.knowledge.corrections import CorrectionLines, Corrections, alias_lines
from gateway.knowledge.likeness import plain
from gateway.knowledge.statements import claim_key


async def correct(query: Query, lines: CorrectionLines, now: datetime) -> CorrectionLines:
    """Replace the group's corrections. Returns the lines that match nothing."""
    group = lines.group_id
    wrong = {claim_key(group, sentence): sentence for sentence in lines.wrong}
    said = {placed.statement.claim for placed in await statements.find(query, "claim", wrong)}
    # What 0.2 or Graphiti's pipeline wrote has no statements to be found by.
    worded = await adoption.facts_worded(query, group, [wrong[key] for key in wrong.keys() - said])
    said.update(claim_key(group, sentence) for sentence in worded.values())

    new = Corrections(same=lines.same, different=lines.different, wrong=frozenset(wrong))
    used = await _apply(query, group, new, Touched(facts=set(worded)), now)
    return CorrectionLines(
        group_id=group,
        same=tuple(line for line in lines.same if used.isdisjoint(map(plain, line))),
        different=tuple(d for d in lines.different if len(used.intersection(map(plain, d))) < 2),
        wrong=tuple(sentence for key, sentence in wrong.items() if key not in said),
    )


async def drop_lost_aliases(query: Query, groups: Iterable[str], now: datetime) -> None:
    """After documents have been removed."""
    for group in groups:
        if (stored := await statements.corrections(query, group)).aliases:
            await _apply(query, group, stored, Touched(), now)


async def _apply(
    query: Query, group: str, lines: Corrections, touched: Touched, now: datetime
) -> set[str]:
    """Returns those plain names of the lines that an entity has."""
    earlier = await statements.corrections(query, group)
    aliases = alias_lines(await documents.titles_with_aliases(query, group))
    new = Corrections.model_validate(lines.model_dump() | {"aliases": aliases})
    if new.model_dump() != earlier.model_dump():
        await statements.put_corrections(query, group, new)

    named = {name for line in (*new.same, *new.different, *aliases) for name in line}
    entities = await adoption.entities_called(query, group, named)
    found = {plain(name) for name in entities.values()}
    # Graphiti's pipeline knows nothing of corrections, so what it wrote since may break a line.
    apart = [line for line in aliases if len(found.intersection(map(plain, line))) > 1]
    own = {plain(name) for line in (*new.same, *new.different, *apart) for name in line}
    touched.plain_names = own | new.names_changed_from(earlier)
    touched.entities = {
        uuid for uuid, name in entities.items() if plain(name) in touched.plain_names
    }
    touched.claims = set(new.wrong ^ earlier.wrong)
    await update(query, group, touched, now)
    return found | {
        stored.name.plain for stored in await statements.names(query, group, plains=own)
    }
