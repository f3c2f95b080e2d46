import subprocess
import sys
from pathlib import Path

import pytest

from chaos.database import Database
from chaos.faults import FAULTS, faults_of
from chaos.launcher import SAFEGUARDS, never_called, replace
from chaos.modes import MODES
from chaos.run import run_seed
from gateway.local.processes import ProcessGroup

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the chaos run needs prlimit")

# Those that take moments. A restart of Graphiti or Neo4j is left to `make chaos`.
QUICK_FAULTS = [
    *("provider:window_full", "provider:no_credit", "provider:bad_gateway", "provider:cut_off"),
    *("bad_key", "commit:gateway", "kill:importer", "false_receipt", "disk_full"),
    *("between_packs:gateway", "forget:importer", "emptied_graph", "edit:importer"),
    "correction:gateway",
]


def test_a_short_seed_keeps_the_promises(tmp_path, neo4j_uri):
    database = Database(neo4j_uri, tmp_path / "shared-with-other-tests", ProcessGroup())
    result = run_seed(1, 12, QUICK_FAULTS, (), tmp_path / "run", database)
    assert result.violations == {}
    assert result.figures["faults struck on plan"] == len(QUICK_FAULTS)
    assert result.figures["records done"] >= 6
    assert result.figures["records forgotten"] >= 1


def test_one_seed_of_each_mode_covers_all_faults():
    assert {name for seed in range(1, len(MODES) + 1) for name in faults_of(seed)} == set(FAULTS)


def test_each_safeguard_is_still_where_the_launcher_takes_it_out(tmp_path):
    launcher = [sys.executable, "-m", "chaos.launcher", "gateway", "serve", "--help"]
    environment = {"CHAOS_WITHOUT": " ".join(SAFEGUARDS), "CHAOS_PATCHES": str(tmp_path)}
    subprocess.run(launcher, cwd=Path(__file__).parents[2], env=environment, check=True)
    assert len(never_called(tmp_path)) > len(SAFEGUARDS)


def test_a_replacement_that_is_never_called_is_named(tmp_path, monkeypatch):
    class Lock:
        def used(self): ...

        def bypassed(self): ...

    monkeypatch.setenv("CHAOS_PATCHES", str(tmp_path))
    replace(Lock, Lock.used, lambda _: "patched")
    replace(Lock, Lock.bypassed, lambda _: "patched")
    assert Lock().used() == "patched"
    assert never_called(tmp_path) == ["Lock.bypassed"]
