"""The queue's file format. Migrations are only ever appended."""

import sqlite3
from contextlib import closing
from pathlib import Path

from importer.errors import UsageError

APPLICATION_ID = b"GrIm"
_APPLICATION_ID_IN_HEADER = slice(68, 72)

MIGRATIONS = (
    """
    CREATE TABLE records (
        id              INTEGER PRIMARY KEY,
        source          TEXT NOT NULL,
        relative_path   TEXT NOT NULL,
        content_hash    TEXT NOT NULL,
        seen_hash       TEXT NOT NULL,
        size            INTEGER NOT NULL,
        youtube_id      TEXT,
        state           TEXT NOT NULL,
        former_state    TEXT,
        phase           TEXT,
        frozen          INTEGER NOT NULL,
        forgotten       INTEGER NOT NULL,
        attempts        INTEGER NOT NULL,
        refusals        INTEGER NOT NULL,
        error_class     TEXT,
        error_message   TEXT,
        http_status     INTEGER,
        reply           TEXT,
        duration_s      REAL,
        queued_at       REAL NOT NULL,
        last_attempt_at REAL,
        next_attempt_at REAL,
        completed_at    REAL
    );
    CREATE INDEX records_by_path ON records (relative_path, source);
    CREATE UNIQUE INDEX one_live_record_per_path ON records (source, relative_path)
        WHERE state NOT IN ('deleted', 'superseded');

    CREATE TABLE parts (
        record_id      INTEGER NOT NULL REFERENCES records,
        position       INTEGER NOT NULL,
        label          TEXT NOT NULL,
        import_key     TEXT NOT NULL,
        group_id       TEXT NOT NULL,
        sent           INTEGER NOT NULL,
        cut_offs       INTEGER NOT NULL,
        episode_uuid   TEXT,
        degraded       INTEGER NOT NULL,
        title          TEXT NOT NULL,
        reference_time TEXT NOT NULL,
        origin         TEXT NOT NULL,
        text           TEXT NOT NULL,
        PRIMARY KEY (record_id, position)
    );
    CREATE INDEX parts_by_episode ON parts (episode_uuid);

    -- What each post of an episode cost, for the estimate.
    CREATE TABLE posts (
        id             INTEGER PRIMARY KEY,
        provider_calls INTEGER NOT NULL,
        duration_s     REAL NOT NULL,
        landed         INTEGER NOT NULL
    );

    -- What the chunk graph holds. No import_key: a write was started and may have arrived.
    CREATE TABLE documents (
        source        TEXT NOT NULL,
        group_id      TEXT NOT NULL,
        relative_path TEXT NOT NULL,
        import_key    TEXT,
        refusal       TEXT,
        PRIMARY KEY (source, group_id, relative_path)
    );

    CREATE TABLE events (
        id        INTEGER PRIMARY KEY,
        record_id INTEGER NOT NULL REFERENCES records,
        at        REAL NOT NULL,
        event     TEXT NOT NULL,
        detail    TEXT NOT NULL
    );
    CREATE INDEX events_by_record ON events (record_id, id);

    CREATE TABLE runs (
        id           INTEGER PRIMARY KEY,
        started_at   REAL NOT NULL,
        finished_at  REAL,
        outcome      TEXT NOT NULL,
        reason       TEXT,
        needs_person INTEGER NOT NULL,
        scanned      INTEGER NOT NULL,
        allowed      INTEGER NOT NULL,
        excluded     INTEGER NOT NULL,
        done         INTEGER NOT NULL,
        errors       INTEGER NOT NULL
    );

    -- Small JSON values, such as the run block and the last scan.
    CREATE TABLE memos (name TEXT PRIMARY KEY, value TEXT NOT NULL);
    """,
    """
    ALTER TABLE records ADD COLUMN wasted_calls INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE records ADD COLUMN failing_since REAL;
    ALTER TABLE records ADD COLUMN singly INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE records ADD COLUMN opted_out INTEGER NOT NULL DEFAULT 0;

    ALTER TABLE parts ADD COLUMN may_land INTEGER NOT NULL DEFAULT 0;
    UPDATE parts SET may_land = 1 WHERE sent AND episode_uuid IS NULL;

    ALTER TABLE posts ADD COLUMN provider_tokens INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE posts ADD COLUMN chars INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE posts ADD COLUMN batches INTEGER NOT NULL DEFAULT 0;

    -- The interrupted record becomes an interrupted batch of one.
    UPDATE memos SET name = 'interrupted', value = json_object(
        'record_ids', json_array(json_extract(value, '$.record_id')),
        'outages', json_extract(value, '$.stalls')
    ) WHERE name = 'front' AND value != 'null';
    DELETE FROM memos WHERE name = 'front';
    """,
    """
    -- The removals that format 1 left unfinished join those of format 2.
    REPLACE INTO memos SELECT 'forgetting', json_group_array(json(entry)) FROM (
        SELECT owed.value AS entry FROM memos, json_each(memos.value) AS owed
        WHERE name = 'forgetting' AND owed.type = 'object'
        UNION ALL
        SELECT json_object('id', CAST(owed.key AS INTEGER), 'removal', json_object(
            'episode_uuids', json(owed.value),
            'versions', json_array(), 'shared_uuids', json_array(), 'addresses', json_array()
        ))
        FROM memos, json_each(memos.value) AS owed WHERE name = 'removals' AND owed.type = 'array'
    );
    -- The next run asks for the limits again, which now name each provider.
    DELETE FROM memos WHERE name IN ('removals', 'limits') OR name = 'forgetting' AND value = '[]';
    """,
    """
    -- A note is no longer known by its path alone.
    ALTER TABLE records ADD COLUMN note INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE records ADD COLUMN refresh TEXT;
    UPDATE records SET note = (
        SELECT min(id) FROM records AS version
        WHERE version.relative_path = records.relative_path AND version.source = records.source
    );
    CREATE INDEX records_by_note ON records (note);
    DROP INDEX one_live_record_per_path;
    CREATE UNIQUE INDEX one_live_record_per_note ON records (note)
        WHERE state NOT IN ('deleted', 'superseded');

    ALTER TABLE parts ADD COLUMN byline TEXT NOT NULL DEFAULT '';
    ALTER TABLE parts ADD COLUMN known_chars INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE parts ADD COLUMN quoted INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE parts ADD COLUMN replaced INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE parts ADD COLUMN told TEXT;
    ALTER TABLE parts ADD COLUMN dormant INTEGER DEFAULT 0;
    CREATE INDEX parts_by_key ON parts (import_key, label);
    CREATE INDEX parts_replaced ON parts (record_id) WHERE replaced;
    -- What `reconcile` has kept stays as it is until the note is edited again.
    UPDATE parts SET told = (
        SELECT head.content_hash FROM records AS own JOIN records AS head USING (note)
        WHERE own.id = parts.record_id AND own.state = 'superseded'
        AND (head.state = 'done' OR head.state = 'deleted' AND head.former_state = 'done')
    );
    """,
)


