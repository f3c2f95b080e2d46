-- A queue in format 5. Never edit it: add one per new format.
PRAGMA application_id = 1198672237;
PRAGMA user_version = 5;
BEGIN TRANSACTION;
CREATE TABLE episodes (
        record_id  INTEGER NOT NULL REFERENCES records,
        import_key TEXT NOT NULL,
        label      TEXT NOT NULL,
        group_id   TEXT NOT NULL,
        uuid       TEXT,
        degraded   INTEGER NOT NULL
    );
INSERT INTO "episodes" VALUES(1,'e7d4fb693a34ef0f48976a918fef071cfe2ac8ac124debb963f9c30328b2c721','1/1','notes','a3fbef46-353a-44cd-8068-df4fe454560a',0);
INSERT INTO "episodes" VALUES(2,'b7ab6118a956f0d929b23137983655143992b7f32ae400cf93a137ef86e002ba','1/1','notes','42fc7d3f-2f1d-457c-8390-be577cdd69a8',0);
INSERT INTO "episodes" VALUES(3,'99e17e9a614aab86866994731662893199810f0980f6c094428f2f994a585f4d','1/1','notes',NULL,0);
INSERT INTO "episodes" VALUES(4,'f1899940d8c6a1c72365f56b8736ae037ed146691965d6a45591d65268ba012d','1/2','notes','3a8bf9b3-65ff-4295-a870-0f77aa146bd6',0);
INSERT INTO "episodes" VALUES(4,'f1899940d8c6a1c72365f56b8736ae037ed146691965d6a45591d65268ba012d','2/2','notes',NULL,0);
CREATE TABLE events (
        id        INTEGER PRIMARY KEY,
        record_id INTEGER NOT NULL REFERENCES records,
        at        REAL NOT NULL,
        event     TEXT NOT NULL,
        detail    TEXT NOT NULL
    );
INSERT INTO "events" VALUES(1,1,1.79821864883703780172e+09,'queued','');
INSERT INTO "events" VALUES(2,2,1.79821864883703780172e+09,'queued','');
INSERT INTO "events" VALUES(3,3,1.79821864883703780172e+09,'queued','');
INSERT INTO "events" VALUES(4,4,1.79821864883703780172e+09,'queued','');
INSERT INTO "events" VALUES(5,5,1.79821864883703780172e+09,'queued','');
INSERT INTO "events" VALUES(6,1,1.79821865390760660171e+09,'done','');
INSERT INTO "events" VALUES(7,2,1.79821865409438085559e+09,'done','');
INSERT INTO "events" VALUES(8,3,1.79821865423930811879e+09,'failed','graphiti_error: Graphiti answered 500: {}');
INSERT INTO "events" VALUES(9,4,1.79821865461090731616e+09,'deferred','rate_limited: The provider answered 429: Refused.');
INSERT INTO "events" VALUES(10,1,1.79821865462691140172e+09,'deleted','missing or out of scope');
CREATE TABLE files (
        source TEXT NOT NULL,
        path   TEXT NOT NULL,
        stamp  TEXT NOT NULL,
        value  TEXT NOT NULL,
        PRIMARY KEY (source, path)
    ) WITHOUT ROWID;
