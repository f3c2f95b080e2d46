"""The same documents imported in several ways, on real Graphiti and Neo4j, at the same time."""
