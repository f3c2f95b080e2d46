import re
import shlex
import subprocess
import sys
from configparser import ConfigParser
from pathlib import Path

from gateway.app import DRAIN_EPISODE_SECONDS, DRAIN_SEND_SECONDS
from importer.queue.store import own_queue
from tests.support.deployment import ROOT
from tests.support.tools import require_tool

UNITS = sorted((ROOT / "systemd").glob("graphiti-*"))


def installed_here(text):
    """With the commands of this environment, and the state in the test's own folder."""
    text = text.replace("/opt/graphiti-gateway/.venv/bin", str(Path(sys.executable).parent))
    return re.sub(r"/var/lib(?=/)", str(Path.cwd()), text)


def service(name):
    unit = ConfigParser(interpolation=None)
    unit.read_string(installed_here((ROOT / "systemd" / name).read_text()).replace("\\\n", " "))
    return unit["Service"]


def test_systemd_finds_no_fault_in_the_units(tmp_path):
    for unit in UNITS:
        (tmp_path / unit.name).write_text(installed_here(unit.read_text()))
    command = [require_tool("systemd-analyze"), "verify", *(tmp_path / unit.name for unit in UNITS)]
    result = subprocess.run(command, capture_output=True, text=True)

    # An unknown key is only a warning, and other lines may be about the machine's own units.
    complaints = [line for line in result.stderr.splitlines() if "graphiti" in line]
    assert (result.returncode, complaints) == (0, [])


def test_the_timer_does_not_fail_while_another_run_is_active():
    unit = service("graphiti-import.service")
    Path("importer.conf").write_text('vault = "."\nallow_roots = []\n')
    with own_queue(Path(unit["StateDirectory"], "queue.db"), now=0):
        result = subprocess.run(shlex.split(unit["ExecStart"]), capture_output=True)
    assert result.returncode == int(unit["SuccessExitStatus"])


def test_the_gateway_gets_the_time_that_it_needs_to_stop():
    [compose] = re.findall(r"stop_grace_period: (\d+)s", (ROOT / "docker/common.yaml").read_text())
    systemd = service("graphiti-gateway.service")["TimeoutStopSec"]
    assert min(int(compose), int(systemd)) > DRAIN_EPISODE_SECONDS + DRAIN_SEND_SECONDS + 2


def test_the_service_keeps_its_state_in_the_folder_that_it_may_write():
    unit = (ROOT / "systemd/graphiti-service.service").read_text()
    [folder] = re.findall(r"^StateDirectory=(.+)", unit, re.MULTILINE)
    assert f"\nEnvironment=GRAPHITI_STATE_DIR=/var/lib/{folder}\n" in unit


def test_each_unit_has_a_user_of_its_own():
    units = "".join(unit.read_text() for unit in UNITS)
    users = re.findall(r"^u (\S+)", (ROOT / "systemd/sysusers.conf").read_text(), re.MULTILINE)
    assert re.findall(r"^User=(.+)", units, re.MULTILINE) == users