def refuse_foreign_file(path: Path) -> None:
    """Reads the header itself, since SQLite may write to a file merely by opening it."""
    if not path.exists():
        return
    with path.open("rb") as file:
        header = file.read(100)
    if header and header[_APPLICATION_ID_IN_HEADER] != APPLICATION_ID:
        raise UsageError(
            f"{path} is not a queue of graphiti-import, and was left untouched. Point `db` at a "
            f"new file. If this one is a previous importer's, take over its history with "
            f"`graphiti-import adopt {path}`."
        )


def migrate(database: sqlite3.Connection, path: Path) -> None:
    while (version := _version(database)) < len(MIGRATIONS):
        try:
            database.executescript(
                f"""
                BEGIN IMMEDIATE;
                {MIGRATIONS[version]}
                PRAGMA application_id = {int.from_bytes(APPLICATION_ID)};
                PRAGMA user_version = {version + 1};
                COMMIT;
                """
            )
        except sqlite3.OperationalError:
            database.rollback()
            if _version(database) == version:  # otherwise another process was faster
                raise
    if version > len(MIGRATIONS):
        raise UsageError(
            f"{path} has format {version}, from a newer graphiti-import; this one reads up to "
            f"format {len(MIGRATIONS)}. The file was left untouched: upgrade graphiti-import."
        )


def _version(database: sqlite3.Connection) -> int:
    with closing(database.execute("PRAGMA user_version")) as cursor:
        return int(cursor.fetchone()[0])
