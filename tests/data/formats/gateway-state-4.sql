-- A state file of format 4, dumped. Never edit it: it stands for users' files.
PRAGMA application_id = 0;
PRAGMA user_version = 4;
BEGIN TRANSACTION;
CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "facts" VALUES('pause:default','{"kind": "quota_exhausted", "message": "The provider answered 429.", "since": 1800000000, "until": 1800007200}');
INSERT INTO "facts" VALUES('maintenance','true');
INSERT INTO "facts" VALUES('last_landing','{"at": 1799999940, "bypassed": false}');
INSERT INTO "facts" VALUES('importer_report','{"last_run_at": 1800000000.0, "queue": {"obsidian": {"done": 1, "queued": 2}}, "due": 2, "needs_person": 0, "oldest_waiting_at": null, "estimated_finish_at": null, "scan": {"scanned": 4, "allowed": 3, "read_errors": 0, "reasons": {"denylist": 1}}}');
INSERT INTO "facts" VALUES('learned:groq','{"base_url": "https://openrouter.ai/api/v1", "episode_model": "", "models": {"m": {"dialect": {"budget_name": "max_completion_tokens", "max_output_tokens": null, "max_request_tokens": 8000, "token_scale": 1.0, "takes_schemas": true, "refused_parameters": [], "max_embedding_batch": null}, "quotas": {"calls": {"limit": 50, "left": 0, "seen_at": 1800000000.0, "renews_at": 1800000600.0, "is_stated": true}}}}}');
CREATE TABLE journal (
        request_hash TEXT PRIMARY KEY,
        episode TEXT NOT NULL,
        stored_at REAL NOT NULL,
        content_type TEXT NOT NULL,
        body BLOB NOT NULL
    , provider TEXT NOT NULL DEFAULT 'default', traces TEXT);
INSERT INTO "journal" VALUES('request','open',1800000000.0,'application/json',X'7B2263686F69636573223A205B5D7D','default','["key", "open"]');
CREATE TABLE ledger (
        identity TEXT PRIMARY KEY,
        body_hash TEXT NOT NULL,
        name TEXT NOT NULL,
        group_id TEXT,
        import_key TEXT,
        part TEXT,
        known_uuids TEXT NOT NULL,
        is_open INTEGER NOT NULL,
        episode_uuid TEXT,
        degraded INTEGER NOT NULL DEFAULT 0,
        own_failures INTEGER NOT NULL DEFAULT 0
    );
INSERT INTO "ledger" VALUES('landed','hash-1','Note (1/2)','notes','key','1/2','[]',0,'uuid-1',0,0);
INSERT INTO "ledger" VALUES('open','hash-2','Note (2/2)','notes','key','2/2','["uuid-0"]',1,NULL,0,0);
CREATE TABLE moves (
        group_id TEXT NOT NULL,
        has_left INTEGER NOT NULL,
        words TEXT NOT NULL,
        note TEXT NOT NULL,
        until REAL NOT NULL,
        PRIMARY KEY (group_id, has_left, words, note)
    ) WITHOUT ROWID;
CREATE TABLE note_dates (note TEXT PRIMARY KEY, dates BLOB NOT NULL);
CREATE TABLE usage (
        provider TEXT NOT NULL,
        sent_at REAL NOT NULL,
        answered INTEGER NOT NULL DEFAULT 1,
        day_tokens INTEGER NOT NULL DEFAULT 0,
        minute_tokens INTEGER NOT NULL DEFAULT 0
    );
INSERT INTO "usage" VALUES('default',1799999998.0,1,0,0);
INSERT INTO "usage" VALUES('default',1800000000.0,1,0,0);
INSERT INTO "usage" VALUES('groq',1800000000.0,1,1200,1200);
CREATE TABLE window_sends (name TEXT NOT NULL, item_timestamp INTEGER NOT NULL);
INSERT INTO "window_sends" VALUES('arrived',1799999999000);
INSERT INTO "window_sends" VALUES('arrived',1800000000000);
CREATE TABLE window_sends_67726f71 (name TEXT NOT NULL, item_timestamp INTEGER NOT NULL);
INSERT INTO "window_sends_67726f71" VALUES('under way',1800000000000);
CREATE INDEX window_sends_by_time ON window_sends (item_timestamp);
CREATE INDEX window_sends_by_name ON window_sends (name);
CREATE INDEX ledger_by_uuid ON ledger (episode_uuid);
CREATE INDEX ledger_open ON ledger (is_open) WHERE is_open;
CREATE INDEX journal_by_episode ON journal (episode);
CREATE INDEX usage_by_time ON usage (provider, sent_at);
CREATE INDEX window_sends_67726f71_by_time ON window_sends_67726f71 (item_timestamp);
CREATE INDEX window_sends_67726f71_by_name ON window_sends_67726f71 (name);
CREATE INDEX moves_by_note ON moves (note);
CREATE INDEX moves_by_time ON moves (until)
    ;
COMMIT;
