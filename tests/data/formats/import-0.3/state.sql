-- Written by release 0.3. Never edit it.
PRAGMA application_id = 0;
PRAGMA user_version = 3;
BEGIN TRANSACTION;
CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "facts" VALUES('claim notes','{"group_id": "notes", "vault_id": "c92704abe87f7a5a5528229eb0e54cc7", "folder": "/srv/vault", "forgotten": []}');
INSERT INTO "facts" VALUES('learned:default','{"base_url": "http://127.0.0.1:37897/v1", "episode_model": "simulated", "models": {"simulated": {"dialect": {"budget_name": null, "max_output_tokens": null, "max_request_tokens": null, "token_scale": 1.0, "takes_schemas": true, "takes_null_type": true, "refused_parameters": [], "max_embedding_batch": null}, "quotas": {}, "statements": {"kept": 18, "dropped": 0}, "cut_off_at": null}}}');
INSERT INTO "facts" VALUES('last_landing','{"at": 1798705833.3735988, "bypassed": false}');
INSERT INTO "facts" VALUES('pause:default','{"kind": "quota_exhausted", "message": "The provider answered 402: Insufficient credits. (simulated)", "since": 1798705834.002462, "until": 1798706134.002462}');
INSERT INTO "facts" VALUES('purge_problem','null');
INSERT INTO "facts" VALUES('purge','null');
INSERT INTO "facts" VALUES('importer_report','{"last_run_at": 1798705838.562635, "run_active": false, "waiting": null, "chunks_owed": 0, "queue": {"obsidian": {"queued": 2, "processing": 0, "retry_wait": 1, "done": 5, "duplicate": 0, "failed_permanent": 0, "deleted": 1, "superseded": 1}, "youtube": {"queued": 0, "processing": 0, "retry_wait": 0, "done": 1, "duplicate": 0, "failed_permanent": 0, "deleted": 0, "superseded": 0}}, "due": 1, "needs_person": 0, "missing": 0, "oldest_waiting_at": 1798705826.4803362, "estimated_finish_at": null, "scan": {"scanned": 10, "allowed": 9, "read_errors": 0, "reasons": {"denylist": 1, "not-allowlisted": 0, "content": 0}}}');
INSERT INTO "facts" VALUES('checked_at','1798705847.740157');
CREATE TABLE journal (
        request_hash TEXT PRIMARY KEY,
        episode TEXT NOT NULL,
        stored_at REAL NOT NULL,
        content_type TEXT NOT NULL,
        body BLOB NOT NULL
    , provider TEXT NOT NULL DEFAULT 'default', traces TEXT);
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
INSERT INTO "ledger" VALUES('b88bb5149efd5fb8c200f8afc3004699b1fffc8d09cc0481b87164aa42dcfe4c','5106893ed6bd9a6ef67cf2c9225154effa32bfebb4f897562bc6840db31552db','Edda','notes','91c448922249b60a874ede2c188cee3dea94b36d1de54852512327787269596a','1/1','[]',0,'4fbfdac3-d7dc-4f08-a1c7-b4484276a92b',0,0);
INSERT INTO "ledger" VALUES('d3ae08089b7af9728ad9ef343ec8d1aca924d0e178800866714d239fcee187b8','82bb95040ee7013133e8b85645f645b4e0e9d022bbaa6b8a502a4beae3fbc4cf','YouTube video aB3_dE6-gH9','notes','78d5272ad18c8ac589b0b5e64b9a93826b8494fa476c7aff5b118507d11378a7','1/1','[]',0,'6dc2a500-c8d0-4af9-98df-d65537ff3227',0,0);
INSERT INTO "ledger" VALUES('633da8e68f5020b07b4c8c739ff0614d695c335d54577ef83f8a4deba8f365ad','a5e4f5875b0c0f4004374b50c7484e6c6bfb62a4c67da48fdd969f0f2294aa32','Geheim','notes','b6bc086efa8d1d22c4ea5d86a15d163277fb612c5aedbd1bdbb718ead47f8c5d','1/1','[]',0,'f9bff50f-d797-4be6-8ccd-c8952887bcd3',0,0);
INSERT INTO "ledger" VALUES('e9b84d0e83b76f45c1d1b25bba49c19a6ad2b0193f2f92d13f2e6e6952c5b9a7','0fc047c911148ab68481f479f188e44af2b1e33e16661575b5159ef9c5a8aff2','Gelöscht','notes','b0ccf2b01340c646f4355103613568af9a6b879c3931e0ffa869c30c0fabfff3','1/1','[]',0,'651ea671-a3fb-4bc1-8759-e4b9c083b60a',0,0);
INSERT INTO "ledger" VALUES('f8420ed7a33e02180b6c0c96a0db77e6e2e562616ee78fb89a85f475a2ad8fa6','83aae67f5e1f808faf31dc2122b1012dd2445d4d1939f97836418351e1badb7c','Handbuch (1/3)','notes','ffc021aba94e9fffb5b1b70c86a91cdbdce2237b441221f1fb97024373c1d81d','1/3','[]',0,'4f6f6f43-3bcb-4815-9966-eb4e5cfc5344',0,0);
INSERT INTO "ledger" VALUES('34d1f27dcd27c0a7f775579b1d882d9ced23c7dc9b62a109ab6ef73b722e9f04','74ddff974ff93455a2ccaf15de462067dd557736de3eb31d241ef096b5b1816e','Handbuch (2/3)','notes','ffc021aba94e9fffb5b1b70c86a91cdbdce2237b441221f1fb97024373c1d81d','2/3','[]',0,'4f1cd410-031f-4ef2-8319-b913a9d3187f',0,0);
INSERT INTO "ledger" VALUES('c938b3e21d5d3934a675c6104ca1759ead6195ff5d40c68773f5114be18f3153','3894c60611f0af04c0d2f4cc7865f8360174dece35f9153d06b4bd427637515d','Handbuch (3/3)','notes','ffc021aba94e9fffb5b1b70c86a91cdbdce2237b441221f1fb97024373c1d81d','3/3','[]',0,'70b07e15-3842-43c5-8dbf-e6cb853c6c44',0,0);
INSERT INTO "ledger" VALUES('a9218a610be531bb6a445b46d27f5bcab4fa3a5ddbf743cfa7005a5f1a3dda14','fc7ced96d6c268b8d5cb093dbbbf99253456e2d664a9c28656be2f4ea8567841','Rechner','notes','ba55e933836e35aec176dd120a0fb3de7dfe98dc62c3fd6042a1f824ba882ac7','1/1','[]',0,'cd48a652-3ce8-4117-af70-cc80c745f28e',0,0);
INSERT INTO "ledger" VALUES('1464ba3bd2b2f2b60364492f15f90e007fcdea693b71c67421b2fbe04981b599','2d6683a234502ec2b01db5e35abfbe21b3fc4349b2bdc6ab1df087a9aa95ed47','Ergänzt','notes','157e78020b8e5dcbe6b01d634ac6afcd29c06c9ad181363b8470ceb632e504c5','1/1','[]',0,'a9c14ee2-278d-49f2-8c77-433df5dd951e',0,0);
INSERT INTO "ledger" VALUES('d787b94dcd7d8679100b31b12917f04012638dd46223d0b3c7c1318752716e78','c61521a82a21a9e0f91f8685f05e034b44be6ecf4f0bf3aec741746c731e4b5b','Reise (1/3)','notes','18cf239f536a7b8526656d6755ac2425df8bca9fce7b841fd29696c472ed6110','1/3','[]',0,'c0ea63b7-a939-4905-8a74-5bb27134e8a1',0,0);
INSERT INTO "ledger" VALUES('f617ff4f2d4cb3797f17842fabb8ef83ba8b1118bed931eb79f0be84740d570e','59568d38b8618fa183a58f5116ffc868f892e816c7eb0d3d1b16c0cd2a3078f7','Reise (2/3)','notes','18cf239f536a7b8526656d6755ac2425df8bca9fce7b841fd29696c472ed6110','2/3','["c0ea63b7-a939-4905-8a74-5bb27134e8a1"]',0,NULL,0,0);
CREATE TABLE usage (
        provider TEXT NOT NULL,
        sent_at REAL NOT NULL,
        answered INTEGER NOT NULL DEFAULT 1,
        day_tokens INTEGER NOT NULL DEFAULT 0,
        minute_tokens INTEGER NOT NULL DEFAULT 0
    );
