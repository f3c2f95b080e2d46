"""The whole stack on one machine, without containers: `neo4j`, `up` and `demo`."""
