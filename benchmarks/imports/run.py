"""The import benchmark as a whole: the documents, the race and its report."""

import statistics
from collections.abc import Collection
from pathlib import Path

from benchmarks import litellm_proxy
from benchmarks.imports import report
from benchmarks.imports.chart import chart
from benchmarks.imports.contenders import CONTENDERS, LITELLM
from benchmarks.imports.documents import write_vault
from benchmarks.imports.race import race
from benchmarks.imports.scenarios import SCENARIOS
from benchmarks.results import Target


def run(
    folder: Path,
    contenders: Collection[str],
    scenarios: Collection[str],
    documents: int,
    window: int,
    chart_file: Path | None,
) -> list[Target]:
    entered = [
        contender
        for key, contender in CONTENDERS.items()
        if key in contenders and (contender is not LITELLM or litellm_proxy.is_installed())
    ]
    if not entered:
        return []
    files = write_vault(vault := folder / "vault", documents)
    sizes = sorted(file.stat().st_size / 1000 for file in files)
    print(
        f"{len(files)} documents of {sizes[0]:.1f} to {sizes[-1]:.1f} KB, median "
        f"{statistics.median(sizes):.1f} KB. A simulated minute takes {window} s."
    )
    chosen = [scenario for key, scenario in SCENARIOS.items() if key in scenarios]
    results = race(folder, vault, entered, chosen, window)
    print()
    report.print_results(results)
    if chart_file and results:
        chart_file.write_text(chart(results, len(files)), encoding="utf-8")
    return list(report.targets(results, len(files)))
