from datetime import UTC, datetime, timedelta

import pytest

from gateway.documents.messages import NoteAddress
from gateway.graph.connection import Graph
from gateway.graph.indexes import Indexes
from gateway.search.capacity import Capacity
from gateway.search.explorer import Explorer
from gateway.settings import Neo4jSettings
from tests.support.documents import put, remove
from tests.support.knowledge import ask, day, delete_note, entity, fact, note
from tests.support.threads import stop

DAY = 86_400


def column(rows, name="fact"):
    return [row[name] for row in rows]


def ago(days):
    return datetime.now(UTC) - timedelta(days=days)


@pytest.fixture
def atlas(rig):
    entity(rig, "Atlas", "Atlas-Server", summary="A server.")
    old, new = note(rig, "Old.md", date="2024-01-01"), note(rig, "New.md", date="2025-03-01")
    video = note(rig, "downloads:abcdefghijk", source="youtube", date="2024-06-01")
    fact(rig, "16 GB", old, ends=["Atlas"], start="2024-01-01", end="2025-03-01")
    fact(rig, "64 GB", new, ends=["Atlas"], start="2025-03-01", quote="Now 64 GB.")
    fact(rig, "at Hetzner", old, new, ends=["Atlas", "Hetzner"], start="2024-01-01")
    fact(rig, "bills", new, ends=["Hetzner", "Atlas"], start="2025-02-01")
    fact(rig, "moves", video, ends=["Atlas", "Netcup"], start="2999-01-01")


def test_entities_are_listed_by_mentions_or_found_by_name(rig, atlas):
    stop(rig.service_server)
    entity(rig, "Atlas", uuid="theirs", group_id="other")
    listed = ask(rig, "/entities", group_id="notes", offset=1, limit=1)
    assert (column(listed["entities"], "name"), listed["total"]) == (["Hetzner"], 3)
    assert ask(rig, "/entities", q="atlas server")["entities"] == [
        {
            **{"uuid": "Atlas", "name": "Atlas", "aliases": ["Atlas-Server"]},
            **{"summary": "A server.", "fact_count": 5, "group_id": "notes"},
        }
    ]
    assert column(ask(rig, "/entities", q="atlas")["entities"], "uuid") == ["Atlas", "theirs"]


def test_an_entity_comes_with_its_facts_neighbours_and_notes(rig, atlas):
    found = ask(rig, "/entities/Atlas")
    assert column(found["facts"]) == ["64 GB", "bills", "at Hetzner", "moves", "16 GB"]
    assert found["facts"][0]["notes"][0]["quote"] == "Now 64 GB."
    assert [(n["name"], n["fact_count"]) for n in found["neighbours"]] == [
        ("Hetzner", 2),
        ("Netcup", 1),
    ]
    assert column(found["notes"], "path") == ["New.md", "downloads:abcdefghijk", "Old.md"]

    page = ask(rig, "/entities/Atlas", offset=2, limit=2)
    assert column(page["facts"]) == ["at Hetzner", "moves"]
    assert [page[n] for n in ("total", "neighbours_total", "notes_total")] == [5, 2, 3]
    assert column(ask(rig, "/entities/Atlas", holds="false")["facts"]) == ["moves", "16 GB"]


@pytest.mark.parametrize(
    ("choice", "facts"),
    [
        ({"q": "gb"}, ["64 GB", "16 GB"]),
        ({"q": "GB 16"}, ["16 GB"]),
        ({"since": "2025-02", "until": "2025-02"}, ["bills"]),
        ({"until": "2024-01-01"}, ["at Hetzner", "16 GB"]),
        ({"neighbour": "Hetzner"}, ["bills", "at Hetzner"]),
    ],
)
def test_an_entitys_facts_are_chosen_by_words_dates_or_a_neighbour(rig, atlas, choice, facts):
    found = ask(rig, "/entities/Atlas", **choice)
    assert (column(found["facts"]), found["total"]) == (facts, len(facts))


def test_the_main_facts_are_the_most_said_about_each_neighbour_in_turn(rig, atlas):
    found = ask(rig, "/entities/Atlas", order="main", holds="true")
    assert column(found["facts"]) == ["at Hetzner", "64 GB", "bills"]
    assert column(found["neighbours"], "holds") == [True, False]


def test_a_fact_with_only_an_end_counts_for_a_year_or_since_it_was_written(rig):
    fact(rig, "smoked", end="2024-03-01")
    fact(rig, "lease", end="2031-01-01", created_at=day("2025-01-01"))
    for as_of, held in {"2015-01": [], "2023-03-01": ["smoked"], "2025-01": ["lease"]}.items():
        found = ask(rig, "/entities/Thing", as_of=as_of)
        assert (column(found["facts"]), found["total"]) == (held, len(held))


def test_the_fact_that_ended_last_is_the_first_of_those_that_ended(rig):
    fact(rig, "long", start="2010-01-01", end="2025-01-01")
    fact(rig, "brief", start="2020-01-01", end="2021-01-01")
    assert column(ask(rig, "/entities/Thing", holds="false", limit=1)["facts"]) == ["long"]


