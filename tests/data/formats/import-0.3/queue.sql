-- Written by release 0.3. Never edit it.
PRAGMA application_id = 1198672237;
PRAGMA user_version = 4;
BEGIN TRANSACTION;
CREATE TABLE documents (
        source        TEXT NOT NULL,
        group_id      TEXT NOT NULL,
        relative_path TEXT NOT NULL,
        import_key    TEXT,
        refusal       TEXT,
        PRIMARY KEY (source, group_id, relative_path)
    );
INSERT INTO "documents" VALUES('obsidian','notes','Edda.md','91c448922249b60a874ede2c188cee3dea94b36d1de54852512327787269596a 61c9ff609dbe960f vault',NULL);
INSERT INTO "documents" VALUES('obsidian','notes','Handbuch.md','ffc021aba94e9fffb5b1b70c86a91cdbdce2237b441221f1fb97024373c1d81d ace03fd4e2c31495 vault',NULL);
INSERT INTO "documents" VALUES('youtube','notes','downloads:aB3_dE6-gH9','78d5272ad18c8ac589b0b5e64b9a93826b8494fa476c7aff5b118507d11378a7 1b8691ddc65215f2 vault',NULL);
INSERT INTO "documents" VALUES('obsidian','notes','Server.md','7feadc0cf48fbca51cf5eba9e66c5d8ec9c3ac6b655d940d007b8a27fffe6d9b 6fcf54063499bfa5 vault',NULL);
INSERT INTO "documents" VALUES('obsidian','notes','Ergänzt.md','157e78020b8e5dcbe6b01d634ac6afcd29c06c9ad181363b8470ceb632e504c5 df776e54b76d03ac vault',NULL);
INSERT INTO "documents" VALUES('obsidian','notes','Später.md','b2831efeb3eb68b58a7103e7edaab74b61d02c7aae76cc98d61561b65c68a701 4e07408562bedb8b vault',NULL);
INSERT INTO "documents" VALUES('obsidian','notes','Reise.md','18cf239f536a7b8526656d6755ac2425df8bca9fce7b841fd29696c472ed6110 57361170b2b9df97 vault',NULL);
INSERT INTO "documents" VALUES('obsidian','notes','Schlüssel.md','70edd9c7f6b9d12be63311952c465d6b6f7b1d179ff4e3369c46abab4c3aac9e 9339c729b7aa8248 vault',NULL);
CREATE TABLE events (
        id        INTEGER PRIMARY KEY,
        record_id INTEGER NOT NULL REFERENCES records,
        at        REAL NOT NULL,
        event     TEXT NOT NULL,
        detail    TEXT NOT NULL
    );
