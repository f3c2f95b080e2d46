"""Which chains of facts tell how two entities are connected.

The shortest one mostly runs through a hub, such as the notes' author, and then tells nothing.
"""

import math
from itertools import pairwise
from typing import Any, NamedTuple

from gateway.graph import paths
from gateway.graph.paths import Chain, Step
from gateway.graph.surroundings import Scope

MOST_PATHS = 50
# A hub has a twentieth of its group's facts, but no fewer than 6, and 200 always make one.
_HUB_SHARE = 20
_HUB_LINKS = (6, 200)

Json = dict[str, Any]


class Path(NamedTuple):
    entities: list[dict[str, str]]
    steps: list[Step]


async def find_paths(scope: Scope, starts: list[Json], ends: list[Json]) -> list[Path]:
    """The shortest first, and of those the ones whose facts still hold."""
    chains = await _around_the_hubs(scope, starts, ends)
    is_direct = any(not chain.links for chain in chains)
    pairs = {pair for chain in chains for pair in _pairs(chain)}
    steps = await paths.between(scope, pairs, MOST_PATHS if is_direct else 1)
    found = [path for chain in chains for path in _paths_along(chain, steps)]
    found.sort(key=lambda path: (len(path.steps), sum(not step.holds for step in path.steps)))
    return found[:MOST_PATHS]


async def _around_the_hubs(scope: Scope, starts: list[Json], ends: list[Json]) -> list[Chain]:
    async def shortest(fewer_links_than: float) -> list[Chain]:
        uuids = [entity["uuid"] for entity in starts], [entity["uuid"] for entity in ends]
        return await paths.shortest(scope, *uuids, fewer_links_than, MOST_PATHS)

    fewest, most = _HUB_LINKS
    facts = await paths.count_facts(scope, starts[0]["group_id"], most * _HUB_SHARE)
    hub = max(fewest, facts / _HUB_SHARE)
    if chains := await shortest(hub):
        return chains
    # No way leads around all hubs. So take the smallest that will do.
    ceiling = math.inf
    while ceiling > hub and (found := await shortest(ceiling)):
        chains = found
        ceiling = min(max(chain.links, default=0) for chain in chains) / 2
    return chains


def _pairs(chain: Chain) -> list[tuple[str, str]]:
    return list(pairwise(entity["uuid"] for entity in chain.entities))


def _paths_along(chain: Chain, steps: dict[tuple[str, str], list[Step]]) -> list[Path]:
    """Each fact that joins the two directly is a path. A longer chain takes each pair's best."""
    choices = [steps.get(pair, []) for pair in _pairs(chain)]
    ways = [Path(chain.entities, list(way)) for way in zip(*choices, strict=False)]
    return ways[:1] if chain.links else ways
