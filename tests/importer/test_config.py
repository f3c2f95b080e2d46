import json
import unicodedata
from pathlib import Path

import pytest
from platformdirs.macos import MacOS

from gateway.local.importing import first_configuration
from importer.config import load_config
from importer.errors import UsageError
from shared.folders import create_private, default_config
from tests.importer.desk import SAMPLES

MINIMAL = {"vault": "vault", "allow_roots": ["Runbooks"]}


def load(text, name="config.json"):
    Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return load_config(Path(name))


def test_the_sample_config_loads_as_it_is():
    config = load_config(SAMPLES / "config.json")
    assert config.queue_path == Path("/opt/importer/obsidian_graphiti_import.db")
    assert (len(config.allow_roots), len(config.deny_patterns)) == (9, 25)


def test_toml_with_a_bom_crlf_and_nfd_gives_the_same_config_as_clean_json():
    toml = '\ufeffvault = "vault"\r\nallow_roots = ["Übersicht/"]\r\nextensions = ["MD"]\r\n'
    clean = load(json.dumps(MINIMAL | {"allow_roots": ["Übersicht"]}))
    assert load(unicodedata.normalize("NFD", toml), "config.toml") == clean


def test_relative_paths_start_at_the_config_file(tmp_path):
    (tmp_path / "etc").mkdir()
    config = load(json.dumps(MINIMAL | {"youtube": {"notes": "videos"}}), "etc/config.json")
    assert (config.vault, config.youtube.notes) == (tmp_path / "etc/vault", tmp_path / "etc/videos")


def test_the_command_line_overrides_the_file(tmp_path):
    config = load_config(SAMPLES / "config.json", Path("v"), Path("q.db"), "http://example.test/")
    assert (config.vault, config.queue_path) == (tmp_path / "v", tmp_path / "q.db")
    assert config.graphiti_url == "http://example.test"


def test_each_vault_has_its_own_queue_in_the_state_folder(tmp_path):
    first, second = (load_config(None, Path(name)).queue_path for name in ("a/notes", "b/notes"))
    assert first != second
    assert first.parent == second.parent == tmp_path / "state-home" / "graphiti-import"


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"deny_pattern": ["x"]}, "deny_pattern: unknown key"),
        ({"youtube": {"note": "x"}}, "youtube.note: unknown key"),
        ({"allow_roots": "Runbooks"}, "allow_roots: must be a list"),
        ({"allow_roots": ["Runbooks/Dach"]}, "folder at the top of the vault"),
        ({"corrections": {"same": ["A", "B"]}}, "corrections.same.0: must be a list"),
        ({"corrections": {"different": [["A"]]}}, "different.0: must hold two names or more"),
        ({"corrections": {"wrong": "A is B."}}, "corrections.wrong: must be a list"),
        ({"deny_patterns": [""]}, "deny_patterns.0"),
        ({"group_id": "meine Notizen"}, "group_id"),
        ({"graphiti_url": "example.test:8644"}, "graphiti_url: must be a URL"),
        ({"graphiti_url": "http://me:secret@example.test"}, "no user or password"),
        ({"episode_fields": {"name": "title"}}, "episode_fields.name"),
        ({"episode_fields": {"content": "name"}}, "the same name"),
    ],
)
def test_a_bad_setting_is_named(settings, message):
    with pytest.raises(UsageError, match=message):
        load(json.dumps(MINIMAL | settings))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"vault": "v"}', "allow_roots: is required"),
        ('{"vault": "v",\n}', "line 2"),
        ('{"deny_patterns": ["a"], "deny_patterns": ["b"]}', "deny_patterns: appears twice"),
        ("[]", "keys with their values"),
        ("[" * 100_000, "recursion"),
        ("{}".encode("utf-16"), "not UTF-8"),
    ],
    ids=range(6),
)
def test_a_broken_file_names_its_fault(text, message):
    with pytest.raises(UsageError, match=message):
        load(text)


def test_a_queue_in_the_xdg_folder_is_still_found_on_macos(tmp_path, monkeypatch):
    monkeypatch.delenv("XDG_STATE_HOME")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setattr("importer.config.user_state_path", lambda app: MacOS(app).user_state_path)
    config = load_config(None, vault=tmp_path)
    assert config.queue_path.is_relative_to(tmp_path / "Library")
    old = tmp_path / ".local/state/graphiti-import" / config.queue_path.name
    old.parent.mkdir(parents=True)
    old.touch()
    assert config.queue_path == old


@pytest.fixture
def default_file(tmp_path):
    """For the vault `notes`, which keeps a folder local."""
    for folder in ("notes/Diary", "other"):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "link").symlink_to("notes")
    create_private(default_config(), first_configuration(tmp_path / "notes"))
    with default_config().open("a") as file:
        file.write('local_only = ["Diary/"]')
    return default_config()


@pytest.mark.parametrize("vault", [None, "notes", "link", "other/../notes"])
def test_the_default_file_applies_to_its_vault_however_that_is_named(default_file, vault):
    assert load_config(None, vault and Path(vault)).local_only == ("Diary/",)


def test_the_default_file_applies_to_no_other_vault_and_not_beside_a_named_one(default_file):
    assert load_config(None, Path("other")).local_only == ()
    assert load('{"vault": "notes", "allow_roots": []}').local_only == ()


@pytest.mark.parametrize("vault", ["notes/Diary", ".", "moved"])
def test_its_rules_are_not_passed_over_for_a_folder_that_has_the_same_notes(default_file, vault):
    if vault == "moved":
        Path("notes").rename("moved")
    with pytest.raises(UsageError, match="Correct its `vault`"):
        load_config(None, Path(vault))

    default_file.write_text(first_configuration(Path("notes")))  # with no rules of the user's
    assert load_config(None, Path(vault)).vault == Path(vault).absolute()


def test_a_broken_default_file_is_not_passed_over(default_file):
    default_file.write_text("local_only = [")
    with pytest.raises(UsageError, match=r"importer\.toml"):
        load_config(None, Path("notes"))
