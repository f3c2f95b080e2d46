"""`python -m tests.support.fetch`: every download that the tests need, so that they run offline."""

from gateway.graphiti_service.embedders import LocalEmbedder
from gateway.local.neo4j_server import fetch_jars

SMALL_EMBED_MODEL = "Xenova/all-MiniLM-L6-v2"

if __name__ == "__main__":
    fetch_jars()
    LocalEmbedder(SMALL_EMBED_MODEL)