INSERT INTO "events" VALUES(1,1,1.79870567572988629334e+09,'queued','');
INSERT INTO "events" VALUES(2,9,1.79870567572988629334e+09,'queued','');
INSERT INTO "events" VALUES(3,3,1.79870567572988629334e+09,'queued','');
INSERT INTO "events" VALUES(4,4,1.79870567572988629334e+09,'queued','');
INSERT INTO "events" VALUES(5,5,1.79870567572988629334e+09,'queued','');
INSERT INTO "events" VALUES(6,6,1.79870567572988629334e+09,'queued','');
INSERT INTO "events" VALUES(7,7,1.79870567572988629334e+09,'queued','');
INSERT INTO "events" VALUES(8,8,1.79870567572988629334e+09,'queued','');
INSERT INTO "events" VALUES(9,1,1.79870575451276969907e+09,'done','');
INSERT INTO "events" VALUES(10,8,1.79870575451348853109e+09,'done','');
INSERT INTO "events" VALUES(11,9,1.79870575451369738581e+09,'done','');
INSERT INTO "events" VALUES(12,3,1.79870575451394271856e+09,'done','');
INSERT INTO "events" VALUES(13,4,1.79870575451803088183e+09,'done','');
INSERT INTO "events" VALUES(14,5,1.79870575451820707323e+09,'done','');
INSERT INTO "events" VALUES(15,6,1.79870575451842308048e+09,'done','');
INSERT INTO "events" VALUES(16,7,1.79870575451855921745e+09,'done','');
INSERT INTO "events" VALUES(17,9,1.79870575949041223528e+09,'superseded','');
INSERT INTO "events" VALUES(18,9,1.79870575949041223528e+09,'queued','');
INSERT INTO "events" VALUES(19,6,1.79870575949041223528e+09,'renamed','from Rechner.md');
INSERT INTO "events" VALUES(20,4,1.79870575949041223528e+09,'deleted','missing or out of scope');
INSERT INTO "events" VALUES(21,9,1.79870582096792960163e+09,'done','');
INSERT INTO "events" VALUES(22,10,1.79870582650201106065e+09,'queued','');
INSERT INTO "events" VALUES(23,11,1.79870582650201106065e+09,'queued','');
INSERT INTO "events" VALUES(24,10,1.79870583424938416481e+09,'deferred','quota_exhausted: The provider answered 402: Insufficient credits. (simulated)');
INSERT INTO "events" VALUES(25,7,1.79870583483142185208e+09,'superseded','');
INSERT INTO "events" VALUES(26,12,1.79870583483142185208e+09,'queued','');
INSERT INTO "events" VALUES(27,3,1.79870583890945816033e+09,'forgotten','');
CREATE TABLE memos (name TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "memos" VALUES('opt_out_rules','"((''private'', ''privat''), (''.md'',), ''None'')"');
INSERT INTO "memos" VALUES('opt_outs','[]');
INSERT INTO "memos" VALUES('videos','["aB3_dE6-gH9"]');
INSERT INTO "memos" VALUES('batches','true');
INSERT INTO "memos" VALUES('vault_id','"c92704abe87f7a5a5528229eb0e54cc7"');
INSERT INTO "memos" VALUES('last_source','"obsidian"');
INSERT INTO "memos" VALUES('edits_sent_at','1798705820.934553');
INSERT INTO "memos" VALUES('interrupted','{"record_ids": [10], "outages": 0, "probes": 0, "probe_landed": false}');
INSERT INTO "memos" VALUES('last_scan','{"scanned": 10, "allowed": 9, "excluded": 1, "reasons": {"denylist": 1, "not-allowlisted": 0, "content": 0}, "read_errors": 0, "several_rules": 0, "dated_by_mtime": 3, "sources": {"obsidian": {"scanned": 9, "allowed": 8, "excluded": 1, "reasons": {"denylist": 1, "not-allowlisted": 0, "content": 0}, "read_errors": 0, "several_rules": 0, "dated_by_mtime": 2}, "youtube": {"scanned": 1, "allowed": 1, "excluded": 0, "reasons": {"denylist": 0, "not-allowlisted": 0, "content": 0}, "read_errors": 0, "several_rules": 0, "dated_by_mtime": 1}}, "changes": {"superseded": 1, "queued": 1}, "unreadable": {}, "held_back": {}, "outages": [], "warnings": [], "at": 1798705834.8314219}');
INSERT INTO "memos" VALUES('limits','{"calls": 10000, "window_seconds": 60.0, "calls_per_day": null, "calls_left_today": null, "providers": []}');
INSERT INTO "memos" VALUES('must_compact','null');
INSERT INTO "memos" VALUES('forgetting','[{"id": 3, "removal": {"episode_uuids": ["f9bff50f-d797-4be6-8ccd-c8952887bcd3"], "versions": [{"import_key": "b6bc086efa8d1d22c4ea5d86a15d163277fb612c5aedbd1bdbb718ead47f8c5d", "group_id": "notes"}], "shared_uuids": [], "addresses": [{"source": "obsidian", "group_id": "notes", "relative_path": "Geheim.md"}]}}]');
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
        text           TEXT NOT NULL, may_land INTEGER NOT NULL DEFAULT 0, byline TEXT NOT NULL DEFAULT '', known_chars INTEGER NOT NULL DEFAULT 0, quoted INTEGER NOT NULL DEFAULT 0, replaced INTEGER NOT NULL DEFAULT 0, told TEXT, dormant INTEGER DEFAULT 0,
        PRIMARY KEY (record_id, position)
    );
