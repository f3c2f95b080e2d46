-- Written by release 0.1. Never edit it.
PRAGMA application_id = 0;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE day_sends (name TEXT NOT NULL, item_timestamp INTEGER NOT NULL);
CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "facts" VALUES('last_landing','{"at": 1798733756.2037618, "bypassed": false}');
INSERT INTO "facts" VALUES('pause','{"kind": "quota_exhausted", "message": "The provider answered 402: Insufficient credits. (simulated)", "since": 1798733756.4297378, "until": 1798733761.4297378}');
INSERT INTO "facts" VALUES('importer_report','{"last_run_at": 1798733756.5121386, "queue": {"obsidian": {"queued": 1, "processing": 0, "retry_wait": 1, "done": 2, "duplicate": 0, "failed_permanent": 0, "deleted": 0, "superseded": 0}, "youtube": {"queued": 0, "processing": 0, "retry_wait": 0, "done": 0, "duplicate": 0, "failed_permanent": 0, "deleted": 0, "superseded": 0}}, "due": 1, "needs_person": 0, "oldest_waiting_at": 1798733743.2505944, "estimated_finish_at": 1798733770.1648493, "scan": {"scanned": 4, "allowed": 4, "read_errors": 0, "reasons": {"denylist": 0, "not-allowlisted": 0, "content": 0}}}');
INSERT INTO "facts" VALUES('checked_at','1798733757.8548508');
CREATE TABLE journal (
        request_hash TEXT PRIMARY KEY,
        episode TEXT NOT NULL,
        stored_at REAL NOT NULL,
        content_type TEXT NOT NULL,
        body BLOB NOT NULL
    );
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
INSERT INTO "ledger" VALUES('2d2cb3082e9f2d0661bdd5dc92630962f7a12734c3ff355114956378396571d1','9af2875147bb6e684fb228a92f19f79345da4ead5dd4dea4c997edf71e0a29b9','1 Schlüssel','notes','d1041074e0707032d4a084beb79d5674e18cd8ccb55f8f522e5a82b6f32689c2','1/1','[]',0,'9de138dd-0e52-47b9-b286-87707db8a76b',0,0);
INSERT INTO "ledger" VALUES('dc60a523178fad86ea3ac71bbde9384d8d8850ceffc884e7a984d0ac40fd2bb8','97100cf63a45483ce25a73f24eeae27748120ddccf4f6ddc5547b66505a407ac','2 Server','notes','a7d2b1ba4c39b578f41f374f9a14dc20cff18e145faca3e8e8e77fb3c5fa0680','1/1','[]',0,'7fef69f0-3d74-4c6d-a3fd-6a2c3965a1b7',0,0);
INSERT INTO "ledger" VALUES('e23e9d9ba1c0b6acffb4b071c80db04182a4545795cc446883bf2280f89fef62','776773a04a437c2309e8f7418252929b646956151595c41180db7fe5a45543e8','3 Lang (1/3)','notes','7eb0249cba20f18ce2fa19bee328820524398cfe94adeebc0f2448a1f2700cc6','1/3','[]',0,'64a2ae7f-9c25-4f27-8062-a1eb07b888bd',0,0);
INSERT INTO "ledger" VALUES('470a89b5771d27cb61f4734777fb9f337f3b0f1d3d6e995c8f4d5ecefd93c496','e22cbfed9560f1f38cd593bef474b2721faa4b173da30ac5e18d9eeea2e2b983','3 Lang (2/3)','notes','7eb0249cba20f18ce2fa19bee328820524398cfe94adeebc0f2448a1f2700cc6','2/3','["64a2ae7f-9c25-4f27-8062-a1eb07b888bd"]',0,NULL,1,0);
CREATE TABLE window_sends (name TEXT NOT NULL, item_timestamp INTEGER NOT NULL);
INSERT INTO "window_sends" VALUES('arrived',1798733755654);
INSERT INTO "window_sends" VALUES('arrived',1798733756006);
INSERT INTO "window_sends" VALUES('arrived',1798733756429);
CREATE INDEX window_sends_by_time ON window_sends (item_timestamp);
CREATE INDEX window_sends_by_name ON window_sends (name);
CREATE INDEX day_sends_by_time ON day_sends (item_timestamp);
CREATE INDEX ledger_by_uuid ON ledger (episode_uuid);
CREATE INDEX ledger_open ON ledger (is_open) WHERE is_open;
CREATE INDEX journal_by_episode ON journal (episode);
COMMIT;
