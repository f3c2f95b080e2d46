// Three notes in format 2 of the lean graph. Never edit this: it stands for users' graphs.
CREATE (n0:Entity {
  created_at: datetime("2026-12-29T20:41:05.847880000+00:00"),
  group_id: "vault",
  labels: ["Entity"],
  name: "Valve",
  name_embedding: [1.0, 2.0, 1.0, 1.0],
  summary: "Berger SELLS Valve",
  uuid: "56bfcd29-7f33-4384-bed5-d120b26dae57"})
CREATE (n1:Entity {
  created_at: datetime("2026-12-29T20:41:05.847880000+00:00"),
  group_id: "vault",
  labels: ["Entity"],
  name: "Dr. Berger",
  name_embedding: [1.0, 1.707, 1.0, 1.707],
  summary: "Dr. Berger OWNS Pump Berger SELLS Valve",
  uuid: "3b57d5fc-6470-472a-8fd2-f76fea2aa7ac"})
CREATE (n2:Entity {
  created_at: datetime("2026-12-29T20:41:05.847880000+00:00"),
  group_id: "vault",
  labels: ["Entity"],
  name: "Hamburg",
  name_embedding: [1.0, 1.0, 2.0, 1.0],
  summary: "Anna MOVED_TO Hamburg",
  uuid: "9f86a13c-d110-45a9-b8d0-377c081f838d"})
CREATE (n3:Entity {
  created_at: datetime("2026-12-29T20:41:05.847880000+00:00"),
  group_id: "vault",
  labels: ["Entity"],
  name: "Berlin",
  name_embedding: [1.0, 1.0, 1.0, 2.0],
  summary: "",
  uuid: "59082635-2b71-4d3f-acc0-044d3e72479a"})
CREATE (n4:Entity {
  created_at: datetime("2026-12-29T20:41:05.847880000+00:00"),
  group_id: "vault",
  labels: ["Entity"],
  name: "Pump",
  name_embedding: [1.0, 1.0, 2.0, 1.0],
  summary: "Dr. Berger OWNS Pump",
  uuid: "2bfa74bb-adc9-4487-a11c-b997d42d9a66"})
CREATE (n5:Entity {
  created_at: datetime("2026-12-29T20:41:05.847880000+00:00"),
  group_id: "vault",
  labels: ["Entity"],
  name: "Anna",
  name_embedding: [1.0, 2.0, 1.0, 1.0],
  summary: "Anna MOVED_TO Hamburg",
  uuid: "169e9e7a-beea-4b4b-a76f-cf793df226f3"})
CREATE (n6:Episodic {
  content: "Anna LIVES_IN Berlin\nDr. Berger OWNS Pump",
  created_at: datetime("2026-12-29T20:41:05.847880000+00:00"),
  entity_edges: ["9ea7da53-439d-448f-8641-eaeb786b575a", "51cbc67a-fd75-43dd-916b-444b4dcc2416"],
  group_id: "vault",
  name: "Anna LIVES_IN Berlin\nDr. Berger OWNS Pum",
  source: "text",
  source_description: "import_key=a part=1/1",
  uuid: "7ba59f56-4e90-4ce3-b1c5-f6caaa5c9bc8",
  valid_at: datetime("2019-03-01T00:00:00.000000000+00:00")})
CREATE (n7:Episodic {
  content: "Anna MOVED_TO Hamburg\nBerger SELLS Valve",
  created_at: datetime("2026-12-29T20:41:05.847881000+00:00"),
  entity_edges: ["26352a93-d41d-45c9-98f5-c1fac32ee501", "6650c266-c3fe-4dc8-8f60-8a9c2928a193"],
  group_id: "vault",
  name: "Anna MOVED_TO Hamburg\nBerger SELLS Valve",
  source: "text",
  source_description: "import_key=b part=1/1",
  uuid: "cf83a0c5-d485-46ae-948d-7fa3efa22ddc",
  valid_at: datetime("2021-03-01T00:00:00.000000000+00:00")})
