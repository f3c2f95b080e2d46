"""`python -m benchmarks [PART]...`, which `make bench ARGS=...` runs. A missed target exits 1."""

import tempfile
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path

from benchmarks import (
    cost,
    edits,
    following,
    ledger,
    litellm_proxy,
    lookup,
    matching,
    overhead,
    pace,
    pool,
    queue,
    scan,
    verify,
)
from benchmarks.imports import run as imports
from benchmarks.imports.contenders import CONTENDERS
from benchmarks.imports.documents import DOCUMENTS
from benchmarks.imports.scenarios import SCENARIOS
from benchmarks.quality import run as graph_quality
from benchmarks.quality.trial import PIPELINES
from benchmarks.results import Target, load_average, machine, print_targets
from benchmarks.search import latency, quality
from simulator.stack import run_as_script


def _ranking(folder: Path, vault: Path | None, questions: Path) -> list[Target]:
    if vault is None:
        return [Target("The right note among the first five", "", "it needs --vault", None)]
    return quality.run(folder, vault, questions)


# Each part gets a new folder, and after it the values of the options that are named here.
PARTS: dict[str, tuple[Callable[..., list[Target]], list[str]]] = {
    "imports": (imports.run, ["contenders", "scenarios", "documents", "window", "chart"]),
    "cost": (cost.run, []),
    "edits": (edits.run, []),
    "following": (following.run, []),
    "pool": (pool.run, []),
    "pace": (pace.run, []),
    "matching": (matching.run, []),
    "quality": (graph_quality.run, ["pipelines", "live", "recording"]),
    "overhead": (overhead.run, []),
    "lookup": (lookup.run, []),
    "search": (latency.run, ["vault"]),
    "ranking": (_ranking, ["vault", "questions"]),
    "ledger": (ledger.run, []),
    "scan": (scan.run, []),
    "queue": (queue.run, []),
    "verify": (verify.run, []),
}


def _options() -> Namespace:
    parser = ArgumentParser(prog="python -m benchmarks")
    add = parser.add_argument
    add("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}; default: all")
    add("--litellm", action="store_true", help="install LiteLLM into the cache folder first")
    add("--scenarios", nargs="+", choices=SCENARIOS, default=list(SCENARIOS))
    add("--contenders", nargs="+", choices=CONTENDERS, default=list(CONTENDERS))
    add("--documents", type=int, default=len(DOCUMENTS), help="how many to import (default: all)")
    add("--window", type=int, default=4, help="the seconds that stand for a minute (default: 4)")
    add("--chart", type=Path, help="write the chart of the imports to this SVG file")
    add("--vault", type=Path, help="a folder of notes for search and ranking")
    add("--questions", type=Path, default=quality.QUESTIONS, help="about that folder, for ranking")
    add("--pipelines", nargs="+", choices=PIPELINES, default=list(PIPELINES), help="for quality")
    add("--live", action="store_true", help="let quality ask the model that .env names")
    add("--recording", type=Path, help="the folder that quality replays, and --live adds to")
    add("--keep", type=Path, help="work in this new folder, and keep its logs")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part named {', '.join(sorted(unknown))}")
    if not 2 <= options.documents <= len(DOCUMENTS) or not 1 <= options.window <= 60:
        parser.error(f"--documents must be from 2 to {len(DOCUMENTS)}, and --window from 1 to 60")
    if options.keep and options.keep.exists():
        parser.error(f"{options.keep} exists already")
    return options


def main() -> int:
    options = _options()
    if options.litellm and not litellm_proxy.is_installed():
        litellm_proxy.install()
    print(f"{machine()}; {load_average()}. The provider is simulated, except in quality.")
    if not litellm_proxy.is_installed():
        print("LiteLLM is left out. `--litellm` installs it, apart from this project's packages.")
    targets = []
    with nullcontext(options.keep) if options.keep else tempfile.TemporaryDirectory() as scratch:
        for part in dict.fromkeys(options.parts or PARTS):
            print(f"\n## {part}\n", flush=True)
            started = time.monotonic()
            run, names = PARTS[part]
            targets += run(Path(scratch, part).absolute(), *(getattr(options, n) for n in names))
            print(f"This took {time.monotonic() - started:.0f} s; {load_average()}.")
    if targets:
        print("\n## targets\n")
        print_targets(targets)
    return int(any(target.met is False for target in targets))


if __name__ == "__main__":
    run_as_script(main)
