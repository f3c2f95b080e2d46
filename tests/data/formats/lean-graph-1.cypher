// Three notes in format 1 of the lean graph. Never edit this: it stands for users' graphs.
CREATE (n0:Entity {
  created_at: datetime("2026-12-29T20:40:24.579328000+00:00"),
  group_id: "vault",
  labels: ["Entity"],
  name: "Anna",
  name_embedding: [1.0, 2.0, 1.0, 1.0],
  summary: "Anna LIVES_IN Berlin. Anna MOVED_TO Hamburg.",
  uuid: "1ed41809-d376-472a-a63b-cdb2da1d9036"})
CREATE (n1:Entity {
  created_at: datetime("2026-12-29T20:40:24.579328000+00:00"),
  group_id: "vault",
  labels: ["Entity"],
  name: "Berlin",
  name_embedding: [1.0, 1.0, 1.0, 2.0],
  summary: "Anna LIVES_IN Berlin.",
  uuid: "408c5820-1d51-4d4c-bab3-f581c935a9a3"})
CREATE (n2:Entity {
  created_at: datetime("2026-12-29T20:40:24.579328000+00:00"),
  group_id: "vault",
  labels: ["Entity"],
  name: "Dr. Berger",
  name_embedding: [1.0, 1.707, 1.0, 1.707],
  summary: "Dr. Berger OWNS Pump. Berger SELLS Valve. Pump BELONGS_TO Dr. Berger.",
  uuid: "33bcb5b7-a8ff-4bee-a0df-fea9d924fc3e"})
CREATE (n3:Entity {
  created_at: datetime("2026-12-29T20:40:24.579328000+00:00"),
  group_id: "vault",
  labels: ["Entity"],
  name: "Pump",
  name_embedding: [1.0, 1.0, 2.0, 1.0],
  summary: "Dr. Berger OWNS Pump. Pump BELONGS_TO Dr. Berger.",
  uuid: "fac6d1b1-09ac-4889-824c-3c505f191954"})
CREATE (n4:Entity {
  created_at: datetime("2026-12-29T20:40:24.579329000+00:00"),
  group_id: "vault",
  labels: ["Entity"],
  name: "Hamburg",
  name_embedding: [1.0, 1.0, 2.0, 1.0],
  summary: "Anna MOVED_TO Hamburg.",
  uuid: "4a062a9b-2496-4ed1-8c9c-be988f65ff11"})
CREATE (n5:Entity {
  created_at: datetime("2026-12-29T20:40:24.579329000+00:00"),
  group_id: "vault",
  labels: ["Entity"],
  name: "Valve",
  name_embedding: [1.0, 2.0, 1.0, 1.0],
  summary: "Berger SELLS Valve.",
  uuid: "d078c81a-5b90-4e80-85ea-b9bf3b661d0c"})
CREATE (n6:Episodic {
  content: "Anna LIVES_IN Berlin\nDr. Berger OWNS Pump",
  created_at: datetime("2026-12-29T20:40:24.579328000+00:00"),
  entity_edges: ["74196bbc-911d-41c1-9714-cec8dd439053", "82803f5c-5c3a-4381-b753-aba4525d091f"],
  group_id: "vault",
  name: "Anna LIVES_IN Berlin\nDr. Berger OWNS Pum",
  source: "text",
  source_description: "import_key=a part=1/1",
  uuid: "4e28c360-11e4-41a6-ad25-832f45eb5e98",
  valid_at: datetime("2019-03-01T00:00:00.000000000+00:00")})
CREATE (n7:Episodic {
  content: "Anna MOVED_TO Hamburg\nBerger SELLS Valve",
  created_at: datetime("2026-12-29T20:40:24.579329000+00:00"),
  entity_edges: ["dde879b1-1e2f-4cd2-920f-662f00ec3930", "1001444b-af76-4d82-a2a4-34f345ad3089"],
  group_id: "vault",
  name: "Anna MOVED_TO Hamburg\nBerger SELLS Valve",
  source: "text",
  source_description: "import_key=b part=1/1",
  uuid: "567c911d-b419-43ae-bb54-4918b9314df5",
  valid_at: datetime("2021-03-01T00:00:00.000000000+00:00")})
