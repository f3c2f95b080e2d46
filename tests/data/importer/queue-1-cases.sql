-- Written by 0.1, in a run over the files that tests/importer/sources/test_upgrade.py lays out.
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
INSERT INTO "documents" VALUES('obsidian','notes','Created at.md','18955712cdb3e39e2af747538992b2b657ac16a084c5ff0dd198528883d0f6b5',NULL);
INSERT INTO "documents" VALUES('obsidian','notes','Flow.md','fbfc3515a9cd24e6d788b1979b2e6934fc72f6b9828efad798b8cf8b434ac7a9',NULL);
INSERT INTO "documents" VALUES('obsidian','notes','In code.md','e419206223e1039e5edc077583726a828ca6cd81cef7a0fdd57f987ab53c680c',NULL);
INSERT INTO "documents" VALUES('obsidian','notes','Inline.md','2fa856627ab4be740fd398df9054245926e5098759a7fefc4b7b0256f9a83361',NULL);
INSERT INTO "documents" VALUES('obsidian','notes','List.md','99cc401c7a7decf9f6cced99dbc92940e717e819429606be3d80967d43cf71d9',NULL);
INSERT INTO "documents" VALUES('obsidian','notes','Open tasks.md','ce59356709e341b866bf5279193b23714a8bddc454bf70c161364ab63ff2c0f5',NULL);
INSERT INTO "documents" VALUES('obsidian','notes','Other tag.md','7643d8c7264cd0c06702e425978f593eaabc609acf847a96be372d3c7d96a8d0',NULL);
INSERT INTO "documents" VALUES('obsidian','notes','Published flag.md','4b8fe55d96fe9239fdf181b19feb8a86d9038bae2f760e2e916ef2109a81c99e',NULL);
INSERT INTO "documents" VALUES('obsidian','notes','Pump with query.md','e46d0a9703b9452057c43e5e60dc9847f98eeda55c7dcaa441f8ef35e747fc40',NULL);
INSERT INTO "documents" VALUES('obsidian','notes','Pump.md','aea01370d803a83e6d866bf1c81e20c79a5e7df633579340c3a92b9bbb9f9096',NULL);
INSERT INTO "documents" VALUES('obsidian','notes','Underscore.md','ec2f5adfaeab02ad5065cbd9462366ba0d9117da35516a0e0ee4874c79c55e01',NULL);
INSERT INTO "documents" VALUES('obsidian','notes','.stversions/Home/Rent~20250301-180000.md','a00d381dfd5cb7a61296ebd747f1659a3b38b7a19e70ee2e3fbf7bf2395c0cdc',NULL);
INSERT INTO "documents" VALUES('obsidian','notes','Daily/2023-04-17.md','f8a7037ba85253b4f5c4e2ac638bd9003e494a53de3fdf87a72200b680eb0470',NULL);
INSERT INTO "documents" VALUES('obsidian','notes','Daily/2023-04-18.md','10cc74a51b7ae6943d4fd4c3039adb412f33ef72d1a298b406866f287aa11cb4',NULL);
INSERT INTO "documents" VALUES('obsidian','notes','Garden/Conflict with the neighbour.md','07177bef906d22e49ebb00b560def7fbf131debd9a5854ea018c344f027f8556',NULL);
INSERT INTO "documents" VALUES('obsidian','notes','Garden/Pump (Alex''s conflicted copy 2025-03-14).md','d4dd755347e182165442146ed878a4a6daf6589dd48432d9ae2bf0ee3cff411b',NULL);
INSERT INTO "documents" VALUES('obsidian','notes','Garden/Pump.md','b630c5389aa95406913c0a6cdc318fc1611f41a801a1f368d58d73a36870009e',NULL);
INSERT INTO "documents" VALUES('obsidian','notes','Garden/Pump.sync-conflict-20250314-091502-ABCDEF2.md','b5b9def547ad979b907c9e0745e46ba161e30b89a7a2101520c6d78bb983fac9',NULL);
INSERT INTO "documents" VALUES('obsidian','notes','Meetings/2022-11-03 Allotment club.md','3931594009f120f0cbaee196ab324bf4d53c5873b73a243050acda5074e9a0c1',NULL);
INSERT INTO "documents" VALUES('youtube','notes','Videos/Clip.md','e1629c1b998fad896a9d0b1b62b3b0a0459000f8d91cac94ae541e4e6816b3a8',NULL);
INSERT INTO "documents" VALUES('youtube','notes','downloads:aaaaaaaaa04','4ffd3c10225d8c957ee3a4332b9448b29a41a5ddc3c50210ed32a9c7019702e1',NULL);
INSERT INTO "documents" VALUES('youtube','notes','downloads:Besprechung','f4dccd425e327239e56ba515fb7722b6b3f35da5bcc0fa6f6b27443b7a04bfd0',NULL);
INSERT INTO "documents" VALUES('youtube','notes','downloads:aaaaaaaaa05','487e6b0e5b1a218fbd673740f6406b6661e3b08c2a5a1a6de990f845343339b4',NULL);
CREATE TABLE events (
        id        INTEGER PRIMARY KEY,
        record_id INTEGER NOT NULL REFERENCES records,
        at        REAL NOT NULL,
        event     TEXT NOT NULL,
        detail    TEXT NOT NULL
    );
