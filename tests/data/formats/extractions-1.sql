BEGIN TRANSACTION;
CREATE TABLE notes (key TEXT PRIMARY KEY, used_at REAL NOT NULL, landed INTEGER NOT NULL);
INSERT INTO "notes" VALUES('345043cc7b2f8229ffe06461a8d1a49d6ab423f4a7ae13a81e5a9470011db4df',1709251200.0,1);
CREATE TABLE owners (
        note TEXT NOT NULL REFERENCES notes ON DELETE CASCADE,
        owner TEXT NOT NULL,
        PRIMARY KEY (note, owner)
    ) WITHOUT ROWID;
INSERT INTO "owners" VALUES('345043cc7b2f8229ffe06461a8d1a49d6ab423f4a7ae13a81e5a9470011db4df','an-import-key');
CREATE TABLE pieces (
        note TEXT NOT NULL REFERENCES notes ON DELETE CASCADE,
        start INTEGER NOT NULL,
        end INTEGER NOT NULL,
        graph TEXT NOT NULL,
        PRIMARY KEY (note, start)
    );
INSERT INTO "pieces" VALUES('345043cc7b2f8229ffe06461a8d1a49d6ab423f4a7ae13a81e5a9470011db4df',0,20,'{"entities":[{"name":"Anna","summary":"Anna lives in Berlin."},{"name":"Berlin","summary":""}],"facts":[{"source":"Anna","relation":"LIVES_IN","target":"Berlin","sentence":"Anna lives in Berlin.","valid_at":"2019-01-01T00:00:00Z","invalid_at":null}]}');
CREATE TABLE verdicts (
        note TEXT NOT NULL REFERENCES notes ON DELETE CASCADE,
        pair TEXT NOT NULL,
        verdict TEXT NOT NULL,
        PRIMARY KEY (note, pair)
    ) WITHOUT ROWID;
INSERT INTO "verdicts" VALUES('345043cc7b2f8229ffe06461a8d1a49d6ab423f4a7ae13a81e5a9470011db4df','00000000000000000000000000000000','contradicts');
CREATE INDEX notes_unlanded ON notes (used_at) WHERE NOT landed;
CREATE INDEX owners_by_owner ON owners (owner);
COMMIT;
PRAGMA user_version = 1;
