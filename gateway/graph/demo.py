"""What the demo asks of its scratch Neo4j, to check the product's claims without its help."""

TOTALS = """
RETURN {episodes: COUNT { (:Episodic) }, entities: COUNT { (:Entity) },
        facts: COUNT { ()-[:RELATES_TO]->() }, passages: COUNT { (:GatewayChunk) }} AS totals
"""
EPISODES_OF = """
MATCH (:GatewayDocument {relative_path: $path})-[:HAS_EPISODE]->(e) RETURN collect(e.uuid)
"""
# How many of a note's document, its episodes and the facts that cite them there are.
TRACES = """
RETURN COUNT { (e:Episodic) WHERE e.uuid IN $uuids }
     + COUNT { ()-[f:RELATES_TO]->() WHERE any(uuid IN f.episodes WHERE uuid IN $uuids) }
     + COUNT { (:GatewayDocument {relative_path: $path}) } AS traces
"""
# How many properties of any node or edge hold the word.
HOLDERS = """
CALL () { MATCH (holder) RETURN holder UNION ALL MATCH ()-[holder]->() RETURN holder }
UNWIND [key IN keys(holder) | holder[key]] AS value
WITH value WHERE value IS :: STRING | LIST<STRING>
UNWIND value AS text
WITH text WHERE toLower(text) CONTAINS toLower($word) RETURN count(*) AS count
"""
WITH_MOST_FACTS = """
MATCH (n:Entity)-[fact:RELATES_TO]-()
WITH n.name AS name, count(fact) AS facts ORDER BY facts DESC, name RETURN head(collect(name))
"""
EMPTY = "MATCH (n) DETACH DELETE n RETURN count(*)"
