"""Places an entity's nearest neighbours on a ring around it."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

MOST_NODES = 12  # whose names fit the width of a phone
_HALF_WIDTH, _HALF_HEIGHT = 132, 135


class Node(NamedTuple):
    entity: Mapping[str, Any]
    x: int
    y: int
    radius: int  # grows with the facts that the two share
    label_y: int


def ring(neighbours: Sequence[Mapping[str, Any]]) -> list[Node]:
    drawn = neighbours[:MOST_NODES]
    # With an even number of places, no two names that are side by side are at one height.
    places = len(drawn) + len(drawn) % 2
    most = max((entity["fact_count"] for entity in drawn), default=0) or 1
    nodes = []
    for place, entity in enumerate(drawn):
        angle = math.tau * place / places
        x, y = round(_HALF_WIDTH * math.sin(angle)), round(-_HALF_HEIGHT * math.cos(angle))
        radius = round(4 + 5 * math.sqrt(entity["fact_count"] / most))
        nodes.append(Node(entity, x, y, radius, y - radius - 5 if y <= 0 else y + radius + 15))
    return nodes
