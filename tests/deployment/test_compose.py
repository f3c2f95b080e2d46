"""The compose files, as Compose itself reads them after the manual's first steps."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from gateway.graphiti_service.settings import ServiceSettings
from gateway.settings import Settings, load
from tests.support.deployment import ROOT, providers_file, run, run_importer, write_note
from tests.support.tools import require_tool

KEY = "sk-or-v1-from$the-file"
STRAY = "left-in-dot-env"
FILLED_IN = f"""
MODEL_NAME=some/model:free
LIMIT_CALLS=7
EXTRACT_CHARS=6000
OPENROUTER_API_KEY={STRAY}
PROVIDER_API_KEY={STRAY}
GRAPHITI_NETWORK=graphiti_default
GRAPHITI_URL=http://graphiti-service:8644
NEO4J_URI=bolt://neo4j:7687
"""
EMPTY_IN_SHELL = {"OPENROUTER_API_KEY": "", "PROVIDER_API_KEY": "", "LIMIT_CALLS": ""}
_OPERATORS_OWN = shutil.ignore_patterns(
    ".env", "secrets", "importer.toml", "*.override.*", "backup", "providers.toml"
)


def compose_command():
    docker = shutil.which("docker")
    if docker and not subprocess.run([docker, "compose"], capture_output=True).returncode:
        return [docker, "compose"]
    return [require_tool("docker-compose")]


def copy_of_docker(parent):
    return shutil.copytree(ROOT / "docker", parent / "docker", ignore=_OPERATORS_OWN)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = copy_of_docker(tmp_path_factory.mktemp("checkout"))
    run(folder / "make-secrets", input=f"{KEY}\n\n")
    example = (folder / "env.example").read_text()
    (folder / ".env").write_text(f"{example}{FILLED_IN}VAULT={folder.parent / 'vault'}\n")
    shutil.copy(folder / "importer.example.toml", folder / "importer.toml")
    return folder


def read(folder, file, shell=EMPTY_IN_SHELL):
    options = ["--file", file, "--profile", "monitoring", "config", "--format", "json"]
    return json.loads(run(*compose_command(), *options, cwd=folder, env=os.environ | shell))


@pytest.fixture(scope="module")
def stack(folder):
    return read(folder, "compose.yaml")


@pytest.fixture(scope="module", params=["compose.yaml", "compose.gateway.yaml"])
def project(folder, request):
    return read(folder, request.param)


def mounts(project, name):
    """The host's file or folder behind each path that the container is given."""
    service = project["services"][name]
    secrets = (secret["source"] for secret in service.get("secrets", []))
    return {f"/run/secrets/{secret}": project["secrets"][secret]["file"] for secret in secrets} | {
        volume["target"]: volume["source"]
        for volume in service["volumes"]
        if volume["type"] == "bind"
    }


def settings_of(project, name, kind, monkeypatch):
    on_host = mounts(project, name)
    for variable, value in project["services"][name]["environment"].items():
        monkeypatch.setenv(variable, on_host.get(value, value))
    return load(kind)


def test_empty_shell_variables_blank_neither_the_key_nor_a_limit(project, monkeypatch):
    settings = settings_of(project, "gateway", Settings, monkeypatch)
    assert (settings.api_key, settings.limit_calls) == (KEY, 7)


def test_the_key_reaches_the_gateway_alone_and_only_as_a_file(project, folder):
    key_file = folder / "secrets/provider_api_key"
    readers = [
        name
        for name in project["services"]
        if any(key_file.is_relative_to(source) for source in mounts(project, name).values())
    ]
    assert readers == ["gateway"]
    assert STRAY not in json.dumps(project)


def test_ports_are_published_on_loopback_only(project):
    ports = [port for service in project["services"].values() for port in service.get("ports", [])]
    assert {port.get("host_ip") for port in ports} == {"127.0.0.1"}


def test_every_service_restarts_and_rotates_its_log(project):
    policies = {(s["restart"], s["logging"]["driver"]) for s in project["services"].values()}
    assert policies == {("unless-stopped", "local")}


def test_every_image_has_an_exact_version(stack):
    images = [service["image"] for service in stack["services"].values() if "image" in service]
    images += re.findall(r"^FROM (\S+:\S+)", (ROOT / "docker/Dockerfile").read_text(), re.MULTILINE)
    assert [bool(re.search(r":v?\d+\.\d+\.\d+", image)) for image in images] == [True] * 5


