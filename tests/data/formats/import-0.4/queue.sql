-- Written by release 0.4. Never edit it.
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
INSERT INTO "episodes" VALUES(8,'78d5272ad18c8ac589b0b5e64b9a93826b8494fa476c7aff5b118507d11378a7','1/1','notes','f2904523-0acd-4635-afc1-72b5248a4451',0);
INSERT INTO "episodes" VALUES(3,'b6bc086efa8d1d22c4ea5d86a15d163277fb612c5aedbd1bdbb718ead47f8c5d','1/1','notes','dd29c56a-144b-4026-b2e9-cc274e9b1fd9',0);
INSERT INTO "episodes" VALUES(4,'b0ccf2b01340c646f4355103613568af9a6b879c3931e0ffa869c30c0fabfff3','1/1','notes','261878b2-2378-4242-a8b7-c54742348d92',0);
INSERT INTO "episodes" VALUES(5,'ffc021aba94e9fffb5b1b70c86a91cdbdce2237b441221f1fb97024373c1d81d','1/3','notes','bd2f1202-865c-449b-8e96-17f20746e012',0);
INSERT INTO "episodes" VALUES(5,'ffc021aba94e9fffb5b1b70c86a91cdbdce2237b441221f1fb97024373c1d81d','2/3','notes','b7a7fc2f-af1c-40e5-9020-81652857d076',0);
INSERT INTO "episodes" VALUES(5,'ffc021aba94e9fffb5b1b70c86a91cdbdce2237b441221f1fb97024373c1d81d','3/3','notes','72b7d755-eab6-4825-ad0c-ef9f92600e54',0);
INSERT INTO "episodes" VALUES(6,'ba55e933836e35aec176dd120a0fb3de7dfe98dc62c3fd6042a1f824ba882ac7','1/1','notes','453d1fd8-29d3-4803-bacf-89c3db2a8d0a',0);
INSERT INTO "episodes" VALUES(2,'157e78020b8e5dcbe6b01d634ac6afcd29c06c9ad181363b8470ceb632e504c5','1/1','notes','418be1d8-8ba6-4903-8aed-ddc594d35c30',0);
INSERT INTO "episodes" VALUES(10,'b2831efeb3eb68b58a7103e7edaab74b61d02c7aae76cc98d61561b65c68a701','1/1','notes',NULL,0);
INSERT INTO "episodes" VALUES(9,'18cf239f536a7b8526656d6755ac2425df8bca9fce7b841fd29696c472ed6110','1/3','notes','5ca96353-b096-4b53-a3ba-e324d2fb6325',0);
INSERT INTO "episodes" VALUES(9,'18cf239f536a7b8526656d6755ac2425df8bca9fce7b841fd29696c472ed6110','2/3','notes',NULL,0);
INSERT INTO "episodes" VALUES(9,'18cf239f536a7b8526656d6755ac2425df8bca9fce7b841fd29696c472ed6110','3/3','notes',NULL,0);
INSERT INTO "episodes" VALUES(7,'33772368982631040cdc9d8a15ca7da7138e1537f3278f0650f4d6c74e132eb6','1/1','notes','79c80d47-5d1d-4383-903a-d50d668fde70',0);
INSERT INTO "episodes" VALUES(7,'70edd9c7f6b9d12be63311952c465d6b6f7b1d179ff4e3369c46abab4c3aac9e','1/1','notes',NULL,0);
CREATE TABLE events (
        id        INTEGER PRIMARY KEY,
        record_id INTEGER NOT NULL REFERENCES records,
        at        REAL NOT NULL,
        event     TEXT NOT NULL,
        detail    TEXT NOT NULL
    );
