-- Written by release 0.3. Never edit it.
PRAGMA application_id = 0;
PRAGMA user_version = 2;
BEGIN TRANSACTION;
CREATE TABLE notes (key TEXT PRIMARY KEY, used_at REAL NOT NULL, landed INTEGER NOT NULL, refresh TEXT, dates TEXT);
INSERT INTO "notes" VALUES('4802329c5fae104cf67c6b290c0d56f160b6ee4beed012fa0cdb4d435f654419',1.79870571732144355768e+09,1,NULL,NULL);
INSERT INTO "notes" VALUES('1f433c6459e7a50d6f7107156f8685eea494815cf458f24622bd307b4be22c09',1.79870571732144451148e+09,1,NULL,NULL);
INSERT INTO "notes" VALUES('bbbda78ab3d6ef30bf1df7ba6fda2970ec42e5c2a55709d8c75a5cf23cee048e',1.7987057173214452267e+09,1,NULL,NULL);
INSERT INTO "notes" VALUES('4734aeba89d25fd758159074ff4a940b793dac23499c911362129c7de8606cad',1.79870571732144570353e+09,1,NULL,NULL);
INSERT INTO "notes" VALUES('0a6af805ef91faeafbea064385c70f79e409ab710a16a8d72a3de14c38081e9f',1.79870571732144618037e+09,1,NULL,NULL);
INSERT INTO "notes" VALUES('a2a37ea2ec52a262d48c976150cb1565635973f22c20d82d7c7a09cb7bc3d4a9',1.7987057173214466572e+09,1,NULL,NULL);
INSERT INTO "notes" VALUES('4da9c3f16274287d952568c371045c321299b2a338c29fabd748344618664d26',1.79870571732144784926e+09,1,NULL,NULL);
INSERT INTO "notes" VALUES('37a0b61660b0a50498ff719852a1a6c03e9080739afebec7640f21016b9c62ae',1.79870571732144856453e+09,1,NULL,NULL);
INSERT INTO "notes" VALUES('f00696a56c09045990a1eba929a2f22b584608d8af17addf7cfdddd5d67670b1',1.79870579267695379251e+09,1,NULL,'{"a881aed13567ccfb":"2024-03-02T00:00:00Z","54fae08db0981125":"2024-03-02T00:00:00Z","57f5aec76fab785c":"2025-02-19T21:20:00Z"}');
INSERT INTO "notes" VALUES('c6eee9bb4c33aed1f26d738e30d025dc87eb03dd5c2bee8fb42da37cb27fdff6',1.79870579267695450778e+09,0,NULL,NULL);
INSERT INTO "notes" VALUES('e2eff35a297a913b3c9636154495810c87b5fc00ebfe316000742249b53a04f6',1.79870582873558878893e+09,1,NULL,NULL);
INSERT INTO "notes" VALUES('337575b972188dcff9c547b349d6403d37ebad9e2d51155d74fd8685b1445938',1.79870583390421271319e+09,0,NULL,NULL);
CREATE TABLE owners (
        note TEXT NOT NULL REFERENCES notes ON DELETE CASCADE,
        owner TEXT NOT NULL, holder TEXT,
        PRIMARY KEY (note, owner)
    ) WITHOUT ROWID;
