"""The queue's file format. Migrations are only ever appended."""

import sqlite3
from pathlib import Path

from importer.errors import UsageError
from importer.text.phrases import packed_phrases
from shared.migrations import NewerFormat, migrate

APPLICATION_ID = b"GrIm"
_APPLICATION_ID_IN_HEADER = slice(68, 72)

MIGRATIONS = (
    f"""
    PRAGMA application_id = {int.from_bytes(APPLICATION_ID)};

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
    """
    -- The gateway now knows what was read of a note. The queue keeps its proof, and no text.
    CREATE TABLE episodes (
        record_id  INTEGER NOT NULL REFERENCES records,
        import_key TEXT NOT NULL,
        label      TEXT NOT NULL,
        group_id   TEXT NOT NULL,
        uuid       TEXT,
        degraded   INTEGER NOT NULL
    );
    CREATE INDEX episodes_by_record ON episodes (record_id);
    -- By these hashes, a note is known again after it was renamed and edited at once.
    CREATE TABLE phrases (record_id INTEGER PRIMARY KEY REFERENCES records, hashes BLOB NOT NULL);
    -- What the last scan made of each file, so that the next one need not open it.
    CREATE TABLE files (
        source TEXT NOT NULL,
        path   TEXT NOT NULL,
        stamp  TEXT NOT NULL,
        value  TEXT NOT NULL,
        PRIMARY KEY (source, path)
    ) WITHOUT ROWID;

    ALTER TABLE records RENAME frozen TO was_sent;
    ALTER TABLE records ADD key TEXT NOT NULL DEFAULT '';
    ALTER TABLE records ADD must_forget INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE records ADD synced TEXT NOT NULL DEFAULT '';
    ALTER TABLE records ADD synced_path TEXT;
    ALTER TABLE records ADD synced_group TEXT;
    ALTER TABLE records ADD proof_hash TEXT NOT NULL DEFAULT '';
    ALTER TABLE records ADD unread_chars INTEGER;
    ALTER TABLE records ADD refusal TEXT;
    ALTER TABLE records ADD local TEXT;

    -- One record of each note takes over from all its versions.
    CREATE TEMP VIEW versions AS SELECT id, note, first_value(id) OVER (
        PARTITION BY note ORDER BY state = 'superseded', state = 'deleted', id DESC
    ) AS head FROM records;
    CREATE TEMP TABLE own AS SELECT head, parts.* FROM versions JOIN parts ON record_id = id;
    CREATE INDEX temp.own_by_head ON own (head);
    CREATE TEMP TABLE heads AS SELECT DISTINCT head, note FROM versions;
    INSERT INTO episodes
    SELECT head, import_key, label, group_id, episode_uuid, max(degraded) FROM own
    WHERE episode_uuid IS NOT NULL OR sent OR record_id = head
    GROUP BY head, import_key, label, episode_uuid ORDER BY head, min(record_id), min(position);
    INSERT INTO phrases SELECT head, phrases(group_concat(text, char(10))) FROM own GROUP BY head;
    UPDATE records SET state = 'superseded' WHERE id NOT IN (SELECT head FROM heads);
    UPDATE records SET
        key = lower(hex(randomblob(16))),
        proof_hash = iif(
            was_sent AND (completed_at OR id = note)
            AND NOT EXISTS (SELECT 1 FROM own WHERE head = records.id AND replaced),
            content_hash, ''
        ),
        -- A note of only properties was an episode of only its title.
        was_sent = EXISTS (SELECT 1 FROM own WHERE head = records.id AND text != '# ' || title),
        completed_at = coalesce(
            completed_at,
            (SELECT max(completed_at) FROM records AS old WHERE old.note = records.note)
        ),
        refresh = iif(completed_at, NULL, refresh)
    WHERE state != 'superseded';
    -- A version that only waited for its successor to land is no history.
    CREATE TEMP VIEW replaced AS SELECT record_id AS id, head FROM own WHERE record_id != head
    GROUP BY record_id HAVING min(replaced);
    UPDATE events SET record_id = head FROM replaced WHERE record_id = replaced.id;
    DELETE FROM records WHERE id IN (SELECT id FROM replaced);

    UPDATE records SET synced_path = d.relative_path, synced_group = d.group_id FROM documents AS d
    WHERE d.source = records.source AND d.relative_path = records.relative_path
    AND state != 'superseded';
    CREATE TEMP VIEW owed AS
    SELECT json_extract(entry.value, '$.id') AS id,
           json_extract(entry.value, '$.removal') AS removal
    FROM memos, json_each(memos.value) AS entry
    WHERE name = 'forgetting' AND entry.type = 'object';
    UPDATE records SET must_forget = 1 WHERE id IN (SELECT id FROM owed);
    INSERT INTO episodes
    SELECT owed.id, '-', '1/1', '', uuid.value, 0
    FROM owed, json_each(removal, '$.episode_uuids') AS uuid
    UNION ALL
    SELECT owed.id, json_extract(version.value, '$.import_key'), '1/1',
        json_extract(version.value, '$.group_id'), NULL, 0
    FROM owed, json_each(removal, '$.versions') AS version;
    -- Passages that were still to be removed.
    REPLACE INTO memos SELECT 'stale_documents', json_group_array(json(address)) FROM (
        SELECT json_object('source', source, 'group_id', group_id, 'relative_path', relative_path)
        AS address FROM documents WHERE (source, group_id, relative_path) NOT IN (
            SELECT source, synced_group, synced_path FROM records WHERE synced_path IS NOT NULL
        )
        UNION ALL SELECT address.value FROM owed, json_each(removal, '$.addresses') AS address
    );
    DELETE FROM memos WHERE name IN ('forgetting', 'must_compact');

    DROP VIEW versions;
    DROP VIEW replaced;
    DROP VIEW owed;
    DROP TABLE own;
    DROP TABLE heads;
    DROP TABLE parts;
    DROP TABLE documents;
    DROP INDEX records_by_note;
    DROP INDEX one_live_record_per_note;
    ALTER TABLE records DROP note;
    CREATE UNIQUE INDEX records_by_key ON records (key) WHERE state != 'superseded'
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


def upgrade(database: sqlite3.Connection, path: Path) -> None:
    database.create_function("phrases", 1, packed_phrases)
    try:
        migrate(database, MIGRATIONS)
    except NewerFormat as newer:
        raise UsageError(
            f"{path} is from a newer graphiti-import: {newer}. The file was left untouched: "
            "upgrade graphiti-import."
        ) from None
