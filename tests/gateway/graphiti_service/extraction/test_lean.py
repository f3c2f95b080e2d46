"""One episode at a time: what is asked, and what the graph holds afterwards."""

import json

import pytest

from gateway.graph.candidates import HUB_FACTS
from gateway.local.simulated_model import embedding
from tests.support.lean_graph import add, entity_names, periods
from tests.support.scripted_door import BAD_OUTPUT, QUOTA, note

BERLIN, HAMBURG = "Anna LIVES_IN Berlin", "Anna MOVED_TO Hamburg"


async def test_a_note_costs_one_request_and_its_doubts_one_more(lean, door):
    await add(lean, note(f"{BERLIN}\nAnna KNOWS Tom"))
    assert (len(door.extractions), len(door.judgings)) == (1, 0)

    await add(lean, note(f"{HAMBURG}\nTom Lang KNOWS Anna"))
    assert (len(door.extractions), len(door.judgings)) == (2, 1)
    assert door.extractions[1].notes == [
        {"id": "1", "date": "2024-03-01", "text": f"{HAMBURG}\nTom Lang KNOWS Anna"}
    ]
    forms = [asked.body["response_format"]["json_schema"] for asked in door.asked[1:]]
    assert [(f["name"], f["strict"]) for f in forms] == [("NoteGraphs", True), ("Verdicts", True)]


async def test_a_title_alone_lands_without_a_request(lean, door, cypher):
    await add(lean, note("# Dr. Ada Marlow. Notes"))

    assert door.asked == []
    assert len(cypher("MATCH (e:Episodic) RETURN e.uuid")) == 1


async def test_in_json_object_mode_the_schema_ends_the_system_message(start_lean, door, cypher):
    await add(await start_lean(structured_output="json_object"), note(BERLIN))

    body = door.asked[0].body
    schema = body["messages"][0]["content"].rpartition("in the following format:\n\n")[2]
    assert body["response_format"] == {"type": "json_object"}
    assert json.loads(schema)["required"] == ["notes"]
    assert entity_names(cypher) == ["Anna", "Berlin"]


async def test_the_date_is_the_writers_own(lean, door):
    await add(lean, {**note(BERLIN), "reference_time": "2024-03-01T00:30:00+01:00"})

    assert door.asked[0].notes[0]["date"] == "2024-03-01"


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Dr. Berger", "Berger"),
        ("Berger", "Dr. Berger"),
        ("Künstliche Intelligenz", "KI"),
        ("KI", "Künstliche Intelligenz"),
        ("Kubernetes", "Kubernets"),
        ("北京大学", "北京大学图书馆"),
    ],
)
async def test_two_names_become_one_entity_when_the_judge_says_so(
    lean, door, cypher, first, second
):
    door.same = [{first, second}]

    await add(lean, note(f"{first} OWNS Pump", 2020), note(f"{second} SELLS Valve"))

    fullest = max(first, second, key=len)
    assert entity_names(cypher) == sorted([fullest, "Pump", "Valve"])
    assert cypher("MATCH (n:Entity {name: $name}) RETURN n.summary AS s", name=fullest) == [
        {"s": f"{first} OWNS Pump {second} SELLS Valve"}
    ]


async def test_two_names_stay_apart_when_the_judge_says_so(lean, door, cypher):
    await add(lean, note("Dr. Berger OWNS Pump"), note("Berger SELLS Valve"))

    [question] = [q for q in door.judgings[0].questions if q["kind"] == "entity"]
    assert question["new"].startswith("Berger")
    assert question["known"][0]["text"].startswith("Dr. Berger")
    assert entity_names(cypher) == ["Berger", "Dr. Berger", "Pump", "Valve"]


async def test_equal_names_and_sentences_need_no_judge_and_stay_in_their_group(lean, door, cypher):
    uuids = await add(lean, note(BERLIN), note("anna LIVES_IN berlin", 2020))
    await add(lean, note(BERLIN, group_id="vault-2"), note(BERLIN, group_id=None))

    assert door.judgings == []
    assert entity_names(cypher) == ["Anna"] * 3 + ["Berlin"] * 3
    assert cypher(
        "MATCH ()-[f:RELATES_TO {group_id: 'vault'}]->() RETURN f.episodes, f.valid_at.year"
    ) == [{"f.episodes": uuids, "f.valid_at.year": 2020}]


async def test_one_fact_in_two_wordings_is_one_edge_until_a_note_is_removed(lean, door, cypher):
    door.same = [{BERLIN, "Berlin HOUSES Anna"}]
    facts = "MATCH ()-[f:RELATES_TO]->() RETURN f.fact AS fact, f.episodes AS episodes"

    uuids = await add(lean, note(BERLIN), note("Berlin HOUSES Anna"))
    assert cypher(facts) == [{"fact": BERLIN, "episodes": uuids}]

    await lean.delete(f"/episodes/{uuids[0]}")
    assert cypher(facts) == [{"fact": "Berlin HOUSES Anna", "episodes": uuids[1:]}]