CREATE (n8:Episodic {
  content: "Pump BELONGS_TO Dr. Berger",
  created_at: datetime("2026-12-29T20:41:05.847882000+00:00"),
  entity_edges: ["9ea7da53-439d-448f-8641-eaeb786b575a"],
  group_id: "vault",
  name: "Pump BELONGS_TO Dr. Berger",
  source: "text",
  source_description: "import_key=c part=1/1",
  uuid: "0d56c63e-4744-41c2-b28d-26af81698868",
  valid_at: datetime("2022-03-01T00:00:00.000000000+00:00")})
CREATE (n9:GatewayName {
  dormant: false,
  entity: "169e9e7a-beea-4b4b-a76f-cf793df226f3",
  group_id: "vault",
  key: "a32ae26d54cef45de4a36eaf2e35f2d7",
  kind: "",
  origin: "",
  plain: "anna",
  text: "Anna"})
CREATE (n10:GatewayName {
  dormant: false,
  entity: "59082635-2b71-4d3f-acc0-044d3e72479a",
  group_id: "vault",
  key: "f09c9a3797a8e2bb12182c40b746e1ab",
  kind: "",
  origin: "",
  plain: "berlin",
  text: "Berlin"})
CREATE (n11:GatewayName {
  dormant: false,
  entity: "3b57d5fc-6470-472a-8fd2-f76fea2aa7ac",
  group_id: "vault",
  key: "3de4b864b8f9a089f1121007a35d0e66",
  kind: "",
  origin: "",
  plain: "dr. berger",
  text: "Dr. Berger"})
CREATE (n12:GatewayName {
  dormant: false,
  entity: "2bfa74bb-adc9-4487-a11c-b997d42d9a66",
  group_id: "vault",
  key: "f4c1b5532989c5338e2cfaa41dce90f2",
  kind: "",
  origin: "",
  plain: "pump",
  text: "Pump"})
CREATE (n13:GatewayName {
  dormant: false,
  entity: "9f86a13c-d110-45a9-b8d0-377c081f838d",
  group_id: "vault",
  key: "a4f72403084593fb673b2a4dc1ba0682",
  kind: "",
  origin: "",
  plain: "hamburg",
  text: "Hamburg"})
CREATE (n14:GatewayName {
  dormant: false,
  entity: "3b57d5fc-6470-472a-8fd2-f76fea2aa7ac",
  group_id: "vault",
  key: "17297ec3509a4c7e7f1744b305739374",
  kind: "",
  origin: "",
  plain: "berger",
  text: "Berger"})
CREATE (n15:GatewayName {
  dormant: false,
  entity: "56bfcd29-7f33-4384-bed5-d120b26dae57",
  group_id: "vault",
  key: "1d932ae7e380ee125cb533fb8b64c47e",
  kind: "",
  origin: "",
  plain: "valve",
  text: "Valve"})
CREATE (n16:GatewayReading {
  episode: "7ba59f56-4e90-4ce3-b1c5-f6caaa5c9bc8",
  format: 2,
  record: "{\"dates\":{\"51daac1453a32f26\":\"2019-03-01T00:00:00Z\",\"e7fd0685b86a5399\":\"2019-03-01T00:00:00Z\"},\"unread\":[],\"dropped\":0,\"kept\":2,\"degraded\":false,\"unjudged_since\":null}"})
CREATE (n17:GatewayReading {
  episode: "cf83a0c5-d485-46ae-948d-7fa3efa22ddc",
  format: 2,
  record: "{\"dates\":{\"2c149e0e7be1418d\":\"2021-03-01T00:00:00Z\",\"73de9e2399c4a0db\":\"2021-03-01T00:00:00Z\"},\"unread\":[],\"dropped\":0,\"kept\":2,\"degraded\":false,\"unjudged_since\":null}"})
CREATE (n18:GatewayReading {
  episode: "0d56c63e-4744-41c2-b28d-26af81698868",
  format: 2,
  record: "{\"dates\":{\"2684e0af53a16b53\":\"2022-03-01T00:00:00Z\"},\"unread\":[],\"dropped\":0,\"kept\":1,\"degraded\":false,\"unjudged_since\":null}"})
