from pathlib import Path

import pytest

from importer.client.environment import connect
from importer.errors import UsageError
from tests.importer.desk import note

TOKEN = "the-right-token-for-this-test"


def test_the_token_comes_from_a_file_named_in_dot_env_and_no_proxy_is_used(
    online, rig, monkeypatch
):
    rig.restart(gateway_token=TOKEN)
    Path("token").write_text(f"{TOKEN}\r\n")
    Path(".env").write_text(f"\ufeffGATEWAY_TOKEN_FILE=token\nGATEWAY_URL={rig.url}\nOTHER=1\n")
    monkeypatch.setenv("GATEWAY_TOKEN", "")
    monkeypatch.setenv("HTTP_PROXY", rig.service_server.url)
    monkeypatch.setenv("NO_PROXY", "")
    online.configure(graphiti_url=None)
    online.write("a.md", note("A"))
    assert online.ask("run")["done"] == 1


@pytest.mark.parametrize(
    ("name", "value"),
    [("GATEWAY_TOKEN_FILE", "absent"), ("GATEWAY_TOKEN", "gehéim"), ("GATEWAY_URL", "geheim")],
)
def test_a_bad_variable_is_named(desk, monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    result = desk.cli("status")
    assert (result.exit_code, name in result.stderr, "geh" in result.stderr) == (2, True, False)


def test_the_port_comes_from_the_dot_env_that_the_gateway_reads(online, rig):
    Path(".env").write_text(f"GATEWAY_HOST=0.0.0.0\nGATEWAY_PORT={rig.url.rpartition(':')[2]}\n")
    online.configure(graphiti_url=None)
    with connect(online.config) as gateway:
        assert gateway.url == rig.url
        assert gateway.health().neo4j


@pytest.mark.parametrize(
    ("lines", "url"),
    [
        ("", "http://127.0.0.1:8644"),
        ("GATEWAY_HOST=::", "http://[::1]:8644"),
        ("GATEWAY_HOST=[::1] GATEWAY_PORT=9", "http://[::1]:9"),
        ("GATEWAY_HOST=localhost", "http://localhost:8644"),
        ("GATEWAY_PORT=tcp://x GATEWAY_URL=http://localhost:7", "http://localhost:7"),
    ],
)
def test_the_url_is_made_of_host_and_port_unless_one_is_given(desk, lines, url):
    Path(".env").write_text(lines.replace(" ", "\n"))
    with connect(desk.config) as configured:
        assert configured.url == desk.config.graphiti_url
    desk.configure(graphiti_url=None)
    with connect(desk.config) as gateway:  # it connects only when asked something
        assert gateway.url == url


@pytest.mark.parametrize("line", ["GATEWAY_PORT=0", "GATEWAY_PORT=x", "GATEWAY_HOST=a/b"])
def test_a_bad_host_or_port_is_named(desk, line):
    Path(".env").write_text(line)
    desk.configure(graphiti_url=None)
    with pytest.raises(UsageError, match=line.partition("=")[0]):
        connect(desk.config)
