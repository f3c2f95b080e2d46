-- The cache behind lean-graph-2.cypher. Never edit this: it stands for users' files.
BEGIN TRANSACTION;
CREATE TABLE notes (key TEXT PRIMARY KEY, used_at REAL NOT NULL, landed INTEGER NOT NULL, refresh TEXT, dates TEXT);
INSERT INTO "notes" VALUES('c7d367d4c620001db6de9ce2d9e68edf1efbb5f42a23b04e8e22a19c73b4fa62',1.79857686584980463982e+09,1,NULL,NULL);
INSERT INTO "notes" VALUES('dcb327f22e47839647d745edf145d777408f52f5a5978d672d7eb435debd1fec',1.79857686584980487826e+09,1,NULL,NULL);
INSERT INTO "notes" VALUES('9fe62732f702d5b98f24a3105d8dff5ba32c9e228af9bc2346932855f190a2c1',1.7985768658498051167e+09,1,NULL,NULL);
CREATE TABLE owners (
        note TEXT NOT NULL REFERENCES notes ON DELETE CASCADE,
        owner TEXT NOT NULL, holder TEXT,
        PRIMARY KEY (note, owner)
    ) WITHOUT ROWID;
INSERT INTO "owners" VALUES('c7d367d4c620001db6de9ce2d9e68edf1efbb5f42a23b04e8e22a19c73b4fa62','7ba59f56-4e90-4ce3-b1c5-f6caaa5c9bc8','5916ab5dbdf93a8780f1e056d9fbe1e238e4d4a6521b020aac8749be5edb0b35');
INSERT INTO "owners" VALUES('c7d367d4c620001db6de9ce2d9e68edf1efbb5f42a23b04e8e22a19c73b4fa62','a','5916ab5dbdf93a8780f1e056d9fbe1e238e4d4a6521b020aac8749be5edb0b35');
INSERT INTO "owners" VALUES('dcb327f22e47839647d745edf145d777408f52f5a5978d672d7eb435debd1fec','b','972921992d9f7b5b8782995452ffdd1866c3044016e82ae2f7d0dcc98f8558c9');
INSERT INTO "owners" VALUES('dcb327f22e47839647d745edf145d777408f52f5a5978d672d7eb435debd1fec','cf83a0c5-d485-46ae-948d-7fa3efa22ddc','972921992d9f7b5b8782995452ffdd1866c3044016e82ae2f7d0dcc98f8558c9');
INSERT INTO "owners" VALUES('9fe62732f702d5b98f24a3105d8dff5ba32c9e228af9bc2346932855f190a2c1','0d56c63e-4744-41c2-b28d-26af81698868','efa41703f69506cc07a4c774438995efcd700d7b359cdb7144026d9d479744a1');
INSERT INTO "owners" VALUES('9fe62732f702d5b98f24a3105d8dff5ba32c9e228af9bc2346932855f190a2c1','c','efa41703f69506cc07a4c774438995efcd700d7b359cdb7144026d9d479744a1');
CREATE TABLE "pieces" (
        note TEXT NOT NULL REFERENCES notes ON DELETE CASCADE,
        start INTEGER NOT NULL,
        end INTEGER NOT NULL,
        prompt TEXT NOT NULL,
        model TEXT,
        padding BLOB NOT NULL,
        graph TEXT NOT NULL,
        PRIMARY KEY (note, start)
    );
INSERT INTO "pieces" VALUES('c7d367d4c620001db6de9ce2d9e68edf1efbb5f42a23b04e8e22a19c73b4fa62',0,41,'NoteGraphs 2','simulated',zeroblob(4096),'{"entities":[{"name":"Anna","summary":""},{"name":"Berlin","summary":""},{"name":"Dr. Berger","summary":""},{"name":"Pump","summary":""}],"facts":[{"source":"Anna","relation":"LIVES_IN","target":"Berlin","sentence":"Anna LIVES_IN Berlin","valid_at":null,"invalid_at":null,"quote":"Anna LIVES_IN Berlin"},{"source":"Dr. Berger","relation":"OWNS","target":"Pump","sentence":"Dr. Berger OWNS Pump","valid_at":null,"invalid_at":null,"quote":"Dr. Berger OWNS Pump"}],"dropped":0,"is_grounded":true,"is_degraded":false}');
INSERT INTO "pieces" VALUES('dcb327f22e47839647d745edf145d777408f52f5a5978d672d7eb435debd1fec',0,40,'NoteGraphs 2','simulated',zeroblob(4096),'{"entities":[{"name":"Anna","summary":""},{"name":"Hamburg","summary":""},{"name":"Berger","summary":""},{"name":"Valve","summary":""}],"facts":[{"source":"Anna","relation":"MOVED_TO","target":"Hamburg","sentence":"Anna MOVED_TO Hamburg","valid_at":null,"invalid_at":null,"quote":"Anna MOVED_TO Hamburg"},{"source":"Berger","relation":"SELLS","target":"Valve","sentence":"Berger SELLS Valve","valid_at":null,"invalid_at":null,"quote":"Berger SELLS Valve"}],"dropped":0,"is_grounded":true,"is_degraded":false}');
INSERT INTO "pieces" VALUES('9fe62732f702d5b98f24a3105d8dff5ba32c9e228af9bc2346932855f190a2c1',0,26,'NoteGraphs 2','simulated',zeroblob(4096),'{"entities":[{"name":"Pump","summary":""},{"name":"Dr. Berger","summary":""}],"facts":[{"source":"Pump","relation":"BELONGS_TO","target":"Dr. Berger","sentence":"Pump BELONGS_TO Dr. Berger","valid_at":null,"invalid_at":null,"quote":"Pump BELONGS_TO Dr. Berger"}],"dropped":0,"is_grounded":true,"is_degraded":false}');
CREATE TABLE verdicts (
        note TEXT NOT NULL REFERENCES notes ON DELETE CASCADE,
        pair TEXT NOT NULL,
        verdict TEXT NOT NULL, prompt TEXT NOT NULL DEFAULT 'Verdicts 1', model TEXT,
        PRIMARY KEY (note, pair)
    ) WITHOUT ROWID;
