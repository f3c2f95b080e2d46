from itertools import pairwise

from tests.support.knowledge import ask, delete_note, entity, fact, note
from tests.support.pages import visit


def chain(rig, *names, **more):
    for ends in pairwise(names):
        fact(rig, "-".join(ends), ends=ends, **more)


def hub(rig, name, *known, others):
    for other in (*known, *(f"{name}{number}" for number in range(others))):
        chain(rig, name, other)


def paths(rig, start, end, **parameters):
    found = ask(rig, "/path", **{"from": start, "to": end}, **parameters)["paths"]
    return [[fact["fact"] for fact in path["facts"]] for path in found]


def test_a_path_leads_around_the_author_and_through_him_only_if_it_has_to(rig):
    hub(rig, "Author", "Nora", "Atlas", "Basel", others=12)
    chain(rig, "Nora", "Club", "Ben")
    chain(rig, "Atlas", "Ben")
    for number in range(10):  # values make no hub
        fact(rig, f"Value {number}", ends=["Club"])

    assert paths(rig, "nora", "ATLAS") == [["Nora-Club", "Club-Ben", "Atlas-Ben"]]
    assert paths(rig, "Nora", "Basel") == [["Author-Nora", "Author-Basel"]]
    assert paths(rig, "Author", "Club") == [["Author-Nora", "Nora-Club"]]


def test_of_two_hubs_the_smaller_one_is_taken(rig):
    hub(rig, "Author", "Nora", "Ben", others=16)
    hub(rig, "Firm", "Nora", "Team", others=5)
    chain(rig, "Team", "Ben")
    assert paths(rig, "Nora", "Ben") == [["Firm-Nora", "Firm-Team", "Team-Ben"]]


def test_a_path_has_six_steps_at_most(rig):
    chain(rig, *"abcdefgh")
    assert [len(path) for path in paths(rig, "a", "g")] == [6]
    assert paths(rig, "a", "h") == paths(rig, "a", "a") == []


def test_facts_that_hold_are_preferred_and_a_day_admits_only_those_of_that_day(rig):
    chain(rig, "Nora", "Old firm", "Ben", end="2020-01-01")
    chain(rig, "Nora", "New firm", "Ben", start="2020-01-01")
    old, new = (["Nora-" + firm, firm + "-Ben"] for firm in ("Old firm", "New firm"))
    assert paths(rig, "Nora", "Ben") == [new, old]
    assert paths(rig, "Nora", "Ben", as_of="2019-01-01") == [old]
    assert paths(rig, "Nora", "Ben", offset=1) == [old]


def test_each_direct_fact_is_a_path_until_its_note_goes(rig):
    chain(rig, "Nora", "Club", "Ben")
    diary = note(rig, "Diary.md")
    fact(rig, "knew", diary, ends=["Nora", "Ben"], end="2020-01-01")
    fact(rig, "married", diary, ends=["Ben", "Nora"])
    assert paths(rig, "Nora", "Ben") == [["married"], ["knew"]]
    delete_note(rig, "Diary.md")
    assert paths(rig, "Nora", "Ben") == [["Nora-Club", "Club-Ben"]]


def test_of_two_namesakes_the_connected_one_is_meant_and_an_unknown_name_is_named(rig):
    entity(rig, "Jonas", uuid="dentist")
    entity(rig, "Jonas", uuid="keeper")
    chain(rig, "Tooth", "dentist", "Clinic")
    chain(rig, "keeper", "Club")
    assert ask(rig, "/path", **{"from": "Jonas", "to": "Club"})["from"]["uuid"] == "keeper"
    assert paths(rig, "dentist", "Club") == []
    refused = rig.http.get("/path", params={"from": "Jonas", "to": "Nobody"})
    assert (refused.status_code, "'Nobody'" in refused.text) == (404, True)


def test_a_name_that_fits_several_says_so_and_a_misspelt_one_is_helped(rig):
    chain(rig, "Anna Berg", "Club", "Evan")
    chain(rig, "Jonas Berg", "Clinic")
    start = ask(rig, "/path", **{"from": "Berg", "to": "Evna"})["from"]
    assert [one["name"] for one in (start, *start["other_matches"])] == ["Anna Berg", "Jonas Berg"]
    assert "Anna Berg, and also these" in visit(
        rig, "/pages/path", **{"from": "Berg", "to": "Evan"}
    )
    assert "Both names mean Evan" in visit(rig, "/pages/path", **{"from": "evan", "to": "Evan"})
    refused = rig.http.get("/path", params={"from": "Anna Bregg", "to": "Club"})
    assert "Did you mean 'Anna Berg'" in refused.text
