"""`python -m benchmarks.search quality|latency`, with a vault and questions of your own."""

import tempfile
from argparse import ArgumentParser
from pathlib import Path

from benchmarks.results import load_average, machine, print_targets
from benchmarks.search import latency, quality
from gateway.local.processes import run_as_script


def main() -> int:
    parser = ArgumentParser(prog="python -m benchmarks.search")
    parser.add_argument("part", choices=("quality", "latency"))
    parser.add_argument("--vault", type=Path, help="a folder of notes")
    parser.add_argument("--questions", type=Path, default=quality.QUESTIONS, help="for quality")
    parser.add_argument("--passages", type=int, default=latency.PASSAGES, help="for latency")
    options = parser.parse_args()
    if options.part == "quality" and not options.vault:
        parser.error("quality needs --vault")
    with tempfile.TemporaryDirectory() as scratch:
        if options.part == "quality":
            targets = quality.run(Path(scratch), options.vault, options.questions)
        else:
            targets = latency.run(Path(scratch), options.vault, options.passages)
    print(f"\n{machine()}; {load_average()}.\n")
    print_targets(targets)
    return int(not all(target.met for target in targets))


if __name__ == "__main__":
    run_as_script(main)
