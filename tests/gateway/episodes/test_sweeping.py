import time
from pathlib import Path

import pytest

from gateway.episodes import removal
from tests.support.lean_graph import holding, periods, summary

FORMATS = Path(__file__).parents[2] / "data/formats"


@pytest.fixture
def swept(rig, monkeypatch):
    """Has the gateway sweep the sample graph until the condition holds."""
    rig.cypher((FORMATS / "lean-graph-2.cypher").read_text())
    monkeypatch.setattr(removal, "SWEEP_SECONDS", 0.1)

    def until(condition):
        rig.restart()
        deadline = time.monotonic() + 120
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.2)

    return until


def test_what_an_episode_said_goes_after_another_program_has_deleted_it(rig, swept):
    rig.cypher("MATCH (e:Episodic) WHERE e.content CONTAINS 'Hamburg' DETACH DELETE e")

    swept(lambda: not holding(rig.cypher, "Hamburg"))

    assert ("Anna LIVES_IN Berlin", 2019, None) in periods(rig.cypher)


def test_a_summary_drops_a_fact_when_its_end_has_come(rig, swept):
    rig.cypher("""
        MATCH ()-[f:RELATES_TO {name: 'SELLS'}]->()
        SET f.created_at = datetime('2021'), f.invalid_at = datetime('2022')
    """)

    swept(lambda: "Valve" not in summary(rig.cypher, "Dr. Berger"))

    assert summary(rig.cypher, "Dr. Berger") == "Dr. Berger OWNS Pump"
