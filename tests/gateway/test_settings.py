from pathlib import Path

import pytest

from gateway.settings import Settings, SetupError, load


@pytest.fixture
def settings(monkeypatch):
    def read(**environment):
        for name, value in environment.items():
            monkeypatch.setenv(name, value)
        return load(Settings)

    return read


@pytest.mark.parametrize(
    "saved",
    [
        b"OPENROUTER_API_KEY=the-key\nLIMIT_CALLS=5\nUNRELATED=1\n",
        b"\xef\xbb\xbfOPENROUTER_API_KEY=the-key\r\nLIMIT_CALLS=5\r\n",
        b'export OPENROUTER_API_KEY="the-key" # mine\nLIMIT_CALLS = 5 \nPACK_SIZE=\n',
    ],
)
def test_an_empty_variable_does_not_hide_a_value_in_dotenv(settings, monkeypatch, saved):
    monkeypatch.delenv("PYTHON_DOTENV_DISABLED")
    Path(".env").write_bytes(saved)

    read = settings(OPENROUTER_API_KEY="", LIMIT_CALLS="")

    assert (read.api_key, read.limit_calls) == ("the-key", 5)


def test_a_dotenv_in_another_encoding_is_named(settings):
    Path(".env").write_text("OPENROUTER_API_KEY=the-key", "utf-16")

    with pytest.raises(SetupError, match="UTF-8"):
        settings()


def test_a_secret_comes_from_its_file_without_bom_or_line_end(settings):
    Path("key").write_bytes(b"\xef\xbb\xbfthe-key\r\n")

    assert settings(PROVIDER_API_KEY="", PROVIDER_API_KEY_FILE="key").api_key == "the-key"


@pytest.mark.parametrize("url", ["http://127.0.0.1/v1", "https://openrouter.ai.example/v1"])
def test_openrouters_key_is_not_sent_to_another_provider(settings, url):
    with pytest.raises(SetupError, match="PROVIDER_API_KEY is empty"):
        settings(OPENROUTER_API_KEY="the-key", PROVIDER_BASE_URL=url)


@pytest.mark.parametrize(
    ("name", "value", "named"),
    [
        ("LIMIT_CALLS", "0", "LIMIT_CALLS"),
        ("LIMIT_WINDOW_SECONDS", "nan", "LIMIT_WINDOW_SECONDS"),
        ("GATEWAY_PORT", "sk-secret", "GATEWAY_PORT"),
        ("GRAPHITI_URL", "localhost:8645", "GRAPHITI_URL"),
        ("NEO4J_URI", "bolt://neo4j:sk-secret@localhost", "NEO4J_URI"),
        ("NEO4J_URI", "bolt://localhost:sk-secret", "NEO4J_URI"),
        ("PASS_ROUTES", "/search", "PASS_ROUTES"),
        ("PROVIDER_EXTRA_BODY", "sk-secret", "PROVIDER_EXTRA_BODY"),
        ("PROVIDER_EXTRA_BODY", "[1]", "PROVIDER_EXTRA_BODY"),
        ("PASS_ROUTES", "GET /{a}/{a}", "PASS_ROUTES"),
        ("PROVIDER_API_KEY", "Bearer sk-secret", "PROVIDER_API_KEY"),
        ("PROVIDER_API_KEY", "  ", "PROVIDER_API_KEY"),
        ("GATEWAY_TOKEN_FILE", "sk-secret", "GATEWAY_TOKEN_FILE"),
        ("PROVIDER_API_KEY_FILE", "key", "both set"),
        ("GATEWAY_HOST", "a/b", "GATEWAY_HOST"),
    ],
)
def test_a_bad_value_stops_the_start_with_its_name_and_not_its_value(settings, name, value, named):
    with pytest.raises(SetupError, match=named) as refusal:
        settings(**{"PROVIDER_API_KEY": "sk-secret", name: value})

    assert "sk-secret" not in str(refusal.value)


@pytest.mark.parametrize("word", ["none", "None"])
def test_a_gateway_without_a_token_stays_on_loopback(settings, word):
    assert settings(PROVIDER_API_KEY="key", GATEWAY_TOKEN=word).token is None
    with pytest.raises(SetupError, match="GATEWAY_TOKEN"):
        settings(GATEWAY_HOST="0.0.0.0")


def test_printed_settings_hold_no_secret(settings):
    assert "sk-secret" not in repr(
        settings(PROVIDER_API_KEY="sk-secret", GATEWAY_TOKEN="sk-secret")
    )