CREATE (n19:GatewayStatement {
  borrowed: [],
  claim: "5355f6d8734208471ad57831895fd60a",
  dated: "2019-03-01T00:00:00Z",
  dormant: false,
  episode: "7ba59f56-4e90-4ce3-b1c5-f6caaa5c9bc8",
  fact: "51cbc67a-fd75-43dd-916b-444b4dcc2416",
  id: "1194d6476d4f30947cef2df9e6956d9c",
  outdated: false,
  quote: "Anna LIVES_IN Berlin",
  relation: "LIVES_IN",
  rests_on: ["51daac1453a32f26"],
  sentence: "Anna LIVES_IN Berlin",
  source: "a32ae26d54cef45de4a36eaf2e35f2d7",
  target: "f09c9a3797a8e2bb12182c40b746e1ab",
  until: "2021-03-01T00:00:00+00:00"})
CREATE (n20:GatewayStatement {
  borrowed: [],
  claim: "ee00c5cab95d71daecf167dbd5db49aa",
  dated: "2019-03-01T00:00:00Z",
  dormant: false,
  episode: "7ba59f56-4e90-4ce3-b1c5-f6caaa5c9bc8",
  fact: "9ea7da53-439d-448f-8641-eaeb786b575a",
  id: "9a6a2236de370442ba164787d166027b",
  outdated: false,
  quote: "Dr. Berger OWNS Pump",
  relation: "OWNS",
  rests_on: ["e7fd0685b86a5399"],
  sentence: "Dr. Berger OWNS Pump",
  source: "3de4b864b8f9a089f1121007a35d0e66",
  target: "f4c1b5532989c5338e2cfaa41dce90f2"})
CREATE (n21:GatewayStatement {
  borrowed: [],
  claim: "5e449dbf955fb8793af0c4f7db92d526",
  dated: "2021-03-01T00:00:00Z",
  dormant: false,
  episode: "cf83a0c5-d485-46ae-948d-7fa3efa22ddc",
  fact: "6650c266-c3fe-4dc8-8f60-8a9c2928a193",
  id: "c597a162374aaca40635abe755347a6a",
  outdated: false,
  quote: "Anna MOVED_TO Hamburg",
  relation: "MOVED_TO",
  rests_on: ["2c149e0e7be1418d"],
  sentence: "Anna MOVED_TO Hamburg",
  source: "a32ae26d54cef45de4a36eaf2e35f2d7",
  target: "a4f72403084593fb673b2a4dc1ba0682"})
CREATE (n22:GatewayStatement {
  borrowed: [],
  claim: "ab927508ace8c9f4962d9db66672cae9",
  dated: "2021-03-01T00:00:00Z",
  dormant: false,
  episode: "cf83a0c5-d485-46ae-948d-7fa3efa22ddc",
  fact: "26352a93-d41d-45c9-98f5-c1fac32ee501",
  id: "b06b40ccd697d95773cb4e260da28463",
  outdated: false,
  quote: "Berger SELLS Valve",
  relation: "SELLS",
  rests_on: ["73de9e2399c4a0db"],
  sentence: "Berger SELLS Valve",
  source: "17297ec3509a4c7e7f1744b305739374",
  target: "1d932ae7e380ee125cb533fb8b64c47e"})
CREATE (n23:GatewayStatement {
  borrowed: [],
  claim: "20a551beffb0e4f29098ed58cdbcbeb3",
  dated: "2022-03-01T00:00:00Z",
  dormant: false,
  episode: "0d56c63e-4744-41c2-b28d-26af81698868",
  fact: "9ea7da53-439d-448f-8641-eaeb786b575a",
  id: "7b144eb98510a5db4ce925670e685c31",
  outdated: false,
  quote: "Pump BELONGS_TO Dr. Berger",
  relation: "BELONGS_TO",
  rests_on: ["2684e0af53a16b53"],
  sentence: "Pump BELONGS_TO Dr. Berger",
  source: "f4c1b5532989c5338e2cfaa41dce90f2",
  target: "3de4b864b8f9a089f1121007a35d0e66"})