CREATE (n8:Episodic {
  content: "Pump BELONGS_TO Dr. Berger",
  created_at: datetime("2026-12-29T20:40:24.579330000+00:00"),
  entity_edges: ["82803f5c-5c3a-4381-b753-aba4525d091f"],
  group_id: "vault",
  name: "Pump BELONGS_TO Dr. Berger",
  source: "text",
  source_description: "import_key=c part=1/1",
  uuid: "50ce964b-0f69-4e32-b6a3-d4342e4a6f90",
  valid_at: datetime("2022-03-01T00:00:00.000000000+00:00")})
CREATE (n6)-[:MENTIONS {
  created_at: datetime("2026-12-29T20:40:24.579328000+00:00"),
  fact_sentences: ["Anna LIVES_IN Berlin"],
  fact_uuids: ["74196bbc-911d-41c1-9714-cec8dd439053"],
  group_id: "vault",
  name: "Anna",
  summary: "Anna LIVES_IN Berlin.",
  uuid: "cba48603-82d9-41b6-8261-260200f51760"}]->(n0)
CREATE (n6)-[:MENTIONS {
  created_at: datetime("2026-12-29T20:40:24.579328000+00:00"),
  fact_sentences: [],
  fact_uuids: [],
  group_id: "vault",
  name: "Berlin",
  summary: "Anna LIVES_IN Berlin.",
  uuid: "e6604a02-0856-4f78-9f15-60f4393c7b77"}]->(n1)
CREATE (n6)-[:MENTIONS {
  created_at: datetime("2026-12-29T20:40:24.579328000+00:00"),
  fact_sentences: ["Dr. Berger OWNS Pump"],
  fact_uuids: ["82803f5c-5c3a-4381-b753-aba4525d091f"],
  group_id: "vault",
  name: "Dr. Berger",
  summary: "Dr. Berger OWNS Pump.",
  uuid: "df119f76-87e6-4d8c-a701-d62440a467c1"}]->(n2)
CREATE (n6)-[:MENTIONS {
  created_at: datetime("2026-12-29T20:40:24.579328000+00:00"),
  fact_sentences: [],
  fact_uuids: [],
  group_id: "vault",
  name: "Pump",
  summary: "Dr. Berger OWNS Pump.",
  uuid: "40ff2b48-b201-4436-904f-ced708723e26"}]->(n3)
CREATE (n7)-[:MENTIONS {
  created_at: datetime("2026-12-29T20:40:24.579329000+00:00"),
  fact_sentences: ["Anna MOVED_TO Hamburg"],
  fact_uuids: ["dde879b1-1e2f-4cd2-920f-662f00ec3930"],
  group_id: "vault",
  name: "Anna",
  summary: "Anna MOVED_TO Hamburg.",
  uuid: "db9fe482-3268-4eca-879b-502b0f2489e2"}]->(n0)
CREATE (n7)-[:MENTIONS {
  created_at: datetime("2026-12-29T20:40:24.579329000+00:00"),
  fact_sentences: [],
  fact_uuids: [],
  group_id: "vault",
  name: "Hamburg",
  summary: "Anna MOVED_TO Hamburg.",
  uuid: "91e70cd8-29a4-4959-9bdb-fd0318db1998"}]->(n4)
CREATE (n7)-[:MENTIONS {
  created_at: datetime("2026-12-29T20:40:24.579329000+00:00"),
  fact_sentences: ["Berger SELLS Valve"],
  fact_uuids: ["1001444b-af76-4d82-a2a4-34f345ad3089"],
  group_id: "vault",
  name: "Berger",
  summary: "Berger SELLS Valve.",
  uuid: "93affaa4-c9d7-4277-9835-0833648fad56"}]->(n2)
CREATE (n7)-[:MENTIONS {
  created_at: datetime("2026-12-29T20:40:24.579329000+00:00"),
  fact_sentences: [],
  fact_uuids: [],
  group_id: "vault",
  name: "Valve",
  summary: "Berger SELLS Valve.",
  uuid: "4cb2674d-af3a-4fe7-8688-1b7528f64dd6"}]->(n5)
CREATE (n8)-[:MENTIONS {
  created_at: datetime("2026-12-29T20:40:24.579330000+00:00"),
  fact_sentences: [],
  fact_uuids: [],
  group_id: "vault",
  name: "Pump",
  summary: "Pump BELONGS_TO Dr. Berger.",
  uuid: "f1427eca-5073-4c0b-b3b6-3ff8bdaed62b"}]->(n3)
