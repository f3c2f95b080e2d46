"""`python -m chaos --seeds 1-20`. The exit code is 1 if any seed breaks a promise."""

import argparse
import fnmatch
import shutil
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from chaos.database import Database, scratch_database
from chaos.faults import FAULTS, faults_of
from chaos.launcher import SAFEGUARDS
from chaos.modes import mode_of
from chaos.run import Result, run_seed
from simulator.stack import run_as_script

SMALLEST_SIZE = 10
_LINES_SHOWN = 3
_MAIN_FIGURES = ("records done", "episodes in Neo4j", "chat calls")


def seeds(text: str) -> range:
    first, _, last = text.partition("-")
    if not (chosen := range(int(first), int(last or first) + 1)):
        raise ValueError(text)
    return chosen


def size(text: str) -> int:
    if int(text) < SMALLEST_SIZE:
        raise argparse.ArgumentTypeError(f"must be at least {SMALLEST_SIZE}")
    return int(text)


def faults(pattern: str) -> list[str]:
    if not (names := fnmatch.filter(FAULTS, pattern)):
        raise argparse.ArgumentTypeError(f"{pattern!r} is none of {', '.join(FAULTS)}")
    return names


def options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m chaos", description=__doc__)
    add = parser.add_argument
    add("--seeds", type=seeds, default="1", metavar="N[-M]", help="default: 1")
    add("--size", type=size, default=200, metavar="N", help="notes and videos; default: 200")
    add("--faults", type=faults, nargs="+", metavar="NAME", help="only these, such as 'kill:*'")
    add("--without", choices=SAFEGUARDS, nargs="+", default=[], help="take safeguards out")
    add("--keep", action="store_true", help="keep the files of a seed that passes, too")
    return parser.parse_args()


def report(seed: int, result: Result, seconds: float) -> None:
    figures = ", ".join(f"{result.figures[name]:,} {name}" for name in _MAIN_FIGURES)
    verdict = "FAILED" if result.violations else "passed"
    print(f"seed {seed} ({mode_of(seed)}): {verdict} in {seconds:.0f} s; {figures}")
    for check, lines in result.violations.items():
        print(f"  {check} ({len(lines):,}):", *lines[:_LINES_SHOWN], sep="\n    ")


def run_series(chosen: argparse.Namespace, database: Database) -> bool:
    totals: Counter[str] = Counter()
    passed = 0
    for seed in chosen.seeds:
        plan = faults_of(seed, chosen.faults and [n for names in chosen.faults for n in names])
        folder, started = Path(tempfile.mkdtemp(prefix=f"chaos-{seed}-")), time.monotonic()
        result = run_seed(seed, chosen.size, plan, chosen.without, folder, database)
        report(seed, result, time.monotonic() - started)
        totals += result.figures
        passed += not result.violations
        if result.violations or chosen.keep:
            print(f"  Its files are in {folder}")
        else:
            shutil.rmtree(folder)
        sys.stdout.flush()
    print("", *(f"{count:>8,}  {name}" for name, count in sorted(totals.items())), sep="\n")
    print(f"\n{passed} of {len(chosen.seeds)} seeds passed, against simulated providers.")
    return passed == len(chosen.seeds)


def main() -> int:
    chosen = options()
    without = f", without {', '.join(chosen.without)}" if chosen.without else ""
    print(f"The real stack and simulated providers{without}. A seed takes minutes.", flush=True)
    with (
        tempfile.TemporaryDirectory(prefix="chaos-") as folder,
        scratch_database(Path(folder, "database")) as database,
    ):
        return 0 if run_series(chosen, database) else 1


run_as_script(main)
