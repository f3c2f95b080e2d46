import time
from pathlib import Path

from gateway.episodes import removal
from tests.support.lean_graph import holding, periods

FORMATS = Path(__file__).parents[2] / "data/formats"


def test_what_an_episode_said_goes_after_another_program_has_deleted_it(rig, monkeypatch):
    rig.cypher((FORMATS / "lean-graph-2.cypher").read_text())
    rig.cypher("MATCH (e:Episodic) WHERE e.content CONTAINS 'Hamburg' DETACH DELETE e")
    monkeypatch.setattr(removal, "SWEEP_SECONDS", 0.1)

    rig.restart()

    deadline = time.monotonic() + 120
    while holding(rig.cypher, "Hamburg"):
        assert time.monotonic() < deadline
        time.sleep(0.2)
    assert ("Anna LIVES_IN Berlin", 2019, None) in periods(rig.cypher)
