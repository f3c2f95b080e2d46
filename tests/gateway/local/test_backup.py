"""The files alone. tests/end_to_end/test_up.py restores a real graph."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from zipfile import ZipFile

import pytest

from gateway.local.backup import back_up, restore
from gateway.local.importing import first_configuration
from gateway.local.processes import free_ports
from gateway.settings import SetupError
from shared.folders import create_private, default_config, kept_secret

ARCHIVE = Path("notes.zip")
STATE, GRAPH = Path("state/state.db"), Path("data/up/neo4j/data")


@pytest.fixture(autouse=True)
def backed_up(tmp_path, monkeypatch):
    for name, port in zip(("GATEWAY", "GRAPHITI", "NEO4J"), free_ports(3), strict=True):
        monkeypatch.setenv(f"{name}_PORT", str(port))
    monkeypatch.setenv("GATEWAY_STATE_DIR", "state")
    monkeypatch.setenv("GATEWAY_DATA_DIR", "data")
    create_private(default_config(), first_configuration(tmp_path))
    create_private(GRAPH / "databases/neo4j/store", "nodes")
    for secret in ("state/token-127.0.0.1-1", "data/up/neo4j-password", GRAPH / "dbms/auth.ini"):
        kept_secret(Path(secret))
    with closing(sqlite3.connect(STATE)) as database:  # open, so the row is only in the log
        database.executescript("PRAGMA journal_mode = WAL; CREATE TABLE kept AS SELECT 7 AS n")
        back_up(ARCHIVE, None, None)


def lose_everything():
    shutil.rmtree("state")
    shutil.rmtree("data")


def test_the_archive_is_private_and_holds_no_password_or_token():
    with ZipFile(ARCHIVE) as zipped:
        files = {member.filename for member in zipped.infolist() if not member.is_dir()}
    assert files == {"state.db", "config", "neo4j/databases/neo4j/store"}
    assert ARCHIVE.stat().st_mode & 0o077 == 0


def test_a_restore_is_whole_and_private_and_keeps_a_newer_configuration(capsys):
    lose_everything()
    default_config().write_text(newer := default_config().read_text() + 'local_only = ["Diary/"]')

    restore(ARCHIVE, None, None)

    with closing(sqlite3.connect(STATE)) as database:
        assert database.execute("SELECT n FROM kept").fetchall() == [(7,)]
    assert [path.stat().st_mode & 0o077 for path in (STATE, GRAPH)] == [0, 0]
    assert default_config().read_text() == newer
    assert "importer.toml.restored" in capsys.readouterr().out


def test_the_archives_folder_is_made_and_a_restored_configuration_is_named(capsys):
    back_up(archive := Path("backups/weekly/notes.zip"), None, None)
    lose_everything()
    default_config().unlink()

    restore(archive, None, None)

    assert f"Restored {default_config()}\n" in capsys.readouterr().out


def test_a_gateway_that_cannot_be_asked_to_stop_is_not_backed_up(rig, monkeypatch):
    monkeypatch.setenv("GATEWAY_PORT", rig.url.rpartition(":")[2])
    with pytest.raises(SetupError, match="Stop it for the backup"):
        back_up(Path("second.zip"), None, None)
    assert not Path("second.zip").exists()


def test_neither_command_overwrites_anything():
    with pytest.raises(SetupError, match="Name a new file"):
        back_up(ARCHIVE, None, None)
    STATE.unlink()
    with pytest.raises(SetupError, match=f"move these away first:\n.*{GRAPH}$"):
        restore(ARCHIVE, None, None)
    assert not STATE.exists()


@pytest.mark.parametrize("damage", ["cut", "changed"])
def test_a_damaged_archive_restores_no_store(damage):
    lose_everything()
    with ZipFile(ARCHIVE) as zipped:
        last = zipped.getinfo("neo4j/databases/neo4j/store")
    data, at = ARCHIVE.read_bytes(), last.header_offset + len(last.FileHeader()) + 1
    ARCHIVE.write_bytes(data[:at] + (b"" if damage == "cut" else b"??" + data[at + 2 :]))

    with pytest.raises(SetupError, match="Cannot restore"):
        restore(ARCHIVE, None, None)
    assert not (STATE.exists() or GRAPH.exists())