CREATE (n8)-[:MENTIONS {
  created_at: datetime("2026-12-29T20:40:24.579330000+00:00"),
  fact_sentences: ["Pump BELONGS_TO Dr. Berger"],
  fact_uuids: ["82803f5c-5c3a-4381-b753-aba4525d091f"],
  group_id: "vault",
  name: "Dr. Berger",
  summary: "Pump BELONGS_TO Dr. Berger.",
  uuid: "8814d5ac-6ea7-4479-9868-155e67cda538"}]->(n2)
CREATE (n0)-[:RELATES_TO {
  contradicted_by: ["dde879b1-1e2f-4cd2-920f-662f00ec3930"],
  created_at: datetime("2026-12-29T20:40:24.579328000+00:00"),
  episodes: ["4e28c360-11e4-41a6-ad25-832f45eb5e98"],
  expired_at: datetime("2026-12-29T20:40:24.579328000+00:00"),
  fact: "Anna LIVES_IN Berlin",
  fact_embedding: [1.0, 2.155, 1.0, 1.577],
  group_id: "vault",
  invalid_at: datetime("2021-03-01T00:00:00.000000000+00:00"),
  name: "LIVES_IN",
  reference_time: datetime("2019-03-01T00:00:00.000000000+00:00"),
  source_node_uuid: "1ed41809-d376-472a-a63b-cdb2da1d9036",
  target_node_uuid: "408c5820-1d51-4d4c-bab3-f581c935a9a3",
  uuid: "74196bbc-911d-41c1-9714-cec8dd439053",
  valid_at: datetime("2019-03-01T00:00:00.000000000+00:00")}]->(n1)
CREATE (n2)-[:RELATES_TO {
  created_at: datetime("2026-12-29T20:40:24.579328000+00:00"),
  episodes: ["4e28c360-11e4-41a6-ad25-832f45eb5e98", "50ce964b-0f69-4e32-b6a3-d4342e4a6f90"],
  fact: "Dr. Berger OWNS Pump",
  fact_embedding: [1.0, 2.0, 1.5, 1.5],
  group_id: "vault",
  name: "OWNS",
  reference_time: datetime("2019-03-01T00:00:00.000000000+00:00"),
  source_node_uuid: "33bcb5b7-a8ff-4bee-a0df-fea9d924fc3e",
  target_node_uuid: "fac6d1b1-09ac-4889-824c-3c505f191954",
  uuid: "82803f5c-5c3a-4381-b753-aba4525d091f",
  valid_at: datetime("2019-03-01T00:00:00.000000000+00:00")}]->(n3)
CREATE (n0)-[:RELATES_TO {
  created_at: datetime("2026-12-29T20:40:24.579329000+00:00"),
  episodes: ["567c911d-b419-43ae-bb54-4918b9314df5"],
  fact: "Anna MOVED_TO Hamburg",
  fact_embedding: [1.0, 1.577, 1.577, 1.577],
  group_id: "vault",
  name: "MOVED_TO",
  reference_time: datetime("2021-03-01T00:00:00.000000000+00:00"),
  source_node_uuid: "1ed41809-d376-472a-a63b-cdb2da1d9036",
  target_node_uuid: "4a062a9b-2496-4ed1-8c9c-be988f65ff11",
  uuid: "dde879b1-1e2f-4cd2-920f-662f00ec3930",
  valid_at: datetime("2021-03-01T00:00:00.000000000+00:00")}]->(n4)
CREATE (n2)-[:RELATES_TO {
  created_at: datetime("2026-12-29T20:40:24.579329000+00:00"),
  episodes: ["567c911d-b419-43ae-bb54-4918b9314df5"],
  fact: "Berger SELLS Valve",
  fact_embedding: [1.577, 1.577, 1.0, 1.577],
  group_id: "vault",
  name: "SELLS",
  reference_time: datetime("2021-03-01T00:00:00.000000000+00:00"),
  source_node_uuid: "33bcb5b7-a8ff-4bee-a0df-fea9d924fc3e",
  target_node_uuid: "d078c81a-5b90-4e80-85ea-b9bf3b661d0c",
  uuid: "1001444b-af76-4d82-a2a4-34f345ad3089",
  valid_at: datetime("2021-03-01T00:00:00.000000000+00:00")}]->(n5)
