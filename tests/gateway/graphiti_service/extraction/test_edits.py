"""A note's versions: what an edit takes out with no model, and what its successor costs."""

from datetime import UTC, datetime

import pytest

from gateway.derivation import changes
from gateway.graph.connection import Graph
from gateway.settings import Neo4jSettings
from tests.support.lean_graph import add, entity_names, holding, periods
from tests.support.scripted_door import note, results

HETZNER, NETCUP = "Atlas RUNS_AT Hetzner", "Atlas RUNS_AT Netcup"
PUMP = "Tom OWNS Pump"
EDITED = datetime(2023, 6, 1, tzinfo=UTC)


@pytest.fixture
async def revise(neo4j_uri):
    graph = Graph(Neo4jSettings(neo4j_uri=neo4j_uri))

    def revise(uuid, text=None, removed="erase", dormant=None):
        change = [uuid], text and [text], removed, dormant, EDITED, datetime.now(UTC)
        return graph.transact(lambda query: changes.revise(query, *change))

    yield revise
    await graph.close()


def text_of(*lines):
    return "\n\n".join(["# Home", *lines])


def version(number, *lines, markers=""):
    follows = f"replaces=v{number - 1} edited={EDITED.date()}" if number > 1 else ""
    description = f"import_key=v{number} part=1/1 {follows} {markers}"
    return {**note(text_of(*lines), 2020, description=description), "name": "Home"}


async def test_a_changed_sentence_goes_at_once_and_is_alone_extracted(lean, door, cypher, revise):
    [old] = await add(lean, version(1, HETZNER, PUMP))

    await revise(old, text_of(NETCUP, PUMP))
    assert periods(cypher) == [(PUMP, 2020, None)]
    assert holding(cypher, "Hetzner") == []

    await add(lean, version(2, NETCUP, PUMP))
    await lean.delete(f"/episodes/{old}")
    [asked] = door.extractions[-1].notes
    assert (asked["date"], asked["text"], PUMP in asked["context"]) == ("2023-06-01", NETCUP, True)
    assert periods(cypher) == [(PUMP, 2020, None), (NETCUP, 2023, None)]

    cypher("MATCH (n) DETACH DELETE n")
    door.asked.clear()
    await add(lean, version(2, NETCUP, PUMP))
    assert (door.asked, periods(cypher)) == ([], [(PUMP, 2020, None), (NETCUP, 2023, None)])


async def test_reordering_costs_nothing_and_keeps_every_fact_as_it_is(lean, door, cypher):
    facts = (
        "MATCH ()-[f:RELATES_TO]->() RETURN f.uuid, f.valid_at, f.fact_embedding ORDER BY f.uuid"
    )
    [old] = await add(lean, version(1, HETZNER, PUMP))
    before = cypher(facts)

    await add(lean, version(2, f"- {PUMP}", HETZNER))
    await lean.delete(f"/episodes/{old}")

    assert (len(door.asked), cypher(facts)) == (1, before)


async def test_with_history_kept_what_is_taken_out_ends_on_that_day(lean, cypher, revise):
    [old] = await add(lean, version(1, HETZNER, PUMP))

    await revise(old, text_of(PUMP), removed="end")

    assert periods(cypher) == [(HETZNER, 2020, 2023), (PUMP, 2020, None)]


async def test_an_outdated_fact_is_never_given_to_the_judge(lean, door, revise):
    [old] = await add(lean, version(1, HETZNER, "Atlas USES Debian"))
    await revise(old, text_of("Atlas USES Debian"), removed="keep")

    await add(lean, note("Atlas RUNS_AT Hetzner Cloud\nAtlas USES Ubuntu"))

    shown = [k["text"] for a in door.judgings for q in a.questions for k in q["known"]]
    assert set(shown) == {"Atlas USES Debian"}


async def test_a_deleted_note_ends_nothing_and_returns_for_free(lean, door, cypher, revise):
    door.contradicting = [{HETZNER, NETCUP}]
    _, newer = await add(lean, note(HETZNER, 2020), note(NETCUP, 2022))
    door.asked.clear()

    await revise(newer, dormant=True)
    assert (periods(cypher), entity_names(cypher)) == (
        [(HETZNER, 2020, None)],
        ["Atlas", "Hetzner"],
    )

    assert not (await revise(newer, dormant=False)).unjudged
    assert (door.asked, periods(cypher)) == ([], [(HETZNER, 2020, 2022), (NETCUP, 2022, None)])


async def test_a_note_that_returns_is_compared_with_what_came_meanwhile(lean, door, cypher, revise):
    door.contradicting = [{HETZNER, NETCUP}]
    [old] = await add(lean, version(1, HETZNER))
    await revise(old, dormant=True)
    await add(lean, note(NETCUP, 2022))
    assert door.judgings == []

    assert (await revise(old, dormant=False)).unjudged
    await add(lean, version(2, HETZNER))
    await lean.delete(f"/episodes/{old}")

    assert len(door.extractions) == 2
    assert periods(cypher) == [(HETZNER, 2020, 2022), (NETCUP, 2022, None)]


async def test_a_refresh_passes_the_cache_and_never_trades_facts_for_nothing(lean, door, cypher):
    prose = [f"{name} LIVES_IN a town beside the sea." for name in ("Anna", "Eva", "Tom")]
    await add(lean, version(1, *prose))
    again = version(2, *prose, markers="refresh=1")

    door.edit = lambda answer: {"notes": [{"id": "1", "entities": [], "facts": []}]}
    assert [result["error"]["class"] for result in await results(lean, [again])] == ["bad_output"]

    door.edit = lambda answer: answer
    await add(lean, again)
    assert (len(door.extractions), door.judgings) == (3, [])
    assert [start for _, start, _ in periods(cypher)] == [2020] * 3
