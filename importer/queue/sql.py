"""Every statement that reads or writes the queue."""

from dataclasses import fields

from importer.documents.parts import Part
from importer.queue.records import Record
from importer.queue.runs import Post, Run

_RECORD = [field.name for field in fields(Record) if field.name != "id"]
_RUN = [field.name for field in fields(Run) if field.name != "id"]
_PART = [field.name for field in fields(Part)]
_POST = [field.name for field in fields(Post)]


def _insert(table: str, columns: list[str]) -> str:
    return f"INSERT INTO {table} ({', '.join(columns)}) VALUES (:{', :'.join(columns)})"


def _update(table: str, columns: list[str], where: str) -> str:
    return f"UPDATE {table} SET {', '.join(f'{c} = :{c}' for c in columns)} WHERE {where}"


def _sample(columns: str, table: str, where: str, *, newest: str, name: str) -> str:
    """The newest rows, as many at random, and those whose `name` is among the `named`."""
    rows = f"SELECT {columns} FROM {table} WHERE {where}"
    return f"""
        SELECT * FROM ({rows} ORDER BY {newest} LIMIT :size)
        UNION SELECT * FROM ({rows} ORDER BY random() LIMIT :size)
        UNION SELECT * FROM ({rows} AND {name} IN (SELECT value FROM json_each(:named)) LIMIT :size)
    """


INSERT_RECORD = _insert("records", _RECORD)
UPDATE_RECORD = _update("records", _RECORD, "id = :id")
RECORD = "SELECT * FROM records WHERE id = :id"
RECORDS = "SELECT * FROM records WHERE :source IS NULL OR source = :source ORDER BY id"
RECORDS_AT = """
    SELECT * FROM records
    WHERE relative_path = :path AND (:source IS NULL OR source = :source)
    ORDER BY id
"""
VERSIONS = "SELECT * FROM records WHERE note = :note ORDER BY id"
PROCESSING = "SELECT * FROM records WHERE state = 'processing'"
WAITING = """
    SELECT * FROM records WHERE state IN ('queued', 'retry_wait')
    AND (:only IS NULL OR id IN (SELECT value FROM json_each(:only)))
"""
OPTED_OUT = "SELECT * FROM records WHERE opted_out AND state = 'deleted'"
FORGOTTEN_HASHES = (
    "SELECT DISTINCT seen_hash FROM records WHERE forgotten AND state = 'deleted' ORDER BY 1"
)
ANY_BEGUN = (
    "SELECT 1 FROM records WHERE frozen OR forgotten UNION ALL SELECT 1 FROM documents LIMIT 1"
)
DELETE_RECORD = "DELETE FROM records WHERE id = :record_id"
# Live or deleted records whose note's episodes have yet to follow. Compare `Note.stamp`.
OUT_OF_STEP = """
    SELECT * FROM records AS head WHERE state != 'superseded' AND EXISTS (
        SELECT 1 FROM records AS version JOIN parts ON record_id = version.id
        WHERE version.note = head.note AND (
            dormant IS NOT (head.state = 'deleted')
            OR head.state != 'deleted' AND coalesce(told, version.content_hash)
                != iif(head.seen_hash != head.content_hash, 'kept ', '') || head.seen_hash
        )
    ) ORDER BY id
"""
DONE_WITH_REPLACED_PARTS = """
    SELECT * FROM records WHERE state = 'done' AND note IN (
        SELECT note FROM records WHERE id IN (SELECT record_id FROM parts WHERE replaced)
    )
"""
LAST_COMPLETED_AT = "SELECT max(completed_at) FROM records"

