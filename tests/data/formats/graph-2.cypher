// Two documents and an episode in format 2. Never edit this: it stands for users' graphs.
CREATE (n0:GatewayDocument {
  aliases: [],
  content_hash: "fd244fff0a419bfcff1d675bc64bf231d6eb2232e9fe3252abb938b139b646fe",
  date: "1970-01-01",
  fingerprint: "5c0bd82e34637e33f3b84a677921749d2b578c39ee3f9e48658b093c250c97e9",
  format: 2,
  group_id: "notes",
  import_key: "8841db39c45d7baffe4eecaa41b0647babae01ccc0b74394aca52cfbf13baa81",
  key: "08a0d28583e2f23b0793106d24326fe7d595fa689b29106aedcd3640029b12db",
  link_ends: [],
  link_key: "ab5aa97074c454a0:cup//",
  link_siblings: [],
  link_terms: "",
  passages_hash: "20ad9866c3983d66183a90eb8af1279595b3e647ff040bbdd5864da035acae96",
  relative_path: "Cup.md",
  source: "obsidian",
  tags: [],
  title: "Cup",
  vault: "My Vault"})
CREATE (n1:GatewayDocument {
  aliases: ["Chai"],
  content_hash: "cd34",
  date: "2024-03-01",
  fingerprint: "d6d6c4c3710556d048741f74fbeeb72245eb9146e66e8d4dc277cd33e1dc5c68",
  format: 2,
  group_id: "notes",
  import_key: "ab12",
  key: "3971c3a5881f048684ef0ab9efa4f7aac0490aa7a5a29dd99518fca3bfac8794",
  link_ends: ["ab5aa97074c454a0:milk/", "ab5aa97074c454a0:cup/"],
  link_key: "ab5aa97074c454a0:tea time/küche//",
  link_siblings: ["ab5aa97074c454a0:milk/küche//", "ab5aa97074c454a0:cup/küche//"],
  link_terms: "a59b76da5d7dd540 1fb6936f7c23182b b844bbf3b670bed8 5eec0a9944e8d17b",
  passages_hash: "e401d098de72d30769927932a8620529e462bb823e4d5ae2902d47802f99376c",
  relative_path: "Küche/Tea time.md",
  source: "obsidian",
  tags: ["drinks"],
  title: "Tea",
  vault: "My Vault"})
CREATE (n2:GatewayChunk {
  chunk_index: 0,
  chunk_key: "cf6f96596897ed25f97a1f665000e4364b7cf6d05e81f44bd4613a431eba18f2",
  embedder: "first (4)",
  gap: "",
  grams: " ",
  heading: "",
  heading_stems: "",
  names: "cup",
  overlap: 0,
  stems: "a cup",
  text: "A cup.",
  text_hash: "fd244fff0a419bfcff1d675bc64bf231d6eb2232e9fe3252abb938b139b646fe",
  vector: [0.0, 0.0, 0.0, 1.0],
  vector_key: "6420ae0915a50a0654aa78ce3e5da204",
  whole_names: "c6171781d65f3ccce113 indexed"})
CREATE (n3:GatewayChunk {
  chunk_index: 0,
  chunk_key: "b2eadd77099be447b7988df54201820be3ecb4c1cc6afc5c23e57acc3caa28f9",
  embedder: "first (4)",
  gap: "",
  grams: "_ket kett ettl ttle tle_ ",
  heading: "Tea",
  heading_stems: "tea",
  names: "tea tim time tea chai",
  overlap: 0,
  stems: "tea boil the kettl",
  text: "# Tea\n\nBoil the kettle.",
  text_hash: "5be1528a16041ca87fd017778c07948e56e18c53e4c158df3c76cd58f82c5360",
  vector: [0.0, 0.0, 0.0, 1.0],
  vector_key: "d9c37c3a366cf80f2a45cbc1c1679281",
  whole_names: "073fb3a77e54cc76b21c a9f74d1ec36ebdeb2da3 ca9cfcfa498aa21bd1c2 indexed"})
CREATE (n4:GatewayChunk {
  chunk_index: 1,
  chunk_key: "2d6bf0447441963b42ab7b5cc29c5b363b7a85824d14251cb08a2c55e348dfa2",
  embedder: "first (4)",
  gap: "\n\n",
  grams: " ",
  heading: "Then",
  heading_stems: "then",
  names: "tea tim time tea chai",
  overlap: 24,
  stems: "then milk gos go in the cup",
  text: "# Tea\n\nBoil the kettle.\n## Then\n\n[[Milk]] goes in the [[Cup]].",
  text_hash: "349c75a0e5fb655f40d0c0f6a3a921cf40af4eb9b38a48c12b57059f7d22c73a",
  vector: [0.0, 0.0, 0.0, 1.0],
  vector_key: "c9fe65a768ba77786fc1f1df0523a2c0",
  whole_names: "073fb3a77e54cc76b21c a9f74d1ec36ebdeb2da3 ca9cfcfa498aa21bd1c2 indexed"})
CREATE (n5:Episodic {
  content: "Boil the kettle.",
  group_id: "notes",
  name: "Tea",
  source_description: "import_key=ab12 part=1/1 path=K%C3%BCche/Tea%20time.md content_hash=cd34",
  uuid: "uuid-1"})
CREATE (n0)-[:HAS_CHUNK]->(n2)
CREATE (n1)-[:HAS_EPISODE]->(n5)
CREATE (n1)-[:LINKS_TO]->(n0)
CREATE (n1)-[:HAS_CHUNK]->(n3)
CREATE (n1)-[:HAS_CHUNK]->(n4)
CREATE (n3)-[:NEXT_CHUNK]->(n4)
