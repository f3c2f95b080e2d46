import os
import signal
import subprocess
import sys
from contextlib import contextmanager
from uuid import uuid4

import httpx
import pytest

from gateway.local.simulator.behaviour import Behaviour
from gateway.local.stack import SimulatedStack
from tests.importer.desk import note
from tests.support.episodes import episode
from tests.support.processes import children, is_running, wait_for


@pytest.fixture
def provider_alone(tmp_path, neo4j_uri):
    stack = SimulatedStack(tmp_path / "sim", Behaviour(window_seconds=1), {"NEO4J_URI": neo4j_uri})
    stack.programs = {"provider": stack.programs["provider"]}
    with stack.running():
        yield stack


@contextmanager
def running_up(folder, settings, *options):
    """Yields the process, once it is ready, and a function that gives its output so far."""
    lines = (f"{name}={value}\n" for name, value in settings.items())
    (folder / ".env").write_text("".join(["GATEWAY_DATA_DIR=data\n", *lines]))
    output = folder / "output"
    with output.open("w") as file:
        command = [sys.executable, "-m", "gateway", "up", *options]
        up = subprocess.Popen(command, cwd=folder, stdout=file, stderr=file)
    try:
        wait_for(lambda: "Ready at" in output.read_text() or up.poll() is not None)
        assert up.poll() is None, output.read_text()
        yield up, output.read_text
    finally:
        up.terminate()
        up.wait()


def test_up_runs_from_an_env_file_revives_a_killed_process_and_leaves_none(
    provider_alone, tmp_path
):
    def gateway():
        return {pid for pid, command in children(up.pid).items() if command.endswith("serve")}

    def lands():
        try:
            url = f"{provider_alone.gateway_url}/episodes"
            return httpx.post(url, json=episode(), timeout=120, trust_env=False).is_success
        except httpx.ConnectError:
            return False

    with running_up(tmp_path, provider_alone.settings) as (up, _):
        killed = gateway()
        os.kill(*killed, signal.SIGKILL)
        wait_for(lambda: gateway() - killed)
        wait_for(lands)
        started = children(up.pid)

        up.send_signal(signal.SIGINT)

        assert up.wait(120) == 0
        assert len(started) == 2
        assert not any(map(is_running, started))


def test_up_serves_a_vault_without_a_key_and_extracts_it_with_one(provider_alone, tmp_path):
    group = uuid4().hex
    (tmp_path / "vault").mkdir()
    (tmp_path / "vault/Atlas.md").write_text(f"Atlas runs at Hetzner.\n\n{note('Atlas')}")
    (tmp_path / "vault/Diary.md").write_text(f"{note('Diary')}#private\n")
    (tmp_path / "i.toml").write_text(f'allow_roots = ["*"]\ngroup_id = "{group}"\ndb = "queue.db"')
    options = "--vault", "vault", "--config", "i.toml"
    settings = provider_alone.settings | {"EMBED_BASE_URL": provider_alone.provider_url}
    settings["EMBED_API_KEY"] = settings["PROVIDER_API_KEY"]

    def found(q, kind):
        url, question = f"{provider_alone.gateway_url}/search", {"q": q, "group_id": group}
        return q in str(httpx.get(url, params=question, timeout=60, trust_env=False).json()[kind])

    keyless = settings | {"PROVIDER_API_KEY": "", "MODEL_NAME": ""}
    with running_up(tmp_path, keyless, *options) as (_, output):
        wait_for(lambda: "Search is up to date, with 1 note." in output())
        assert found("Hetzner", "passages")
        assert "A key adds" in output()
        assert provider_alone.provider_calls() == []

    with running_up(tmp_path, settings, *options) as (_, output):
        host = httpx.URL(provider_alone.provider_url).netloc.decode()
        assert f"The text of 1 note will go to {host}" in output().partition("Ready at")[0]
        wait_for(lambda: "done: Atlas.md" in output())
        assert found("Hetzner", "facts")
        (tmp_path / "vault/Atlas.md").write_text(f"Atlas runs at Netcup.\n\n{note('Atlas')}")
        wait_for(lambda: found("Netcup", "passages"))
