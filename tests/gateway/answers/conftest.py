import pytest

from tests.support.knowledge import fact, note
from tests.support.search_service import service

__all__ = ["service"]


@pytest.fixture
def ports(rig):
    """A runbook that is two changes behind."""
    runbook = note(
        rig, "Runbook.md", "It is a relay. Kiwi listens on **port 8010**.", date="2024-01-01"
    )
    spring = note(rig, "2024-04-01.md", "Kiwi moved to port 8020.", date="2024-04-01")
    autumn = note(rig, "Network.md", "Kiwi is on port 8030 now.", date="2024-10-01")
    rig.cypher("MATCH (d:GatewayDocument {date: '2024-04-01'}) SET d.is_one_day = true")
    later, end = [], None
    for port, episode, start, quote in (
        (8030, autumn, "2024-10-01", "Kiwi is on port 8030 now."),
        (8020, spring, "2024-04-01", "Kiwi moved to port 8020."),
        (8010, runbook, "2024-01-01", "Kiwi listens on port 8010."),
    ):
        said = {"start": start, "end": end, "quote": quote, "contradicted_by": later}
        later, end = [fact(rig, f"Kiwi has port {port}.", episode, ends=["Kiwi"], **said)], start
