-- Written by release 0.2. Never edit it.
PRAGMA application_id = 0;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE notes (key TEXT PRIMARY KEY, used_at REAL NOT NULL, landed INTEGER NOT NULL);
INSERT INTO "notes" VALUES('638b8a31d6ba6d6dae3026436bf8b8618d0ee4f2b5894fe5bdb4d600dd8451af',1.79857835055098605157e+09,1);
INSERT INTO "notes" VALUES('550d642bcacda182fae965c76c075231c6638740ae8aecf542c87852a1c6781e',1.79857835055098652836e+09,1);
INSERT INTO "notes" VALUES('712bcd35dae933e59c66153b7387d8325705cd398509c0d150177d1a0c9c2a91',1.79857835055098700524e+09,1);
INSERT INTO "notes" VALUES('8d2cbbbc7dc2e405ee893c7a6709b57eb0f20a4214cb8091ab5a129ae6f4ccd7',1.79857835719544720647e+09,0);
CREATE TABLE owners (
        note TEXT NOT NULL REFERENCES notes ON DELETE CASCADE,
        owner TEXT NOT NULL,
        PRIMARY KEY (note, owner)
    ) WITHOUT ROWID;
INSERT INTO "owners" VALUES('550d642bcacda182fae965c76c075231c6638740ae8aecf542c87852a1c6781e','5aee58db-c1f9-4def-9c4c-dbff9147ba3f');
INSERT INTO "owners" VALUES('712bcd35dae933e59c66153b7387d8325705cd398509c0d150177d1a0c9c2a91','7eb0249cba20f18ce2fa19bee328820524398cfe94adeebc0f2448a1f2700cc6');
INSERT INTO "owners" VALUES('8d2cbbbc7dc2e405ee893c7a6709b57eb0f20a4214cb8091ab5a129ae6f4ccd7','7eb0249cba20f18ce2fa19bee328820524398cfe94adeebc0f2448a1f2700cc6');
INSERT INTO "owners" VALUES('638b8a31d6ba6d6dae3026436bf8b8618d0ee4f2b5894fe5bdb4d600dd8451af','8b25a445-cff7-4abd-b033-59b14b7c40a3');
INSERT INTO "owners" VALUES('8d2cbbbc7dc2e405ee893c7a6709b57eb0f20a4214cb8091ab5a129ae6f4ccd7','8f3ad641-96da-4305-bf5f-5a4a8348f18e');
INSERT INTO "owners" VALUES('550d642bcacda182fae965c76c075231c6638740ae8aecf542c87852a1c6781e','a7d2b1ba4c39b578f41f374f9a14dc20cff18e145faca3e8e8e77fb3c5fa0680');
INSERT INTO "owners" VALUES('712bcd35dae933e59c66153b7387d8325705cd398509c0d150177d1a0c9c2a91','c62303a7-d75e-472a-93ec-f11fcf4a5263');
INSERT INTO "owners" VALUES('638b8a31d6ba6d6dae3026436bf8b8618d0ee4f2b5894fe5bdb4d600dd8451af','d1041074e0707032d4a084beb79d5674e18cd8ccb55f8f522e5a82b6f32689c2');
CREATE TABLE pieces (
        note TEXT NOT NULL REFERENCES notes ON DELETE CASCADE,
        start INTEGER NOT NULL,
        end INTEGER NOT NULL,
        graph TEXT NOT NULL,
        PRIMARY KEY (note, start)
    );
INSERT INTO "pieces" VALUES('638b8a31d6ba6d6dae3026436bf8b8618d0ee4f2b5894fe5bdb4d600dd8451af',0,65,'{"entities":[{"name":"Mara","summary":"Mara öffnet das Bootshaus."},{"name":"Bootshaus","summary":"Mara öffnet das Bootshaus."}],"facts":[{"source":"Mara","relation":"MENTIONED_WITH","target":"Bootshaus","sentence":"Mara öffnet das Bootshaus.","valid_at":null,"invalid_at":null}]}');
INSERT INTO "pieces" VALUES('550d642bcacda182fae965c76c075231c6638740ae8aecf542c87852a1c6781e',0,36,'{"entities":[{"name":"Atlas","summary":"Atlas läuft bei Hetzner."},{"name":"Hetzner","summary":"Atlas läuft bei Hetzner."}],"facts":[{"source":"Atlas","relation":"MENTIONED_WITH","target":"Hetzner","sentence":"Atlas läuft bei Hetzner.","valid_at":null,"invalid_at":null}]}');
INSERT INTO "pieces" VALUES('712bcd35dae933e59c66153b7387d8325705cd398509c0d150177d1a0c9c2a91',0,223,'{"entities":[{"name":"Ida","summary":"Ida trifft Ole."},{"name":"Ole","summary":"Ida trifft Ole."}],"facts":[{"source":"Ida","relation":"MENTIONED_WITH","target":"Ole","sentence":"Ida trifft Ole.","valid_at":null,"invalid_at":null}]}');
CREATE TABLE verdicts (
        note TEXT NOT NULL REFERENCES notes ON DELETE CASCADE,
        pair TEXT NOT NULL,
        verdict TEXT NOT NULL,
        PRIMARY KEY (note, pair)
    ) WITHOUT ROWID;
CREATE INDEX notes_unlanded ON notes (used_at) WHERE NOT landed;
CREATE INDEX owners_by_owner ON owners (owner);
COMMIT;