INSERT INTO "parts" VALUES(1,0,'1/1','91c448922249b60a874ede2c188cee3dea94b36d1de54852512327787269596a','notes',1,0,'4fbfdac3-d7dc-4f08-a1c7-b4484276a92b',0,'Edda','2024-03-09T16:00:00+00:00','path=Edda.md content_hash=ce0bf9db6b5e84c1c29f9ce7a41bb72b846912f0fdedcde723fdcc5150d84b18','# Edda',0,'',0,1,0,NULL,0);
INSERT INTO "parts" VALUES(8,0,'1/1','78d5272ad18c8ac589b0b5e64b9a93826b8494fa476c7aff5b118507d11378a7','notes',1,0,'6dc2a500-c8d0-4af9-98df-d65537ff3227',0,'YouTube video aB3_dE6-gH9','2024-03-09T16:00:00+00:00','path=downloads%3AaB3_dE6-gH9 content_hash=d6052373b8e61289992e398f3188c0245bf8f407668ea65fa5b7e2d5feaedbd4 youtube_id=aB3_dE6-gH9','Hier spricht Berta aus Husum.
Berta misst Böen mit dem Anemometer.',0,'Speaker: the speaker of YouTube video aB3_dE6-gH9',0,1,0,NULL,0);
INSERT INTO "parts" VALUES(5,0,'1/3','ffc021aba94e9fffb5b1b70c86a91cdbdce2237b441221f1fb97024373c1d81d','notes',1,0,'4f6f6f43-3bcb-4815-9966-eb4e5cfc5344',0,'Handbuch','2024-03-02T00:00:00+00:00','path=Handbuch.md content_hash=3c5d86dab4963e0f2fc266473f3497da3d1a8d40593b90da0e5b4b78aea3466a','# Handbuch

## Hosts

Vera betreut Borealis.

| Host     | Speicher | Ort    |
|----------|----------|--------|
| Borealis | 16 GB    | Graz   |
| Castor   | 64 GB    | Linz   |

## Quellen

Wim empfiehlt das [Kompendium](https://example.org/kompendium?seite=2) und [[Rechner|den Rechner]].

![Plan](https://example.org/plan.png)

- Xenia prüft **Pollux**.',0,'',0,1,0,NULL,0);
INSERT INTO "parts" VALUES(5,1,'2/3','ffc021aba94e9fffb5b1b70c86a91cdbdce2237b441221f1fb97024373c1d81d','notes',1,0,'4f1cd410-031f-4ef2-8319-b913a9d3187f',0,'Handbuch','2024-03-02T00:00:00+00:00','path=Handbuch.md content_hash=3c5d86dab4963e0f2fc266473f3497da3d1a8d40593b90da0e5b4b78aea3466a','- Yusuf liest <https://example.org/yusuf>.

und so geht der text weiter, und so geht der text weiter, und so geht der text weiter, und so geht der text weiter, und so geht der text weiter, und so geht der text weiter, und so geht der text weiter, und so geht der text weiter, und weiter.',0,'',0,1,0,NULL,0);
INSERT INTO "parts" VALUES(5,2,'3/3','ffc021aba94e9fffb5b1b70c86a91cdbdce2237b441221f1fb97024373c1d81d','notes',1,0,'70b07e15-3842-43c5-8dbf-e6cb853c6c44',0,'Handbuch','2024-03-02T00:00:00+00:00','path=Handbuch.md content_hash=3c5d86dab4963e0f2fc266473f3497da3d1a8d40593b90da0e5b4b78aea3466a','## Schluss

Zora besucht Triest.

und so geht der text weiter, und so geht der text weiter, und so geht der text weiter, und so geht der text weiter, und so geht der text weiter, und so geht der text weiter, und so geht der text weiter, und so geht der text weiter, und weiter.',0,'',0,1,0,NULL,0);
INSERT INTO "parts" VALUES(6,0,'1/1','ba55e933836e35aec176dd120a0fb3de7dfe98dc62c3fd6042a1f824ba882ac7','notes',1,0,'cd48a652-3ce8-4117-af70-cc80c745f28e',0,'Rechner','2024-03-09T16:00:00+00:00','path=Rechner.md content_hash=c9eb8059c0fc33b17aa3149f7e2c2e53754543454226cc10fbea87f6c0149da8','Atlas läuft bei Hetzner.',0,'',0,1,0,NULL,0);
INSERT INTO "parts" VALUES(4,0,'1/1','b0ccf2b01340c646f4355103613568af9a6b879c3931e0ffa869c30c0fabfff3','notes',1,0,'651ea671-a3fb-4bc1-8759-e4b9c083b60a',0,'Gelöscht','2024-03-02T00:00:00+00:00','path=Gel%C3%B6scht.md content_hash=6eb76fae505a434464825231b57ac7ed68613bf01390b383310c4f8817f6f588','Udo segelt nach Malmö.',0,'',0,1,0,'6eb76fae505a434464825231b57ac7ed68613bf01390b383310c4f8817f6f588',1);
INSERT INTO "parts" VALUES(9,0,'1/1','157e78020b8e5dcbe6b01d634ac6afcd29c06c9ad181363b8470ceb632e504c5','notes',1,0,'a9c14ee2-278d-49f2-8c77-433df5dd951e',0,'Ergänzt','2024-03-02T00:00:00+00:00','path=Erg%C3%A4nzt.md content_hash=680dd92dba11055cb8c10335f67f2fbaf89ea1b2a23fa3852d7aa46cc3b37e51 replaces=c7627b9fe4b8628faa83865d69ecfc3d7bfeee7e6250956d49ad424cfe51d3e8 edited=2025-02-19T21%3A20%3A00%2B00%3A00','Nora wohnt in Kiel.

Nora arbeitet bei Geomar.',0,'',0,1,0,'680dd92dba11055cb8c10335f67f2fbaf89ea1b2a23fa3852d7aa46cc3b37e51',0);
INSERT INTO "parts" VALUES(10,0,'1/3','18cf239f536a7b8526656d6755ac2425df8bca9fce7b841fd29696c472ed6110','notes',1,0,'c0ea63b7-a939-4905-8a74-5bb27134e8a1',0,'Reise','2024-03-02T00:00:00+00:00','path=Reise.md content_hash=8b868d7b5fb6d25e2b7199a1da3269ad6da5b5364ae2828d0434f73c35772ba1','## Teil 1

Ida trifft Ulf.

und so geht der text weiter, und so geht der text weiter, und so geht der text weiter, und so geht der text weiter, und so geht der text weiter, und so geht der text weiter, und so geht der text weiter, und so geht der text weiter, und weiter.',0,'',0,1,0,NULL,0);
INSERT INTO "parts" VALUES(10,1,'2/3','18cf239f536a7b8526656d6755ac2425df8bca9fce7b841fd29696c472ed6110','notes',1,0,NULL,0,'Reise','2024-03-02T00:00:00+00:00','path=Reise.md content_hash=8b868d7b5fb6d25e2b7199a1da3269ad6da5b5364ae2828d0434f73c35772ba1','## Teil 2

Jan trifft Uta.

und so geht der text weiter, und so geht der text weiter, und so geht der text weiter, und so geht der text weiter, und so geht der text weiter, und so geht der text weiter, und so geht der text weiter, und so geht der text weiter, und weiter.',0,'',0,0,0,NULL,0);
INSERT INTO "parts" VALUES(10,2,'3/3','18cf239f536a7b8526656d6755ac2425df8bca9fce7b841fd29696c472ed6110','notes',0,0,NULL,0,'Reise','2024-03-02T00:00:00+00:00','path=Reise.md content_hash=8b868d7b5fb6d25e2b7199a1da3269ad6da5b5364ae2828d0434f73c35772ba1','## Teil 3

Kim trifft Eva.

und so geht der text weiter, und so geht der text weiter, und so geht der text weiter, und so geht der text weiter, und so geht der text weiter, und so geht der text weiter, und so geht der text weiter, und so geht der text weiter, und weiter.',0,'',0,0,0,NULL,0);
INSERT INTO "parts" VALUES(7,0,'1/1','33772368982631040cdc9d8a15ca7da7138e1537f3278f0650f4d6c74e132eb6','notes',1,0,'0057020a-a59a-439a-ad55-15246b858abe',0,'','2024-03-02T00:00:00+00:00','path=Schl%C3%BCssel.md content_hash=2143344fd91f12477472391c9f6e75c4df428381eb65080c44122da66d48bac0','Piet kennt Zaunkoenig.
## Garten
Ole pflanzt Quitten.',0,'',0,1,1,'8865468b1bd0e61035cd13d4d50a1efb82c757f819d5d53c4c5ce6bbdfab6a59',0);
CREATE TABLE posts (
        id             INTEGER PRIMARY KEY,
        provider_calls INTEGER NOT NULL,
        duration_s     REAL NOT NULL,
        landed         INTEGER NOT NULL
    , provider_tokens INTEGER NOT NULL DEFAULT 0, chars INTEGER NOT NULL DEFAULT 0, batches INTEGER NOT NULL DEFAULT 0);
INSERT INTO "posts" VALUES(1,2,4.35271804332733154314e+01,10,3728,1325,1);
INSERT INTO "posts" VALUES(2,2,2.85910265445709228515e+01,1,1924,57,1);
INSERT INTO "posts" VALUES(3,1,5.00597238540649414062e+00,1,1331,280,1);
INSERT INTO "posts" VALUES(4,1,4.71144199371337890625e-01,0,0,0,1);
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
    , wasted_calls INTEGER NOT NULL DEFAULT 0, failing_since REAL, singly INTEGER NOT NULL DEFAULT 0, opted_out INTEGER NOT NULL DEFAULT 0, note INTEGER NOT NULL DEFAULT 0, refresh TEXT);
INSERT INTO "records" VALUES(1,'obsidian','Edda.md','ce0bf9db6b5e84c1c29f9ce7a41bb72b846912f0fdedcde723fdcc5150d84b18','ce0bf9db6b5e84c1c29f9ce7a41bb72b846912f0fdedcde723fdcc5150d84b18',6,NULL,'done',NULL,'verified',1,0,0,0,NULL,NULL,NULL,NULL,4.68387308120727539071e+01,1.79870567572945737845e+09,1.79870570767403888698e+09,NULL,1.79870575451276969907e+09,0,NULL,0,0,1,NULL);
INSERT INTO "records" VALUES(3,'obsidian','Geheim.md','07d7846825191a1e1f44361036ba377f22da6f12ff47ef8c29706ac99408e8e7','07d7846825191a1e1f44361036ba377f22da6f12ff47ef8c29706ac99408e8e7',24,NULL,'deleted','queued',NULL,0,1,0,0,NULL,NULL,NULL,NULL,4.4508863687515258789e+01,1.79870567572945737845e+09,1.798705710005079031e+09,NULL,NULL,0,NULL,0,0,3,NULL);
INSERT INTO "records" VALUES(4,'obsidian','Gelöscht.md','6eb76fae505a434464825231b57ac7ed68613bf01390b383310c4f8817f6f588','6eb76fae505a434464825231b57ac7ed68613bf01390b383310c4f8817f6f588',22,NULL,'deleted','done','verified',1,0,0,0,NULL,NULL,NULL,NULL,4.42148411273956298828e+01,1.79870567572945737845e+09,1.79870571030318975448e+09,NULL,1.79870575451803088183e+09,0,NULL,0,0,4,NULL);
INSERT INTO "records" VALUES(5,'obsidian','Handbuch.md','3c5d86dab4963e0f2fc266473f3497da3d1a8d40593b90da0e5b4b78aea3466a','3c5d86dab4963e0f2fc266473f3497da3d1a8d40593b90da0e5b4b78aea3466a',923,NULL,'done',NULL,'verified',1,0,0,0,NULL,NULL,NULL,NULL,4.40905539989471435564e+01,1.79870567572945737845e+09,1.79870571042765307421e+09,NULL,1.79870575451820707323e+09,0,NULL,0,0,5,NULL);
INSERT INTO "records" VALUES(6,'obsidian','Server.md','c9eb8059c0fc33b17aa3149f7e2c2e53754543454226cc10fbea87f6c0149da8','c9eb8059c0fc33b17aa3149f7e2c2e53754543454226cc10fbea87f6c0149da8',24,NULL,'done',NULL,'verified',1,0,0,0,NULL,NULL,NULL,NULL,4.38972291946411132803e+01,1.79870567572945737845e+09,1.79870571062119388575e+09,NULL,1.79870575451842308048e+09,0,NULL,0,0,6,NULL);
INSERT INTO "records" VALUES(7,'obsidian','Schlüssel.md','','',81,NULL,'superseded','done','verified',1,0,0,0,NULL,NULL,NULL,NULL,4.37390902042388916024e+01,1.79870567572945737845e+09,1.79870571077946901326e+09,NULL,1.79870575451855921745e+09,0,NULL,0,0,7,NULL);
INSERT INTO "records" VALUES(8,'youtube','downloads:aB3_dE6-gH9','d6052373b8e61289992e398f3188c0245bf8f407668ea65fa5b7e2d5feaedbd4','d6052373b8e61289992e398f3188c0245bf8f407668ea65fa5b7e2d5feaedbd4',66,'aB3_dE6-gH9','done',NULL,'verified',1,0,0,0,NULL,NULL,NULL,NULL,4.485195159912109375e+01,1.79870567572980093956e+09,1.79870570966153693203e+09,NULL,1.79870575451348853109e+09,0,NULL,0,0,8,NULL);
INSERT INTO "records" VALUES(9,'obsidian','Ergänzt.md','680dd92dba11055cb8c10335f67f2fbaf89ea1b2a23fa3852d7aa46cc3b37e51','680dd92dba11055cb8c10335f67f2fbaf89ea1b2a23fa3852d7aa46cc3b37e51',46,NULL,'done',NULL,'verified',1,0,0,0,NULL,NULL,NULL,NULL,2.88179337978363037109e+01,1.79870575948118352894e+09,1.7987057921499958038e+09,NULL,1.79870582096792960163e+09,0,NULL,0,0,2,NULL);
INSERT INTO "records" VALUES(10,'obsidian','Reise.md','8b868d7b5fb6d25e2b7199a1da3269ad6da5b5364ae2828d0434f73c35772ba1','8b868d7b5fb6d25e2b7199a1da3269ad6da5b5364ae2828d0434f73c35772ba1',817,NULL,'retry_wait',NULL,'provider_limited',1,0,0,0,'quota_exhausted','The provider answered 402: Insufficient credits. (simulated)',429,'{"error":{"class":"quota_exhausted","message":"The provider answered 402: Insufficient credits. (simulated)","retryable":true,"scope":"global","retry_after":299.955,"cause":null},"provider_calls":1,"replayed_calls":0,"provider_tokens":0}',5.71615695953369140625e-01,1.79870582648033618925e+09,1.79870583367776846889e+09,1.79870613420438408853e+09,NULL,0,NULL,0,0,10,NULL);
INSERT INTO "records" VALUES(11,'obsidian','Später.md','101104a98569cf59d4e3600d4e097ec8d8e685d796400440c44cfd845b1f2fb4','101104a98569cf59d4e3600d4e097ec8d8e685d796400440c44cfd845b1f2fb4',23,NULL,'queued',NULL,NULL,0,0,0,0,NULL,NULL,NULL,NULL,NULL,1.79870582648033618925e+09,NULL,NULL,NULL,0,NULL,0,0,11,NULL);
INSERT INTO "records" VALUES(12,'obsidian','Schlüssel.md','8865468b1bd0e61035cd13d4d50a1efb82c757f819d5d53c4c5ce6bbdfab6a59','8865468b1bd0e61035cd13d4d50a1efb82c757f819d5d53c4c5ce6bbdfab6a59',81,NULL,'queued',NULL,NULL,0,0,0,0,NULL,NULL,NULL,NULL,NULL,1.79870583483039784425e+09,NULL,1.79871122093455290801e+09,NULL,0,NULL,0,0,7,NULL);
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
INSERT INTO "runs" VALUES(1,1.79870567548419857026e+09,1.79870575929108333585e+09,'finished',NULL,0,9,8,1,8,0);
INSERT INTO "runs" VALUES(2,1.79870575944248533252e+09,1.79870582627099013326e+09,'finished',NULL,0,8,7,1,1,0);
INSERT INTO "runs" VALUES(3,1.79870582642552423479e+09,1.79870583462504625318e+09,'deferred',NULL,0,10,9,1,0,0);
INSERT INTO "runs" VALUES(4,1.79870583476585745811e+09,1.79870583856263494492e+09,'deferred',NULL,0,10,9,1,0,0);
CREATE INDEX records_by_path ON records (relative_path, source);
CREATE INDEX parts_by_episode ON parts (episode_uuid);
CREATE INDEX events_by_record ON events (record_id, id);
CREATE INDEX records_by_note ON records (note);
CREATE UNIQUE INDEX one_live_record_per_note ON records (note)
        WHERE state NOT IN ('deleted', 'superseded');
CREATE INDEX parts_by_key ON parts (import_key, label);
CREATE INDEX parts_replaced ON parts (record_id) WHERE replaced;
COMMIT;