CREATE TABLE memos (name TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "memos" VALUES('videos','[]');
INSERT INTO "memos" VALUES('last_source','"obsidian"');
INSERT INTO "memos" VALUES('interrupted','{"record_ids":[4],"outages":0}');
INSERT INTO "memos" VALUES('last_scan','{"scanned": 5, "allowed": 4, "excluded": 1, "reasons": {"denylist": 1, "not-allowlisted": 0, "content": 0}, "read_errors": 0, "several_rules": 0, "sources": {"obsidian": {"scanned": 5, "allowed": 4, "excluded": 1, "reasons": {"denylist": 1, "not-allowlisted": 0, "content": 0}, "read_errors": 0, "several_rules": 0}, "youtube": {"scanned": 0, "allowed": 0, "excluded": 0, "reasons": {"denylist": 0, "not-allowlisted": 0, "content": 0}, "read_errors": 0, "several_rules": 0}}, "changes": {"deleted": 1}, "unreadable": {}, "held_back": {}, "outages": [], "warnings": [], "at": 1798218654.6269114}');
INSERT INTO "memos" VALUES('vault_id','"0123456789abcdef0123456789abcdef"');
INSERT INTO "memos" VALUES('stale_documents','[]');
CREATE TABLE phrases (record_id INTEGER PRIMARY KEY REFERENCES records, hashes BLOB NOT NULL);
INSERT INTO "phrases" VALUES(1,X'89851C0AB129AD0BE3003311DF928529E5CAB62BC066BF4E1FBF2273226FD7772719AA7C0B78A4929F9770931C04159896A5379821D4E09C268C57A59BB478B3ED7494C546DF97DFF6F6F7E29D48A3E5');
INSERT INTO "phrases" VALUES(2,X'B129AD0BE300331155D2D51CE5CAB62BE55A2F2D088E2C4B1FBF2273226FD7772719AA7C0B78A4929F9770931C04159896A5379821D4E09C268C57A5ED7494C546DF97DFF6F6F7E29D48A3E502D6D3E7');
INSERT INTO "phrases" VALUES(3,X'B129AD0BE3003311E5CAB62B3B85085970D9FE621FBF2273226FD7772719AA7C0B78A4929F9770931C04159896A5379821D4E09C268C57A5DC60D5A77C9DA3B5ED7494C546DF97DFF6F6F7E29D48A3E5');
INSERT INTO "phrases" VALUES(4,X'B129AD0BA8EDC00CE3003311365077178679172AE5CAB62B4A20A85E48C9FC5E7545BE5F5603B76D1FBF2273226FD777651FC97A2719AA7C58CF3C7E66A4FE910B78A4929F97709312BCC9951C04159896A5379821D4E09C3CCC7CA4268C57A554178FC17735D9C3ED7494C52556F8CF46DF97DF5E0B5DE0848CCEE2F6F6F7E29D48A3E527A9BAEF');
CREATE TABLE posts (
        id             INTEGER PRIMARY KEY,
        provider_calls INTEGER NOT NULL,
        duration_s     REAL NOT NULL,
        landed         INTEGER NOT NULL
    , provider_tokens INTEGER NOT NULL DEFAULT 0, chars INTEGER NOT NULL DEFAULT 0, batches INTEGER NOT NULL DEFAULT 0);
INSERT INTO "posts" VALUES(1,1,8.26640605926513671875e-01,1,0,0,0);
INSERT INTO "posts" VALUES(2,1,1.02990865707397460937e-01,1,0,0,0);
INSERT INTO "posts" VALUES(3,1,1.75684213638305664062e-01,1,0,0,0);
INSERT INTO "posts" VALUES(4,1,1.02727413177490234375e-01,0,0,0,0);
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
        was_sent          INTEGER NOT NULL,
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
    , wasted_calls INTEGER NOT NULL DEFAULT 0, failing_since REAL, singly INTEGER NOT NULL DEFAULT 0, opted_out INTEGER NOT NULL DEFAULT 0, refresh TEXT, key TEXT NOT NULL DEFAULT '', must_forget INTEGER NOT NULL DEFAULT 0, synced TEXT NOT NULL DEFAULT '', synced_path TEXT, synced_group TEXT, proof_hash TEXT NOT NULL DEFAULT '', unread_chars INTEGER, refusal TEXT, local TEXT);
