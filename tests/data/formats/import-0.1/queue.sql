-- Written by release 0.1. Never edit it.
PRAGMA application_id = 1198672237;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE documents (
        source        TEXT NOT NULL,
        group_id      TEXT NOT NULL,
        relative_path TEXT NOT NULL,
        import_key    TEXT,
        refusal       TEXT,
        PRIMARY KEY (source, group_id, relative_path)
    );
INSERT INTO "documents" VALUES('obsidian','notes','1 Schlüssel.md','d1041074e0707032d4a084beb79d5674e18cd8ccb55f8f522e5a82b6f32689c2',NULL);
INSERT INTO "documents" VALUES('obsidian','notes','2 Server.md','a7d2b1ba4c39b578f41f374f9a14dc20cff18e145faca3e8e8e77fb3c5fa0680',NULL);
INSERT INTO "documents" VALUES('obsidian','notes','3 Lang.md','7eb0249cba20f18ce2fa19bee328820524398cfe94adeebc0f2448a1f2700cc6',NULL);
INSERT INTO "documents" VALUES('obsidian','notes','4 Später.md','03d9ee00ecda114e348e07cb1e52930eb6a56d78910e7b8bf8ace2e52e2d0aa2',NULL);
CREATE TABLE events (
        id        INTEGER PRIMARY KEY,
        record_id INTEGER NOT NULL REFERENCES records,
        at        REAL NOT NULL,
        event     TEXT NOT NULL,
        detail    TEXT NOT NULL
    );
