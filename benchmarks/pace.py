"""How much of the allowed calls a backlog uses.

This needs a slower clock than the other imports. A fast one shortens the window but not the work
of Graphiti and Neo4j between calls, so it would measure the processor. It uses Graphiti's own
pipeline, whose many small calls are the harder case.
"""

from pathlib import Path

from benchmarks.imports.contenders import GRAPHITI, PACKING
from benchmarks.imports.documents import write_vault
from benchmarks.imports.race import race
from benchmarks.imports.scenarios import MINUTE_LIMIT
from benchmarks.results import Target

DOCUMENTS = 8
WINDOW_SECONDS = 20
MIN_SHARE = 0.95


def run(folder: Path) -> list[Target]:
    write_vault(vault := folder / "vault", DOCUMENTS)
    print(f"{DOCUMENTS} documents. A simulated minute takes {WINDOW_SECONDS} s.")
    tallies = race(folder, vault, [GRAPHITI, PACKING], [MINUTE_LIMIT], WINDOW_SECONDS)[MINUTE_LIMIT]
    return [
        Target(
            f"Share of the allowed calls used: {contender.name}",
            f"at least {MIN_SHARE:.0%}",
            f"{tally.share_of_limit:.1%} over {tally.requests} calls",
            tally.share_of_limit >= MIN_SHARE,
        )
        for contender, tally in tallies.items()
    ]
