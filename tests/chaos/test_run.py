import subprocess
import sys
from pathlib import Path

import pytest

from chaos.database import Database
from chaos.launcher import SAFEGUARDS
from chaos.run import run_seed
from gateway.local.processes import ProcessGroup

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the chaos run needs prlimit")

# Those that take moments. A restart of Graphiti or Neo4j is left to `make chaos`.
QUICK_FAULTS = [
    *("provider:window_full", "provider:no_credit", "provider:bad_gateway", "provider:cut_off"),
    *("bad_key", "commit:gateway", "kill:importer", "false_receipt", "disk_full"),
]


def test_a_short_seed_keeps_the_four_promises(tmp_path, neo4j_uri):
    database = Database(neo4j_uri, tmp_path / "shared-with-other-tests", ProcessGroup())
    result = run_seed(1, 12, QUICK_FAULTS, (), tmp_path / "run", database)
    assert result.violations == {}
    assert result.figures["faults struck on plan"] == len(QUICK_FAULTS)
    assert result.figures["records done"] >= 6


def test_each_safeguard_is_still_where_the_launcher_takes_it_out():
    launcher = [sys.executable, "-m", "chaos.launcher", "gateway", "--help"]
    environment = {"CHAOS_WITHOUT": " ".join(SAFEGUARDS)}
    subprocess.run(launcher, cwd=Path(__file__).parents[2], env=environment, check=True)
