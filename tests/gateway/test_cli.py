from types import SimpleNamespace

import pytest
from typer.testing import CliRunner

from gateway.cli import app
from gateway.documents.vectors import Vectors
from gateway.settings import SetupError
from shared.report import EMBEDDER_DOWN
from tests.support.neo4j_server import free_port
from tests.support.scripted_provider import KEY, error

TOKEN = "the-gateways-token"


@pytest.fixture
def command(rig):
    rig.restart(gateway_token=TOKEN)
    environment = {name.upper(): str(value) for name, value in rig.settings.items()}

    def run(*arguments, **changed):
        env = {**environment, "GATEWAY_URL": rig.url, **changed}
        return CliRunner().invoke(app, arguments, env=env, catch_exceptions=False)

    return run


def findings(result):
    return {line.split()[1]: line.split()[0] for line in result.output.splitlines()}


def test_resume_and_maintenance_steer_the_running_gateway(rig, command):
    rig.provider.script.append(error(402))
    rig.post()

    command("resume")
    command("maintenance", "on")

    assert (rig.health()["provider_rate_limited"], rig.health()["maintenance"]) == (False, True)
    with pytest.raises(SetupError, match="GATEWAY_TOKEN"):
        command("resume", GATEWAY_TOKEN="wrong")


def test_doctor_passes_a_sound_setup_at_no_cost_and_shows_no_character_of_the_key(rig, command):
    rig.post()

    result = command("doctor")

    assert (result.exit_code, set(findings(result).values())) == (0, {"ok"})
    assert f"{len(KEY)} characters" in result.output
    assert not any(KEY[start : start + 5] in result.output for start in range(len(KEY) - 4))
    assert len(rig.provider.calls) == 2


def test_doctor_names_each_broken_link_with_its_fix(rig, command):
    rig.service.calls_per_episode = 0
    rig.post()
    rig.provider.key_reply = error(401, f"Wrong key {KEY}")
    nowhere = f"127.0.0.1:{free_port()}"

    result = command(
        "doctor", NEO4J_URI=f"bolt://{nowhere}", GRAPHITI_URL=f"http://{nowhere}", GATEWAY_TOKEN="x"
    )

    failed = [subject for subject, verdict in findings(result).items() if verdict == "FAIL"]
    assert (result.exit_code, failed) == (
        1,
        ["provider", "Neo4j", "Graphiti", "gateway", "limiter"],
    )
    for fix in ("PROVIDER_API_KEY", "NEO4J_URI", "GRAPHITI_URL", "GATEWAY_TOKEN", "base URL"):
        assert fix in result.output


def test_doctor_passes_on_the_gateways_warnings(rig, command, monkeypatch):
    monkeypatch.setattr(Vectors, "is_embedder_down", property(lambda _: True), raising=False)
    assert f"note gateway   {EMBEDDER_DOWN.reason}" in command("doctor").output


def test_doctor_live_spends_one_call_to_judge_the_model(rig, command):
    # The scripted provider echoes, which does not follow the doctor's schema.
    result = command("doctor", "--live", MODEL_NAME="simulated")

    assert (findings(result)["model"], len(rig.provider.calls)) == ("FAIL", 1)
    assert "does not follow the schema" in result.output


@pytest.mark.parametrize("arguments", ["up", "demo", "neo4j --data d", "backup b", "restore b"])
def test_on_windows_the_stack_names_wsl(monkeypatch, arguments):
    monkeypatch.setattr("gateway.cli.sys", SimpleNamespace(platform="win32"))
    with pytest.raises(SetupError, match="WSL"):
        CliRunner().invoke(app, arguments, catch_exceptions=False)
