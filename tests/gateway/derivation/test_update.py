"""Deriving only what a change touches gives the graph that deriving everything would."""

import random
from dataclasses import replace
from datetime import UTC, datetime
from itertools import combinations

import pytest

from gateway.derivation import changes
from gateway.graph.connection import Graph
from gateway.graph.derived import NewEpisode
from gateway.graph.statements import find
from gateway.knowledge.statements import Reading
from gateway.settings import Neo4jSettings
from tests.support import lean_graph, statements
from tests.support.statements import day, said, verdict

NOW = datetime(2027, 1, 1, tzinfo=UTC)
PEOPLE = {"Ivo": "Ivo", "IvoLenz": "Ivo", "I.Lenz": "Ivo", "Ada": "Ada"}


def random_note(chance, uuid):
    year = chance.randint(2010, 2020)
    choices = list(PEOPLE), ["LIVES_IN", "LIKES"], ["Bremen", "Graz", "Ghent"]
    claims = {" ".join(map(chance.choice, choices)) for _ in range(2)}
    ends = [None, None, year - 1, year + 2]
    return [said(claim, year, episode=uuid, end=chance.choice(ends)) for claim in sorted(claims)]


def judged(said_so_far):
    for one, other in combinations(said_so_far, 2):
        if PEOPLE[one.source.text] == PEOPLE[other.source.text]:
            if one.source != other.source:
                yield verdict(one.source.text, "same", other.source.text)
            if one.relation == other.relation and one.claim != other.claim:
                rivals = "contradicts" if one.relation == "LIVES_IN" else "neither"
                yield verdict(one, "same" if one.target == other.target else rivals, other)


async def revise(query, episode, revised):
    await changes.revise(query, await find(query, "episode", [episode]), revised, NOW)


@pytest.fixture
async def change(neo4j_uri):
    graph = Graph(Neo4jSettings(neo4j_uri=neo4j_uri))
    yield lambda how, *arguments: graph.transact(lambda query: how(query, *arguments))
    await graph.close()


@pytest.mark.parametrize("seed", range(3))
async def test_any_history_gives_the_graph_of_what_is_left(change, cypher, seed):
    chance, notes = random.Random(seed), {}
    for step in range(20):
        uuid = chance.choice([*notes] or [None])
        if not uuid or (action := chance.random()) < 0.55:
            uuid = f"note {step}"
            notes[uuid] = new = random_note(chance, uuid)
            episode = NewEpisode(uuid, "", "vault", "", "", day(2020), NOW)
            verdicts = set(judged([s for own in notes.values() for s in own]))
            await change(
                changes.add, changes.Additions({episode: Reading()}, new, verdicts), NOW, {}
            )
        elif action < 0.8:
            dormant = not notes[uuid][0].dormant
            notes[uuid] = [replace(s, dormant=dormant) for s in notes[uuid]]
            await change(revise, uuid, notes[uuid])
        else:
            del notes[uuid]
            await change(changes.forget, [uuid], NOW)

        left = [s for own in notes.values() for s in own if not s.dormant]
        fresh = statements.graph(left, set(judged(left)))
        assert sorted(lean_graph.periods(cypher), key=str) == sorted(
            statements.periods(fresh), key=str
        )
        assert lean_graph.entity_names(cypher) == statements.entities(fresh)

    await change(changes.forget, list(notes), NOW)
    assert cypher("MATCH (n) RETURN n") == []


async def test_a_hubs_summary_has_the_newest_of_its_facts(change, cypher):
    claims = [f"Ada MET Ivo{'x' * (n % 7)}" if n % 2 else "Ivo MET Ada" for n in range(210)]
    new = [said(c, 1500 + n, episode="one", sentence=f"Day {n}.") for n, c in enumerate(claims)]
    episode = NewEpisode("one", "", "vault", "", "", day(2020), NOW)

    await change(changes.add, changes.Additions({episode: Reading()}, new), NOW, {})

    assert lean_graph.summary(cypher, "Ada").endswith("Day 207. Day 208. Day 209.")
