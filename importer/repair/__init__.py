"""Setting things right: sending again, taking back, and comparing with Neo4j."""
