// A document and its episode in format 1. Never edit this: it stands for users' graphs.
CREATE (d:GatewayDocument {
  key: '3971c3a5881f048684ef0ab9efa4f7aac0490aa7a5a29dd99518fca3bfac8794',
  format: 1, fingerprint: '9f', source: 'obsidian', group_id: 'notes', queue_id: 1,
  relative_path: 'Küche/Tea time.md', title: 'Tea', import_key: 'ab12'})
CREATE (d)-[:HAS_CHUNK]->(a:GatewayChunk {
  chunk_key: 'k0', chunk_index: 0, heading: 'Tea', text: 'Boil the kettle.', text_hash: 'h0'})
CREATE (d)-[:HAS_CHUNK]->(b:GatewayChunk {
  chunk_key: 'k1', chunk_index: 1, heading: 'Milk', text: 'Milk goes last.', text_hash: 'h1'})
CREATE (a)-[:NEXT_CHUNK]->(b)
CREATE (:Episodic {
  uuid: 'uuid-1', name: 'Tea', group_id: 'notes', content: 'Boil the kettle.', created_at: datetime(),
  source_description: 'import_key=ab12 part=1/1 path=K%C3%BCche/Tea%20time.md content_hash=cd34'})
