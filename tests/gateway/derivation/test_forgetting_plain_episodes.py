"""Forgetting what has no statements: episodes of release 0.2, and of Graphiti's pipeline."""

from datetime import UTC, datetime

import pytest

from gateway.derivation import changes
from gateway.derivation.update import Erased
from gateway.graph.connection import Graph
from gateway.settings import Neo4jSettings

NOW = datetime(2027, 1, 1, tzinfo=UTC)
EPISODES = """
CREATE (a:Episodic {uuid: 'a', created_at: datetime('2024'), valid_at: datetime('2024')}),
       (b:Episodic {uuid: 'b', created_at: datetime('2025'), valid_at: datetime('2025')}),
       (pump:Entity {uuid: 'pump', name: 'Zorbex pump', summary: 'As it was.'}),
       (well:Entity {uuid: 'well', name: 'Well', summary: 'Deep.'})
"""


@pytest.fixture
async def forget(neo4j_uri):
    graph = Graph(Neo4jSettings(neo4j_uri=neo4j_uri))
    yield lambda *uuids: graph.transact(lambda query: changes.forget(query, uuids, NOW))
    await graph.close()


def facts(cypher):
    return cypher("""
        MATCH ()-[f:RELATES_TO]->()
        RETURN f.fact AS fact, f.invalid_at.year AS until, f.expired_at IS NOT NULL AS expired
        ORDER BY fact
    """)


def entities(cypher):
    rows = cypher("MATCH (n:Entity) RETURN n.name AS name, n.summary AS summary")
    return {row["name"]: row["summary"] for row in rows}


async def test_what_is_shared_stays_in_the_other_notes_words(cypher, forget):
    cypher(f"""{EPISODES},
        (a)-[:MENTIONS {{name: 'Zorbex pump', summary: 'A Zorbex.', fact_uuids: ['f'],
                         fact_sentences: ['The Zorbex pump is in the well.']}}]->(pump),
        (b)-[:MENTIONS {{name: 'Pump', summary: 'A pump.', fact_uuids: ['x', 'f'],
                         fact_sentences: ['Another.', 'The pump is in the well.']}}]->(pump),
        (b)-[:MENTIONS {{name: 'Well', summary: 'Deep.'}}]->(well),
        (a)-[:MENTIONS {{name: 'Zorbex', summary: ''}}]->(maker:Entity {{name: 'Zorbex'}}),
        (maker)-[:RELATES_TO {{uuid: 'g', fact: 'Zorbex made it.', episodes: ['a']}}]->(pump),
        (pump)-[:RELATES_TO {{uuid: 'f', fact: 'The Zorbex pump is in the well.',
                              episodes: ['a', 'b']}}]->(well)
    """)

    assert await forget("a") == Erased(episodes=1, facts=1, entities=1)
    assert entities(cypher) == {
        "Pump": "A pump. The pump is in the well.",
        "Well": "Deep. The pump is in the well.",
    }
    assert cypher("MATCH ()-[f:RELATES_TO]->() RETURN f.fact, f.episodes") == [
        {"f.fact": "The pump is in the well.", "f.episodes": ["b"]}
    ]
    assert await forget("a") == Erased()


@pytest.mark.parametrize(
    ("first", "second", "forgotten", "summary"),
    [
        ("", "", "a", "Said in b."),
        ("", "{summary: 'Of b.'}", "b", "As it was."),
        ("{summary: 'Of a.'}", "", "a", "Said in b."),
        ("", "{summary: 'Of b.'}", "a", "Of b. Said in b."),
    ],
)
async def test_graphitis_summary_stays_until_an_episode_that_fed_it_goes(
    cypher, forget, first, second, forgotten, summary
):
    cypher(f"""{EPISODES}, (a)-[:MENTIONS {first}]->(pump), (b)-[:MENTIONS {second}]->(pump),
        (pump)-[:RELATES_TO {{uuid: 'f', fact: 'Said in a.', episodes: ['a']}}]->(well),
        (pump)-[:RELATES_TO {{uuid: 'g', fact: 'Said in b.', episodes: ['b']}}]->(well)
    """)

    await forget(forgotten)

    assert entities(cypher)["Zorbex pump"] == summary


@pytest.mark.parametrize(
    ("marks", "until", "expired"),
    [
        ("", None, False),
        (", contradicted_by: ['new']", None, False),
        (", contradicted_by: ['new'], stated_invalid_at: '2030-01-01T00:00:00+00:00'", 2030, False),
        (", contradicted_by: ['new', 'newest']", 2026, True),
        (", contradicted_by: ['newest']", 2025, True),
        (", contradicted_by: [], end_stated_by: 'b', stated_invalid_at: '2025-01-01'", None, False),
    ],
)
async def test_a_fact_holds_again_if_only_the_forgotten_note_had_ended_it(
    cypher, forget, marks, until, expired
):
    cypher(f"""{EPISODES}, (a)-[:MENTIONS]->(pump), (b)-[:MENTIONS]->(pump),
        (pump)-[:RELATES_TO {{uuid: 'old', fact: 'Old.', expired_at: datetime(),
                              episodes: {["a", "b"] if "end_stated_by" in marks else ["a"]},
                              valid_at: datetime('2024'),
                              invalid_at: datetime('2025') {marks}}}]->(well),
        (pump)-[:RELATES_TO {{uuid: 'new', episodes: ['b'], valid_at: datetime('2025')}}]->(well),
        (pump)-[:RELATES_TO {{uuid: 'newest', fact: 'Z.', episodes: ['a'],
                              valid_at: datetime('2026')}}]->(well)
    """)

    await forget("b")

    assert facts(cypher)[0] == {"fact": "Old.", "until": until, "expired": expired}


async def test_summaries_that_another_service_made_of_the_note_are_blanked(cypher, forget):
    cypher(f"""{EPISODES}, (a)-[:MENTIONS]->(pump),
        (:Community {{name: 'Zorbex', summary: 'Zorbex.'}})-[:HAS_MEMBER]->(pump),
        (:Saga {{summary: 'Zorbex.'}})-[:HAS_EPISODE]->(a)
    """)

    await forget("a")

    assert "Zorbex" not in str(cypher("MATCH (n) RETURN n"))
