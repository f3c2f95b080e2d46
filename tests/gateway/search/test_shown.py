import pytest

from gateway.graph.facts import HOLDS
from gateway.graph.passages import Filters
from gateway.search.shown import shown_facts
from gateway.search.status import Moment, period
from tests.support.documents import put, remove
from tests.support.knowledge import day, episode, fact, note

NOW = day("2025-06-01T12:00").timestamp()
PERIODS = {
    "ended": ("2024-01-01", "2025-03-01"),
    "upcoming": ("2026-01-01", None),
    "lease": (None, "2031-01-01"),
    "open": ("2025-03-01T14:00", None),
    "one day": ("2025-03-01", "2025-03-01"),
    "undated": (None, None),
}


async def show(query, *uuids, as_of=None, **filters):
    return await shown_facts(query, list(uuids), Filters(**filters), Moment.of(NOW, as_of))


async def cited(query, *uuids, **filters):
    facts = await show(query, *uuids, **filters)
    return {fact["fact"]: [note["path"] for note in fact["notes"]] for fact in facts}


@pytest.fixture
def periods(rig):
    return [fact(rig, name, start=start, end=end) for name, (start, end) in PERIODS.items()]


async def test_those_that_hold_come_first_and_a_future_end_is_no_end(rig, query, periods):
    facts = await show(query, fact(rig, "edited", outdated=True), *periods)
    assert [(fact["fact"], fact["status"], period(fact)) for fact in facts] == [
        ("lease", "current", "until 2031-01-01"),
        ("open", "current", "since 2025-03-01"),
        ("undated", "current", ""),
        ("upcoming", "upcoming", "not yet true, from 2026-01-01"),
        ("edited", "outdated", "its note has changed since"),
        ("ended", "ended", "no longer true since 2025-03-01, held from 2024-01-01"),
        ("one day", "ended", "no longer true since 2025-03-01, held from 2025-03-01"),
    ]


async def test_a_day_gives_what_held_on_it_and_cypher_agrees(query, periods):
    for as_of, held in {
        None: {"lease", "open", "undated"},
        "2025-02-28": {"ended", "lease", "undated"},
        "2025-03-01": {"lease", "open", "one day", "undated"},
        "2031-01-01": {"upcoming", "open", "undated"},
    }.items():
        facts = await show(query, *periods, as_of=as_of)
        assert {fact["fact"] for fact in facts if as_of or fact["status"] == "current"} == held
        cypher = f"MATCH ()-[r:RELATES_TO]->() WHERE {HOLDS} RETURN r.fact AS fact"
        rows = await query(cypher, **Moment.of(NOW, as_of).parameters)
        assert {row["fact"] for row in rows} == held


async def test_a_fact_shows_its_quote_its_ends_and_what_ended_it(rig, query):
    before, after = note(rig, "Old.md"), note(rig, "New.md")
    fact(rig, "16 GB", before, end="2025-03-01", quote="It has 16.", contradicted_by=["64 GB"])
    fact(rig, "64 GB", after, ends=("Thing", "Memory"))

    new, old = await show(query, "16 GB", "64 GB")
    assert (old["notes"][0]["quote"], new["notes"][0]["quote"]) == ("It has 16.", None)
    assert (old["target"], new["target"]["name"]) == (None, "Memory")
    assert old["invalid_at"] == "2025-03-01T00:00:00Z"
    assert old["ended_by"] == [{"uuid": "64 GB", "fact": "64 GB", "notes": new["notes"]}]
    remove(rig, "New.md")
    assert [fact["ended_by"] for fact in await show(query, "16 GB", "64 GB")] == [[]]


async def test_facts_cite_current_paths_and_go_with_their_last_note(rig, query):
    first, second, agents = episode(rig, "Old.md"), note(rig, "B.md"), episode(rig)
    put(rig, "New.md", "Text #garden", episodes=[first])
    facts = fact(rig, "both", first, second), fact(rig, "b", second), fact(rig, "own", agents)

    assert await cited(query, *facts) == {"both": ["New.md", "B.md"], "b": ["B.md"], "own": [None]}
    assert await cited(query, *facts, tag="garden") == {"both": ["New.md"]}
    assert await cited(query, *facts, group_id="other") == {}
    remove(rig, "B.md")
    put(rig, "B.md", "Another note at the same path")
    assert await cited(query, *facts) == {"both": ["New.md"], "own": [None]}


async def test_an_episode_that_is_not_joined_yet_is_cited_by_its_markers(rig, query):
    put(rig, "A.md", "Text", import_key="key")
    put(rig, "Format1.md", "Text", content_hash=None)
    fact(rig, "f", episode(rig, "A.md"), episode(rig, "Format1.md"))
    assert await cited(query, "f") == {"f": ["A.md", "Format1.md"]}


async def test_another_service_may_store_times_in_other_types(rig, query):
    fact(rig, "f")
    rig.cypher("MATCH ()-[r]->() SET r.valid_at = date('2020-01-02'), r.invalid_at = '2021-01-01'")
    [shown] = await show(query, "f")
    assert period(shown) == "no longer true since 2021-01-01, held from 2020-01-02"