CREATE (n24:GatewayVerdict {
  one: "17297ec3509a4c7e7f1744b305739374",
  other: "3de4b864b8f9a089f1121007a35d0e66",
  outcome: "same"})
CREATE (n25:GatewayVerdict {
  one: "20a551beffb0e4f29098ed58cdbcbeb3",
  other: "ee00c5cab95d71daecf167dbd5db49aa",
  outcome: "same"})
CREATE (n26:GatewayVerdict {
  one: "5355f6d8734208471ad57831895fd60a",
  other: "5e449dbf955fb8793af0c4f7db92d526",
  outcome: "contradicts"})
CREATE (n6)-[:MENTIONS {
  created_at: datetime("2026-12-29T20:41:05.847880000+00:00"),
  derived: true,
  group_id: "vault",
  name: "Dr. Berger",
  summary: "",
  uuid: "1fc0d911-43c6-4700-a0cf-74e6ffe6be39"}]->(n1)
CREATE (n6)-[:MENTIONS {
  created_at: datetime("2026-12-29T20:41:05.847880000+00:00"),
  derived: true,
  group_id: "vault",
  name: "Pump",
  summary: "",
  uuid: "6213bac0-e132-41a1-bb1a-90288da76952"}]->(n4)
CREATE (n6)-[:MENTIONS {
  created_at: datetime("2026-12-29T20:41:05.847880000+00:00"),
  derived: true,
  group_id: "vault",
  name: "Anna",
  summary: "",
  uuid: "e8de6fc5-8120-4a49-a8c7-f718ceb06a35"}]->(n5)
CREATE (n6)-[:MENTIONS {
  created_at: datetime("2026-12-29T20:41:05.847880000+00:00"),
  derived: true,
  group_id: "vault",
  name: "Berlin",
  summary: "",
  uuid: "49cdb835-cb20-4d28-a9fb-323eb06a95e4"}]->(n3)
CREATE (n7)-[:MENTIONS {
  created_at: datetime("2026-12-29T20:41:05.847881000+00:00"),
  derived: true,
  group_id: "vault",
  name: "Berger",
  summary: "",
  uuid: "c1f8eb82-ffc3-408a-b126-9ce0b1b2eb4e"}]->(n1)
CREATE (n7)-[:MENTIONS {
  created_at: datetime("2026-12-29T20:41:05.847881000+00:00"),
  derived: true,
  group_id: "vault",
  name: "Valve",
  summary: "",
  uuid: "e0ff2778-b73c-4054-b869-e7120b700bf0"}]->(n0)
CREATE (n7)-[:MENTIONS {
  created_at: datetime("2026-12-29T20:41:05.847881000+00:00"),
  derived: true,
  group_id: "vault",
  name: "Anna",
  summary: "",
  uuid: "8d1ee584-bf2d-43c0-a759-dadc1c4fa06a"}]->(n5)
CREATE (n7)-[:MENTIONS {
  created_at: datetime("2026-12-29T20:41:05.847881000+00:00"),
  derived: true,
  group_id: "vault",
  name: "Hamburg",
  summary: "",
  uuid: "d222bcec-d938-4685-99e3-4ff030d4b9dd"}]->(n2)
CREATE (n8)-[:MENTIONS {
  created_at: datetime("2026-12-29T20:41:05.847882000+00:00"),
  derived: true,
  group_id: "vault",
  name: "Pump",
  summary: "",
  uuid: "03c1c31d-b1cc-43cf-9425-8d74f7ddcd75"}]->(n4)
CREATE (n8)-[:MENTIONS {
  created_at: datetime("2026-12-29T20:41:05.847882000+00:00"),
  derived: true,
  group_id: "vault",
  name: "Dr. Berger",
  summary: "",
  uuid: "8e74f2f4-db94-4a2e-8798-bf294ef169d3"}]->(n1)