def test_an_entity_as_of_a_day_or_in_videos_alone(rig, atlas):
    then = ask(rig, "/entities/Atlas", as_of="2024-07-01")
    assert {(f["fact"], f["status"]) for f in then["facts"]} == {
        ("16 GB", "current"),
        ("at Hetzner", "current"),
    }
    assert (then["total"], column(then["neighbours"], "name")) == (2, ["Hetzner"])
    videos = ask(rig, "/entities/Atlas", source="youtube")
    assert (column(videos["facts"]), videos["total"], videos["notes_total"]) == (["moves"], 1, 1)
    assert videos["notes"][0]["url"] == "https://www.youtube.com/watch?v=abcdefghijk"


def test_what_a_lost_note_said_is_neither_shown_nor_counted(rig, atlas):
    delete_note(rig, "downloads:abcdefghijk", "youtube")
    found = ask(rig, "/entities/Atlas")
    assert [found[n] for n in ("fact_count", "total", "neighbours_total", "notes_total")] == [
        *(4, 4, 1, 2)
    ]
    assert ask(rig, "/entities")["total"] == 2
    assert ask(rig, "/changes", since="2000-01-01")["total"] == 4
    assert rig.http.get("/entities/Netcup").status_code == 404
    assert rig.http.get("/entities/Atlas", params={"group_id": "other"}).status_code == 404


async def test_a_notes_facts_cite_it_first(rig, atlas):
    graph = Graph(Neo4jSettings(_env_file=None, neo4j_uri=rig.settings["neo4j_uri"]))
    explorer = Explorer(graph, Indexes(graph), Capacity(), rig.clock)
    found = await explorer.note_facts(NoteAddress(relative_path="New.md"))
    await graph.close()
    assert (column(found["facts"]), found["total"]) == (["64 GB", "bills", "at Hetzner"], 3)
    assert column(found["facts"][2]["notes"], "path") == ["New.md", "Old.md"]


def test_changes_are_the_facts_learned_or_ended_and_an_end_counts_when_it_comes(rig):
    def stored(sentence, **times):
        fact(rig, sentence, **{name: ago(times[name]) for name in times.keys() - {"invalid_at"}})
        end = times.get("invalid_at") and ago(times["invalid_at"])
        rig.cypher("MATCH ()-[r {uuid: $uuid}]->() SET r.invalid_at = $end", uuid=sentence, end=end)

    stored("old")
    stored("learned", created_at=1)
    stored("history", created_at=2, invalid_at=900)
    stored("contradicted", invalid_at=400, expired_at=3)
    stored("ran out", invalid_at=4)
    stored("will end", invalid_at=-30, expired_at=1)

    def changed(**parameters):
        return [(f["fact"], f["change"]) for f in ask(rig, "/changes", **parameters)["facts"]]

    assert changed() == [
        *[("learned", "learned"), ("history", "learned")],
        *[("contradicted", "ended"), ("ran out", "ended")],
    ]
    assert changed(since=ago(1.5).isoformat()) == [("learned", "learned")]
    assert changed(group_id="other") == []
    rig.clock.advance(31 * DAY)
    assert changed() == [("will end", "ended")]


def test_changes_are_the_notes_added_or_edited_but_not_those_renamed_or_posted_again(rig):
    landed = {path: note(rig, path) for path in ("Same.md", "Edited.md", "Renamed.md")}
    rig.cypher("MATCH (d:GatewayDocument) SET d.added_at = $then", then=day("2025-01-01"))
    put(rig, "Same.md", "Text", tags=["new"])
    put(rig, "Edited.md", "More text")
    remove(rig, "Renamed.md")
    put(rig, "Moved.md", "Text", episodes=[landed["Renamed.md"]])
    put(rig, "Not extracted yet.md", "Text")

    notes = ask(rig, "/changes")["notes"]
    assert [(note["path"], note["change"]) for note in notes] == [
        ("Not extracted yet.md", "added"),
        ("Edited.md", "edited"),
    ]


def test_an_edited_note_that_merely_mentions_a_name_hides_no_new_fact(rig):
    episode = note(rig, "A.md")
    rig.cypher(
        "MATCH (d:GatewayDocument)-[:HAS_EPISODE]->(e {uuid: $episode})"
        " SET d.added_at = $then, d.edited_before = $then, e.created_at = $now"
        " CREATE (e)-[:STATES]->(:GatewayStatement {dated: toString($then)})",
        episode=episode,
        then=ago(30),
        now=ago(1),
    )
    fact(rig, "It is new.", created_at=ago(1))
    assert column(ask(rig, "/changes")["facts"]) == ["It is new."]


def test_a_note_that_was_added_and_then_edited_counts_once(rig):
    put(rig, "A.md", "Text")
    added, edited = ago(6), ago(1)
    rig.cypher("MATCH (d:GatewayDocument) SET d.added_at = $a, d.edited_at = $e", a=added, e=edited)
    found = ask(rig, "/changes")
    listed = [(note["change"], note["changed_at"][:10]) for note in found["notes"]]
    assert (listed, found["notes_total"]) == ([("edited", f"{edited:%F}")], 1)


@pytest.mark.parametrize(
    ("url", "named"),
    [
        ("/changes?since=last+week", "since: must be a date"),
        ("/entities/x?as_of=2025-02-30", "as_of: must be a date"),
        ("/entities?limit=1001", "limit"),
        ("/entities?name=x", "Known are group_id, limit, offset, q"),
        ("/path?from=x", "to: Field required"),
    ],
)
def test_a_bad_parameter_is_named(rig, url, named):
    response = rig.http.get(url)
    assert response.status_code == 400
    assert named in response.json()["error"]["message"]
