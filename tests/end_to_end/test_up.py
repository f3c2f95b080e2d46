import os
import signal
import subprocess
import sys

import httpx
import pytest

from gateway.local.simulator.behaviour import Behaviour
from gateway.local.stack import SimulatedStack
from tests.support.episodes import episode
from tests.support.processes import children, is_running, wait_for


@pytest.fixture
def provider_alone(tmp_path, neo4j_uri):
    stack = SimulatedStack(tmp_path / "sim", Behaviour(window_seconds=1), {"NEO4J_URI": neo4j_uri})
    stack.programs = {"provider": stack.programs["provider"]}
    with stack.running():
        yield stack


def test_up_runs_from_an_env_file_revives_a_killed_process_and_leaves_none(
    provider_alone, tmp_path
):
    settings = {**provider_alone.settings, "GATEWAY_DATA_DIR": "data"}
    (tmp_path / ".env").write_text("".join(f"{k}={v}\n" for k, v in settings.items()))
    output = tmp_path / "output"
    with output.open("w") as file:
        command = [sys.executable, "-m", "gateway", "up"]
        up = subprocess.Popen(command, cwd=tmp_path, stdout=file, stderr=file)

    def gateway():
        return {pid for pid, command in children(up.pid).items() if command.endswith("serve")}

    def lands():
        try:
            url = f"{provider_alone.gateway_url}/episodes"
            return httpx.post(url, json=episode(), timeout=120, trust_env=False).is_success
        except httpx.ConnectError:
            return False

    try:
        wait_for(lambda: "Ready at" in output.read_text() or up.poll() is not None)
        assert up.poll() is None, output.read_text()
        killed = gateway()
        os.kill(*killed, signal.SIGKILL)
        wait_for(lambda: gateway() - killed)
        wait_for(lands)
        started = children(up.pid)

        up.send_signal(signal.SIGINT)

        assert up.wait(120) == 0
        assert len(started) == 2
        assert not any(map(is_running, started))
    finally:
        up.terminate()
        up.wait()