CREATE (n1)-[:RELATES_TO {
  created_at: datetime("2026-12-29T20:41:05.847880000+00:00"),
  episodes: ["cf83a0c5-d485-46ae-948d-7fa3efa22ddc"],
  fact: "Berger SELLS Valve",
  fact_embedding: [1.577, 1.577, 1.0, 1.577],
  group_id: "vault",
  name: "SELLS",
  reference_time: datetime("2021-03-01T00:00:00.000000000+00:00"),
  source_node_uuid: "3b57d5fc-6470-472a-8fd2-f76fea2aa7ac",
  target_node_uuid: "56bfcd29-7f33-4384-bed5-d120b26dae57",
  uuid: "26352a93-d41d-45c9-98f5-c1fac32ee501",
  valid_at: datetime("2021-03-01T00:00:00.000000000+00:00")}]->(n0)
CREATE (n5)-[:RELATES_TO {
  contradicted_by: ["6650c266-c3fe-4dc8-8f60-8a9c2928a193"],
  created_at: datetime("2026-12-29T20:41:05.847880000+00:00"),
  episodes: ["7ba59f56-4e90-4ce3-b1c5-f6caaa5c9bc8"],
  expired_at: datetime("2026-12-29T20:41:05.847880000+00:00"),
  fact: "Anna LIVES_IN Berlin",
  fact_embedding: [1.0, 2.155, 1.0, 1.577],
  group_id: "vault",
  invalid_at: datetime("2021-03-01T00:00:00.000000000+00:00"),
  name: "LIVES_IN",
  reference_time: datetime("2019-03-01T00:00:00.000000000+00:00"),
  source_node_uuid: "169e9e7a-beea-4b4b-a76f-cf793df226f3",
  target_node_uuid: "59082635-2b71-4d3f-acc0-044d3e72479a",
  uuid: "51cbc67a-fd75-43dd-916b-444b4dcc2416",
  valid_at: datetime("2019-03-01T00:00:00.000000000+00:00")}]->(n3)
CREATE (n5)-[:RELATES_TO {
  created_at: datetime("2026-12-29T20:41:05.847880000+00:00"),
  episodes: ["cf83a0c5-d485-46ae-948d-7fa3efa22ddc"],
  fact: "Anna MOVED_TO Hamburg",
  fact_embedding: [1.0, 1.577, 1.577, 1.577],
  group_id: "vault",
  name: "MOVED_TO",
  reference_time: datetime("2021-03-01T00:00:00.000000000+00:00"),
  source_node_uuid: "169e9e7a-beea-4b4b-a76f-cf793df226f3",
  target_node_uuid: "9f86a13c-d110-45a9-b8d0-377c081f838d",
  uuid: "6650c266-c3fe-4dc8-8f60-8a9c2928a193",
  valid_at: datetime("2021-03-01T00:00:00.000000000+00:00")}]->(n2)
CREATE (n1)-[:RELATES_TO {
  created_at: datetime("2026-12-29T20:41:05.847880000+00:00"),
  episodes: ["7ba59f56-4e90-4ce3-b1c5-f6caaa5c9bc8", "0d56c63e-4744-41c2-b28d-26af81698868"],
  fact: "Dr. Berger OWNS Pump",
  fact_embedding: [1.0, 2.0, 1.5, 1.5],
  group_id: "vault",
  name: "OWNS",
  reference_time: datetime("2019-03-01T00:00:00.000000000+00:00"),
  source_node_uuid: "3b57d5fc-6470-472a-8fd2-f76fea2aa7ac",
  target_node_uuid: "2bfa74bb-adc9-4487-a11c-b997d42d9a66",
  uuid: "9ea7da53-439d-448f-8641-eaeb786b575a",
  valid_at: datetime("2019-03-01T00:00:00.000000000+00:00")}]->(n4)
CREATE (n6)-[:STATES]->(n19)
CREATE (n6)-[:STATES]->(n20)
CREATE (n7)-[:STATES]->(n21)
CREATE (n7)-[:STATES]->(n22)
CREATE (n8)-[:STATES]->(n23)