INSERT INTO "verdicts" VALUES('9fe62732f702d5b98f24a3105d8dff5ba32c9e228af9bc2346932855f190a2c1','55a6bf5e5ea84319c56cbee5a3b7d80f','neither','Verdicts 2','simulated');
INSERT INTO "verdicts" VALUES('9fe62732f702d5b98f24a3105d8dff5ba32c9e228af9bc2346932855f190a2c1','9708df5099bbf05c56246679d76bb292','neither','Verdicts 2','simulated');
INSERT INTO "verdicts" VALUES('9fe62732f702d5b98f24a3105d8dff5ba32c9e228af9bc2346932855f190a2c1','d9ce3a3e6804ddf80969c01a1e71cbe3','same','Verdicts 2','simulated');
INSERT INTO "verdicts" VALUES('dcb327f22e47839647d745edf145d777408f52f5a5978d672d7eb435debd1fec','0dc3338b937bbd9cdcd6f8297246cd5e','neither','Verdicts 2','simulated');
INSERT INTO "verdicts" VALUES('dcb327f22e47839647d745edf145d777408f52f5a5978d672d7eb435debd1fec','2bf9817b8a4e377855c986a9876883d1','neither','Verdicts 2','simulated');
INSERT INTO "verdicts" VALUES('dcb327f22e47839647d745edf145d777408f52f5a5978d672d7eb435debd1fec','3a8792b4c353a3af98c6df098da7d83d','neither','Verdicts 2','simulated');
INSERT INTO "verdicts" VALUES('dcb327f22e47839647d745edf145d777408f52f5a5978d672d7eb435debd1fec','674cce6c907abcd0386760ecdbe7b0c6','same','Verdicts 2','simulated');
INSERT INTO "verdicts" VALUES('dcb327f22e47839647d745edf145d777408f52f5a5978d672d7eb435debd1fec','67b6a1dfaff24fbe0370aa4cc937e966','neither','Verdicts 2','simulated');
INSERT INTO "verdicts" VALUES('dcb327f22e47839647d745edf145d777408f52f5a5978d672d7eb435debd1fec','800d3e1b7dd17cdc18ca85cf7794be53','neither','Verdicts 2','simulated');
INSERT INTO "verdicts" VALUES('dcb327f22e47839647d745edf145d777408f52f5a5978d672d7eb435debd1fec','8f30330fd874a031f200459dcd336ce8','contradicts','Verdicts 2','simulated');
INSERT INTO "verdicts" VALUES('dcb327f22e47839647d745edf145d777408f52f5a5978d672d7eb435debd1fec','9123d0e97b7cb156bf7413e7cf108fee','neither','Verdicts 2','simulated');
INSERT INTO "verdicts" VALUES('dcb327f22e47839647d745edf145d777408f52f5a5978d672d7eb435debd1fec','92f9c56a828f3ba91a0ca19c87534af1','neither','Verdicts 2','simulated');
INSERT INTO "verdicts" VALUES('dcb327f22e47839647d745edf145d777408f52f5a5978d672d7eb435debd1fec','9b2004e117cdbc49860cfde8f6560c84','neither','Verdicts 2','simulated');
INSERT INTO "verdicts" VALUES('dcb327f22e47839647d745edf145d777408f52f5a5978d672d7eb435debd1fec','af054de94254e5d39b7adbb75dc483f9','neither','Verdicts 2','simulated');
INSERT INTO "verdicts" VALUES('dcb327f22e47839647d745edf145d777408f52f5a5978d672d7eb435debd1fec','cc6c25ec9fddd2366de8912954461176','neither','Verdicts 2','simulated');
INSERT INTO "verdicts" VALUES('dcb327f22e47839647d745edf145d777408f52f5a5978d672d7eb435debd1fec','f30a613e38d145250e50d54386889d7e','neither','Verdicts 2','simulated');
CREATE INDEX notes_unlanded ON notes (used_at) WHERE NOT landed;
CREATE INDEX owners_by_owner ON owners (owner);
CREATE INDEX owners_by_holder ON owners (holder);
COMMIT;
PRAGMA user_version = 2;
