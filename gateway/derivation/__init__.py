"""Changes the statements in Neo4j, and derives again the part of the graph that this touches."""
