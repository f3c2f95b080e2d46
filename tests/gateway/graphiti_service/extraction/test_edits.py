"""What the service does with an episode that the gateway says is part of a note."""

from dataclasses import asdict, replace
from datetime import UTC, datetime

from pydantic_core import to_jsonable_python

from gateway.knowledge.sentences import OfNote, sentences_of
from tests.support.lean_graph import add, periods
from tests.support.scripted_door import note, results

HETZNER, NETCUP = "Atlas RUNS_AT Hetzner", "Atlas RUNS_AT Netcup"
PUMP = "Tom OWNS Pump"
OUTDATE = "MATCH ()-[f:RELATES_TO]->() SET f.outdated = true"


def part(number, text, years=None, **more):
    """`years` has the sentences that are not of 2020."""
    sentences = [
        replace(s, since=datetime((years or {}).get(s.text, 2020), 3, 1, tzinfo=UTC))
        for s in sentences_of(text)
    ]
    of_note = OfNote("a-note", sentences, **{"earlier": [], **more})
    body = note(text, 2020, description=f"import_key=v{number} part=1/1")
    return body | {"note": to_jsonable_python(asdict(of_note))}


async def test_each_fact_holds_from_the_date_of_its_sentence(lean, door, cypher):
    await add(lean, part(1, f"{PUMP}\n\n{NETCUP}", {NETCUP: 2023}))

    assert [asked["date"] for request in door.extractions for asked in request.notes] == [
        "2023-03-01"
    ]
    assert periods(cypher) == [(PUMP, 2020, None), (NETCUP, 2023, None)]


async def test_an_old_yesterday_is_counted_from_its_own_day(lean, door, cypher):
    def count_from_the_day(answer):
        for graph, asked in zip(answer["notes"], door.asked[-1].notes, strict=True):
            for fact in graph["facts"]:
                fact["valid_at"] = asked["date"] if "yesterday" in fact["fact"] else None
        return answer

    door.edit = count_from_the_day
    old, new = "Tom BOUGHT Pump yesterday", "Eva BOUGHT Valve yesterday"

    await add(lean, part(1, f"{old}\n\n{new}", {new: 2023}))

    assert periods(cypher) == [(old, 2020, None), (new, 2023, None)]


async def test_sections_that_were_read_apart_are_rebuilt_together_for_free(lean, door, cypher):
    first, second = f"## Servers\n\n{HETZNER}", f"## Garden\n\n{PUMP}"
    await add(lean, part(1, first), part(2, second))
    cypher("MATCH (n) DETACH DELETE n")
    door.asked.clear()

    await add(lean, part(3, f"{first}\n\n{second}"))

    assert (door.extractions, periods(cypher)) == ([], [(HETZNER, 2020, None), (PUMP, 2020, None)])


async def test_the_judge_sees_an_outdated_fact_only_beside_its_own_successor(lean, door, cypher):
    def shown():
        return {k["text"] for a in door.judgings for q in a.questions for k in q["known"]}

    await add(lean, part(1, f"{HETZNER}\n\nAtlas RUNS_AT Hetzner Cloud"))
    cypher(OUTDATE)

    await add(lean, part(2, NETCUP, earlier=[HETZNER]))

    assert shown() == {HETZNER}


async def test_a_note_that_returns_is_compared_with_what_came_meanwhile(lean, door, cypher):
    await add(lean, part(1, HETZNER))
    deleted_at = datetime.now(UTC)
    await add(lean, note(NETCUP, 2022))
    door.contradicting = [{HETZNER, NETCUP}]
    cypher("MATCH (v:GatewayVerdict) DELETE v")

    await add(lean, part(2, HETZNER, unjudged_since=deleted_at))

    assert len(door.extractions) == 2
    assert periods(cypher) == [(HETZNER, 2020, 2022), (NETCUP, 2022, None)]


async def test_a_refresh_passes_the_cache_and_never_trades_facts_for_nothing(lean, door, cypher):
    prose = [f"{name} LIVES_IN a town beside the sea." for name in ("Anna", "Eva", "Tom")]
    await add(lean, part(1, "\n\n".join(prose)))
    again = part(2, "\n\n".join(prose), refresh="1", earlier=prose)

    door.edit = lambda answer: {"notes": [{"id": "1", "entities": [], "facts": []}]}
    assert [result["error"]["class"] for result in await results(lean, [again])] == ["bad_output"]
    door.edit = lambda answer: answer
    await add(lean, again)

    assert (len(door.extractions), door.judgings) == (3, [])
    assert [start for _, start, _ in periods(cypher)] == [2020] * 3
