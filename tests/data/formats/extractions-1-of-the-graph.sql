-- The cache behind lean-graph-1.cypher. Never edit this: it stands for users' files.
BEGIN TRANSACTION;
CREATE TABLE notes (key TEXT PRIMARY KEY, used_at REAL NOT NULL, landed INTEGER NOT NULL);
INSERT INTO "notes" VALUES('c7d367d4c620001db6de9ce2d9e68edf1efbb5f42a23b04e8e22a19c73b4fa62',1.79857682457997846607e+09,1);
INSERT INTO "notes" VALUES('dcb327f22e47839647d745edf145d777408f52f5a5978d672d7eb435debd1fec',1.79857682457997870451e+09,1);
INSERT INTO "notes" VALUES('9fe62732f702d5b98f24a3105d8dff5ba32c9e228af9bc2346932855f190a2c1',1.7985768245799791813e+09,1);
CREATE TABLE owners (
        note TEXT NOT NULL REFERENCES notes ON DELETE CASCADE,
        owner TEXT NOT NULL,
        PRIMARY KEY (note, owner)
    ) WITHOUT ROWID;
INSERT INTO "owners" VALUES('c7d367d4c620001db6de9ce2d9e68edf1efbb5f42a23b04e8e22a19c73b4fa62','4e28c360-11e4-41a6-ad25-832f45eb5e98');
INSERT INTO "owners" VALUES('9fe62732f702d5b98f24a3105d8dff5ba32c9e228af9bc2346932855f190a2c1','50ce964b-0f69-4e32-b6a3-d4342e4a6f90');
INSERT INTO "owners" VALUES('dcb327f22e47839647d745edf145d777408f52f5a5978d672d7eb435debd1fec','567c911d-b419-43ae-bb54-4918b9314df5');
INSERT INTO "owners" VALUES('c7d367d4c620001db6de9ce2d9e68edf1efbb5f42a23b04e8e22a19c73b4fa62','a');
INSERT INTO "owners" VALUES('dcb327f22e47839647d745edf145d777408f52f5a5978d672d7eb435debd1fec','b');
INSERT INTO "owners" VALUES('9fe62732f702d5b98f24a3105d8dff5ba32c9e228af9bc2346932855f190a2c1','c');
CREATE TABLE pieces (
        note TEXT NOT NULL REFERENCES notes ON DELETE CASCADE,
        start INTEGER NOT NULL,
        end INTEGER NOT NULL,
        graph TEXT NOT NULL,
        PRIMARY KEY (note, start)
    );
INSERT INTO "pieces" VALUES('c7d367d4c620001db6de9ce2d9e68edf1efbb5f42a23b04e8e22a19c73b4fa62',0,41,'{"entities":[{"name":"Anna","summary":"Anna LIVES_IN Berlin."},{"name":"Berlin","summary":"Anna LIVES_IN Berlin."},{"name":"Dr. Berger","summary":"Dr. Berger OWNS Pump."},{"name":"Pump","summary":"Dr. Berger OWNS Pump."}],"facts":[{"source":"Anna","relation":"LIVES_IN","target":"Berlin","sentence":"Anna LIVES_IN Berlin","valid_at":null,"invalid_at":null},{"source":"Dr. Berger","relation":"OWNS","target":"Pump","sentence":"Dr. Berger OWNS Pump","valid_at":null,"invalid_at":null}]}');
INSERT INTO "pieces" VALUES('dcb327f22e47839647d745edf145d777408f52f5a5978d672d7eb435debd1fec',0,40,'{"entities":[{"name":"Anna","summary":"Anna MOVED_TO Hamburg."},{"name":"Hamburg","summary":"Anna MOVED_TO Hamburg."},{"name":"Berger","summary":"Berger SELLS Valve."},{"name":"Valve","summary":"Berger SELLS Valve."}],"facts":[{"source":"Anna","relation":"MOVED_TO","target":"Hamburg","sentence":"Anna MOVED_TO Hamburg","valid_at":null,"invalid_at":null},{"source":"Berger","relation":"SELLS","target":"Valve","sentence":"Berger SELLS Valve","valid_at":null,"invalid_at":null}]}');
INSERT INTO "pieces" VALUES('9fe62732f702d5b98f24a3105d8dff5ba32c9e228af9bc2346932855f190a2c1',0,26,'{"entities":[{"name":"Pump","summary":"Pump BELONGS_TO Dr. Berger."},{"name":"Dr. Berger","summary":"Pump BELONGS_TO Dr. Berger."}],"facts":[{"source":"Pump","relation":"BELONGS_TO","target":"Dr. Berger","sentence":"Pump BELONGS_TO Dr. Berger","valid_at":null,"invalid_at":null}]}');
CREATE TABLE verdicts (
        note TEXT NOT NULL REFERENCES notes ON DELETE CASCADE,
        pair TEXT NOT NULL,
        verdict TEXT NOT NULL,
        PRIMARY KEY (note, pair)
    ) WITHOUT ROWID;