INSERT_PART = _insert("parts", ["record_id", "position", *_PART])
UPDATE_PART = _update(
    "parts",
    ["sent", "may_land", "cut_offs", "episode_uuid", "degraded", "quoted"],
    "record_id = :record_id AND import_key = :import_key AND label = :label",
)
DELETE_PARTS = "DELETE FROM parts WHERE record_id = :record_id"
PARTS = f"SELECT {', '.join(_PART)} FROM parts WHERE record_id = :record_id ORDER BY position"
HAS_PART = "SELECT 1 FROM parts WHERE import_key = :import_key AND label = :label LIMIT 1"
_TEXTS = "SELECT group_concat(text, char(10)) FROM parts JOIN records ON id = record_id"
TEXT_OF_NOTE = f"{_TEXTS} WHERE note = :note GROUP BY note"
TEXTS_OF_NOTES = f"{_TEXTS} GROUP BY note"
OPEN_PART = "SELECT 1 FROM parts WHERE record_id = :record_id AND episode_uuid IS NULL LIMIT 1"
PART_COUNTS = """
    SELECT record_id, count(*), sum(sent), count(episode_uuid), sum(degraded)
    FROM parts GROUP BY record_id
"""
PART_ROWS = "SELECT record_id, import_key, label, episode_uuid FROM parts"
OTHER_GROUPS = """
    SELECT group_id, count(DISTINCT record_id) FROM parts JOIN records ON id = record_id
    WHERE sent AND group_id != :group_id AND state NOT IN ('deleted', 'superseded')
    GROUP BY group_id
"""
SAMPLE_EPISODES = _sample(
    "episode_uuid",
    "parts JOIN records ON id = record_id",
    "episode_uuid IS NOT NULL AND state NOT IN ('deleted', 'superseded')",
    newest="last_attempt_at DESC",
    name="episode_uuid",
)
CLAIMANTS = """
    SELECT * FROM records WHERE id IN (SELECT record_id FROM parts WHERE episode_uuid = :uuid)
"""

INSERT_POST = _insert("posts", _POST)
TRIM_POSTS = "DELETE FROM posts WHERE id <= (SELECT max(id) FROM posts) - :keep"
POSTS = f"SELECT {', '.join(_POST)} FROM posts ORDER BY id"

# Each live note, with the landed episodes of all its versions.
LIVE_NOTES = """
    SELECT source, relative_path, seen_hash, (
        SELECT group_concat(episode_uuid, char(10))
        FROM records AS version JOIN parts ON record_id = version.id
        WHERE version.note = live.note
    )
    FROM records AS live WHERE state NOT IN ('deleted', 'superseded') ORDER BY id
"""
DOCUMENTS = "SELECT source, group_id, relative_path, import_key, refusal FROM documents"
DOCUMENT_GROUPS = "SELECT group_id FROM documents WHERE source = :source AND relative_path = :path"
SAMPLE_DOCUMENTS = _sample(
    "source, group_id, relative_path",
    "documents",
    "import_key IS NOT NULL AND refusal IS NULL",
    newest="rowid DESC",
    name="relative_path",
)
SAVE_DOCUMENT = """
    REPLACE INTO documents (source, group_id, relative_path, import_key, refusal)
    VALUES (:source, :group_id, :relative_path, :import_key, :refusal)
"""
DELETE_DOCUMENT = """
    DELETE FROM documents
    WHERE source = :source AND group_id = :group_id AND relative_path = :relative_path
"""

INSERT_EVENT = _insert("events", ["record_id", "at", "event", "detail"])
TRIM_EVENTS = """
    DELETE FROM events WHERE record_id = :record_id AND id <= (
        SELECT id FROM events WHERE record_id = :record_id ORDER BY id DESC LIMIT 1 OFFSET :keep
    )
"""
# These events quote an error as "class: message", and a message may quote the note.
DROP_ERROR_MESSAGES = """
    UPDATE events SET detail = substr(detail, 1, instr(detail, ': ') - 1)
    WHERE record_id = :record_id AND event IN ('failed', 'deferred', 'halved')
    AND instr(detail, ': ')
"""
DROP_DETAILS = "UPDATE events SET detail = '' WHERE record_id = :record_id"
MOVE_EVENTS = "UPDATE events SET record_id = :heir WHERE record_id = :record_id"
DELETE_EVENTS = "DELETE FROM events WHERE record_id = :record_id"
EVENTS = "SELECT at, event, detail FROM events WHERE record_id = :record_id ORDER BY id"

INSERT_RUN = _insert("runs", _RUN)
UPDATE_RUN = _update("runs", _RUN, "id = :id")
TRIM_RUNS = "DELETE FROM runs WHERE id <= (SELECT max(id) FROM runs) - :keep"
CLOSE_DEAD_RUNS = "UPDATE runs SET outcome = 'crashed' WHERE outcome = 'running'"
DROP_OLD_REASONS = "UPDATE runs SET reason = NULL WHERE reason IS NOT NULL"
LAST_RUN = "SELECT * FROM runs ORDER BY outcome = 'running' DESC, id DESC LIMIT 1"

MEMO = "SELECT value FROM memos WHERE name = :name"
SAVE_MEMO = "REPLACE INTO memos (name, value) VALUES (:name, :value)"
