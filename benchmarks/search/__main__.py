"""`python -m benchmarks.search quality|locomo|latency`, with a vault and questions of your own."""

import tempfile
from argparse import ArgumentParser
from pathlib import Path

from benchmarks.results import load_average, machine, print_targets
from benchmarks.search import latency, locomo, quality
from simulator.stack import run_as_script


def main() -> int:
    parser = ArgumentParser(prog="python -m benchmarks.search")
    parser.add_argument("part", choices=("quality", "locomo", "latency"))
    parser.add_argument("--vault", type=Path, help="a folder of notes")
    parser.add_argument("--questions", type=Path, default=quality.QUESTIONS, help="for quality")
    parser.add_argument("--passages", type=int, default=latency.PASSAGES, help="for latency")
    parser.add_argument("--facts", type=int, default=latency.FACTS, help="for latency")
    parser.add_argument(
        "--keep", type=Path, help="for latency: keep the graphs here, and reuse them"
    )
    parser.add_argument("--conversations", type=Path, help="for locomo: a folder of JSON files")
    options = parser.parse_args()
    if options.part == "quality" and not options.vault:
        parser.error("quality needs --vault")
    if options.part == "locomo" and not options.conversations:
        parser.error("locomo needs --conversations")
    with tempfile.TemporaryDirectory() as scratch:
        if options.part == "quality":
            targets = quality.run(Path(scratch), options.vault, options.questions)
        elif options.part == "locomo":
            targets = locomo.run(Path(scratch), options.conversations)
        else:
            folder = options.keep or Path(scratch)
            targets = latency.run(folder, options.vault, options.passages, options.facts)
    print(f"\n{machine()}; {load_average()}.\n")
    print_targets(targets)
    return int(not all(target.met for target in targets))


if __name__ == "__main__":
    run_as_script(main)