def test_gateway_and_service_find_each_other_and_share_a_token(stack, monkeypatch):
    with monkeypatch.context() as container:
        gateway = settings_of(stack, "gateway", Settings, container)
    service = settings_of(stack, "graphiti-service", ServiceSettings, monkeypatch)

    assert gateway.graphiti_url == f"http://graphiti-service:{service.graphiti_port}"
    assert service.provider_door == f"http://gateway:{gateway.gateway_port}/v1"
    assert service.token == gateway.token


def test_the_importer_allows_nothing_until_the_example_names_a_folder(stack, capsys):
    importer, on_host = stack["services"]["importer"], mounts(stack, "importer")
    write_note(Path(on_host["/vault"]), "Rivers/Aare.md")
    options = dict(option.split("=") for option in importer["entrypoint"][1:]) | {"--db": "q.db"}
    arguments = [f"{option}={on_host.get(value, value)}" for option, value in options.items()]

    run_importer(*arguments, "scan", "--dry-run", "--json")
    scan = json.loads(capsys.readouterr().out)
    assert (scan["scanned"], scan["allowed"]) == (1, 0)


def test_the_hosts_folders_are_mounted_read_only(stack):
    volumes = [volume for service in stack["services"].values() for volume in service["volumes"]]
    assert {volume.get("read_only") for volume in volumes if volume["type"] == "bind"} == {True}


def test_secrets_differ_between_installations_and_only_their_owner_gets_at_them(folder, tmp_path):
    other = copy_of_docker(tmp_path)
    run(other / "make-secrets", input="another-key\n\n")

    values = [f.read_text() for place in (folder, other) for f in (place / "secrets").iterdir()]
    assert len(set(values)) == 10
    assert (other / "secrets").stat().st_mode & 0o777 == 0o700


def test_making_secrets_again_replaces_only_a_deleted_one(tmp_path):
    folder = copy_of_docker(tmp_path)
    run(folder / "make-secrets", input="old-key\nmy own password\n")
    before = {file.name: file.read_text() for file in (folder / "secrets").iterdir()}
    (folder / "secrets/provider_api_key").unlink()
    run(folder / "make-secrets", input="new-key\n")

    after = {file.name: file.read_text() for file in (folder / "secrets").iterdir()}
    assert after == before | {"provider_api_key": "new-key", "neo4j_auth": "neo4j/my own password"}


@pytest.mark.parametrize("password", ["shorter", "long/enough"])
def test_a_password_that_the_neo4j_container_refuses_is_not_stored(tmp_path, password):
    folder = copy_of_docker(tmp_path)
    answers = f"key\n{password}\n"
    result = subprocess.run(folder / "make-secrets", input=answers, capture_output=True, text=True)

    assert (result.returncode, "refuses" in result.stderr) == (2, True)
    assert [file.name for file in (folder / "secrets").iterdir()] == ["provider_api_key"]


def test_every_setting_of_the_service_can_be_set_and_its_state_is_kept(stack, monkeypatch):
    service = stack["services"]["graphiti-service"]
    settings = settings_of(stack, "graphiti-service", ServiceSettings, monkeypatch)
    left_out = ServiceSettings.model_fields.keys() - set(map(str.lower, service["environment"]))

    assert left_out == {
        "gateway_host",
        "gateway_port",
        "gateway_state_dir",
        "gateway_token",
        "neo4j_password",
    }
    assert (settings.extract_chars, settings.extraction) == (6000, "lean")
    volumes = {volume["target"]: volume["type"] for volume in service["volumes"]}
    assert volumes[str(settings.graphiti_state_dir.parent)] == "volume"


@pytest.mark.parametrize("file", ["compose.yaml", "compose.gateway.yaml"])
def test_the_keys_of_a_providers_file_reach_the_gateway_alone(folder, tmp_path, monkeypatch, file):
    pool = shutil.copytree(folder, tmp_path / "docker")
    (pool / "providers.toml").write_text(providers_file("OPENROUTER_API_KEY", "GROQ_KEY"))
    with (pool / ".env").open("a") as settings:
        settings.write("PROVIDERS_FILE=providers.toml\nGROQ_KEY=gsk-second\n")
    project = read(pool, file, shell={})

    assert settings_of(project, "gateway", Settings, monkeypatch).api_keys == [STRAY, "gsk-second"]
    del project["services"]["gateway"]
    assert not re.search(f"{STRAY}|gsk-second", json.dumps(project))