INSERT INTO "events" VALUES(1,1,1.79873374325065779688e+09,'queued','');
INSERT INTO "events" VALUES(2,2,1.79873374325065779688e+09,'queued','');
INSERT INTO "events" VALUES(3,3,1.79873374325065779688e+09,'queued','');
INSERT INTO "events" VALUES(4,4,1.79873374325065779688e+09,'queued','');
INSERT INTO "events" VALUES(5,1,1.7987337522717225551e+09,'done','');
INSERT INTO "events" VALUES(6,2,1.79873375485013270382e+09,'done','');
INSERT INTO "events" VALUES(7,3,1.7987337564778609276e+09,'deferred','quota_exhausted: The provider answered 402: Insufficient credits. (simulated)');
CREATE TABLE memos (name TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "memos" VALUES('limits','{"calls": 12, "window_seconds": 1.0, "calls_per_day": null, "calls_left_today": null}');
INSERT INTO "memos" VALUES('last_scan','{"scanned": 4, "allowed": 4, "excluded": 0, "reasons": {"denylist": 0, "not-allowlisted": 0, "content": 0}, "read_errors": 0, "several_rules": 0, "sources": {"obsidian": {"scanned": 4, "allowed": 4, "excluded": 0, "reasons": {"denylist": 0, "not-allowlisted": 0, "content": 0}, "read_errors": 0, "several_rules": 0}, "youtube": {"scanned": 0, "allowed": 0, "excluded": 0, "reasons": {"denylist": 0, "not-allowlisted": 0, "content": 0}, "read_errors": 0, "several_rules": 0}}, "changes": {"queued": 4}, "unreadable": {}, "held_back": {}, "outages": [], "warnings": [], "at": 1798733743.2506578}');
INSERT INTO "memos" VALUES('videos','[]');
INSERT INTO "memos" VALUES('last_source','"obsidian"');
INSERT INTO "memos" VALUES('front','{"record_id": 3, "stalls": 0}');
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
INSERT INTO "parts" VALUES(1,0,'1/1','d1041074e0707032d4a084beb79d5674e18cd8ccb55f8f522e5a82b6f32689c2','notes',1,0,'9de138dd-0e52-47b9-b286-87707db8a76b',0,'1 Schlüssel','2024-03-02T00:00:00+00:00','path=1%20Schl%C3%BCssel.md content_hash=2cdbf7be196e96ca7cbd5477271af51ee8ea24bb7adfb3b32de45ac0e7396f42','Mara öffnet das Bootshaus.

Piet kennt Zaunkoenig.');
INSERT INTO "parts" VALUES(2,0,'1/1','a7d2b1ba4c39b578f41f374f9a14dc20cff18e145faca3e8e8e77fb3c5fa0680','notes',1,0,'7fef69f0-3d74-4c6d-a3fd-6a2c3965a1b7',0,'2 Server','2024-03-02T00:00:00+00:00','path=2%20Server.md content_hash=8dceef23f92fcd0c97f148b2fbb3e90395227c493b39bc9f7cfba32490e81790','Atlas läuft bei Hetzner.');
INSERT INTO "parts" VALUES(3,0,'1/3','7eb0249cba20f18ce2fa19bee328820524398cfe94adeebc0f2448a1f2700cc6','notes',1,0,'64a2ae7f-9c25-4f27-8062-a1eb07b888bd',0,'3 Lang','2024-03-02T00:00:00+00:00','path=3%20Lang.md content_hash=ba3ae8a6ee8bca532f8e2612984cda07a6258ac74841f356fca03c0f7cb006eb','## Teil 1

Ida trifft Ole.

und so geht der text weiter, und so geht der text weiter, und so geht der text weiter, und so geht der text weiter, und so geht der text weiter, und so geht der text weiter, und weiter.');
INSERT INTO "parts" VALUES(3,1,'2/3','7eb0249cba20f18ce2fa19bee328820524398cfe94adeebc0f2448a1f2700cc6','notes',1,0,NULL,0,'3 Lang','2024-03-02T00:00:00+00:00','path=3%20Lang.md content_hash=ba3ae8a6ee8bca532f8e2612984cda07a6258ac74841f356fca03c0f7cb006eb','## Teil 2

Jan trifft Uta.

und so geht der text weiter, und so geht der text weiter, und so geht der text weiter, und so geht der text weiter, und so geht der text weiter, und so geht der text weiter, und weiter.');
INSERT INTO "parts" VALUES(3,2,'3/3','7eb0249cba20f18ce2fa19bee328820524398cfe94adeebc0f2448a1f2700cc6','notes',0,0,NULL,0,'3 Lang','2024-03-02T00:00:00+00:00','path=3%20Lang.md content_hash=ba3ae8a6ee8bca532f8e2612984cda07a6258ac74841f356fca03c0f7cb006eb','## Teil 3

Kim trifft Eva.

und so geht der text weiter, und so geht der text weiter, und so geht der text weiter, und so geht der text weiter, und so geht der text weiter, und so geht der text weiter, und weiter.');
CREATE TABLE posts (
        id             INTEGER PRIMARY KEY,
        provider_calls INTEGER NOT NULL,
        duration_s     REAL NOT NULL,
        landed         INTEGER NOT NULL
    );
INSERT INTO "posts" VALUES(1,3,4.75720572471618652343e+00,1);
INSERT INTO "posts" VALUES(2,3,2.47370982170105,1);
INSERT INTO "posts" VALUES(3,3,1.26247382164001464843e+00,1);
INSERT INTO "posts" VALUES(4,1,2.40321397781372070312e-01,0);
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
INSERT INTO "records" VALUES(1,'obsidian','1 Schlüssel.md','2cdbf7be196e96ca7cbd5477271af51ee8ea24bb7adfb3b32de45ac0e7396f42','2cdbf7be196e96ca7cbd5477271af51ee8ea24bb7adfb3b32de45ac0e7396f42',50,NULL,'done',NULL,'verified',1,0,0,0,NULL,NULL,NULL,NULL,5.48269748687744140625e+00,1.79873374325059437756e+09,1.79873374678895521158e+09,NULL,1.79873375227168846128e+09);
INSERT INTO "records" VALUES(2,'obsidian','2 Server.md','8dceef23f92fcd0c97f148b2fbb3e90395227c493b39bc9f7cfba32490e81790','8dceef23f92fcd0c97f148b2fbb3e90395227c493b39bc9f7cfba32490e81790',24,NULL,'done',NULL,'verified',1,0,0,0,NULL,NULL,NULL,NULL,2.52988386154174804687e+00,1.79873374325059437756e+09,1.79873375232019567485e+09,NULL,1.79873375485010361671e+09);
INSERT INTO "records" VALUES(3,'obsidian','3 Lang.md','ba3ae8a6ee8bca532f8e2612984cda07a6258ac74841f356fca03c0f7cb006eb','ba3ae8a6ee8bca532f8e2612984cda07a6258ac74841f356fca03c0f7cb006eb',643,NULL,'retry_wait',NULL,'provider_limited',1,0,0,0,'quota_exhausted','The provider answered 402: Insufficient credits. (simulated)',429,'{"error":{"class":"quota_exhausted","message":"The provider answered 402: Insufficient credits. (simulated)","retryable":true,"scope":"global","retry_after":4.966,"cause":null},"provider_calls":1,"replayed_calls":0}',1.59400224685668945312e+00,1.79873374325059437756e+09,1.79873375488378882403e+09,1.79873376144382262232e+09,NULL);
INSERT INTO "records" VALUES(4,'obsidian','4 Später.md','101104a98569cf59d4e3600d4e097ec8d8e685d796400440c44cfd845b1f2fb4','101104a98569cf59d4e3600d4e097ec8d8e685d796400440c44cfd845b1f2fb4',23,NULL,'queued',NULL,NULL,0,0,0,0,NULL,NULL,NULL,NULL,NULL,1.79873374325059437756e+09,NULL,NULL,NULL);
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
INSERT INTO "runs" VALUES(1,1.79873374322222256659e+09,1.79873375648986339563e+09,'deferred','quota_exhausted: The provider answered 402: Insufficient credits. (simulated)',0,4,4,0,2,0);
CREATE INDEX records_by_path ON records (relative_path, source);
CREATE UNIQUE INDEX one_live_record_per_path ON records (source, relative_path)
        WHERE state NOT IN ('deleted', 'superseded');
CREATE INDEX parts_by_episode ON parts (episode_uuid);
CREATE INDEX events_by_record ON events (record_id, id);
COMMIT;
