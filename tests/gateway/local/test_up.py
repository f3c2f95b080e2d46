import pytest

from gateway.local.up import UpSettings, plan, restart_delay
from gateway.settings import SetupError, load
from tests.support.deployment import providers_file

KEY = "sk-or-v1-0123456789abcdef"


@pytest.fixture
def plan_for(tmp_path, monkeypatch):
    def make(**variables):
        for name, value in {"MODEL_NAME": "m", "OPENROUTER_API_KEY": KEY, **variables}.items():
            monkeypatch.setenv(name, value)
        return {program.name: program for program in plan(load(UpSettings))}

    monkeypatch.chdir(tmp_path)
    for name in UpSettings.model_fields:
        monkeypatch.delenv(name.upper(), raising=False)
    return make


def test_only_the_gateway_gets_the_key_or_runs_beside_the_env_file(plan_for, tmp_path):
    programs = plan_for(GATEWAY_DATA_DIR=".").values()

    assert [p.name for p in programs if KEY in p.environment.values()] == ["gateway"]
    assert [p.name for p in programs if p.folder == tmp_path] == ["gateway"]


def test_the_service_is_handed_what_the_env_file_and_secret_files_say(plan_for, tmp_path):
    (tmp_path / ".env").write_text("MAX_OUTPUT_TOKENS=4096\nGATEWAY_TOKEN_FILE=token\n")
    (tmp_path / "token").write_text("the-token\n")

    environment = plan_for()["graphiti"].environment

    assert (environment["MAX_OUTPUT_TOKENS"], environment["GATEWAY_TOKEN"]) == ("4096", "the-token")
    assert "GATEWAY_TOKEN_FILE" not in environment


def test_only_the_gateway_gets_the_keys_of_a_providers_file(plan_for, tmp_path):
    (tmp_path / "providers.toml").write_text(providers_file("OPENROUTER_API_KEY", "GROQ_KEY"))
    programs = plan_for(PROVIDERS_FILE="providers.toml", GROQ_KEY="gsk-second").values()

    holders = [p.name for p in programs if {KEY, "gsk-second"} & {*p.environment.values()}]
    assert holders == ["gateway"]


@pytest.mark.parametrize(
    ("variables", "folder"),
    [
        ({}, "state-home/graphiti-gateway/graphiti"),
        ({"GATEWAY_STATE_DIR": "state"}, "state/graphiti"),
        ({"GRAPHITI_STATE_DIR": "cache"}, "cache"),
    ],
)
def test_the_service_keeps_its_state_where_the_user_meant(plan_for, tmp_path, variables, folder):
    environment = plan_for(**variables)["graphiti"].environment
    assert environment["GRAPHITI_STATE_DIR"] == str(tmp_path / folder)


def test_with_a_neo4j_uri_no_neo4j_is_started(plan_for):
    assert list(plan_for(NEO4J_URI="bolt://127.0.0.1:1")) == ["gateway", "graphiti"]


def test_a_graphiti_url_of_the_users_own_is_not_silently_ignored(plan_for):
    with pytest.raises(SetupError, match="graphiti-gateway serve"):
        plan_for(GRAPHITI_URL="http://127.0.0.1:1")


@pytest.mark.parametrize(
    ("previous", "lifetime", "delay"), [(0, 0, 1), (4, 3, 8), (60, 3, 60), (60, 3600, 1)]
)
def test_restarts_slow_down_only_while_a_process_keeps_dying(previous, lifetime, delay):
    assert restart_delay(previous, lifetime) == delay