INSERT INTO "events" VALUES(1,1,1.7987111662325186729e+09,'queued','');
INSERT INTO "events" VALUES(2,2,1.7987111662325186729e+09,'queued','');
INSERT INTO "events" VALUES(3,3,1.7987111662325186729e+09,'queued','');
INSERT INTO "events" VALUES(4,4,1.7987111662325186729e+09,'queued','');
INSERT INTO "events" VALUES(5,5,1.7987111662325186729e+09,'queued','');
INSERT INTO "events" VALUES(6,6,1.7987111662325186729e+09,'queued','');
INSERT INTO "events" VALUES(7,7,1.7987111662325186729e+09,'queued','');
INSERT INTO "events" VALUES(8,8,1.7987111662325186729e+09,'queued','');
INSERT INTO "events" VALUES(9,1,1.79871116646578383443e+09,'done','');
INSERT INTO "events" VALUES(10,2,1.79871117086168622965e+09,'done','');
INSERT INTO "events" VALUES(11,8,1.79871117086208081245e+09,'done','');
INSERT INTO "events" VALUES(12,3,1.79871117086986732477e+09,'done','');
INSERT INTO "events" VALUES(13,4,1.79871117087189507483e+09,'done','');
INSERT INTO "events" VALUES(14,5,1.79871117087225413323e+09,'done','');
INSERT INTO "events" VALUES(15,6,1.79871117087246608738e+09,'done','');
INSERT INTO "events" VALUES(16,7,1.79871117087266135219e+09,'done','');
INSERT INTO "events" VALUES(17,2,1.79871117095631337162e+09,'edited','queued with the new text');
INSERT INTO "events" VALUES(18,6,1.79871117095631337162e+09,'renamed','from Rechner.md');
INSERT INTO "events" VALUES(19,4,1.79871117095631337162e+09,'deleted','missing or out of scope');
INSERT INTO "events" VALUES(20,2,1.79871117443462252621e+09,'done','');
INSERT INTO "events" VALUES(21,9,1.79871117461501288416e+09,'queued','');
INSERT INTO "events" VALUES(22,10,1.79871117461501288416e+09,'queued','');
INSERT INTO "events" VALUES(23,9,1.79871117584888362888e+09,'deferred','quota_exhausted: The provider answered 402: Insufficient credits. (simulated)');
INSERT INTO "events" VALUES(24,7,1.79871117593671727176e+09,'edited','queued with the new text');
INSERT INTO "events" VALUES(25,3,1.7987111767658045292e+09,'forgotten','');
CREATE TABLE files (
        source TEXT NOT NULL,
        path   TEXT NOT NULL,
        stamp  TEXT NOT NULL,
        value  TEXT NOT NULL,
        PRIMARY KEY (source, path)
    ) WITHOUT ROWID;
