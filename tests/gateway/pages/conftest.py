import pytest

from gateway.pages import site
from tests.support.search_service import service

__all__ = ["service"]


@pytest.fixture(autouse=True)
def patient_pages(monkeypatch):
    """On a busy machine, Neo4j takes long to plan a query that it has not seen."""
    monkeypatch.setattr(site, "PATIENCE_SECONDS", 60)
