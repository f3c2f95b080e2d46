"""`python -m benchmarks.answers evidence|ask`, with LoCoMo's conversations and a model's facts."""

import tempfile
from argparse import ArgumentParser
from pathlib import Path

from benchmarks.answers import asking, evidence
from benchmarks.results import load_average, machine, print_targets
from simulator.stack import run_as_script


def main() -> int:
    parser = ArgumentParser(prog="python -m benchmarks.answers")
    add = parser.add_argument
    add("part", choices=("evidence", "ask"))
    add("--conversations", type=Path, nargs="+", required=True, help="LoCoMo's, as JSON files")
    add("--recording", type=Path, required=True, help="a model's answers to their extraction")
    add("--chars", type=int, default=evidence.CHARS, help="for evidence")
    add("--exchange", type=Path, help="for ask: where the stand-in and the judge work")
    add("--keep", type=Path, help="keep the graph in this folder, and reuse it")
    options = parser.parse_args()
    if options.part == "ask" and not options.exchange:
        parser.error("ask needs --exchange")
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.keep or Path(scratch)).absolute()
        if options.part == "ask":
            asking.run(folder, options.conversations[0], options.recording, options.exchange)
            return 0
        targets = evidence.run(folder, options.conversations, options.recording, options.chars)
    print(f"\n{machine()}; {load_average()}.\n")
    print_targets(targets)
    return int(not all(target.met for target in targets))


if __name__ == "__main__":
    run_as_script(main)
