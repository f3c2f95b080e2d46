import json
import os
import re
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager
from uuid import uuid4

import httpx
import pytest

from gateway.local.neo4j_server import QUICK_START
from simulator.behaviour import Behaviour
from simulator.catalogue import Model
from simulator.stack import SimulatedStack
from tests.importer.desk import note
from tests.support.episodes import episode
from tests.support.neo4j_server import free_port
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
        wait_for(lambda: "Ready at" in output.read_text() or up.poll() is not None, 400)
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


def test_up_lets_its_user_in_with_no_further_step_and_nobody_else(provider_alone, tmp_path):
    (tmp_path / "vault").mkdir()
    (tmp_path / "vault/Atlas.md").write_text(f"Atlas runs at Hetzner.\n\n{note('Atlas')}")
    settings = provider_alone.settings | {"GATEWAY_TOKEN": "", "GATEWAY_STATE_DIR": ""}
    gateway, service = provider_alone.gateway_url, provider_alone.graphiti_url

    def search(**variables):
        command = [sys.executable, "-m", "importer", "search", "Hetzner"]
        return subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)

    with (
        running_up(tmp_path, settings, "--vault", "vault") as (_, output),
        httpx.Client(timeout=60, trust_env=False, follow_redirects=True) as stranger,
    ):
        wait_for(lambda: "done: Atlas.md" in output())
        assert "Atlas runs at Hetzner." in search().stdout
        assert re.search(r"That takes about \d+ requests.*1 day.*Starting;", output(), re.DOTALL)
        assert "Not ready" not in output()
        refused = search(XDG_STATE_HOME=str(tmp_path / "of another user"))
        assert (refused.stdout, "GATEWAY_TOKEN" in refused.stderr) == ("", True)
        for url in (f"{gateway}/?q=Atlas", f"{gateway}/search?q=Atlas"):
            assert stranger.get(url).status_code == 401
        for url in (f"{gateway}/mcp", f"{gateway}/v1/chat/completions", f"{service}/search"):
            assert stranger.post(url, json={"query": "Atlas"}).status_code == 401
        for route in ("health", "metrics"):
            assert "Atlas" not in stranger.get(f"{gateway}/{route}").raise_for_status().text

        link = re.search(r"Ready at (\S+)", output())[1]
        assert "<title>Search" in stranger.get(link).text

    [token] = (tmp_path / "state-home/graphiti-gateway").glob("token-*")
    assert token.read_text().strip() not in output()
    for private in (token, token.parent, tmp_path / "data/up"):
        assert private.stat().st_mode & 0o077 == 0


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


def test_a_running_up_is_backed_up_and_restored_elsewhere(provider_alone, tmp_path, monkeypatch):
    def run(*command):
        done = subprocess.run([sys.executable, "-m", *command], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def facts():
        command = [sys.executable, "-m", "importer", "search", "--json", "Hetzner"]
        found = json.loads(subprocess.run(command, capture_output=True).stdout)
        return [fact["fact"] for fact in found["facts"]]

    (vault := tmp_path / "vault").mkdir()
    (vault / "Atlas.md").write_text(f"Atlas runs at Hetzner.\n\n{note('Atlas')}")
    settings = provider_alone.settings | {"NEO4J_URI": "", "NEO4J_PORT": free_port()}
    settings |= dict.fromkeys(["GATEWAY_TOKEN", "GATEWAY_STATE_DIR", "GRAPHITI_STATE_DIR"], "")
    monkeypatch.setenv(*next(iter(QUICK_START.items())))
    with running_up(tmp_path, settings, "--vault", "vault") as (_, output):
        wait_for(lambda: "done: Atlas.md" in output())
        run("gateway", "backup", "notes.zip")
        wait_for(lambda: output().count("Ready at") == 2)
        assert "Not ready" not in output()
    calls = provider_alone.provider_calls()

    (new := tmp_path / "new").mkdir()
    monkeypatch.chdir(new)
    for kind in ("STATE", "CONFIG"):
        monkeypatch.setenv(f"XDG_{kind}_HOME", str(new / kind))
    shutil.copy(tmp_path / ".env", new)
    assert run("gateway", "restore", "../notes.zip").count(f"Restored {new}/") == 5
    with running_up(new, settings) as (_, output):
        wait_for(lambda: "Extracted: 1 of 1." in output())
        run("importer", "verify")
        wait_for(lambda: "Atlas runs at Hetzner." in facts())  # a cold Neo4j may time out first

    assert provider_alone.provider_calls() == calls


def test_a_key_is_enough_where_models_are_listed_refused_and_withdrawn(provider_alone, tmp_path):
    models = [
        Model(id="paid", price="0.00002"),
        Model(id="trains:free", trains=True),
        Model(id="agents:free", for_agents=True),
        Model(id="busy:free", is_busy=True),
        Model(id="first:free", thinks=True),
        Model(id="second:free"),
    ]

    def offer(*withdrawn):
        listed = [model.model_dump() for model in models if model.id not in withdrawn]
        provider_alone.change_provider(models=listed, log_prompts=True)

    def write(name):
        text = f"{name} runs at Hetzner.\n\n{note(name)}"
        (tmp_path / f"vault/{name}.md").write_text(text)

    def run(*command):
        arguments = [sys.executable, "-m", *command]
        done = subprocess.run(arguments, cwd=tmp_path, capture_output=True, text=True)
        return done.stdout + done.stderr

    (tmp_path / "vault").mkdir()
    (tmp_path / "i.toml").write_text(
        f'allow_roots = ["*"]\ngroup_id = "{uuid4().hex}"\ndb = "q.db"'
    )
    options = "--vault", "vault", "--config", "i.toml"
    settings = provider_alone.settings | {"EMBED_BASE_URL": provider_alone.provider_url}
    settings |= {"EMBED_API_KEY": settings["PROVIDER_API_KEY"], "MODEL_NAME": ""}
    offer()
    write("Atlas")

    with running_up(tmp_path, settings, *options) as (_, output):
        wait_for(lambda: "done: Atlas.md" in output() and "free model first:free." in output())

        offer("first:free")
        write("Borealis")
        wait_for(lambda: "done: Borealis.md" in output() and "model second:free." in output())
        assert "free model second:free" in run("gateway", "doctor")
        ask = "--url", provider_alone.gateway_url, "ask", "Where does Atlas run?"
        assert "This cost 1 request" in run("importer", *options, *ask)

        offer("first:free", "second:free")
        write("Calypso")
        wait_for(lambda: "No free model with structured output is left" in output())
        wait_for(lambda: "with paid." in run("gateway", "doctor", "--model", "paid"))

    calls = provider_alone.provider_calls()
    trials = [call.model for call in calls if "Marie Curie" in call.prompt]
    assert trials == [*(m.id for m in models[1:4]), *["first:free"] * 2, *["second:free"] * 2]
    assert {c.model for c in calls if "Marie Curie" not in c.prompt} == {
        "first:free",
        "second:free",
    }
