"""`python -m benchmarks [PART]...`, which `make bench ARGS=...` runs. A missed target exits 1."""

import statistics
import tempfile
import time
from argparse import ArgumentParser, Namespace
from contextlib import nullcontext
from pathlib import Path

from benchmarks import litellm_proxy, lookup, overhead, pace, scan
from benchmarks.imports import documents, report
from benchmarks.imports.chart import chart
from benchmarks.imports.contenders import CONTENDERS, LITELLM
from benchmarks.imports.race import race
from benchmarks.imports.scenarios import SCENARIOS
from benchmarks.results import Target, load_average, machine, print_targets
from gateway.local.processes import run_as_script

PARTS = ("imports", "pace", "overhead", "lookup", "scan")


def _options() -> Namespace:
    parser = ArgumentParser(prog="python -m benchmarks")
    add = parser.add_argument
    add("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}; default: all")
    add("--litellm", action="store_true", help="install LiteLLM into the cache folder first")
    add("--scenarios", nargs="+", choices=SCENARIOS, default=list(SCENARIOS))
    add("--contenders", nargs="+", choices=CONTENDERS, default=list(CONTENDERS))
    add("--documents", type=int, default=24, help="how many to import (default: 24)")
    add("--window", type=int, default=4, help="the seconds that stand for a minute (default: 4)")
    add("--chart", type=Path, help="write the chart of the imports to this SVG file")
    add("--keep", type=Path, help="work in this new folder, and keep its logs")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part named {', '.join(sorted(unknown))}")
    if options.documents < 2 or not 1 <= options.window <= 60:
        parser.error("--documents must be at least 2, and --window from 1 to 60")
    if options.keep and options.keep.exists():
        parser.error(f"{options.keep} exists already")
    return options


def _imports(folder: Path, options: Namespace) -> list[Target]:
    contenders = [contender for key, contender in CONTENDERS.items() if key in options.contenders]
    if not litellm_proxy.is_installed():
        contenders = [contender for contender in contenders if contender is not LITELLM]
    if not contenders:
        return []
    scenarios = [scenario for key, scenario in SCENARIOS.items() if key in options.scenarios]
    files = documents.write_vault(folder / "vault", options.documents)
    sizes = sorted(file.stat().st_size / 1000 for file in files)
    print(
        f"{len(files)} documents of {sizes[0]:.1f} to {sizes[-1]:.1f} KB, median "
        f"{statistics.median(sizes):.1f} KB. A simulated minute takes {options.window} s."
    )
    results = race(folder, folder / "vault", contenders, scenarios, options.window)
    print()
    report.print_results(results)
    if options.chart:
        options.chart.write_text(chart(results, len(files)), encoding="utf-8")
    return list(report.targets(results, len(files)))


def _run(part: str, folder: Path, options: Namespace) -> list[Target]:
    match part:
        case "imports":
            return _imports(folder, options)
        case "pace":
            return pace.run(folder)
        case "overhead":
            return overhead.run(folder)
        case "lookup":
            return lookup.run(folder)
    return scan.run(folder)


def main() -> int:
    options = _options()
    if options.litellm and not litellm_proxy.is_installed():
        litellm_proxy.install()
    print(f"{machine()}; {load_average()}. The provider is simulated.")
    if not litellm_proxy.is_installed():
        print("LiteLLM is left out. `--litellm` installs it, apart from this project's packages.")
    targets = []
    with nullcontext(options.keep) if options.keep else tempfile.TemporaryDirectory() as scratch:
        for part in dict.fromkeys(options.parts or PARTS):
            print(f"\n## {part}\n", flush=True)
            started = time.monotonic()
            targets += _run(part, Path(scratch, part).absolute(), options)
            print(f"This took {time.monotonic() - started:.0f} s; {load_average()}.")
    if targets:
        print("\n## targets\n")
        print_targets(targets)
    return int(any(target.met is False for target in targets))


if __name__ == "__main__":
    run_as_script(main)