INSERT INTO "events" VALUES(1,1,1.79827748055734443666e+09,'queued','');
INSERT INTO "events" VALUES(2,2,1.79827748055734443666e+09,'queued','');
INSERT INTO "events" VALUES(3,3,1.79827748055734443666e+09,'queued','');
INSERT INTO "events" VALUES(4,4,1.79827748055734443666e+09,'queued','');
INSERT INTO "events" VALUES(5,5,1.79827748055734443666e+09,'queued','');
INSERT INTO "events" VALUES(6,6,1.79827748055734443666e+09,'queued','');
INSERT INTO "events" VALUES(7,7,1.79827748055734443666e+09,'queued','');
INSERT INTO "events" VALUES(8,8,1.79827748055734443666e+09,'queued','');
INSERT INTO "events" VALUES(9,9,1.79827748055734443666e+09,'queued','');
INSERT INTO "events" VALUES(10,10,1.79827748055734443666e+09,'queued','');
INSERT INTO "events" VALUES(11,11,1.79827748055734443666e+09,'queued','');
INSERT INTO "events" VALUES(12,12,1.79827748055734443666e+09,'queued','');
INSERT INTO "events" VALUES(13,13,1.79827748055734443666e+09,'queued','');
INSERT INTO "events" VALUES(14,14,1.79827748055734443666e+09,'queued','');
INSERT INTO "events" VALUES(15,15,1.79827748055734443666e+09,'queued','');
INSERT INTO "events" VALUES(16,16,1.79827748055734443666e+09,'queued','');
INSERT INTO "events" VALUES(17,17,1.79827748055734443666e+09,'queued','');
INSERT INTO "events" VALUES(18,18,1.79827748055734443666e+09,'queued','');
INSERT INTO "events" VALUES(19,19,1.79827748055734443666e+09,'queued','');
INSERT INTO "events" VALUES(20,20,1.79827748055734443666e+09,'queued','');
INSERT INTO "events" VALUES(21,21,1.79827748055734443666e+09,'queued','');
INSERT INTO "events" VALUES(22,22,1.79827748055734443666e+09,'queued','');
INSERT INTO "events" VALUES(23,23,1.79827748055734443666e+09,'queued','');
INSERT INTO "events" VALUES(24,1,1.79827748551862931251e+09,'done','');
INSERT INTO "events" VALUES(25,20,1.79827748601105213161e+09,'done','');
INSERT INTO "events" VALUES(26,2,1.79827748653000783927e+09,'done','');
INSERT INTO "events" VALUES(27,21,1.7982774869513366222e+09,'done','');
INSERT INTO "events" VALUES(28,3,1.79827748742624759677e+09,'done','');
INSERT INTO "events" VALUES(29,22,1.7982774882176897525e+09,'done','');
INSERT INTO "events" VALUES(30,4,1.79827748868377017971e+09,'done','');
INSERT INTO "events" VALUES(31,23,1.79827748911131525032e+09,'done','');
INSERT INTO "events" VALUES(32,5,1.79827748958862185472e+09,'done','');
INSERT INTO "events" VALUES(33,6,1.79827749058311414718e+09,'done','');
INSERT INTO "events" VALUES(34,7,1.79827749098544907571e+09,'done','');
INSERT INTO "events" VALUES(35,8,1.79827749126416325566e+09,'warning','the date ''true'' is not a date, so the file''s modification time is used; write it as YYYY-MM-DD');
INSERT INTO "events" VALUES(36,8,1.79827749152009081835e+09,'done','');
INSERT INTO "events" VALUES(37,9,1.7982774917765545845e+09,'done','');
INSERT INTO "events" VALUES(38,10,1.79827749216662693019e+09,'done','');
INSERT INTO "events" VALUES(39,11,1.79827749258259940142e+09,'done','');
INSERT INTO "events" VALUES(40,12,1.79827749303761649131e+09,'done','');
INSERT INTO "events" VALUES(41,13,1.79827749350497627257e+09,'done','');
INSERT INTO "events" VALUES(42,14,1.79827749392564296719e+09,'done','');
INSERT INTO "events" VALUES(43,15,1.79827749434551048277e+09,'done','');
INSERT INTO "events" VALUES(44,16,1.79827749556292366983e+09,'done','');
INSERT INTO "events" VALUES(45,17,1.7982774963950455189e+09,'done','');
INSERT INTO "events" VALUES(46,18,1.79827749667026758192e+09,'done','');
INSERT INTO "events" VALUES(47,19,1798277496.90807,'done','');
CREATE TABLE memos (name TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "memos" VALUES('limits','{"calls": 10000, "window_seconds": 60.0, "calls_per_day": null, "calls_left_today": null}');
INSERT INTO "memos" VALUES('last_scan','{"scanned": 26, "allowed": 23, "excluded": 3, "reasons": {"denylist": 2, "not-allowlisted": 0, "content": 1}, "read_errors": 0, "several_rules": 0, "sources": {"obsidian": {"scanned": 22, "allowed": 19, "excluded": 3, "reasons": {"denylist": 2, "not-allowlisted": 0, "content": 1}, "read_errors": 0, "several_rules": 0}, "youtube": {"scanned": 4, "allowed": 4, "excluded": 0, "reasons": {"denylist": 0, "not-allowlisted": 0, "content": 0}, "read_errors": 0, "several_rules": 0}}, "changes": {"queued": 23}, "unreadable": {}, "held_back": {}, "outages": [], "warnings": [], "at": 1798277480.5573444}');
INSERT INTO "memos" VALUES('videos','["Besprechung", "aaaaaaaaa04", "aaaaaaaaa05", "aaaaaaaaa06"]');
INSERT INTO "memos" VALUES('last_source','"obsidian"');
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
INSERT INTO "parts" VALUES(1,0,'1/1','18955712cdb3e39e2af747538992b2b657ac16a084c5ff0dd198528883d0f6b5','notes',1,0,'9960ad85-159c-4850-b011-8fb85cfd2dc4',0,'Created at','2026-12-26T09:29:40+00:00','path=Created%20at.md content_hash=520ffb77d09747357f55c604bf26d8d67813e6d03c54d7c05044fe977d25f31f','The garden pump draws from the north cistern. Its filter is rinsed every spring, and the float switch stops it when the water runs low.');
INSERT INTO "parts" VALUES(20,0,'1/1','e1629c1b998fad896a9d0b1b62b3b0a0459000f8d91cac94ae541e4e6816b3a8','notes',1,0,'0f0954b5-b017-4878-8b2b-4b6ca6d915be',0,'Clip','2026-12-26T09:31:20+00:00','path=Videos/Clip.md content_hash=85d82852a6a240187fa5a13907b47c4095988805066d14b8311e784c9e95fed8 youtube_id=aaaaaaaaa06','youtu.be/aaaaaaaaa06

`0:07` Clip misst am Tag 0 den Wind auf dem Dach.
Clip misst am Tag 1 den Wind auf dem Dach.
Clip misst am Tag 2 den Wind auf dem Dach.
Clip misst am Tag 3 den Wind auf dem Dach.');
INSERT INTO "parts" VALUES(2,0,'1/1','fbfc3515a9cd24e6d788b1979b2e6934fc72f6b9828efad798b8cf8b434ac7a9','notes',1,0,'735da2a8-ed72-487f-b02d-a98fe33b8de3',0,'Flow','2026-12-26T09:29:40+00:00','path=Flow.md content_hash=d95f56bae93de99ce996a1be7d03b07053a31db0f6a22108c3a56709e358f7db','Talk with the landlord: the rent goes up in autumn, and I have told nobody yet that we are thinking of moving to the coast next year.');
INSERT INTO "parts" VALUES(21,0,'1/1','4ffd3c10225d8c957ee3a4332b9448b29a41a5ddc3c50210ed32a9c7019702e1','notes',1,0,'240663b1-c37f-44c1-8e5b-288b8643ec62',0,'Lemon tree','2024-05-02T00:00:00+00:00','path=downloads%3Aaaaaaaaaa04 content_hash=9a2597e7668f180e053336c5e1733a94d381112231db7ca13a7de37409752aef youtube_id=aaaaaaaaa04','Heute melden wir den Zitronenbaum auf dem Balkon neu.
Nehmen Sie einen Topf, der zwei Finger breiter ist.
Zitruserde fließt gut ab, also Wasser nur, wenn es trocken ist.
Halten Sie den Baum eine Woche aus der Mittagssonne.');
INSERT INTO "parts" VALUES(3,0,'1/1','e419206223e1039e5edc077583726a828ca6cd81cef7a0fdd57f987ab53c680c','notes',1,0,'eafb2cc4-2437-4033-968b-9e4adf285160',0,'In code','2026-12-26T09:29:40+00:00','path=In%20code.md content_hash=3d92dcddbc79c2070aa928b37f2c536e4dd1c2a07b0203639cd1003d1116a33a','The garden pump draws from the north cistern. Its filter is rinsed every spring, and the float switch stops it when the water runs low.

```js
class Pump { #private = 1 }
```');
INSERT INTO "parts" VALUES(22,0,'1/1','f4dccd425e327239e56ba515fb7722b6b3f35da5bcc0fa6f6b27443b7a04bfd0','notes',1,0,'328bad5a-3227-463d-a38f-9bd04226931b',0,'YouTube video Besprechung','2026-12-26T09:31:20+00:00','path=downloads%3ABesprechung content_hash=d05f682fcf4305697f447712375866d0249b012cc0c69e087abfa5d56e5c7af7 youtube_id=Besprechung','Rat misst am Tag 0 den Wind auf dem Dach.
Rat misst am Tag 1 den Wind auf dem Dach.
Rat misst am Tag 2 den Wind auf dem Dach.
Rat misst am Tag 3 den Wind auf dem Dach.');
INSERT INTO "parts" VALUES(4,0,'1/1','2fa856627ab4be740fd398df9054245926e5098759a7fefc4b7b0256f9a83361','notes',1,0,'869d61db-dd31-4e29-a21b-9ac475d5805b',0,'Inline','2026-12-26T09:29:40+00:00','path=Inline.md content_hash=d13091e647d6a74d43d5cc5277691a5eb53131bdcfab611eebfb66630e52317a','Talk with the landlord: the rent goes up in autumn, and I have told nobody yet that we are thinking of moving to the coast next year.

#private');
INSERT INTO "parts" VALUES(23,0,'1/1','487e6b0e5b1a218fbd673740f6406b6661e3b08c2a5a1a6de990f845343339b4','notes',1,0,'fcfed368-6f42-4dd8-996d-789f1916953e',0,'YouTube video aaaaaaaaa05','2026-12-26T09:31:20+00:00','path=downloads%3Aaaaaaaaaa05 content_hash=b300969e0b1bb8e313aa6ebf38c45c4ba8b5a5d08b28b498594d25358c9b7be7 youtube_id=aaaaaaaaa05','Rain misst am Tag 0 den Wind auf dem Dach.
Rain misst am Tag 1 den Wind auf dem Dach.
Rain misst am Tag 2 den Wind auf dem Dach.
Rain misst am Tag 3 den Wind auf dem Dach.');
INSERT INTO "parts" VALUES(5,0,'1/1','99cc401c7a7decf9f6cced99dbc92940e717e819429606be3d80967d43cf71d9','notes',1,0,'7325434f-0577-4701-b468-495ff149bf16',0,'List','2026-12-26T09:29:40+00:00','path=List.md content_hash=0e3b5c94bd3148ba12cf90fc75eb465508b45ce210a00982b6347b65be3f7d40','Talk with the landlord: the rent goes up in autumn, and I have told nobody yet that we are thinking of moving to the coast next year.');
INSERT INTO "parts" VALUES(6,0,'1/1','ce59356709e341b866bf5279193b23714a8bddc454bf70c161364ab63ff2c0f5','notes',1,0,'22f42c87-0659-49ae-894a-77520eff7b99',0,'Open tasks','2026-12-26T09:29:40+00:00','path=Open%20tasks.md content_hash=61cb472573712b9a2bd72c366889da32132a9a2b58d65d09424f10c0f961d642','# Open tasks

```dataview
TABLE file.mtime AS "Changed", status, due
FROM "Garden" AND #task
WHERE status != "done"
SORT due ASC
LIMIT 25
```');
INSERT INTO "parts" VALUES(7,0,'1/1','7643d8c7264cd0c06702e425978f593eaabc609acf847a96be372d3c7d96a8d0','notes',1,0,'3b840de5-cf80-4192-bcb3-dfed88ac50ee',0,'Other tag','2026-12-26T09:29:40+00:00','path=Other%20tag.md content_hash=a06cbb5cce581c2cb65630b9b8b6ab94814bc954ac205432f0e57918590d4acc','The garden pump draws from the north cistern. Its filter is rinsed every spring, and the float switch stops it when the water runs low.');
INSERT INTO "parts" VALUES(8,0,'1/1','4b8fe55d96fe9239fdf181b19feb8a86d9038bae2f760e2e916ef2109a81c99e','notes',1,0,'52b888ea-f771-42f9-b317-7180786befd6',0,'Published flag','2026-12-26T09:29:40+00:00','path=Published%20flag.md content_hash=72f613709c383f26a1336cf292cbd94540365f92b25aba07bd970b540ea50862','The garden pump draws from the north cistern. Its filter is rinsed every spring, and the float switch stops it when the water runs low.');
INSERT INTO "parts" VALUES(9,0,'1/1','e46d0a9703b9452057c43e5e60dc9847f98eeda55c7dcaa441f8ef35e747fc40','notes',1,0,'beaf3f9c-bdb1-495b-bb65-73302285a016',0,'Pump with query','2026-12-26T09:29:40+00:00','path=Pump%20with%20query.md content_hash=211c41d082fd2bc9035c3e5f5cb4a2290b1e408b3ca267b8b21e6ebbdab55143','The garden pump draws from the north cistern. Its filter is rinsed every spring, and the float switch stops it when the water runs low.

```dataview
TABLE file.mtime AS "Changed", status, due
FROM "Garden" AND #task
WHERE status != "done"
SORT due ASC
LIMIT 25
```');
INSERT INTO "parts" VALUES(10,0,'1/1','aea01370d803a83e6d866bf1c81e20c79a5e7df633579340c3a92b9bbb9f9096','notes',1,0,'4ff926b5-698d-4482-a720-04bae88e85cb',0,'Pump','2026-12-26T09:29:40+00:00','path=Pump.md content_hash=a91dd77c610452dee719403fbc5ffda1b1591600df03c12b59b4d0dd6547984e','The garden pump draws from the north cistern. Its filter is rinsed every spring, and the float switch stops it when the water runs low.

<!-- The spare key is under the third flowerpot. -->

The page''s footer is marked like this:

```html
<!-- footer -->
```');
INSERT INTO "parts" VALUES(11,0,'1/1','ec2f5adfaeab02ad5065cbd9462366ba0d9117da35516a0e0ee4874c79c55e01','notes',1,0,'e2360097-17ec-4056-b33d-8a0c10b6d806',0,'Underscore','2026-12-26T09:29:40+00:00','path=Underscore.md content_hash=4356254ce953092a822932eb6e5f6179140f798f02a9879aa09115bd10334ce5','The garden pump draws from the north cistern. Its filter is rinsed every spring, and the float switch stops it when the water runs low.');
INSERT INTO "parts" VALUES(12,0,'1/1','a00d381dfd5cb7a61296ebd747f1659a3b38b7a19e70ee2e3fbf7bf2395c0cdc','notes',1,0,'b2b3c2ac-b7b7-4e60-a466-2ed5d6e7dc40',0,'Rent~20250301-180000','2026-12-26T09:29:40+00:00','path=.stversions/Home/Rent~20250301-180000.md content_hash=c0bfa9132289677b2f25e5e4cb097fa206b231d16eefda6e82b715cc1b1e4adc','Talk with the landlord: the rent goes up in autumn, and I have told nobody yet that we are thinking of moving to the coast next year.');
INSERT INTO "parts" VALUES(13,0,'1/1','f8a7037ba85253b4f5c4e2ac638bd9003e494a53de3fdf87a72200b680eb0470','notes',1,0,'754bc431-5745-4895-a434-2aa6c8424346',0,'2023-04-17','2026-12-26T09:29:40+00:00','path=Daily/2023-04-17.md content_hash=d7791409e34a1fe783ba2cb7cc2847f78fcf4d490cf42905e19c9c7c411e5ef4','The garden pump draws from the north cistern. Its filter is rinsed every spring, and the float switch stops it when the water runs low.');
INSERT INTO "parts" VALUES(14,0,'1/1','10cc74a51b7ae6943d4fd4c3039adb412f33ef72d1a298b406866f287aa11cb4','notes',1,0,'74e148c0-9fb2-402f-896b-c3646ee3fd9a',0,'2023-04-18','2023-04-20T00:00:00+00:00','path=Daily/2023-04-18.md content_hash=f8996d40d86a2da7635bada22811c6458020f515ad82de6b2a34e45b0abb5134','The garden pump draws from the north cistern. Its filter is rinsed every spring, and the float switch stops it when the water runs low.');
INSERT INTO "parts" VALUES(15,0,'1/1','07177bef906d22e49ebb00b560def7fbf131debd9a5854ea018c344f027f8556','notes',1,0,'0b6eddc4-3939-455f-bcdc-e2049649e2ce',0,'Conflict with the neighbour','2026-12-26T09:29:40+00:00','path=Garden/Conflict%20with%20the%20neighbour.md content_hash=97cd6802f9c9b27a7eba43fc10a007213cc5b2d06e7df74d52ecd33c0481f66c','The neighbour wants the hedge cut to two metres. We agreed to share the cost of a gardener, who comes in the first week of October.');
INSERT INTO "parts" VALUES(16,0,'1/1','d4dd755347e182165442146ed878a4a6daf6589dd48432d9ae2bf0ee3cff411b','notes',1,0,'81b37da2-5b32-4b4c-9e5b-da47ab78a669',0,'Pump (Alex''s conflicted copy 2025-03-14)','2026-12-26T09:29:40+00:00','path=Garden/Pump%20%28Alex%27s%20conflicted%20copy%202025-03-14%29.md content_hash=b6e3d4c2b4d694f485e6a348be611f63186b251de3e9d279d526b61446cddcbe','The garden pump draws from the north cistern. Its filter is rinsed every spring, and the float switch stops it when the water runs low.
The hose leaks.');
INSERT INTO "parts" VALUES(17,0,'1/1','b630c5389aa95406913c0a6cdc318fc1611f41a801a1f368d58d73a36870009e','notes',1,0,'41df3c40-ba29-47df-9f48-01aa4b5c49c1',0,'Pump','2026-12-26T09:29:40+00:00','path=Garden/Pump.md content_hash=d7791409e34a1fe783ba2cb7cc2847f78fcf4d490cf42905e19c9c7c411e5ef4','The garden pump draws from the north cistern. Its filter is rinsed every spring, and the float switch stops it when the water runs low.');
INSERT INTO "parts" VALUES(18,0,'1/1','b5b9def547ad979b907c9e0745e46ba161e30b89a7a2101520c6d78bb983fac9','notes',1,0,'600b11b5-8789-4554-9bd1-1e95a4dd7023',0,'Pump.sync-conflict-20250314-091502-ABCDEF2','2026-12-26T09:29:40+00:00','path=Garden/Pump.sync-conflict-20250314-091502-ABCDEF2.md content_hash=ae8eb61cd006cf334ba100283d7051edf7556524989fccc157bed747fee188cb','The garden pump draws from the north cistern. Its filter is rinsed every spring, and the float switch stops it when the water runs low.
The filter was changed in March.');
INSERT INTO "parts" VALUES(19,0,'1/1','3931594009f120f0cbaee196ab324bf4d53c5873b73a243050acda5074e9a0c1','notes',1,0,'d1a3682a-ac72-47ce-8c44-2561cd59ca31',0,'2022-11-03 Allotment club','2026-12-26T09:29:40+00:00','path=Meetings/2022-11-03%20Allotment%20club.md content_hash=1ee2e35f38d7ffa089ac78f45e365a1e5c7ef73ec73367861b22d682e82e002c','The garden pump draws from the north cistern. Its filter is rinsed every spring, and the float switch stops it when the water runs low.
The club met.');
CREATE TABLE posts (
        id             INTEGER PRIMARY KEY,
        provider_calls INTEGER NOT NULL,
        duration_s     REAL NOT NULL,
        landed         INTEGER NOT NULL
    );
INSERT INTO "posts" VALUES(1,1,8.88481378555297851562e-01,1);
INSERT INTO "posts" VALUES(2,1,2.41671323776245117187e-01,1);
INSERT INTO "posts" VALUES(3,1,2.96079874038696289062e-01,1);
INSERT INTO "posts" VALUES(4,1,2.59562253952026367187e-01,1);
INSERT INTO "posts" VALUES(5,1,2.576847076416015625e-01,1);
INSERT INTO "posts" VALUES(6,1,5.6573581695556640625e-01,1);
INSERT INTO "posts" VALUES(7,1,3.04683685302734375e-01,1);
INSERT INTO "posts" VALUES(8,1,2.7314662933349609375e-01,1);
INSERT INTO "posts" VALUES(9,1,3.19370746612548828125e-01,1);
INSERT INTO "posts" VALUES(10,1,2.62859344482421875e-01,1);
INSERT INTO "posts" VALUES(11,1,2.52545833587646484375e-01,1);
INSERT INTO "posts" VALUES(12,1,2.27590799331665039062e-01,1);
INSERT INTO "posts" VALUES(13,1,1.43829107284545898437e-01,1);
INSERT INTO "posts" VALUES(14,1,2.28620290756225585937e-01,1);
INSERT INTO "posts" VALUES(15,1,2.48335361480712890625e-01,1);
INSERT INTO "posts" VALUES(16,1,3.25303554534912109375e-01,1);
INSERT INTO "posts" VALUES(17,1,2.66376733779907226562e-01,1);
INSERT INTO "posts" VALUES(18,1,2.45438098907470703125e-01,1);
INSERT INTO "posts" VALUES(19,1,3.0425357818603515625e-01,1);
INSERT INTO "posts" VALUES(20,1,2.58202075958251953125e-01,1);
INSERT INTO "posts" VALUES(21,1,6.33783817291259765625e-01,1);
INSERT INTO "posts" VALUES(22,1,1.55174016952514648437e-01,1);
INSERT INTO "posts" VALUES(23,1,1.54052972793579101562e-01,1);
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
INSERT INTO "records" VALUES(1,'obsidian','Created at.md','520ffb77d09747357f55c604bf26d8d67813e6d03c54d7c05044fe977d25f31f','520ffb77d09747357f55c604bf26d8d67813e6d03c54d7c05044fe977d25f31f',135,NULL,'done',NULL,'verified',1,0,0,0,NULL,NULL,NULL,NULL,1.69676256179809570312e+00,1.798277480556709528e+09,1.7982774838217241764e+09,NULL,1.79827748551855230328e+09);
INSERT INTO "records" VALUES(2,'obsidian','Flow.md','d95f56bae93de99ce996a1be7d03b07053a31db0f6a22108c3a56709e358f7db','d95f56bae93de99ce996a1be7d03b07053a31db0f6a22108c3a56709e358f7db',133,NULL,'done',NULL,'verified',1,0,0,0,NULL,NULL,NULL,NULL,4.79091882705688476562e-01,1.798277480556709528e+09,1.79827748605079483987e+09,NULL,1.79827748652994680407e+09);
INSERT INTO "records" VALUES(3,'obsidian','In code.md','3d92dcddbc79c2070aa928b37f2c536e4dd1c2a07b0203639cd1003d1116a33a','3d92dcddbc79c2070aa928b37f2c536e4dd1c2a07b0203639cd1003d1116a33a',174,NULL,'done',NULL,'verified',1,0,0,0,NULL,NULL,NULL,NULL,3.6252689361572265625e-01,1.798277480556709528e+09,1.79827748706357336046e+09,NULL,1.79827748742618250847e+09);
INSERT INTO "records" VALUES(4,'obsidian','Inline.md','d13091e647d6a74d43d5cc5277691a5eb53131bdcfab611eebfb66630e52317a','d13091e647d6a74d43d5cc5277691a5eb53131bdcfab611eebfb66630e52317a',143,NULL,'done',NULL,'verified',1,0,0,0,NULL,NULL,NULL,NULL,0.405517578125,1.798277480556709528e+09,1.79827748827815818788e+09,NULL,1.79827748868372392656e+09);
INSERT INTO "records" VALUES(5,'obsidian','List.md','0e3b5c94bd3148ba12cf90fc75eb465508b45ce210a00982b6347b65be3f7d40','0e3b5c94bd3148ba12cf90fc75eb465508b45ce210a00982b6347b65be3f7d40',133,NULL,'done',NULL,'verified',1,0,0,0,NULL,NULL,NULL,NULL,4.15711641311645507812e-01,1.798277480556709528e+09,1.79827748917274808887e+09,NULL,1.79827748958853483201e+09);
INSERT INTO "records" VALUES(6,'obsidian','Open tasks.md','61cb472573712b9a2bd72c366889da32132a9a2b58d65d09424f10c0f961d642','61cb472573712b9a2bd72c366889da32132a9a2b58d65d09424f10c0f961d642',141,NULL,'done',NULL,'verified',1,0,0,0,NULL,NULL,NULL,NULL,9.08247232437133789062e-01,1.798277480556709528e+09,1.79827748967470192912e+09,NULL,1.79827749058301186559e+09);
INSERT INTO "records" VALUES(7,'obsidian','Other tag.md','a06cbb5cce581c2cb65630b9b8b6ab94814bc954ac205432f0e57918590d4acc','a06cbb5cce581c2cb65630b9b8b6ab94814bc954ac205432f0e57918590d4acc',135,NULL,'done',NULL,'verified',1,0,0,0,NULL,NULL,NULL,NULL,3.58213186264038085937e-01,1.798277480556709528e+09,1.79827749062705492975e+09,NULL,1.79827749098536276818e+09);
INSERT INTO "records" VALUES(8,'obsidian','Published flag.md','72f613709c383f26a1336cf292cbd94540365f92b25aba07bd970b540ea50862','72f613709c383f26a1336cf292cbd94540365f92b25aba07bd970b540ea50862',135,NULL,'done',NULL,'verified',1,0,0,0,NULL,NULL,NULL,NULL,3.89616727828979492187e-01,1.798277480556709528e+09,1.79827749113031983376e+09,NULL,1.79827749152002763742e+09);
INSERT INTO "records" VALUES(9,'obsidian','Pump with query.md','211c41d082fd2bc9035c3e5f5cb4a2290b1e408b3ca267b8b21e6ebbdab55143','211c41d082fd2bc9035c3e5f5cb4a2290b1e408b3ca267b8b21e6ebbdab55143',264,NULL,'done',NULL,'verified',1,0,0,0,NULL,NULL,NULL,NULL,2.24942922592163085937e-01,1.798277480556709528e+09,1.7982774915514986515e+09,NULL,1.79827749177649283407e+09);
INSERT INTO "records" VALUES(10,'obsidian','Pump.md','a91dd77c610452dee719403fbc5ffda1b1591600df03c12b59b4d0dd6547984e','a91dd77c610452dee719403fbc5ffda1b1591600df03c12b59b4d0dd6547984e',258,NULL,'done',NULL,'verified',1,0,0,0,NULL,NULL,NULL,NULL,3.47522020339965820312e-01,1.798277480556709528e+09,1.79827749181901884074e+09,NULL,1.79827749216658520697e+09);
INSERT INTO "records" VALUES(11,'obsidian','Underscore.md','4356254ce953092a822932eb6e5f6179140f798f02a9879aa09115bd10334ce5','4356254ce953092a822932eb6e5f6179140f798f02a9879aa09115bd10334ce5',135,NULL,'done',NULL,'verified',1,0,0,0,NULL,NULL,NULL,NULL,3.63473415374755859375e-01,1.798277480556709528e+09,1.79827749221758198734e+09,NULL,1.79827749258247947695e+09);
INSERT INTO "records" VALUES(12,'obsidian','.stversions/Home/Rent~20250301-180000.md','c0bfa9132289677b2f25e5e4cb097fa206b231d16eefda6e82b715cc1b1e4adc','c0bfa9132289677b2f25e5e4cb097fa206b231d16eefda6e82b715cc1b1e4adc',133,NULL,'done',NULL,'verified',1,0,0,0,NULL,NULL,NULL,NULL,4.23211336135864257812e-01,1.798277480556709528e+09,1.7982774926142761707e+09,NULL,1.79827749303754878045e+09);
INSERT INTO "records" VALUES(13,'obsidian','Daily/2023-04-17.md','d7791409e34a1fe783ba2cb7cc2847f78fcf4d490cf42905e19c9c7c411e5ef4','d7791409e34a1fe783ba2cb7cc2847f78fcf4d490cf42905e19c9c7c411e5ef4',135,NULL,'done',NULL,'verified',1,0,0,0,NULL,NULL,NULL,NULL,4.13354635238647460937e-01,1.798277480556709528e+09,1.79827749309146690372e+09,NULL,1.79827749350488400462e+09);
INSERT INTO "records" VALUES(14,'obsidian','Daily/2023-04-18.md','f8996d40d86a2da7635bada22811c6458020f515ad82de6b2a34e45b0abb5134','f8996d40d86a2da7635bada22811c6458020f515ad82de6b2a34e45b0abb5134',135,NULL,'done',NULL,'verified',1,0,0,0,NULL,NULL,NULL,NULL,3.54099988937377929687e-01,1.798277480556709528e+09,1.79827749357141113278e+09,NULL,1.79827749392557311057e+09);
INSERT INTO "records" VALUES(15,'obsidian','Garden/Conflict with the neighbour.md','97cd6802f9c9b27a7eba43fc10a007213cc5b2d06e7df74d52ecd33c0481f66c','97cd6802f9c9b27a7eba43fc10a007213cc5b2d06e7df74d52ecd33c0481f66c',131,NULL,'done',NULL,'verified',1,0,0,0,NULL,NULL,NULL,NULL,3.9329814910888671875e-01,1.798277480556709528e+09,1.79827749395196700098e+09,NULL,1.79827749434534168247e+09);
INSERT INTO "records" VALUES(16,'obsidian','Garden/Pump (Alex''s conflicted copy 2025-03-14).md','b6e3d4c2b4d694f485e6a348be611f63186b251de3e9d279d526b61446cddcbe','b6e3d4c2b4d694f485e6a348be611f63186b251de3e9d279d526b61446cddcbe',151,NULL,'done',NULL,'verified',1,0,0,0,NULL,NULL,NULL,NULL,1.17509794235229492187e+00,1.798277480556709528e+09,1.79827749438767099383e+09,NULL,1.79827749556282973295e+09);
INSERT INTO "records" VALUES(17,'obsidian','Garden/Pump.md','d7791409e34a1fe783ba2cb7cc2847f78fcf4d490cf42905e19c9c7c411e5ef4','d7791409e34a1fe783ba2cb7cc2847f78fcf4d490cf42905e19c9c7c411e5ef4',135,NULL,'done',NULL,'verified',1,0,0,0,NULL,NULL,NULL,NULL,7.54424571990966796875e-01,1.798277480556709528e+09,1.79827749564046239852e+09,NULL,1.79827749639496874806e+09);
INSERT INTO "records" VALUES(18,'obsidian','Garden/Pump.sync-conflict-20250314-091502-ABCDEF2.md','ae8eb61cd006cf334ba100283d7051edf7556524989fccc157bed747fee188cb','ae8eb61cd006cf334ba100283d7051edf7556524989fccc157bed747fee188cb',168,NULL,'done',NULL,'verified',1,0,0,0,NULL,NULL,NULL,NULL,2.2993564605712890625e-01,1.798277480556709528e+09,1.79827749644024634367e+09,NULL,1.7982774966702258587e+09);
INSERT INTO "records" VALUES(19,'obsidian','Meetings/2022-11-03 Allotment club.md','1ee2e35f38d7ffa089ac78f45e365a1e5c7ef73ec73367861b22d682e82e002c','1ee2e35f38d7ffa089ac78f45e365a1e5c7ef73ec73367861b22d682e82e002c',149,NULL,'done',NULL,'verified',1,0,0,0,NULL,NULL,NULL,NULL,2.075653076171875e-01,1.798277480556709528e+09,1.79827749670031714437e+09,NULL,1.79827749690793681149e+09);
INSERT INTO "records" VALUES(20,'youtube','Videos/Clip.md','85d82852a6a240187fa5a13907b47c4095988805066d14b8311e784c9e95fed8','85d82852a6a240187fa5a13907b47c4095988805066d14b8311e784c9e95fed8',200,'aaaaaaaaa06','done',NULL,'verified',1,0,0,0,NULL,NULL,NULL,NULL,0.412855863571167,1.79827748055722665783e+09,1.79827748559804964072e+09,NULL,1.79827748601097202295e+09);
INSERT INTO "records" VALUES(21,'youtube','downloads:aaaaaaaaa04','9a2597e7668f180e053336c5e1733a94d381112231db7ca13a7de37409752aef','9a2597e7668f180e053336c5e1733a94d381112231db7ca13a7de37409752aef',222,'aaaaaaaaa04','done',NULL,'verified',1,0,0,0,NULL,NULL,NULL,NULL,4.00520086288452148437e-01,1.79827748055722665783e+09,1.79827748655068349837e+09,NULL,1.79827748695126843456e+09);
INSERT INTO "records" VALUES(22,'youtube','downloads:Besprechung','d05f682fcf4305697f447712375866d0249b012cc0c69e087abfa5d56e5c7af7','d05f682fcf4305697f447712375866d0249b012cc0c69e087abfa5d56e5c7af7',167,'Besprechung','done',NULL,'verified',1,0,0,0,NULL,NULL,NULL,NULL,0.729344367980957,1.79827748055722665783e+09,1.7982774874882245064e+09,NULL,1.7982774882176294327e+09);
INSERT INTO "records" VALUES(23,'youtube','downloads:aaaaaaaaa05','b300969e0b1bb8e313aa6ebf38c45c4ba8b5a5d08b28b498594d25358c9b7be7','b300969e0b1bb8e313aa6ebf38c45c4ba8b5a5d08b28b498594d25358c9b7be7',171,'aaaaaaaaa05','done',NULL,'verified',1,0,0,0,NULL,NULL,NULL,NULL,3.95013332366943359375e-01,1.79827748055722665783e+09,1.79827748871610546108e+09,NULL,1.79827748911120700835e+09);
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
INSERT INTO "runs" VALUES(1,1.79827748033600568768e+09,1.79827749692964792248e+09,'finished',NULL,0,26,23,3,23,0);
CREATE INDEX records_by_path ON records (relative_path, source);
CREATE UNIQUE INDEX one_live_record_per_path ON records (source, relative_path)
        WHERE state NOT IN ('deleted', 'superseded');
CREATE INDEX parts_by_episode ON parts (episode_uuid);
CREATE INDEX events_by_record ON events (record_id, id);
COMMIT;
