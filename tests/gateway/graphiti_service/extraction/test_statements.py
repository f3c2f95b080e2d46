"""What a note says is kept with its quote, and the graph follows from that."""

import sqlite3
from contextlib import closing

import pytest

from gateway.failure import Cause, Failure, Kind
from tests.support.lean_graph import add, entity_names, holding, periods, quotes, summary
from tests.support.scripted_door import note, results

SMALL, LARGE = "Server HAS_MEMORY 16 GB", "Server HAS_MEMORY 64 GB"
PROSE = "We walked by the river all day. It rained for most of it. We saw nobody else out there."
USELESS = Failure(Kind.BAD_OUTPUT, "The answer is useless.", cause=Cause.USELESS)


async def test_a_value_is_a_fact_that_a_later_value_ends(lean, door, cypher):
    door.contradicting = [{SMALL, LARGE}]

    await add(lean, note(f"# Attic\n\n{SMALL}", 2020), note(LARGE, 2022))

    assert periods(cypher) == [(SMALL, 2020, 2022), (LARGE, 2022, None)]
    assert (entity_names(cypher), summary(cypher, "Server")) == (["Server"], LARGE)
    assert quotes(cypher) == [SMALL, LARGE]
    found = await lean.post("/search", json={"query": "Server memory"})
    assert LARGE in [fact["fact"] for fact in found.json()["facts"]]


async def test_misnumbered_notes_keep_their_own_facts_and_invented_ones_are_counted(
    lean, door, cypher
):
    def misnumber(answer):
        first, *_ = answer["notes"]
        invented = {"quote": "It has 40,000 books", "fact": "The town library has 40,000 books."}
        first["facts"].append({**first["facts"][0], **invented, "source": "Town library"})
        return {"notes": [{**graph, "id": str(n)} for n, graph in enumerate(answer["notes"])]}

    door.edit = misnumber
    diary, other = await results(lean, [note("Anna FEARS Dentist"), note("Tom OWNS Pump")])
    assert [(r["kept"], r["dropped"]) for r in (diary, other)] == [(1, 1), (1, 0)]

    await lean.delete(f"/episodes/{diary['episode_uuid']}")
    assert periods(cypher) == [("Tom OWNS Pump", 2024, None)]
    assert holding(cypher, "Dentist") == []


async def test_a_reported_end_ends_the_older_fact_at_that_date(lean, door, cypher):
    goes, went = "Backup GOES_TO Hetzner", "Backup WENT_TO Hetzner"
    door.contradicting = [{goes, went}]

    await add(lean, note(goes, 2019), note(f"{went} [, 2021-05-14]", 2022))

    assert periods(cypher) == [(goes, 2019, 2021), (went, None, 2021)]


async def test_forgetting_takes_back_the_dates_given_to_a_shared_fact(lean, cypher):
    fact = "Anna LIVES_IN Berlin"
    _, dated = await add(lean, note(fact, 2020), note(f"{fact} [2015-01-01, 2022-01-01]", 2023))
    assert periods(cypher) == [(fact, 2015, 2022)]

    await lean.delete(f"/episodes/{dated}")

    assert periods(cypher) == [(fact, 2020, None)]


async def test_the_judge_sees_first_what_holds_and_what_follows(lean, door, cypher):
    values = {year: f"Server HAS_MEMORY {year - 2000} GB" for year in range(2010, 2020)}
    door.contradicting = [{one, other} for one in values.values() for other in values.values()]
    await results(lean, [note(text, year) for year, text in values.items() if year != 2016])

    [middle] = await add(lean, note(values[2016], 2016))

    [question] = door.judgings[-1].questions
    assert [known["text"] for known in question["known"][:2]] == [values[2015], values[2017]]
    assert [end for *_, end in periods(cypher)] == [*range(2011, 2020), None]
    await lean.delete(f"/episodes/{middle}")
    assert (values[2015], 2015, 2017) in periods(cypher)


@pytest.mark.parametrize("are_two", [True, False])
async def test_equal_names_are_one_entity_unless_the_judge_tells_them_apart(
    lean, door, cypher, are_two
):
    door.contradicting = [{"Jordan"}] if are_two else []

    await add(lean, note("Jordan/river FEEDS Lake"), note("Jordan/athlete PLAYS Ball"))
    asked = len(door.judgings)
    await add(lean, note("Jordan/river FLOODS Valley"))

    assert entity_names(cypher).count("Jordan") == 1 + are_two
    assert not any(q["kind"] == "entity" for a in door.judgings[asked:] for q in a.questions)
    assert cypher("MATCH ({name: 'Lake'})--(n:Entity)--({name: 'Valley'}) RETURN n.name")


async def test_a_question_without_a_verdict_is_asked_again(lean, door, cypher):
    door.contradicting = [{SMALL, LARGE}]
    await add(lean, note(f"{SMALL}\nTom OWNS Pump", 2020))
    door.edit_verdicts = lambda verdicts: verdicts[len(door.judgings) == 1 :]

    await add(lean, note(f"{LARGE}\nTom OWNS Valve", 2022))

    assert [len(asked.questions) for asked in door.judgings] == [2, 1]
    assert (SMALL, 2020, 2022) in periods(cypher)


async def test_prose_that_yields_nothing_is_degraded_and_not_paid_for_again(lean, door, cypher):
    batch = [note(PROSE), note("- milk\n- eggs"), note("Tom OWNS Pump")]
    assert [result["degraded"] for result in await results(lean, batch)] == [True, False, False]

    cypher("MATCH (n) DETACH DELETE n")

    assert [result["degraded"] for result in await results(lean, batch)] == [True, False, False]
    assert len(door.extractions) == 1


async def test_a_note_that_only_gets_useless_answers_lands_as_degraded(lean, door):
    door.fail = lambda asked: "Pump" in asked.text and USELESS

    found = await results(lean, [note("Tom OWNS Pump"), note("Anna OWNS Valve")])

    assert [(r["status"], r["degraded"], r["facts"]) for r in found] == [
        (201, True, 0),
        (201, False, 1),
    ]


async def test_the_cache_names_the_prompt_and_the_model(start_lean, tmp_path):
    await add(await start_lean(graphiti_state_dir=tmp_path), note(SMALL), note(LARGE))

    with closing(sqlite3.connect(tmp_path / "extractions.db")) as db:
        rows = db.execute(
            "SELECT prompt, model FROM pieces UNION SELECT prompt, model FROM verdicts"
        )
        assert [(prompt.split()[0], bool(model)) for prompt, model in rows] == [
            ("NoteGraphs", True),
            ("Verdicts", True),
        ]