INSERT INTO "files" VALUES('obsidian','Edda.md','99c08a18e10b3f2abf4fe26bea835903','{"relative_path": "Edda.md", "content_hash": "ce0bf9db6b5e84c1c29f9ce7a41bb72b846912f0fdedcde723fdcc5150d84b18", "size": 6, "undated": true, "has_prose": false}');
INSERT INTO "files" VALUES('obsidian','Ergänzt.md','7978784bffb463760794ca31ce06be3b','{"relative_path": "Erg\u00e4nzt.md", "content_hash": "680dd92dba11055cb8c10335f67f2fbaf89ea1b2a23fa3852d7aa46cc3b37e51", "size": 46}');
INSERT INTO "files" VALUES('obsidian','Geheim.md','257a572af0b8aed37fc28c0c54e42a14','{"relative_path": "Geheim.md", "content_hash": "07d7846825191a1e1f44361036ba377f22da6f12ff47ef8c29706ac99408e8e7", "size": 24}');
INSERT INTO "files" VALUES('obsidian','Handbuch.md','a41ea4e37b86ea0147979b113dad9113','{"relative_path": "Handbuch.md", "content_hash": "3c5d86dab4963e0f2fc266473f3497da3d1a8d40593b90da0e5b4b78aea3466a", "size": 923}');
INSERT INTO "files" VALUES('obsidian','Reise.md','','{"relative_path": "Reise.md", "content_hash": "8b868d7b5fb6d25e2b7199a1da3269ad6da5b5364ae2828d0434f73c35772ba1", "size": 817}');
INSERT INTO "files" VALUES('obsidian','Schlüssel.md','','{"relative_path": "Schl\u00fcssel.md", "content_hash": "8865468b1bd0e61035cd13d4d50a1efb82c757f819d5d53c4c5ce6bbdfab6a59", "size": 81}');
INSERT INTO "files" VALUES('obsidian','Server.md','2b6b3f3ba65945822f158b960788f721','{"relative_path": "Server.md", "content_hash": "c9eb8059c0fc33b17aa3149f7e2c2e53754543454226cc10fbea87f6c0149da8", "size": 24, "undated": true}');
INSERT INTO "files" VALUES('obsidian','Später.md','','{"relative_path": "Sp\u00e4ter.md", "content_hash": "101104a98569cf59d4e3600d4e097ec8d8e685d796400440c44cfd845b1f2fb4", "size": 23}');
INSERT INTO "files" VALUES('youtube','downloads:aB3_dE6-gH9','b448efc4315240a6af1b9749aedf45b4','{"relative_path": "downloads:aB3_dE6-gH9", "content_hash": "d6052373b8e61289992e398f3188c0245bf8f407668ea65fa5b7e2d5feaedbd4", "size": 66, "youtube_id": "aB3_dE6-gH9", "undated": true}');
CREATE TABLE memos (name TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "memos" VALUES('opt_out_rules','"((''private'', ''privat''), (''.md'',), ''None'')"');
INSERT INTO "memos" VALUES('opt_outs','[]');
INSERT INTO "memos" VALUES('videos','["aB3_dE6-gH9"]');
INSERT INTO "memos" VALUES('batches','true');
INSERT INTO "memos" VALUES('vault_id','"785387dcab97bbda96dd66ffca1f8903"');
INSERT INTO "memos" VALUES('stale_documents','null');
INSERT INTO "memos" VALUES('last_source','"obsidian"');
INSERT INTO "memos" VALUES('edits_sent_at','1798711174.4345195');
INSERT INTO "memos" VALUES('interrupted','{"record_ids": [9], "outages": 0, "probes": 0, "probe_landed": false}');
INSERT INTO "memos" VALUES('limits','{"calls": 10000, "window_seconds": 60.0, "calls_per_day": null, "calls_left_today": null, "providers": []}');
INSERT INTO "memos" VALUES('last_scan','{"scanned": 10, "allowed": 9, "excluded": 1, "reasons": {"denylist": 1, "not-allowlisted": 0, "content": 0}, "local": 0, "local_rules": {}, "read_errors": 0, "several_rules": 0, "dated_by_mtime": 3, "sources": {"obsidian": {"scanned": 9, "allowed": 8, "excluded": 1, "reasons": {"denylist": 1, "not-allowlisted": 0, "content": 0}, "local": 0, "local_rules": {}, "read_errors": 0, "several_rules": 0, "dated_by_mtime": 2}, "youtube": {"scanned": 1, "allowed": 1, "excluded": 0, "reasons": {"denylist": 0, "not-allowlisted": 0, "content": 0}, "local": 0, "local_rules": {}, "read_errors": 0, "several_rules": 0, "dated_by_mtime": 1}}, "changes": {"edited": 1}, "unreadable": {}, "held_back": {}, "unread_formats": {}, "outages": [], "warnings": [], "at": 1798711175.9367173}');
CREATE TABLE phrases (record_id INTEGER PRIMARY KEY REFERENCES records, hashes BLOB NOT NULL);
INSERT INTO "phrases" VALUES(1,X'');
INSERT INTO "phrases" VALUES(2,X'014FF44AFE29E35DCE68D6602F25C67BDC40C1D232068BF9');
INSERT INTO "phrases" VALUES(3,X'CD7772FB');
INSERT INTO "phrases" VALUES(4,X'7EBCFD34974D23C4');
INSERT INTO "phrases" VALUES(5,X'F27C50028B250C05A81A620C79701D149FC8761568FCCF150C8ECB1B71947D20A60367249AFA73249DC0C229D059C42FA3EB36310018B8374052D6403C381B4216AE674417C9AA47E64CE748B6678A4B8408B25262C3E852D019CA5F2183A963AA09AD644CFB1C65C51D6A6D97E93D720126F276AF8F097C404AB07D8848187E1481D6872A7287909A29689C828D22A0C08939A582546DA79EF6D2AF4604E8B1570E30B395E4FEB318F75AB4F49358B5A0FC78BBB33510BFBB00D3C3E2B77CCCDB8F09D7B1F19BD975EF0BDFF4D013E0E09410EFF7FB23F2E45A87F2D9CB3DF4B5815EF7');
INSERT INTO "phrases" VALUES(6,X'2FB80B98F37A8AAE');
INSERT INTO "phrases" VALUES(7,X'0E7B8D0F8D5BD4645B80186FE97EFA7E64F556A9349C3AAB2D52F7C24350B2DA02C7A7FB');
INSERT INTO "phrases" VALUES(8,X'97B1F20DF81F331053C02DA19E1B6BA6A1736CA63E8868AEFFE94EBD0936DCE6D5A119ED');
INSERT INTO "phrases" VALUES(9,X'8689D400EA95CF0BA81A620CA603672423554A43B6678A4B6051EF4C99D5E74FD019CA5FDF0DBD6610B9D3778237849EDC08A2A5B2A1FAAC95E4FEB3470A92B4ACE17FB8A56370BEB33510BF822093CE79706DD2A15637E91FDF5EF0D9CB3DF40FE140FF');
INSERT INTO "phrases" VALUES(10,X'996609154A2DEA68');
CREATE TABLE posts (
        id             INTEGER PRIMARY KEY,
        provider_calls INTEGER NOT NULL,
        duration_s     REAL NOT NULL,
        landed         INTEGER NOT NULL
    , provider_tokens INTEGER NOT NULL DEFAULT 0, chars INTEGER NOT NULL DEFAULT 0, batches INTEGER NOT NULL DEFAULT 0);
INSERT INTO "posts" VALUES(1,2,3.05510926246643066406e+00,9,3703,1182,1);
INSERT INTO "posts" VALUES(2,2,2.47861123085021972656e+00,1,2021,53,1);
INSERT INTO "posts" VALUES(3,1,0.553013801574707,1,1343,273,1);
INSERT INTO "posts" VALUES(4,1,3.131389617919921875e-01,0,0,0,1);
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
INSERT INTO "records" VALUES(1,'obsidian','Edda.md','ce0bf9db6b5e84c1c29f9ce7a41bb72b846912f0fdedcde723fdcc5150d84b18','ce0bf9db6b5e84c1c29f9ce7a41bb72b846912f0fdedcde723fdcc5150d84b18',6,NULL,'done',NULL,'verified',0,0,0,0,NULL,NULL,NULL,NULL,NULL,1.79871116622529149051e+09,NULL,NULL,1.798711166465719223e+09,0,NULL,0,0,NULL,'99858c5ff088565175ecd7c95557bc41',0,'ce0bf9db6b5e84c1c29f9ce7a41bb72b846912f0fdedcde723fdcc5150d84b18 59dcc082855b820c','Edda.md','notes','ce0bf9db6b5e84c1c29f9ce7a41bb72b846912f0fdedcde723fdcc5150d84b18',0,NULL,NULL);
INSERT INTO "records" VALUES(2,'obsidian','Ergänzt.md','680dd92dba11055cb8c10335f67f2fbaf89ea1b2a23fa3852d7aa46cc3b37e51','680dd92dba11055cb8c10335f67f2fbaf89ea1b2a23fa3852d7aa46cc3b37e51',46,NULL,'done',NULL,'verified',1,0,0,0,NULL,NULL,NULL,NULL,2.49952292442321777343e+00,1.79871116622536730768e+09,1.79871117193509960172e+09,NULL,1.79871117443462252621e+09,0,NULL,0,0,NULL,'0a2645056d2b112e65e0a7f9829b1b45',0,'680dd92dba11055cb8c10335f67f2fbaf89ea1b2a23fa3852d7aa46cc3b37e51 24aa48bc54c58d42','Ergänzt.md','notes','680dd92dba11055cb8c10335f67f2fbaf89ea1b2a23fa3852d7aa46cc3b37e51',0,NULL,NULL);
INSERT INTO "records" VALUES(3,'obsidian','Geheim.md','07d7846825191a1e1f44361036ba377f22da6f12ff47ef8c29706ac99408e8e7','07d7846825191a1e1f44361036ba377f22da6f12ff47ef8c29706ac99408e8e7',24,NULL,'deleted','queued',NULL,1,1,0,0,NULL,NULL,NULL,NULL,3.06535959243774414062e+00,1.79871116622539019584e+09,1.79871116780450773244e+09,NULL,NULL,0,NULL,0,0,NULL,'a0136adb39ab92587f1a4a73bae2e704',1,'','Geheim.md','notes','07d7846825191a1e1f44361036ba377f22da6f12ff47ef8c29706ac99408e8e7',NULL,NULL,NULL);
INSERT INTO "records" VALUES(4,'obsidian','Gelöscht.md','6eb76fae505a434464825231b57ac7ed68613bf01390b383310c4f8817f6f588','6eb76fae505a434464825231b57ac7ed68613bf01390b383310c4f8817f6f588',22,NULL,'deleted','done','verified',1,0,0,0,NULL,NULL,NULL,NULL,3.06738734245300292968e+00,1.7987111662254104614e+09,1.79871116780450773244e+09,NULL,1.79871117087189507483e+09,0,NULL,0,0,NULL,'32059eb9245e447296bdec019bdf6304',0,'gone',NULL,'notes','6eb76fae505a434464825231b57ac7ed68613bf01390b383310c4f8817f6f588',0,NULL,NULL);
INSERT INTO "records" VALUES(5,'obsidian','Handbuch.md','3c5d86dab4963e0f2fc266473f3497da3d1a8d40593b90da0e5b4b78aea3466a','3c5d86dab4963e0f2fc266473f3497da3d1a8d40593b90da0e5b4b78aea3466a',923,NULL,'done',NULL,'verified',1,0,0,0,NULL,NULL,NULL,NULL,3.06774640083313,1.7987111662254321575e+09,1.79871116780450773244e+09,NULL,1.79871117087225413323e+09,0,NULL,0,0,NULL,'90bd23c4d0967e995f435fa646c7b37b',0,'3c5d86dab4963e0f2fc266473f3497da3d1a8d40593b90da0e5b4b78aea3466a 74356cf7a7d82ea2','Handbuch.md','notes','3c5d86dab4963e0f2fc266473f3497da3d1a8d40593b90da0e5b4b78aea3466a',0,NULL,NULL);
INSERT INTO "records" VALUES(6,'obsidian','Server.md','c9eb8059c0fc33b17aa3149f7e2c2e53754543454226cc10fbea87f6c0149da8','c9eb8059c0fc33b17aa3149f7e2c2e53754543454226cc10fbea87f6c0149da8',24,NULL,'done',NULL,'verified',1,0,0,0,NULL,NULL,NULL,NULL,3.06795835494995117187e+00,1798711166.22546,1.79871116780450773244e+09,NULL,1.79871117087246608738e+09,0,NULL,0,0,NULL,'460fd3c6e80b48ff3137d135aed1b39a',0,'c9eb8059c0fc33b17aa3149f7e2c2e53754543454226cc10fbea87f6c0149da8 08ff7c25e164220f','Server.md','notes','c9eb8059c0fc33b17aa3149f7e2c2e53754543454226cc10fbea87f6c0149da8',0,NULL,NULL);
INSERT INTO "records" VALUES(7,'obsidian','Schlüssel.md','8865468b1bd0e61035cd13d4d50a1efb82c757f819d5d53c4c5ce6bbdfab6a59','8865468b1bd0e61035cd13d4d50a1efb82c757f819d5d53c4c5ce6bbdfab6a59',81,NULL,'queued',NULL,NULL,1,0,0,0,NULL,NULL,NULL,NULL,3.06815361976623535156e+00,1.79871116622548103333e+09,1.79871116780450773244e+09,NULL,1.79871117087266135219e+09,0,NULL,0,0,NULL,'2f0e39e8dac652d33dfcedf7c83d7176',0,'8865468b1bd0e61035cd13d4d50a1efb82c757f819d5d53c4c5ce6bbdfab6a59 a29c734ff5224632','Schlüssel.md','notes','8865468b1bd0e61035cd13d4d50a1efb82c757f819d5d53c4c5ce6bbdfab6a59',86,NULL,NULL);
INSERT INTO "records" VALUES(8,'youtube','downloads:aB3_dE6-gH9','d6052373b8e61289992e398f3188c0245bf8f407668ea65fa5b7e2d5feaedbd4','d6052373b8e61289992e398f3188c0245bf8f407668ea65fa5b7e2d5feaedbd4',66,'aB3_dE6-gH9','done',NULL,'verified',1,0,0,0,NULL,NULL,NULL,NULL,3.05757308006286621093e+00,1.79871116623246264458e+09,1.79871116780450773244e+09,NULL,1.79871117086208081245e+09,0,NULL,0,0,NULL,'623c1889b290c87cddc44d65f6b524d3',0,'d6052373b8e61289992e398f3188c0245bf8f407668ea65fa5b7e2d5feaedbd4 f681f7d64a095ded','downloads:aB3_dE6-gH9','notes','d6052373b8e61289992e398f3188c0245bf8f407668ea65fa5b7e2d5feaedbd4',0,NULL,NULL);
INSERT INTO "records" VALUES(9,'obsidian','Reise.md','8b868d7b5fb6d25e2b7199a1da3269ad6da5b5364ae2828d0434f73c35772ba1','8b868d7b5fb6d25e2b7199a1da3269ad6da5b5364ae2828d0434f73c35772ba1',817,NULL,'retry_wait',NULL,'provider_limited',1,0,0,0,'quota_exhausted','The provider answered 402: Insufficient credits. (simulated)',429,'{"error": {"class": "quota_exhausted", "message": "The provider answered 402: Insufficient credits. (simulated)", "retryable": true, "scope": "global", "retry_after": 299.981, "cause": null}, "provider_calls": 1, "replayed_calls": 0, "provider_tokens": 0, "status": 429}',3.13878774642944335937e-01,1.79871117461067819591e+09,1.79871117553500485422e+09,1.79871147582988357544e+09,NULL,0,NULL,0,0,NULL,'13dcbb04b429faa5f58eeb4faa8fdb90',0,'8b868d7b5fb6d25e2b7199a1da3269ad6da5b5364ae2828d0434f73c35772ba1 9c8c5d5060707b14','Reise.md','notes','8b868d7b5fb6d25e2b7199a1da3269ad6da5b5364ae2828d0434f73c35772ba1',546,NULL,NULL);
INSERT INTO "records" VALUES(10,'obsidian','Später.md','101104a98569cf59d4e3600d4e097ec8d8e685d796400440c44cfd845b1f2fb4','101104a98569cf59d4e3600d4e097ec8d8e685d796400440c44cfd845b1f2fb4',23,NULL,'queued',NULL,NULL,0,0,0,0,NULL,NULL,NULL,NULL,NULL,1.79871117461082053183e+09,NULL,NULL,NULL,0,NULL,0,0,NULL,'c80426c56ac703b9981ee8193a95b305',0,'101104a98569cf59d4e3600d4e097ec8d8e685d796400440c44cfd845b1f2fb4 55f77330797c022c','Später.md','notes','101104a98569cf59d4e3600d4e097ec8d8e685d796400440c44cfd845b1f2fb4',31,NULL,NULL);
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
INSERT INTO "runs" VALUES(1,1.79871116606563925745e+09,1.79871117088055634501e+09,'finished',NULL,0,9,8,1,8,0);
INSERT INTO "runs" VALUES(2,1.79871117093422961232e+09,1.79871117444948434827e+09,'finished',NULL,0,8,7,1,1,0);
INSERT INTO "runs" VALUES(3,1.79871117455909848214e+09,1.79871117585059475899e+09,'deferred',NULL,0,10,9,1,0,0);
INSERT INTO "runs" VALUES(4,1798711175.90538,1.79871117647730422014e+09,'deferred','quota_exhausted: Paused until 2026-12-31T10:04:35.726+00:00. The quota or credit is used up. Calls resume by themselves; after buying credit, run `graphiti-gateway resume`.',0,10,9,1,0,0);
CREATE INDEX records_by_path ON records (relative_path, source);
CREATE INDEX events_by_record ON events (record_id, id);
CREATE INDEX episodes_by_record ON episodes (record_id);
CREATE UNIQUE INDEX records_by_key ON records (key) WHERE state != 'superseded'
    ;
COMMIT;
