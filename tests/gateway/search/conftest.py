from tests.support.search_service import service

__all__ = ["service"]
