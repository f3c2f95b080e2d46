"""The episode door: one episode at a time, each proved in Neo4j or truthfully failed."""
