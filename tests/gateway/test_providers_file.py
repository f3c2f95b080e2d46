from pathlib import Path

import pytest

from gateway.settings import Settings, SetupError, load

SECRET = "gsk_5ecret0123456789"
ENTRY = '[[provider]]\nname = "groq"\nbase_url = "http://127.0.0.1/v1"\n'
KEYED = f'{ENTRY}api_key_env = "GROQ_API_KEY"\n'


@pytest.fixture
def settings(monkeypatch):
    def read(text, **environment):
        Path("providers.toml").write_text(text)
        given = {"PROVIDERS_FILE": "providers.toml", "GROQ_API_KEY": SECRET} | environment
        for name, value in given.items():
            monkeypatch.setenv(name, value)
        return load(Settings)

    return read


def test_the_limit_settings_are_each_entrys_defaults_and_its_key_is_a_secret(settings):
    read = settings(f"{KEYED}window_seconds = 30", LIMIT_CALLS="5", LIMIT_WINDOW_SECONDS="9")

    [groq] = read.providers
    assert (groq.calls, groq.window_seconds, read.secrets()) == (5, 30, [SECRET])
    assert "GROQ_API_KEY" in read.key_variables
    assert SECRET not in repr(read) + repr(groq)


def test_a_key_comes_from_dotenv_too(settings, monkeypatch):
    monkeypatch.delenv("PYTHON_DOTENV_DISABLED")
    Path(".env").write_text("GROQ_API_KEY=from-dotenv")

    assert settings(KEYED, GROQ_API_KEY="").api_keys == ["from-dotenv"]


def test_the_example_file_is_valid(settings):
    example = (Path(__file__).parents[2] / "providers.example.toml").read_text()

    read = settings(example, OPENROUTER_API_KEY="one", GEMINI_API_KEY="two")

    assert [provider.name for provider in read.providers] == ["openrouter", "gemini", "groq"]


@pytest.mark.parametrize(
    ("text", "named"),
    [
        (f"{KEYED}calls = 0", "provider groq: calls"),
        (f"{KEYED}calls = true", "provider groq: calls"),
        (f"{KEYED}calls_per_dya = 5", "provider groq: calls_per_dya"),
        (f'{KEYED}structured_output = "{SECRET}"', "provider groq: structured_output"),
        (f"{KEYED}extra_body = {{ stream = true }}", "provider groq: extra_body"),
        (f"{KEYED}extra_body = {{ on = 2026-01-01 }}", "provider groq: extra_body"),
        (f'{ENTRY}api_key = "{SECRET}"', "provider groq: api_key: "),
        (f'{ENTRY}api_key_env = "{SECRET}"', "provider groq: api_key_env"),
        (f'{ENTRY}api_key_env = "UNSET_KEY"', "provider groq: api_key_env: UNSET_KEY"),
        (f'{ENTRY}api_key_file = "{SECRET}"', "provider groq: api_key_file"),
        (f'{KEYED}api_key_file = "key"', "provider groq: set either"),
        (ENTRY, "provider groq: set either"),
        (KEYED * 2, "provider groq: name"),
        (KEYED + KEYED.replace("groq", "twin").replace("GROQ", "TWIN"), "twin: .* Rotating keys"),
        (KEYED.replace('"groq"', '"a b"'), "provider number 1: name"),
        (KEYED.replace("http://", ""), "provider groq: base_url"),
        (f"{ENTRY}api_key = {SECRET}", "not valid TOML.*line 4"),
        (f"calls = 5\n{KEYED}", "calls: belongs under"),
        (KEYED.replace("[[provider]]", "[provider]"), "at least one"),
        ("", "empty file"),
    ],
)
def test_a_mistake_is_named_by_entry_and_key_and_no_value_is_shown(settings, text, named):
    with pytest.raises(SetupError, match=named) as refusal:
        settings(text, TWIN_API_KEY="another")

    assert SECRET not in str(refusal.value)


def test_a_reserve_that_leaves_episodes_nothing_is_refused(settings):
    with pytest.raises(SetupError, match="LIMIT_RESERVE_PER_DAY"):
        settings(f"{KEYED}calls_per_day = 10", LIMIT_RESERVE_PER_DAY="10")
