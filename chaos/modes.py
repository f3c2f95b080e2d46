"""The ways in which the stack is set up. Seeds take turns with them."""

from dataclasses import dataclass, field

from simulator.dialect import Dialect
from simulator.stack import FIRST

# Small, so that a batch is about five requests and a run has many batches.
BATCH_CHARS = 1200
EXTRACT_CHARS = 250
PACK_SIZE = 6


@dataclass(frozen=True)
class Provider:
    """The gateway is told the window, and has to learn the dialect."""

    name: str
    calls: int
    seconds: float
    dialect: Dialect = field(default_factory=Dialect)


ONLY = Provider(FIRST, 2, 0.1)
POOL = (
    Provider(FIRST, ONLY.calls, ONLY.seconds, Dialect(max_embedding_batch=10)),
    Provider("second", 1, 0.15, Dialect(takes_max_tokens=False, max_output_tokens=3000)),
    Provider("third", 2, 0.3, Dialect(takes_schemas=False, takes_temperature=False)),
)


@dataclass(frozen=True)
class Mode:
    extraction: str
    pool: bool = False
    packs: bool = False
    on_change: str = "follow"
    waits: bool = False

    @property
    def is_lean(self) -> bool:
        return self.extraction == "lean"

    @property
    def has_stories(self) -> bool:
        return self.is_lean and self.on_change == "follow"

    @property
    def providers(self) -> tuple[Provider, ...]:
        return POOL if self.pool else (ONLY,)

    def __str__(self) -> str:
        chosen = [name for name in ("pool", "packs", "waits") if getattr(self, name)]
        return ", ".join([self.extraction, self.on_change, *chosen])


MODES = (
    Mode("lean"),
    Mode("lean", pool=True, waits=True),
    Mode("graphiti", pool=True, waits=True),
    Mode("lean", on_change="keep"),
    Mode("lean", pool=True, on_change="reconcile", waits=True),
    Mode("graphiti", packs=True, on_change="keep"),
)


def mode_of(seed: int) -> Mode:
    return MODES[(seed - 1) % len(MODES)]
