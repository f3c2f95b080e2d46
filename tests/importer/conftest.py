import socket

import pytest

from tests.importer.desk import Desk, RigClock


@pytest.fixture
def desk(tmp_path):
    """Its gateway is down: the port is ours, and nothing listens on it."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        desk = Desk(tmp_path)
        desk.configure(graphiti_url=f"http://127.0.0.1:{reserved.getsockname()[1]}")
        yield desk


@pytest.fixture
def online(tmp_path, rig):
    """A desk whose gateway is the rig's."""
    rig.service.calls_per_episode = 1
    desk = Desk(tmp_path, RigClock(rig))
    desk.configure(graphiti_url=rig.url, episode_chars=500)
    return desk
