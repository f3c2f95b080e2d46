"""All Cypher."""
