import os
import signal
import subprocess
import sys

import pytest

from gateway.local.processes import ProcessGroup, Program, free_ports
from gateway.settings import SetupError
from tests.support.neo4j_server import free_port
from tests.support.processes import is_running, wait_for

PARENT = """
import os, pathlib, time
from gateway.local.processes import ProcessGroup, Program, stop_signals_interrupt
with stop_signals_interrupt(), ProcessGroup() as group:
    arguments = ["http.server", "0", "--bind", "127.0.0.1"]
    group.start(Program("child", arguments, os.environ, pathlib.Path.cwd()))
    print(group.pid("child"), flush=True)
    time.sleep(600)
"""


def web_server(folder):
    port = free_port()
    arguments = ["http.server", str(port), "--bind", "127.0.0.1"]
    return Program("web", arguments, os.environ, folder, ("127.0.0.1", port))


def test_a_restart_replaces_the_process_and_the_end_stops_it(tmp_path):
    with ProcessGroup(tmp_path) as group:
        group.start(web_server(tmp_path))
        group.wait_until_listening()
        first = group.pid("web")

        group.restart("web")
        group.wait_until_listening()

        assert (is_running(first), is_running(group.pid("web"))) == (False, True)
    assert not is_running(group.pid("web"))


def test_a_process_that_ends_while_starting_is_quoted(tmp_path):
    with ProcessGroup(tmp_path) as group:
        group.start(Program("web", ["missing"], os.environ, tmp_path, ("127.0.0.1", free_port())))

        with pytest.raises(SetupError, match="No module named missing"):
            group.wait_until_listening()


@pytest.mark.parametrize(
    "number",
    [
        signal.SIGINT,
        signal.SIGTERM,
        pytest.param(
            signal.SIGKILL, marks=pytest.mark.skipif(sys.platform != "linux", reason="needs prctl")
        ),
    ],
)
def test_no_child_outlives_its_parent(tmp_path, number):
    command = [sys.executable, "-c", PARENT]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE) as parent:
        child = int(parent.stdout.readline())
        assert is_running(child)

        parent.send_signal(number)

        wait_for(lambda: not is_running(child))


def test_two_processes_get_different_free_ports_which_the_system_hands_to_no_one():
    script = "from gateway.local.processes import free_ports; print(*free_ports(150))"
    own = free_ports(150)
    others = subprocess.check_output([sys.executable, "-c", script]).split()
    ports = {*own, *map(int, others)}
    assert (len(ports), max(ports) < 32_768) == (300, True)
