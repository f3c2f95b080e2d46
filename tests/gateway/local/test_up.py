import pytest
from neo4j import GraphDatabase

from gateway.local import programs
from gateway.local.neo4j_server import QUICK_START, refuses
from gateway.local.processes import ProcessGroup, free_ports, restart_delay
from gateway.local.up import UpSettings, align_password, plan
from gateway.settings import Settings, SetupError, StackSettings, load
from shared.folders import kept_secret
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


def test_every_server_and_the_doctor_get_the_ports_and_the_password_that_was_made(
    plan_for, tmp_path
):
    file = tmp_path / "up/neo4j-password"
    file.parent.mkdir()
    kept_secret(file)

    programs = plan_for(GATEWAY_DATA_DIR=".", NEO4J_PORT="7001", GRAPHITI_PORT="7002").values()
    doctors = load(StackSettings).wired()

    password = doctors.neo4j_password.get_secret_value()
    assert {program.environment["NEO4J_PASSWORD"] for program in programs} == {password}
    assert (len(password), file.stat().st_mode & 0o777) == (32, 0o600)
    assert doctors.neo4j_uri == "bolt://127.0.0.1:7001"
    assert doctors.graphiti_url == "http://127.0.0.1:7002"


def test_the_made_password_never_goes_to_another_neo4j(plan_for, tmp_path):
    (tmp_path / "up").mkdir()
    kept_secret(tmp_path / "up/neo4j-password")
    programs = plan_for(GATEWAY_DATA_DIR=".", NEO4J_URI="bolt://127.0.0.1:1").values()
    assert not any("NEO4J_PASSWORD" in program.environment for program in programs)


def test_up_needs_neither_model_nor_key_and_serve_needs_a_key(plan_for):
    assert plan_for(MODEL_NAME="")["graphiti"].environment["MODEL_NAME"] == "gateway/free"
    assert plan_for(MODEL_NAME="", OPENROUTER_API_KEY="")["gateway"]
    with pytest.raises(SetupError, match=r"PROVIDER_API_KEY.* is empty"):
        load(Settings)


def test_a_folder_with_another_password_gets_the_present_one_and_keeps_its_graph(tmp_path):
    [port] = free_ports(1)
    uri = f"bolt://127.0.0.1:{port}"
    old, new = (
        programs.neo4j(tmp_path, port, {"NEO4J_PASSWORD": password, **QUICK_START})
        for password in ("the old one", "the new one")
    )
    with ProcessGroup(tmp_path) as processes:
        processes.start(old)
        processes.wait_until_listening()
        with GraphDatabase.driver(uri, auth=("neo4j", "the old one")) as driver:
            driver.execute_query("CREATE (:Note)")

        align_password(processes, new, uri)

        assert not refuses(uri, "the new one")
        assert refuses(uri, "the old one")
        with GraphDatabase.driver(uri, auth=("neo4j", "the new one")) as driver:
            assert len(driver.execute_query("MATCH (n:Note) RETURN n").records) == 1
        processes.kill("neo4j")
