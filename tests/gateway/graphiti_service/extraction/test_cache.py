import random
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from gateway.graphiti_service.extraction.cache import (
    MIGRATIONS,
    UNLANDED_SECONDS,
    Cache,
    Origin,
    Use,
)
from gateway.graphiti_service.extraction.extractor import Note
from gateway.knowledge.answers import ExtractedEntity, NoteGraph
from gateway.settings import SetupError
from tests.support.neo4j_server import free_port
from tests.support.scripted_door import QUOTA, note, results

SAMPLE = Path(__file__).parents[3] / "data/formats/extractions-1.sql"
ORIGIN = Origin("NoteGraphs 2", "some-model")


def store(cache, text, owner="key", holder=None):
    [span] = Note("2024-03-01", text).spans_outside([])
    cache.open_notes([Use(span.note, [owner], holder or owner)])
    cache.store_pieces(
        {
            (span.note, span.start, span.end): NoteGraph(
                entities=[ExtractedEntity(name=text, summary="")], facts=[]
            )
        },
        ORIGIN,
    )
    return span.note


def stored_bytes(folder):
    return b"".join(file.read_bytes() for file in folder.iterdir())


def test_what_never_landed_goes_after_seven_days(tmp_path):
    now = [0]
    cache = Cache(tmp_path / "state", lambda: now[0])
    landed, unlanded = store(cache, "landed"), store(cache, "unlanded")
    cache.mark_landed([landed])

    def kept_at(moment):
        now[0] = moment
        cache.expire()
        return [bool(cache.pieces(key)) for key in (landed, unlanded)]

    assert kept_at(UNLANDED_SECONDS) == [True, True]
    assert kept_at(UNLANDED_SECONDS + 1) == [True, False]
    assert [path.stat().st_mode & 0o777 for path in (cache.path.parent, cache.path)] == [
        0o700,
        0o600,
    ]


@pytest.mark.parametrize(
    "harm",
    [
        Path.unlink,
        lambda path: path.write_bytes(b"no database" * 999),
        lambda path: path.write_bytes(path.read_bytes()[:5000]),
    ],
)
def test_a_lost_or_damaged_file_is_begun_anew(tmp_path, harm):
    cache = Cache(tmp_path, lambda: 0)
    old = store(cache, "old")

    harm(cache.path)

    assert not cache.pieces(old)
    assert cache.pieces(store(cache, "new"))


def test_an_answer_that_arrives_after_its_note_was_forgotten_is_not_kept(tmp_path):
    cache = Cache(tmp_path, lambda: 0)
    [span] = Note("2024-03-01", "late").spans_outside([])
    cache.open_notes([Use(span.note, ["key"], "key")])

    cache.forget(["key"])
    cache.store_pieces(
        {(span.note, span.start, span.end): NoteGraph(entities=[], facts=[])}, ORIGIN
    )

    assert not cache.pieces(span.note)


def test_the_first_format_opens_whole_and_a_newer_one_is_refused(tmp_path):
    with closing(sqlite3.connect(tmp_path / "extractions.db")) as db:
        db.executescript(SAMPLE.read_text())
        cache, key = Cache(tmp_path, lambda: 0), Note("2024-03-01", "Anna LIVES_IN Berlin").key
        assert cache.pieces(key)[0, 20].facts[0].valid_at.year == 2019
        assert list(cache.verdicts(key).values()) == ["contradicts"]

        db.execute(f"PRAGMA user_version = {len(MIGRATIONS) + 1}")
    with pytest.raises(SetupError, match="newer"):
        Cache(tmp_path, lambda: 0)


def test_a_statement_that_fails_is_no_damage(tmp_path):
    cache = Cache(tmp_path, lambda: 0)
    paid = store(cache, "paid")
    with closing(sqlite3.connect(cache.path)) as db:
        db.execute("ALTER TABLE verdicts RENAME TO elsewhere")

    assert cache.verdicts(paid) == {}
    assert cache.pieces(paid)


def test_a_text_that_two_episodes_share_stays_until_both_are_forgotten(tmp_path):
    cache = Cache(tmp_path, lambda: 0)
    [shared] = {store(cache, "shared", owner) for owner in ("one", "other")}

    assert (cache.forget(["one"]), bool(cache.pieces(shared))) == (0, True)
    assert (cache.forget(["other"]), bool(cache.pieces(shared))) == (1, False)


def test_the_parts_that_still_stand_outlast_the_forgetting_of_their_version(tmp_path):
    cache = Cache(tmp_path, lambda: 0)
    notes = [store(cache, label, "key", f"key {label}") for label in ("1/2", "2/2")]

    cache.forget(["key 1/2"])
    assert [bool(cache.pieces(key)) for key in notes] == [True, False]
    assert cache.forget(["key"]) == 1


def test_no_byte_is_left_of_a_forgotten_note_after_much_coming_and_going(tmp_path):
    chance, cache = random.Random(1), Cache(tmp_path, lambda: 0)
    words = [f"word{n:03}" for n in range(120)]
    gone = chance.sample(words, 80)
    for word in words:
        store(cache, f"{word} " * chance.randrange(1, 900), word)
    for word in gone:
        cache.forget([word])

    held = stored_bytes(tmp_path)
    assert {word for word in words if word.encode() in held} == {*words} - {*gone}


async def test_without_a_usable_folder_episodes_still_land(start_lean, tmp_path):
    (tmp_path / "a file").touch()
    service = await start_lean(graphiti_state_dir=tmp_path / "a file/state")

    assert (await service.post("/episodes", json=note("Anna KNOWS Tom"))).status_code == 201


async def test_forgetting_leaves_no_byte_and_needs_no_neo4j(start_lean, door, tmp_path):
    folder = tmp_path / "cache"
    service = await start_lean(graphiti_state_dir=folder)
    found = await results(service, [note(f"Anna KNOWS {w}") for w in ("Axolotl", "Bison", "Kept")])
    door.fail = lambda asked: asked.questions and QUOTA
    await results(service, [note("Anna KNOWS Capybara", description="import_key=k part=1/1")])
    words = [b"Axolotl", b"Bison", b"Capybara", b"Kept"]
    assert [word for word in words if word in stored_bytes(folder)] == words

    await service.delete(f"/episodes/{found[0]['episode_uuid']}")
    nowhere = f"bolt://127.0.0.1:{free_port()}"
    offline = await start_lean(graphiti_state_dir=folder, neo4j_uri=nowhere, wait=False)
    wanted = {"import_keys": ["k"], "episode_uuids": [found[1]["episode_uuid"]]}

    assert (await offline.post("/forget", json=wanted)).json() == {"forgotten": 2}
    assert [word for word in words if word in stored_bytes(folder)] == [b"Kept"]