INSERT INTO "records" VALUES(1,'obsidian','deleted.md','72ebe2974f53dc36ccb19d6e55889756344ca29ebfce4d063a3af2baef007e08','72ebe2974f53dc36ccb19d6e55889756344ca29ebfce4d063a3af2baef007e08',174,NULL,'deleted','done','verified',1,0,0,0,NULL,NULL,NULL,NULL,1.56345319747924804687e+00,1.79821864883695411684e+09,1.79821865234406280511e+09,NULL,1.79821865390755939481e+09,0,NULL,0,1,NULL,'43d53b79176b0ad821edfa25cd43c961',0,'','deleted.md','notes','72ebe2974f53dc36ccb19d6e55889756344ca29ebfce4d063a3af2baef007e08',NULL,NULL,NULL);
INSERT INTO "records" VALUES(2,'obsidian','done.md','570b7143c85a2f42a99b99729b447e12a75944db42e356fddfcd6eaf8a073391','570b7143c85a2f42a99b99729b447e12a75944db42e356fddfcd6eaf8a073391',189,NULL,'done',NULL,'verified',1,0,0,0,NULL,NULL,NULL,NULL,1.772518157958984375e-01,1.79821864883695411684e+09,1.79821865391704249379e+09,NULL,1.79821865409433507914e+09,0,NULL,0,0,NULL,'6429b7e946b6c4e3f7d6e5f6736977ce',0,'','done.md','notes','570b7143c85a2f42a99b99729b447e12a75944db42e356fddfcd6eaf8a073391',NULL,NULL,NULL);
INSERT INTO "records" VALUES(3,'obsidian','failed.md','09ba1a42088897771a042c9d5d733432923a92ed894939cff5dc2c2144a1688e','09ba1a42088897771a042c9d5d733432923a92ed894939cff5dc2c2144a1688e',189,NULL,'retry_wait',NULL,'preflight',1,0,1,0,'graphiti_error','Graphiti answered 500: {}',502,'{"error":{"class":"graphiti_error","message":"Graphiti answered 500: {}","retryable":true,"scope":"record","retry_after":null,"cause":null},"provider_calls":0,"replayed_calls":0}',1.36639356613159179687e-01,1.79821864883695411684e+09,1.79821865410255050661e+09,1.79821871423923182486e+09,NULL,0,NULL,0,0,NULL,'055ad816e04142d0d5b255c879aa740f',0,'','failed.md','notes','09ba1a42088897771a042c9d5d733432923a92ed894939cff5dc2c2144a1688e',NULL,NULL,NULL);
INSERT INTO "records" VALUES(4,'obsidian','half.md','1632b5a9021fdf1a4a6433927ff1e094e39115eb6cef784575bdcce9a79de4ac','1632b5a9021fdf1a4a6433927ff1e094e39115eb6cef784575bdcce9a79de4ac',620,NULL,'retry_wait',NULL,'provider_limited',1,0,0,0,'rate_limited','The provider answered 429: Refused.',429,'{"error":{"class":"rate_limited","message":"The provider answered 429: Refused.","retryable":true,"scope":"global","retry_after":49.963,"cause":null},"provider_calls":1,"replayed_calls":0}',3.67566585540771484375e-01,1.79821864883695411684e+09,1.79821865424322557443e+09,1.79821870457384443281e+09,NULL,0,NULL,0,0,NULL,'dacd3e25f8902e822ee995bad2e17a09',0,'','half.md','notes','1632b5a9021fdf1a4a6433927ff1e094e39115eb6cef784575bdcce9a79de4ac',NULL,NULL,NULL);
INSERT INTO "records" VALUES(5,'obsidian','queued.md','a13232c347296f1329ee0e32216650e1cd3326648fdb44d6a88fc7bb75e3f70e','a13232c347296f1329ee0e32216650e1cd3326648fdb44d6a88fc7bb75e3f70e',184,NULL,'queued',NULL,NULL,0,0,0,0,NULL,NULL,NULL,NULL,NULL,1.79821864883695411684e+09,NULL,NULL,NULL,0,NULL,0,0,NULL,'7b04ac6b151a3ff81dd13b3e95c926a4',0,'','queued.md','notes','',NULL,NULL,NULL);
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
INSERT INTO "runs" VALUES(1,1.79821864835293745996e+09,1.79821865461460709571e+09,'deferred','rate_limited: The provider answered 429: Refused.',0,6,5,1,2,1);
CREATE INDEX records_by_path ON records (relative_path, source);
CREATE INDEX events_by_record ON events (record_id, id);
CREATE INDEX episodes_by_record ON episodes (record_id);
CREATE UNIQUE INDEX records_by_key ON records (key) WHERE state != 'superseded'
    ;
COMMIT;
