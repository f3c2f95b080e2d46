from pathlib import Path

import pytest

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
