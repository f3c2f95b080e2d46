from pathlib import Path

import pytest
from starlette.responses import JSONResponse

from importer.cli.session import Session
from importer.errors import UsageError
from tests.importer.desk import note

TOKEN = "the-right-token-for-this-test"


def connect(config):
    session = Session(None, None, None, None)
    session.config = config
    return session.connect()


def test_the_token_that_the_gateway_made_is_found_in_its_state_folder(online, rig, monkeypatch):
    rig.restart(gateway_token=None)
    online.write("a.md", note("A"))
    assert "GATEWAY_TOKEN" in online.cli("search", "A").stderr

    monkeypatch.setenv("GATEWAY_STATE_DIR", str(rig.settings["gateway_state_dir"]))
    assert online.ask("run")["done"] == 1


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


def test_the_token_is_masked_in_an_error_even_if_it_is_a_word_of_the_reply(online, rig):
    rig.restart(gateway_token="unread_chars")
    rig.service.script.append(JSONResponse({"detail": "Bearer unread_chars"}, 500))
    online.write("a.md", note("A"))
    assert online.run(token="unread_chars", wait=True).done == 1
    assert ["[redacted]" in line for line in online.said if "graphiti_error" in line] == [True]