INSERT INTO "usage" VALUES('default',1.79870571765756106378e+09,1,2923,18461);
INSERT INTO "usage" VALUES('default',1.79870572938146662707e+09,1,805,17348);
INSERT INTO "usage" VALUES('default',1.79870579272378134727e+09,1,1283,17981);
INSERT INTO "usage" VALUES('default',1.79870580707375574114e+09,1,641,17201);
INSERT INTO "usage" VALUES('default',1.79870582877819108966e+09,1,1331,18042);
INSERT INTO "usage" VALUES('default',1.79870583396441960331e+09,0,0,0);
CREATE TABLE window_sends (name TEXT NOT NULL, item_timestamp INTEGER NOT NULL);
INSERT INTO "window_sends" VALUES('arrived',1798705792746);
INSERT INTO "window_sends" VALUES('arrived',1798705807089);
INSERT INTO "window_sends" VALUES('arrived',1798705828800);
INSERT INTO "window_sends" VALUES('arrived',1798705833998);
CREATE INDEX window_sends_by_time ON window_sends (item_timestamp);
CREATE INDEX window_sends_by_name ON window_sends (name);
CREATE INDEX ledger_by_uuid ON ledger (episode_uuid);
CREATE INDEX ledger_open ON ledger (is_open) WHERE is_open;
CREATE INDEX journal_by_episode ON journal (episode);
CREATE INDEX usage_by_time ON usage (provider, sent_at);
COMMIT;
