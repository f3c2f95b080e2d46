"""What each release has stored of the same three notes opens whole."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from gateway.local.simulated_model import embedding
from tests.support.lean_graph import add, entity_names, holding, periods
from tests.support.scripted_door import note, results

FORMATS = Path(__file__).parents[3] / "data/formats"
BERLIN, HAMBURG, PUMP = "Anna LIVES_IN Berlin", "Anna MOVED_TO Hamburg", "Dr. Berger OWNS Pump"
NOTES = [
    note(f"{BERLIN}\n{PUMP}", 2019, description="import_key=a part=1/1"),
    note(f"{HAMBURG}\nBerger SELLS Valve", 2021, description="import_key=b part=1/1"),
    note("Pump BELONGS_TO Dr. Berger", 2022, description="import_key=c part=1/1"),
]
PERIODS = [
    (BERLIN, 2019, 2021),
    (PUMP, 2019, None),
    (HAMBURG, 2021, None),
    ("Berger SELLS Valve", 2021, None),
]
NAMES = ["Anna", "Berlin", "Dr. Berger", "Hamburg", "Pump", "Valve"]


@pytest.fixture(autouse=True)
def _short_vectors(door):
    door.embed = lambda text: [round(1 + sum(embedding(text)[n::4]), 3) for n in range(4)]


@pytest.mark.parametrize("version", [1, 2])
async def test_a_stored_graph_grows_and_forgets(lean, door, cypher, version):
    cypher((FORMATS / f"lean-graph-{version}.cypher").read_text())
    uuids = await add(lean, *NOTES)
    assert (door.asked, periods(cypher), entity_names(cypher)) == ([], PERIODS, NAMES)

    bremen = "Anna MOVED_TO Bremen"
    door.contradicting = [{HAMBURG, bremen}, {BERLIN, bremen}]
    await add(lean, note(f"{bremen}\n{PUMP}", 2023))
    assert periods(cypher) == [
        *PERIODS[:2],
        (HAMBURG, 2021, 2023),
        PERIODS[3],
        (bremen, 2023, None),
    ]

    await lean.delete(f"/episodes/{uuids[1]}")
    assert periods(cypher) == [(BERLIN, 2019, 2023), (PUMP, 2019, None), (bremen, 2023, None)]
    assert holding(cypher, "Hamburg") == holding(cypher, "Valve") == []


@pytest.mark.parametrize("version", [1, 2])
async def test_a_stored_cache_rebuilds_a_lost_graph(start_lean, door, cypher, tmp_path, version):
    with closing(sqlite3.connect(tmp_path / "extractions.db")) as db:
        db.executescript((FORMATS / f"extractions-{version}-of-the-graph.sql").read_text())

    await results(await start_lean(graphiti_state_dir=tmp_path), NOTES)

    assert (door.asked, periods(cypher), entity_names(cypher)) == ([], PERIODS, NAMES)
