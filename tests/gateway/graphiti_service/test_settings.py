import pytest

from gateway.graphiti_service.settings import ServiceSettings
from gateway.settings import SetupError, load


@pytest.fixture
def settings_from(tmp_path, monkeypatch):
    def read(*lines):
        (tmp_path / ".env").write_text("\n".join(lines))
        return load(ServiceSettings)

    monkeypatch.chdir(tmp_path)
    for name in ServiceSettings.model_fields:
        monkeypatch.delenv(name.upper(), raising=False)
    return read


@pytest.mark.parametrize(
    ("lines", "named"),
    [
        (["MODEL_NAME=m", "GRAPHITI_HOST=0.0.0.0", "GATEWAY_TOKEN=none"], "GATEWAY_TOKEN"),
        (["MODEL_NAME=m", "STRUCTURED_OUTPUT=xml"], "STRUCTURED_OUTPUT"),
    ],
)
def test_a_missing_or_bad_setting_is_named(settings_from, lines, named):
    with pytest.raises(SetupError, match=named):
        settings_from(*lines)


@pytest.mark.parametrize(("port", "key"), [(8644, "the-token"), (11434, None)])
def test_the_token_goes_along_with_embeddings_to_the_gateway_alone(settings_from, port, key):
    url = f"EMBED_BASE_URL=http://127.0.0.1:{port}/v1"

    settings = settings_from("MODEL_NAME=m", "GATEWAY_TOKEN=the-token", url)

    assert settings.embed_key == key


@pytest.mark.parametrize(
    ("url", "is_local"),
    [
        ("", True),
        ("http://localhost:11434/v1", True),
        ("http://127.0.0.1:8644/v1", False),
        ("http://localhost:8644/v1/", False),
        ("http://192.168.1.5:11434/v1", False),
    ],
)
def test_only_an_embedder_on_loopback_that_is_not_the_gateway_is_local(
    settings_from, url, is_local
):
    assert settings_from("MODEL_NAME=m", f"EMBED_BASE_URL={url}").embeds_locally is is_local