INSERT INTO "verdicts" VALUES('9fe62732f702d5b98f24a3105d8dff5ba32c9e228af9bc2346932855f190a2c1','55a6bf5e5ea84319c56cbee5a3b7d80f','neither');
INSERT INTO "verdicts" VALUES('9fe62732f702d5b98f24a3105d8dff5ba32c9e228af9bc2346932855f190a2c1','9708df5099bbf05c56246679d76bb292','neither');
INSERT INTO "verdicts" VALUES('9fe62732f702d5b98f24a3105d8dff5ba32c9e228af9bc2346932855f190a2c1','d9ce3a3e6804ddf80969c01a1e71cbe3','same');
INSERT INTO "verdicts" VALUES('dcb327f22e47839647d745edf145d777408f52f5a5978d672d7eb435debd1fec','0dc3338b937bbd9cdcd6f8297246cd5e','neither');
INSERT INTO "verdicts" VALUES('dcb327f22e47839647d745edf145d777408f52f5a5978d672d7eb435debd1fec','2bf9817b8a4e377855c986a9876883d1','neither');
INSERT INTO "verdicts" VALUES('dcb327f22e47839647d745edf145d777408f52f5a5978d672d7eb435debd1fec','3a8792b4c353a3af98c6df098da7d83d','neither');
INSERT INTO "verdicts" VALUES('dcb327f22e47839647d745edf145d777408f52f5a5978d672d7eb435debd1fec','674cce6c907abcd0386760ecdbe7b0c6','same');
INSERT INTO "verdicts" VALUES('dcb327f22e47839647d745edf145d777408f52f5a5978d672d7eb435debd1fec','67b6a1dfaff24fbe0370aa4cc937e966','neither');
INSERT INTO "verdicts" VALUES('dcb327f22e47839647d745edf145d777408f52f5a5978d672d7eb435debd1fec','800d3e1b7dd17cdc18ca85cf7794be53','neither');
INSERT INTO "verdicts" VALUES('dcb327f22e47839647d745edf145d777408f52f5a5978d672d7eb435debd1fec','8f30330fd874a031f200459dcd336ce8','contradicts');
INSERT INTO "verdicts" VALUES('dcb327f22e47839647d745edf145d777408f52f5a5978d672d7eb435debd1fec','9123d0e97b7cb156bf7413e7cf108fee','neither');
INSERT INTO "verdicts" VALUES('dcb327f22e47839647d745edf145d777408f52f5a5978d672d7eb435debd1fec','92f9c56a828f3ba91a0ca19c87534af1','neither');
INSERT INTO "verdicts" VALUES('dcb327f22e47839647d745edf145d777408f52f5a5978d672d7eb435debd1fec','9b2004e117cdbc49860cfde8f6560c84','neither');
INSERT INTO "verdicts" VALUES('dcb327f22e47839647d745edf145d777408f52f5a5978d672d7eb435debd1fec','af054de94254e5d39b7adbb75dc483f9','neither');
INSERT INTO "verdicts" VALUES('dcb327f22e47839647d745edf145d777408f52f5a5978d672d7eb435debd1fec','cc6c25ec9fddd2366de8912954461176','neither');
INSERT INTO "verdicts" VALUES('dcb327f22e47839647d745edf145d777408f52f5a5978d672d7eb435debd1fec','f30a613e38d145250e50d54386889d7e','neither');
CREATE INDEX notes_unlanded ON notes (used_at) WHERE NOT landed;
CREATE INDEX owners_by_owner ON owners (owner);
COMMIT;
PRAGMA user_version = 1;
