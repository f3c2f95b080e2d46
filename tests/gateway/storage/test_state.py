import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from gateway.calls.journal import Journal
from gateway.episodes.ledger import Ledger
from gateway.failure import Failure
from gateway.monitoring.report import Report
from gateway.providers.pool import Pool
from gateway.settings import Settings, SetupError
from gateway.storage.state import MIGRATIONS, State

SAMPLES = Path(__file__).parents[2] / "data/formats"
SAMPLED_AT = 1_800_000_000


def test_the_folder_and_its_file_are_private(tmp_path):
    state = State(tmp_path / "new/state")

    assert [path.stat().st_mode & 0o777 for path in (state.path.parent, state.path)] == [
        0o700,
        0o600,
    ]


@pytest.mark.parametrize(
    "damage",
    [lambda _: b"", lambda _: b"not a database", lambda whole: whole[:5000]],
    ids=["emptied", "overwritten", "cut short"],
)
def test_a_damaged_file_is_named_and_left_alone(tmp_path, damage):
    State(tmp_path).close()
    file = tmp_path / "state.db"
    file.write_bytes(damaged := damage(file.read_bytes()))

    with pytest.raises(SetupError, match=r"state\.db"):
        State(tmp_path)
    assert file.read_bytes() == damaged


def test_a_file_from_a_newer_release_is_refused(tmp_path):
    state = State(tmp_path)
    state.db.execute(f"PRAGMA user_version = {len(MIGRATIONS) + 1}")
    state.close()

    with pytest.raises(SetupError, match="newer"):
        State(tmp_path)


def test_a_file_that_is_removed_while_in_use_is_noticed(tmp_path):
    state = State(tmp_path)
    state.path.unlink()

    with pytest.raises(Failure, match="removed"):
        state.check(0)


@pytest.mark.parametrize("version", range(1, len(MIGRATIONS) + 1))
def test_what_each_format_version_stored_opens_whole(tmp_path, version):
    with closing(sqlite3.connect(tmp_path / "state.db")) as db:
        db.executescript((SAMPLES / f"gateway-state-{version}.sql").read_text())

    state = State(tmp_path)
    settings = Settings(provider_api_key="unused", limit_calls_per_day=50)
    pool, ledger = Pool(settings.providers, state, lambda: SAMPLED_AT), Ledger(state)
    limiter = pool.first.limiter

    assert (limiter.window.used(SAMPLED_AT), limiter.usage.since("1", 0)) == (2, 2)
    assert (pool.pause.kind, pool.pause.until) == ("quota_exhausted", SAMPLED_AT + 7200)
    assert ledger.get("landed").episode_uuid == "uuid-1"
    [unfinished] = ledger.open_entries()
    assert (unfinished.episode.part, unfinished.known_uuids) == (("key", "2/2"), {"uuid-0"})
    assert Journal(state, lambda: SAMPLED_AT).replay("request", "open").body == b'{"choices": []}'
    assert Report.model_validate(state.get("importer_report")).count("done") == 1
    assert (state.get("maintenance"), state.get("last_landing")["bypassed"]) == (True, False)
