import pytest

from gateway.answers.review import Named, likely_duplicates
from tests.gateway.mcp.test_server import call, in_process
from tests.support.documents import remove, search
from tests.support.knowledge import ask, entity, episode, fact, note
from tests.support.pages import visit


def behind(rig, **parameters):
    return [
        (old["note"]["path"], old["quote"], old["replaced_by"]["fact"])
        for old in ask(rig, "/review", **parameters)["superseded"]
    ]


def verdict(rig, one, other, outcome):
    row = {"one": one, "other": other, "outcome": outcome}
    rig.cypher("CREATE (v:GatewayVerdict) SET v = $row", row=row)


def test_a_runbook_is_behind_the_newest_value_and_a_diary_is_not(rig, ports):
    assert behind(rig) == [("Runbook.md", "Kiwi listens on port 8010.", "Kiwi has port 8030.")]
    assert behind(rig, group_id="other") == []
    remove(rig, "Runbook.md")
    assert behind(rig) == []


@pytest.mark.parametrize(
    "change",
    [
        "s.outdated = true",
        "s.retracted_at = '2024-05-01T00:00:00Z'",
        "s.invalid_at = '2023-01-01T00:00:00Z', s.dated = '2024-01-01T00:00:00Z'",
    ],
)
def test_a_sentence_that_was_edited_or_tells_of_the_past_is_not_behind(rig, ports, change):
    rig.cypher(f"MATCH (s:GatewayStatement {{fact: 'Kiwi has port 8010.'}}) SET {change}")
    assert behind(rig) == []


def test_a_value_that_has_come_back_is_not_behind(rig, ports):
    again = fact(rig, "Kiwi is back on 8010.", episode(rig), start="2025-01-01", quote="Back.")
    verdict(rig, "Kiwi has port 8010.", again, "same")
    assert behind(rig) == []


def test_a_log_that_tells_of_the_change_itself_is_not_behind(rig):
    log = note(rig, "Log.md", "In May it was red. In June it was blue.")
    blue = fact(rig, "It is blue.", log, start="2024-06-01", quote="In June it was blue.")
    fact(
        rig, "It is red.", log, end="2024-06-01", contradicted_by=[blue], quote="In May it was red."
    )
    assert behind(rig) == []


def test_two_facts_may_end_each_other(rig):
    job, idle = "Anna works at Acme.", "Anna is unemployed."
    for said, other, start, end in ((job, idle, 2020, 2022), (idle, job, 2022, 2023)):
        days = {"start": f"{start}-01-01", "end": f"{end}-01-01"}
        fact(rig, said, note(rig, f"{start}.md", said), quote=said, contradicted_by=[other], **days)
    assert sorted(behind(rig)) == [("2020.md", job, idle), ("2022.md", idle, job)]


def test_the_page_sets_both_quotes_side_by_side(rig, ports):
    page = visit(rig, "/pages/review")
    assert "Runbook still says “Kiwi listens on port 8010.”" in page
    assert "Drop the later fact" in page


async def test_every_face_marks_the_sentence(rig, ports):
    marked = {
        passage["relative_path"]: [(s["quote"], s["replaced_by"]["fact"]) for s in marks]
        for passage in search(rig, "Kiwi port")["passages"]
        if (marks := passage["superseded"])
    }
    async with in_process(rig) as client:
        read = await call(client, "read_note", relative_path="Runbook.md")
        listed = await call(client, "review")

    assert marked == {"Runbook.md": [("Kiwi listens on port 8010.", "Kiwi has port 8030.")]}
    line = 'Out of date since 2024-04-01: "Kiwi listens on port 8010." Now: Kiwi has port 8030.'
    assert f"{line} [Network.md | 2024-10-01]" in read
    assert f"- Runbook.md | 2024-01-01\n  {line}" in listed
    assert "Out of date: “Kiwi listens on port 8010.” Now: Kiwi" in visit(rig, "/", q="relay")


def test_a_conflict_is_open_while_both_facts_hold(rig, ports):
    other = fact(rig, "Kiwi has port 9000.", episode(rig), ends=["Kiwi"], quote="9000")
    for port in (8020, 8030):
        verdict(rig, f"Kiwi has port {port}.", other, "contradicts")
    [conflict] = ask(rig, "/review")["conflicts"]
    assert [one["fact"] for one in conflict["facts"]] == ["Kiwi has port 8030.", other]
    assert visit(rig, "/pages/review").count("Drop this fact") == 2


@pytest.mark.parametrize(
    ("longer", "shorter", "kinds", "are_one"),
    [
        ("PostgreSQL", "Postgres", ("database", "database system"), True),
        ("Anna Weber", "Anna", ("soil scientist", "scientist"), True),
        ("World Health Organization", "WHO", ("health agency", "agency"), True),
        ("Next-Cloud", "Nextcloud", ("", ""), True),
        ("Juergen Mueller", "Jürgen Müller", ("Nachbar", "Nachbar"), True),
        ("Oeztuerk", "Öztürk", ("Nachbar", "Arzt"), True),
        ("Bär", "Bar", ("Tier", "Lokal"), False),
        ("Anna Weber", "Anna", ("soil scientist", "cat"), False),
        ("Universität Basel", "Basel", ("Universität in der Schweiz", "Stadt der Schweiz"), False),
        ("University of Basel", "Basel", ("Swiss university", "Swiss city"), False),
        ("Park near Dave", "Dave", ("park with a waterfall", "man with a car"), False),
        ("Lake Tahoe", "Tahoe", ("mountain lake in California", "mountain lake"), True),
        ("Anna's sister", "Anna", ("friend", "friend"), False),
        ("Boston parks", "Boston", ("places", "place"), False),
        ("Evan's new Prius", "Evan's old Prius", ("vehicle", "vehicle"), False),
        ("Garden pump 1", "Garden pump 2", ("machine", "machine"), False),
        ("C++", "C", ("language", "language"), False),
    ],
)
def test_which_names_are_probably_one(longer, shorter, kinds, are_one):
    pair = tuple(Named(n, "notes", n, [k]) for n, k in zip((longer, shorter), kinds, strict=True))
    assert list(likely_duplicates(pair)) == [pair] * are_one


def test_entities_that_a_fact_the_judge_or_the_user_tells_apart_are_no_duplicates(rig):
    for name in ("Next Cloud", "Nextcloud", "Java", "JAVA", "Mail Box", "Mailbox"):
        entity(rig, name, name)
    entity(rig, "Next-Cloud", group_id="other")
    rig.cypher("MATCH (n:GatewayName) SET n.key = n.text")
    verdict(rig, "JAVA", "Java", "contradicts")
    fact(rig, "One mirrors the other.", ends=["Mail Box", "Mailbox"])

    [pair] = ask(rig, "/review")["duplicates"]
    assert [one["name"] for one in pair["entities"]] == ["Next Cloud", "Nextcloud"]
    rig.cypher(
        "CREATE (:GatewayCorrections {group_id: 'notes', record: $record})",
        record='{"different": [["nextcloud", "next cloud"]]}',
    )
    assert ask(rig, "/review")["duplicates"] == []
