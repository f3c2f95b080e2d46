"""Many episodes at once: what they cost, and that one's failure is no other's."""

import pytest
from starlette.responses import JSONResponse

from gateway.failure import Cause, Failure, Kind
from tests.support.scripted_door import (
    BAD_OUTPUT,
    CUT_OFF,
    MODERATED,
    QUOTA,
    UNEXPLAINED,
    note,
    results,
    statuses,
)

BERLIN, HAMBURG = "Anna LIVES_IN Berlin", "Anna MOVED_TO Hamburg"
FACTS = """
MATCH ()-[f:RELATES_TO]->()
RETURN f.fact AS fact, f.invalid_at.year AS end, size(f.episodes) AS notes ORDER BY f.valid_at
"""
COUNTS = "RETURN COUNT { (:Episodic) } AS episodes, COUNT { ()-[:RELATES_TO]->() } AS facts"


def notes(count, chars=0, owner="Anna"):
    return [note(f"{owner} OWNS Thing{n}\n".ljust(chars, ".")) for n in range(count)]


async def test_each_result_is_what_a_single_post_would_give(lean, cypher):
    stored = (await lean.post("/episodes", json=note(BERLIN))).json()

    found = await results(lean, [note(HAMBURG), {"name": "x"}, note(BERLIN), 7, note(HAMBURG)])

    assert [result["status"] for result in found] == [201, 422, 200, 422, 200]
    assert found[2] == {"status": 200, **stored}
    assert found[4]["episode_uuid"] == found[0]["episode_uuid"]
    assert cypher(COUNTS) == [{"episodes": 2, "facts": 2}]
    assert (await lean.post("/episodes/batch", json={"episodes": notes(65)})).status_code == 422
    assert (await lean.get("/health")).json()["batches"] is True


async def test_graphitis_pipeline_offers_no_batches_but_takes_one(stock_service):
    assert (await stock_service.get("/health")).json()["batches"] is False
    assert (
        await statuses(stock_service, [note("Anna likes Tom."), note("Eva likes Max.")])
        == [201] * 2
    )


async def test_notes_of_one_batch_are_matched_with_each_other(lean, door, cypher):
    door.same, door.contradicting = [{"Dr. Berger", "Berger"}], [{BERLIN, HAMBURG}]
    batch = [
        note(f"{HAMBURG}\nBerger SELLS Valve", 2021),
        note(BERLIN, 2023),
        note(f"{BERLIN}\nDr. Berger OWNS Pump", 2019),
        note(BERLIN, 2020),
        note(BERLIN, 2024, group_id="other"),
    ]

    assert await statuses(lean, batch) == [201] * 5

    assert (len(door.extractions), len(door.judgings)) == (1, 1)
    assert cypher("MATCH (n:Entity) WHERE n.name CONTAINS 'Berger' RETURN n.name") == [
        {"n.name": "Dr. Berger"}
    ]
    assert [tuple(row.values()) for row in cypher(FACTS) if "Anna" in row["fact"]] == [
        (BERLIN, 2021, 2),
        (HAMBURG, 2023, 1),
        (BERLIN, None, 1),
        (BERLIN, None, 1),
    ]


async def test_a_pause_buys_no_extraction_twice_and_an_emptied_graph_none_at_all(
    lean, start_lean, door, cypher
):
    batch = notes(12, chars=3500)
    door.fail = lambda asked: len(door.asked) == 3 and QUOTA
    paused = await results(lean, batch)
    assert {(r["status"], r["error"]["retry_after"]) for r in paused} == {(429, 3600)}

    restarted = await start_lean()
    assert await statuses(restarted, batch[::-1]) == [201] * 12
    assert (len(door.extractions) - len(door.failed), len(door.judgings)) == (4, 1)

    cypher("MATCH (n) DETACH DELETE n")
    door.asked.clear()
    assert await statuses(restarted, batch[::-1]) == [201] * 12
    assert door.asked == []


async def test_a_judges_request_holds_two_hundred_questions(lean, door):
    batch = [note("\n".join(f"Anna OWNS {c}{n}" for n in range(60))) for c in "vwxyz"]

    await results(lean, batch)

    sizes = [len(asked.questions) for asked in door.judgings]
    assert sizes[0] == 200 > sizes[-1] > 0


async def test_only_the_note_that_was_left_out_is_asked_again(lean, door):
    door.edit = lambda answer: {"notes": answer["notes"][:2]}

    assert await statuses(lean, notes(3)) == [201] * 3
    assert [len(asked.notes) for asked in door.extractions] == [3, 1]


@pytest.mark.parametrize("failure", [MODERATED, UNEXPLAINED, CUT_OFF])
async def test_one_bad_note_fails_alone_with_the_gateways_words(lean, door, failure):
    door.fail = lambda asked: "Thing2\\n" in asked.text and failure

    found = await results(lean, notes(6))

    assert [result["status"] for result in found] == [201, 201, failure.status, 201, 201, 201]
    assert found[2]["error"] == failure.as_json()
    assert len(door.failed) <= 3


async def test_a_note_that_the_embedder_refuses_fails_alone(lean, door):
    door.embedding_reply = lambda texts: "Thing1" in texts and JSONResponse({}, 400)

    assert await statuses(lean, notes(3)) == [201, 502, 201]


@pytest.mark.parametrize("failure", [MODERATED, UNEXPLAINED, BAD_OUTPUT])
async def test_a_note_that_poisons_the_judge_holds_up_no_other(lean, door, cypher, failure):
    door.fail = lambda asked: asked.questions and "Poison" in asked.text and failure
    door.contradicting = [{BERLIN, HAMBURG}]
    batch = [note("Tom SELLS Poison"), note("Tom OWNS Pump"), note(BERLIN, 2019), note(HAMBURG)]

    assert await statuses(lean, batch) == [201] * 4
    assert cypher(FACTS)[0] == {"fact": BERLIN, "end": 2024, "notes": 1}
    assert len(door.failed) <= 3


async def test_a_pause_of_the_only_provider_with_room_leaves_no_doubt_open(lean, door):
    no_room = Failure(Kind.QUOTA_EXHAUSTED, "Spent.", cause=Cause.TOO_LARGE)
    door.fail = lambda asked: asked.questions and "Hamburg" in asked.text and no_room
    batch = [note(BERLIN, 2019), note(HAMBURG), *notes(2, owner="Tom")]

    assert await statuses(lean, batch) == [201, 429, 201, 201]


async def test_an_episode_read_in_pieces_lands_as_one_even_across_a_restart(
    lean, start_lean, door, cypher
):
    text = "# Things\n\n" + "".join(f"Owner{n} OWNS Thing{n}\n{'.' * 400}\n\n" for n in range(20))
    door.fail = lambda asked: (
        (len(asked.text) > 3000 and asked.notes and CUT_OFF) or ("Thing19" in asked.text and QUOTA)
    )
    assert await statuses(lean, [note(text)]) == [429]

    door.fail = lambda asked: None
    assert await statuses(await start_lean(), [note(text)]) == [201]

    pieces = [n for asked in door.extractions if asked not in door.failed for n in asked.notes]
    assert all(piece.get("context", piece["text"]).startswith("# Things") for piece in pieces)
    assert "".join(piece["text"] for piece in pieces).count("OWNS") == 20
    assert cypher(COUNTS) == [{"episodes": 1, "facts": 20}]
