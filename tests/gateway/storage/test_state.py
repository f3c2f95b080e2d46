import asyncio
import sqlite3
import threading
from contextlib import closing
from pathlib import Path

import pytest

from gateway.calls.journal import Journal
from gateway.episodes.ledger import Ledger
from gateway.failure import Failure, Kind
from gateway.providers.pool import Pool
from gateway.settings import Settings, SetupError
from gateway.storage import state as state_file
from gateway.storage.state import MIGRATIONS, State
from shared.report import Report
from tests.support.virtual_time import open_door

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


def holds(state, text):
    return any(text.encode() in file.read_bytes() for file in state.path.parent.glob("state.db*"))


async def test_a_scrub_leaves_no_deleted_text_and_keeps_the_rest(tmp_path):
    state = State(tmp_path)
    for number in range(300):
        state.put(str(number), ("secret " if number % 3 else "harmless ") * (number % 40 + 1))
    with state.transaction() as db:
        db.execute("DELETE FROM facts WHERE value LIKE '%secret%'")
    assert holds(state, "secret")

    await state.scrub()

    assert not holds(state, "secret")
    assert state.get("3") == "harmless " * 4


async def test_the_event_loop_goes_on_during_a_scrub(tmp_path, monkeypatch):
    state, rewrite, was_read = State(tmp_path), state_file._rewrite, threading.Event()
    state.put("name", "value")
    monkeypatch.setattr(state_file, "_rewrite", lambda path: was_read.wait(10) and rewrite(path))

    scrub = asyncio.create_task(state.scrub())
    await asyncio.sleep(0)

    assert (state.get("name"), scrub.done()) == ("value", False)
    was_read.set()
    await scrub


async def test_a_scrub_that_a_reader_prevents_says_so_and_can_be_repeated(tmp_path):
    state = State(tmp_path)
    state.put("name", "secret")
    with closing(sqlite3.connect(state.path)) as backup:
        backup.executescript("BEGIN; SELECT * FROM facts;")
        state.put("name", None)
        with pytest.raises(Failure, match="Another program") as refusal:
            await state.scrub()

    await state.scrub()

    assert (refusal.value.kind, state.fault, holds(state, "secret")) == (Kind.BUSY, None, False)


@pytest.mark.parametrize("version", range(1, len(MIGRATIONS) + 1))
def test_what_each_format_version_stored_opens_whole(tmp_path, version):
    with closing(sqlite3.connect(tmp_path / "state.db")) as db:
        db.executescript((SAMPLES / f"gateway-state-{version}.sql").read_text())

    state = State(tmp_path)
    settings = Settings(provider_api_key="unused", limit_calls_per_day=50)
    pool, ledger = Pool(settings.providers, state, lambda: SAMPLED_AT), Ledger(state)
    limiter = pool.first.limiter

    assert (limiter.window_calls, limiter.usage.since("1", 0)) == (2, 2)
    assert (pool.pause.kind, pool.pause.until) == ("quota_exhausted", SAMPLED_AT + 7200)
    assert ledger.get("landed").episode_uuid == "uuid-1"
    [unfinished] = ledger.open_entries()
    assert (unfinished.episode.part, unfinished.known_uuids) == (("key", "2/2"), {"uuid-0"})
    assert Journal(state, lambda: SAMPLED_AT).replay("request", "open").body == b'{"choices": []}'
    assert Report.model_validate(state.get("importer_report")).count("done") == 1
    assert (state.get("maintenance"), state.get("last_landing")["bypassed"]) == (True, False)


async def test_calls_wait_for_a_scrub_instead_of_writing_during_it(tmp_path):
    async with open_door(tmp_path) as door:
        state = door.gateway.state
        under_way = asyncio.create_task(door.call("under way"))
        while not door.sent:
            await asyncio.sleep(0)
        async with state.writable:  # as a scrub does
            statements = []
            state.db.set_trace_callback(statements.append)
            arriving = asyncio.create_task(door.call("arriving"))
            while not (door.sent[0].ended and door.gateway.provider.queue.waiting):
                await asyncio.sleep(0.01)
            door.statuses()
            assert all(statement.lstrip().startswith("SELECT") for statement in statements)

        assert [(await call).status_code for call in (under_way, arriving)] == [200, 200]