INSERT INTO "owners" VALUES('c6eee9bb4c33aed1f26d738e30d025dc87eb03dd5c2bee8fb42da37cb27fdff6','157e78020b8e5dcbe6b01d634ac6afcd29c06c9ad181363b8470ceb632e504c5','157e78020b8e5dcbe6b01d634ac6afcd29c06c9ad181363b8470ceb632e504c5 1/1');
INSERT INTO "owners" VALUES('c6eee9bb4c33aed1f26d738e30d025dc87eb03dd5c2bee8fb42da37cb27fdff6','a9c14ee2-278d-49f2-8c77-433df5dd951e','157e78020b8e5dcbe6b01d634ac6afcd29c06c9ad181363b8470ceb632e504c5 1/1');
INSERT INTO "owners" VALUES('f00696a56c09045990a1eba929a2f22b584608d8af17addf7cfdddd5d67670b1','157e78020b8e5dcbe6b01d634ac6afcd29c06c9ad181363b8470ceb632e504c5','157e78020b8e5dcbe6b01d634ac6afcd29c06c9ad181363b8470ceb632e504c5 1/1');
INSERT INTO "owners" VALUES('f00696a56c09045990a1eba929a2f22b584608d8af17addf7cfdddd5d67670b1','a9c14ee2-278d-49f2-8c77-433df5dd951e','157e78020b8e5dcbe6b01d634ac6afcd29c06c9ad181363b8470ceb632e504c5 1/1');
INSERT INTO "owners" VALUES('e2eff35a297a913b3c9636154495810c87b5fc00ebfe316000742249b53a04f6','18cf239f536a7b8526656d6755ac2425df8bca9fce7b841fd29696c472ed6110','18cf239f536a7b8526656d6755ac2425df8bca9fce7b841fd29696c472ed6110 1/3');
INSERT INTO "owners" VALUES('e2eff35a297a913b3c9636154495810c87b5fc00ebfe316000742249b53a04f6','c0ea63b7-a939-4905-8a74-5bb27134e8a1','18cf239f536a7b8526656d6755ac2425df8bca9fce7b841fd29696c472ed6110 1/3');
INSERT INTO "owners" VALUES('337575b972188dcff9c547b349d6403d37ebad9e2d51155d74fd8685b1445938','18cf239f536a7b8526656d6755ac2425df8bca9fce7b841fd29696c472ed6110','18cf239f536a7b8526656d6755ac2425df8bca9fce7b841fd29696c472ed6110 2/3');
INSERT INTO "owners" VALUES('337575b972188dcff9c547b349d6403d37ebad9e2d51155d74fd8685b1445938','cb7a36e5-0f63-4313-ad48-54b3bbc4c922','18cf239f536a7b8526656d6755ac2425df8bca9fce7b841fd29696c472ed6110 2/3');
INSERT INTO "owners" VALUES('1f433c6459e7a50d6f7107156f8685eea494815cf458f24622bd307b4be22c09','6dc2a500-c8d0-4af9-98df-d65537ff3227','78d5272ad18c8ac589b0b5e64b9a93826b8494fa476c7aff5b118507d11378a7 1/1');
INSERT INTO "owners" VALUES('1f433c6459e7a50d6f7107156f8685eea494815cf458f24622bd307b4be22c09','78d5272ad18c8ac589b0b5e64b9a93826b8494fa476c7aff5b118507d11378a7','78d5272ad18c8ac589b0b5e64b9a93826b8494fa476c7aff5b118507d11378a7 1/1');
INSERT INTO "owners" VALUES('4802329c5fae104cf67c6b290c0d56f160b6ee4beed012fa0cdb4d435f654419','4fbfdac3-d7dc-4f08-a1c7-b4484276a92b','91c448922249b60a874ede2c188cee3dea94b36d1de54852512327787269596a 1/1');
INSERT INTO "owners" VALUES('4802329c5fae104cf67c6b290c0d56f160b6ee4beed012fa0cdb4d435f654419','91c448922249b60a874ede2c188cee3dea94b36d1de54852512327787269596a','91c448922249b60a874ede2c188cee3dea94b36d1de54852512327787269596a 1/1');
INSERT INTO "owners" VALUES('4734aeba89d25fd758159074ff4a940b793dac23499c911362129c7de8606cad','651ea671-a3fb-4bc1-8759-e4b9c083b60a','b0ccf2b01340c646f4355103613568af9a6b879c3931e0ffa869c30c0fabfff3 1/1');
INSERT INTO "owners" VALUES('4734aeba89d25fd758159074ff4a940b793dac23499c911362129c7de8606cad','b0ccf2b01340c646f4355103613568af9a6b879c3931e0ffa869c30c0fabfff3','b0ccf2b01340c646f4355103613568af9a6b879c3931e0ffa869c30c0fabfff3 1/1');
INSERT INTO "owners" VALUES('bbbda78ab3d6ef30bf1df7ba6fda2970ec42e5c2a55709d8c75a5cf23cee048e','b6bc086efa8d1d22c4ea5d86a15d163277fb612c5aedbd1bdbb718ead47f8c5d','b6bc086efa8d1d22c4ea5d86a15d163277fb612c5aedbd1bdbb718ead47f8c5d 1/1');
INSERT INTO "owners" VALUES('bbbda78ab3d6ef30bf1df7ba6fda2970ec42e5c2a55709d8c75a5cf23cee048e','f9bff50f-d797-4be6-8ccd-c8952887bcd3','b6bc086efa8d1d22c4ea5d86a15d163277fb612c5aedbd1bdbb718ead47f8c5d 1/1');
INSERT INTO "owners" VALUES('37a0b61660b0a50498ff719852a1a6c03e9080739afebec7640f21016b9c62ae','ba55e933836e35aec176dd120a0fb3de7dfe98dc62c3fd6042a1f824ba882ac7','ba55e933836e35aec176dd120a0fb3de7dfe98dc62c3fd6042a1f824ba882ac7 1/1');
INSERT INTO "owners" VALUES('37a0b61660b0a50498ff719852a1a6c03e9080739afebec7640f21016b9c62ae','cd48a652-3ce8-4117-af70-cc80c745f28e','ba55e933836e35aec176dd120a0fb3de7dfe98dc62c3fd6042a1f824ba882ac7 1/1');
INSERT INTO "owners" VALUES('0a6af805ef91faeafbea064385c70f79e409ab710a16a8d72a3de14c38081e9f','4f6f6f43-3bcb-4815-9966-eb4e5cfc5344','ffc021aba94e9fffb5b1b70c86a91cdbdce2237b441221f1fb97024373c1d81d 1/3');
INSERT INTO "owners" VALUES('0a6af805ef91faeafbea064385c70f79e409ab710a16a8d72a3de14c38081e9f','ffc021aba94e9fffb5b1b70c86a91cdbdce2237b441221f1fb97024373c1d81d','ffc021aba94e9fffb5b1b70c86a91cdbdce2237b441221f1fb97024373c1d81d 1/3');
INSERT INTO "owners" VALUES('a2a37ea2ec52a262d48c976150cb1565635973f22c20d82d7c7a09cb7bc3d4a9','4f1cd410-031f-4ef2-8319-b913a9d3187f','ffc021aba94e9fffb5b1b70c86a91cdbdce2237b441221f1fb97024373c1d81d 2/3');
INSERT INTO "owners" VALUES('a2a37ea2ec52a262d48c976150cb1565635973f22c20d82d7c7a09cb7bc3d4a9','ffc021aba94e9fffb5b1b70c86a91cdbdce2237b441221f1fb97024373c1d81d','ffc021aba94e9fffb5b1b70c86a91cdbdce2237b441221f1fb97024373c1d81d 2/3');
INSERT INTO "owners" VALUES('4da9c3f16274287d952568c371045c321299b2a338c29fabd748344618664d26','70b07e15-3842-43c5-8dbf-e6cb853c6c44','ffc021aba94e9fffb5b1b70c86a91cdbdce2237b441221f1fb97024373c1d81d 3/3');
INSERT INTO "owners" VALUES('4da9c3f16274287d952568c371045c321299b2a338c29fabd748344618664d26','ffc021aba94e9fffb5b1b70c86a91cdbdce2237b441221f1fb97024373c1d81d','ffc021aba94e9fffb5b1b70c86a91cdbdce2237b441221f1fb97024373c1d81d 3/3');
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
INSERT INTO "pieces" VALUES('1f433c6459e7a50d6f7107156f8685eea494815cf458f24622bd307b4be22c09',0,146,'NoteGraphs 2','simulated',zeroblob(4096),'{"entities":[{"name":"Hier","summary":"something that a note names"},{"name":"Berta","summary":"something that a note names"},{"name":"Böen","summary":"something that a note names"}],"facts":[{"source":"Hier","relation":"MENTIONED_WITH","target":"Berta","sentence":"Hier spricht Berta aus Husum.","valid_at":null,"invalid_at":null,"quote":"Hier spricht Berta aus Husum."},{"source":"Berta","relation":"MENTIONED_WITH","target":"Böen","sentence":"Berta misst Böen mit dem Anemometer.","valid_at":null,"invalid_at":null,"quote":"Berta misst Böen mit dem Anemometer."}],"dropped":0,"is_grounded":true,"is_degraded":false}');
INSERT INTO "pieces" VALUES('bbbda78ab3d6ef30bf1df7ba6fda2970ec42e5c2a55709d8c75a5cf23cee048e',0,34,'NoteGraphs 2','simulated',zeroblob(4096),'{"entities":[{"name":"Quorbax","summary":"something that a note names"},{"name":"Zilvenk","summary":"something that a note names"}],"facts":[{"source":"Quorbax","relation":"MENTIONED_WITH","target":"Zilvenk","sentence":"Quorbax besucht Zilvenk.","valid_at":null,"invalid_at":null,"quote":"Quorbax besucht Zilvenk."}],"dropped":0,"is_grounded":true,"is_degraded":false}');
INSERT INTO "pieces" VALUES('4734aeba89d25fd758159074ff4a940b793dac23499c911362129c7de8606cad',0,34,'NoteGraphs 2','simulated',zeroblob(4096),'{"entities":[{"name":"Udo","summary":"something that a note names"},{"name":"Malmö","summary":"something that a note names"}],"facts":[{"source":"Udo","relation":"MENTIONED_WITH","target":"Malmö","sentence":"Udo segelt nach Malmö.","valid_at":null,"invalid_at":null,"quote":"Udo segelt nach Malmö."}],"dropped":0,"is_grounded":true,"is_degraded":false}');
INSERT INTO "pieces" VALUES('0a6af805ef91faeafbea064385c70f79e409ab710a16a8d72a3de14c38081e9f',0,356,'NoteGraphs 2','simulated',zeroblob(4096),'{"entities":[{"name":"Vera","summary":"something that a note names"},{"name":"Borealis","summary":"something that a note names"},{"name":"Host Speicher Ort","summary":"something that a note names"},{"name":"GB Graz","summary":"something that a note names"},{"name":"Castor","summary":"something that a note names"},{"name":"GB Linz","summary":"something that a note names"},{"name":"Wim","summary":"something that a note names"},{"name":"Kompendium","summary":"something that a note names"},{"name":"Xenia","summary":"something that a note names"},{"name":"Pollux","summary":"something that a note names"}],"facts":[{"source":"Vera","relation":"MENTIONED_WITH","target":"Borealis","sentence":"Vera betreut Borealis.","valid_at":null,"invalid_at":null,"quote":"Vera betreut Borealis."},{"source":"Host Speicher Ort","relation":"IS_DESCRIBED","target":null,"sentence":"Host Speicher Ort ----------------------------.","valid_at":null,"invalid_at":null,"quote":"| Host | Speicher | Ort | |----------|----------|--------|"},{"source":"Borealis","relation":"MENTIONED_WITH","target":"GB Graz","sentence":"Borealis 16 GB Graz.","valid_at":null,"invalid_at":null,"quote":"| Borealis | 16 GB | Graz |"},{"source":"Castor","relation":"MENTIONED_WITH","target":"GB Linz","sentence":"Castor 64 GB Linz.","valid_at":null,"invalid_at":null,"quote":"| Castor | 64 GB | Linz |"},{"source":"Wim","relation":"MENTIONED_WITH","target":"Kompendium","sentence":"Wim empfiehlt das Kompendium und Rechnerden Rechner.","valid_at":null,"invalid_at":null,"quote":"Wim empfiehlt das [Kompendium](https://example.org/kompendium?seite=2) und [[Rechner|den Rechner]]."},{"source":"Xenia","relation":"MENTIONED_WITH","target":"Pollux","sentence":"Xenia prüft Pollux.","valid_at":null,"invalid_at":null,"quote":"- Xenia prüft **Pollux**."}],"dropped":0,"is_grounded":true,"is_degraded":false}');
INSERT INTO "pieces" VALUES('a2a37ea2ec52a262d48c976150cb1565635973f22c20d82d7c7a09cb7bc3d4a9',0,299,'NoteGraphs 2','simulated',zeroblob(4096),'{"entities":[],"facts":[],"dropped":0,"is_grounded":true,"is_degraded":false}');
INSERT INTO "pieces" VALUES('4da9c3f16274287d952568c371045c321299b2a338c29fabd748344618664d26',0,289,'NoteGraphs 2','simulated',zeroblob(4096),'{"entities":[{"name":"Zora","summary":"something that a note names"},{"name":"Triest","summary":"something that a note names"}],"facts":[{"source":"Zora","relation":"MENTIONED_WITH","target":"Triest","sentence":"Zora besucht Triest.","valid_at":null,"invalid_at":null,"quote":"Zora besucht Triest."}],"dropped":0,"is_grounded":true,"is_degraded":false}');
INSERT INTO "pieces" VALUES('37a0b61660b0a50498ff719852a1a6c03e9080739afebec7640f21016b9c62ae',0,35,'NoteGraphs 2','simulated',zeroblob(4096),'{"entities":[{"name":"Atlas","summary":"something that a note names"},{"name":"Hetzner","summary":"something that a note names"}],"facts":[{"source":"Atlas","relation":"RUNS_AT","target":"Hetzner","sentence":"Atlas läuft bei Hetzner.","valid_at":null,"invalid_at":null,"quote":"Atlas läuft bei Hetzner."}],"dropped":0,"is_grounded":true,"is_degraded":false}');
INSERT INTO "pieces" VALUES('c6eee9bb4c33aed1f26d738e30d025dc87eb03dd5c2bee8fb42da37cb27fdff6',0,25,'NoteGraphs 2','simulated',zeroblob(4096),'{"entities":[{"name":"Nora","summary":"something that a note names"},{"name":"Geomar","summary":"something that a note names"}],"facts":[{"source":"Nora","relation":"WORKS_AT","target":"Geomar","sentence":"Nora arbeitet bei Geomar.","valid_at":null,"invalid_at":null,"quote":"Nora arbeitet bei Geomar."}],"dropped":0,"is_grounded":true,"is_degraded":false}');
INSERT INTO "pieces" VALUES('f00696a56c09045990a1eba929a2f22b584608d8af17addf7cfdddd5d67670b1',0,57,'edits',NULL,zeroblob(4096),'{"entities":[{"name":"Nora","summary":"something that a note names"},{"name":"Kiel","summary":"something that a note names"},{"name":"Geomar","summary":"something that a note names"}],"facts":[{"source":"Nora","relation":"LIVES_IN","target":"Kiel","sentence":"Nora wohnt in Kiel.","valid_at":null,"invalid_at":null,"quote":"Nora wohnt in Kiel."},{"source":"Nora","relation":"WORKS_AT","target":"Geomar","sentence":"Nora arbeitet bei Geomar.","valid_at":null,"invalid_at":null,"quote":"Nora arbeitet bei Geomar."}],"dropped":0,"is_grounded":true,"is_degraded":false}');
INSERT INTO "pieces" VALUES('e2eff35a297a913b3c9636154495810c87b5fc00ebfe316000742249b53a04f6',0,280,'NoteGraphs 2','simulated',zeroblob(4096),'{"entities":[{"name":"Ida","summary":"something that a note names"},{"name":"Ulf","summary":"something that a note names"}],"facts":[{"source":"Ida","relation":"MENTIONED_WITH","target":"Ulf","sentence":"Ida trifft Ulf.","valid_at":null,"invalid_at":null,"quote":"Ida trifft Ulf."}],"dropped":0,"is_grounded":true,"is_degraded":false}');
CREATE TABLE verdicts (
        note TEXT NOT NULL REFERENCES notes ON DELETE CASCADE,
        pair TEXT NOT NULL,
        verdict TEXT NOT NULL, prompt TEXT NOT NULL DEFAULT 'Verdicts 1', model TEXT,
        PRIMARY KEY (note, pair)
    ) WITHOUT ROWID;
INSERT INTO "verdicts" VALUES('0a6af805ef91faeafbea064385c70f79e409ab710a16a8d72a3de14c38081e9f','3d5ba9911a13a09799453478b570ca62','neither','Verdicts 2','simulated');
INSERT INTO "verdicts" VALUES('0a6af805ef91faeafbea064385c70f79e409ab710a16a8d72a3de14c38081e9f','510f92f63943086ea83b5f5530f124f7','neither','Verdicts 2','simulated');
INSERT INTO "verdicts" VALUES('f00696a56c09045990a1eba929a2f22b584608d8af17addf7cfdddd5d67670b1','79a8b400956a2740f0ee24cf63f7affe','neither','Verdicts 2','simulated');
CREATE INDEX notes_unlanded ON notes (used_at) WHERE NOT landed;
CREATE INDEX owners_by_owner ON owners (owner);
CREATE INDEX owners_by_holder ON owners (holder);
COMMIT;