@pytest.mark.parametrize("order", [1, -1], ids=["oldest first", "newest first"])
async def test_the_later_fact_ends_the_earlier_until_it_is_removed(lean, door, cypher, order):
    door.contradicting = [{BERLIN, HAMBURG}]

    uuids = await add(lean, *[note(BERLIN, 2019), note(HAMBURG, 2021)][::order])
    assert periods(cypher) == [(BERLIN, 2019, 2021), (HAMBURG, 2021, None)]
    assert len(cypher("MATCH ()-[f]->() WHERE f.expired_at IS NOT NULL RETURN f.uuid")) == 1

    await lean.delete(f"/episodes/{uuids[::order][1]}")
    assert periods(cypher) == [(BERLIN, 2019, None)]


async def test_a_fact_that_is_true_again_gets_a_period_of_its_own(lean, door, cypher):
    door.contradicting = [{BERLIN, HAMBURG}]

    await add(lean, note(BERLIN, 2019), note(HAMBURG, 2021), note(BERLIN, 2023))

    assert periods(cypher) == [(BERLIN, 2019, 2021), (HAMBURG, 2021, 2023), (BERLIN, 2023, None)]


async def test_a_hubs_oldest_fact_is_still_found(lean, door, cypher):
    door.contradicting = [{"Anna LIVES_IN Berlin", "Anna LIVES_IN Hamburg"}]
    crowd = ["\n".join(f"Anna OWNS {c}{n}" for n in range(2 * HUB_FACTS)) for c in "xy"]
    await add(lean, note(f"{crowd[0]}\n{BERLIN}\n{crowd[1]}", 2019))

    await add(lean, note("Anna LIVES_IN Hamburg", 2021))

    assert (BERLIN, 2019, 2021) in periods(cypher)


async def test_a_note_that_is_left_out_is_asked_again_and_never_stored_empty(lean, door, cypher):
    door.edit = lambda answer: {"notes": []}
    failed = await lean.post("/episodes", json=note(BERLIN))
    assert failed.json()["error"]["class"] == "bad_output"
    assert cypher("MATCH (e:Episodic) RETURN e.uuid") == []

    door.edit = lambda answer: answer if len(door.asked) > 3 else {"notes": []}
    await add(lean, note(BERLIN))

    assert entity_names(cypher) == ["Anna", "Berlin"]
    assert len(door.asked) == 4


async def test_bad_items_of_an_answer_spoil_nothing_else(lean, door, cypher):
    def spoil(answer):
        [graph] = answer["notes"]
        fact = graph["facts"][0]
        graph["entities"] += [{"name": n, "summary": "?"} for n in (" ", "ANNA", "x" * 9000, None)]
        graph["facts"] += [
            {**fact, "fact": "no end", "source": None, "target": None},
            {**fact, "fact": ""},
            {**fact, "fact": "impossible", "valid_at": "2023-02-30", "relation": ""},
            {**fact, "fact": "overflowing", "invalid_at": "9999-12-31T23:59:59-05:00"},
            {**fact, "fact": "over", "invalid_at": "2001", "relation": "R" * 9000},
            "no object",
        ]
        return {"notes": [{"id": "7", "entities": [{"name": "Ghost"}], "facts": []}, graph]}

    door.edit = spoil
    await add(lean, note(BERLIN))

    assert entity_names(cypher) == ["Anna", "Berlin"]
    assert periods(cypher) == [
        *((fact, 2024, None) for fact in (BERLIN, "impossible", "overflowing")),
        ("over", None, 2001),
    ]


async def test_names_are_never_query_syntax(lean, cypher):
    odd = ['a") OR name:(*', "++", "AND", "\\", "İ~", "水" * 450, "$group `x`"]
    text = "\n".join(f"{name} KNOWS Tom" for name in odd)

    await add(lean, note(text), note(text, 2020))

    assert entity_names(cypher) == sorted([*odd, "Tom"])


@pytest.mark.parametrize("failure", [QUOTA, BAD_OUTPUT])
async def test_while_the_judge_fails_nothing_is_stored_and_the_retry_is_the_same(
    lean, start_lean, door, cypher, failure
):
    await add(lean, note(BERLIN))
    door.fail = lambda asked: asked.questions and failure

    failed = [await lean.post("/episodes", json=note(HAMBURG)) for _ in range(2)]
    assert {reply.json()["error"]["class"] for reply in failed} == {failure.kind}
    assert entity_names(cypher) == ["Anna", "Berlin"]

    door.fail = lambda asked: None
    await add(await start_lean(), note(HAMBURG))
    assert len(door.extractions) == 2
    assert [asked.body for asked in door.judgings] == [door.judgings[0].body] * 3


async def test_calls_bear_the_name_of_their_work_or_are_standalone(lean, door):
    def marks(headers):
        return {(h.get("x-gateway-episode"), h.get("x-gateway-standalone")) for h in headers}

    await lean.post("/episodes", json=note(BERLIN), headers={"x-gateway-episode": "abc"})
    assert marks([door.asked[0].headers, *door.embedding_headers]) == {("abc", None)}

    door.embedding_headers.clear()
    await lean.post("/search", json={"query": "Anna"})
    embedded = await lean.post("/embed", json={"texts": ["Anna"]})
    assert marks(door.embedding_headers) == {(None, "true")}
    assert embedded.json() == {
        "model": "simulated",
        "vectors": [embedding("Anna")],
        "is_local": False,
    }
