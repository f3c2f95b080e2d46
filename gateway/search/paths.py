"""Which chains of facts tell how two entities are connected.

The shortest one mostly runs through a hub, such as the notes' author, and then tells nothing.
"""

import asyncio
import math
from itertools import pairwise

from gateway.common.json_values import Json
from gateway.graph import paths
from gateway.graph.paths import Path
from gateway.graph.surroundings import Scope

MOST_PATHS = 50
# A hub has a twentieth of its group's facts, but no fewer than 6, and 200 always make one.
_HUB_SHARE = 20
_HUB_LINKS = (6, 200)


async def find_paths(scope: Scope, starts: list[Json], ends: list[Json]) -> list[Path]:
    """The shortest first, and of those the ones whose facts still hold."""
    firsts, lasts = ([entity["uuid"] for entity in side] for side in (starts, ends))
    fewest, most = _HUB_LINKS
    facts, leaving, arriving = await asyncio.gather(
        paths.count_facts(scope, starts[0]["group_id"], most * _HUB_SHARE),
        paths.by_name(scope, firsts, lasts),
        paths.by_name(scope, lasts, firsts),
    )
    hub = max(fewest, facts / _HUB_SHARE)
    found = await _along_facts(scope, firsts, lasts, hub)
    direct = [step for step in leaving if _far_end(step) in lasts]
    direct += [_reversed(step) for step in arriving if _far_end(step) in firsts]
    busiest = min((path.busiest for path in found), default=math.inf)
    if direct:
        found = [direct[0], *(path for path in found if len(path.steps) == 1)]
    elif (leaving or arriving) and busiest >= hub:
        stay = [
            [Path([{k: e[k] for k in ("uuid", "name")}], []) for e in s] for s in (starts, ends)
        ]
        longer = await _joining(scope, stay[0] + leaving, stay[1] + arriving, hub)
        found = [path for path in longer if path.busiest < busiest] or found
    found.sort(key=lambda path: (len(path.steps), sum(not step.holds for step in path.steps)))
    return found[:MOST_PATHS]


async def _joining(scope: Scope, heads: list[Path], tails: list[Path], hub: float) -> list[Path]:
    """The paths that begin with one of `heads`, and end with one of `tails` taken backwards."""
    head_to, tail_to = ({_far_end(path): path for path in side[::-1]} for side in (heads, tails))
    middles = [Path(head_to[uuid].entities[-1:], []) for uuid in head_to if uuid in tail_to]
    found = []
    for middle in middles + await _along_facts(scope, list(head_to), list(tail_to), hub):
        head, tail = head_to[middle.entities[0]["uuid"]], _reversed(tail_to[_far_end(middle)])
        entities = [*head.entities[:-1], *middle.entities, *tail.entities[1:]]
        steps = [*head.steps, *middle.steps, *tail.steps]
        if len({e["uuid"] for e in entities}) > len(steps) and 0 < len(steps) <= paths.MOST_STEPS:
            found.append(Path(entities, steps, max(head.busiest, middle.busiest, tail.busiest)))
    return found


async def _along_facts(scope: Scope, starts: list[str], ends: list[str], hub: float) -> list[Path]:
    """Each fact that joins the two directly is a path. A longer chain takes each pair's best."""
    chains = await _around_the_hubs(scope, starts, ends, hub)
    is_direct = any(not chain.busiest for chain in chains)
    pairs = {pair for chain in chains for pair in _pairs(chain)}
    steps = await paths.between(scope, pairs, MOST_PATHS if is_direct else 1)
    found = []
    for chain in chains:
        ways = zip(*(steps.get(pair, []) for pair in _pairs(chain)), strict=False)
        own = [chain._replace(steps=list(way)) for way in ways]
        found += own[:1] if chain.busiest else own
    return found


async def _around_the_hubs(
    scope: Scope, starts: list[str], ends: list[str], hub: float
) -> list[Path]:
    if chains := await paths.shortest(scope, starts, ends, hub, MOST_PATHS):
        return chains
    # No way leads around all hubs. So take the smallest that will do.
    ceiling = math.inf
    while ceiling > hub and (
        found := await paths.shortest(scope, starts, ends, ceiling, MOST_PATHS)
    ):
        chains, ceiling = found, min(chain.busiest for chain in found) / 2
    return chains


def _far_end(path: Path) -> str:
    return path.entities[-1]["uuid"]


def _reversed(path: Path) -> Path:
    return Path(path.entities[::-1], path.steps[::-1], path.busiest)


def _pairs(chain: Path) -> list[tuple[str, str]]:
    return list(pairwise(entity["uuid"] for entity in chain.entities))
