import pytest

from tests.gateway.search.test_paths import chain, hub, paths
from tests.support.documents import search
from tests.support.knowledge import ask, entity, episode, fact, note
from tests.support.pages import visit

MET = "Nora knows Ben from the garden club."


def mention(rig, uuid, *names):
    rig.cypher(
        """
        MATCH (e:Episodic {uuid: $uuid}), (n:Entity) WHERE n.uuid IN $names
        MERGE (e)-[:MENTIONS]->(n)
        """,
        uuid=uuid,
        names=names,
    )


def facts_of(rig, uuid):
    return {one["fact"] for one in ask(rig, f"/entities/{uuid}")["facts"]}


@pytest.fixture
def club(rig):
    diary = note(rig, "Diary.md")
    fact(rig, MET, diary, ends=["Nora", "Ben"])
    mention(rig, diary, entity(rig, "Garden club", "GC"))
    return diary


def test_an_entity_has_the_facts_that_name_it(rig, club):
    own = [fact(rig, text) for text in ("The GC's shed leaks.", "Der Zaun des GCs steht.")]
    fact(rig, "The garden clubhouse is shut.")
    fact(rig, "Theirs is a garden club.", group_id="other", ends=["Other"])
    assert facts_of(rig, "Garden club") == {MET, *own}


def test_a_search_by_an_alias_finds_them(rig):
    entity(rig, "Gartenverein", "GV")
    said = fact(rig, "Nora kennt Ben aus dem Gartenverein.", ends=["Nora", "Ben"])
    assert [one["fact"] for one in search(rig, "GV")["facts"]] == [said]


def test_a_word_or_a_namesake_is_not_the_name_and_no_name_is_syntax(rig):
    for name in ("Will", "Anna", "Anna Weber", 'A "b\\ OR'):
        entity(rig, name, uuid=name[:6])
    mention(rig, ours := episode(rig), "Anna")
    fact(rig, "It will rain, says Anna Weber.", episode(rig))
    hers = fact(rig, "Anna agrees.", ours)
    assert [facts_of(rig, uuid) for uuid in ("Will", "Anna", 'A "b\\ ')] == [set(), {hers}, set()]


def test_a_path_leads_through_what_a_fact_names_rather_than_through_a_hub(rig, club):
    chain(rig, "Garden club", "Tom", "Atlas")
    hub(rig, "Author", "Nora", "Tom", others=12)
    assert paths(rig, "Nora", "GC") == paths(rig, "GC", "Nora") == [[MET]]
    assert paths(rig, "Nora", "Tom")[0] == [MET, "Garden club-Tom"]
    assert paths(rig, "Tom", "Nora")[0] == ["Garden club-Tom", MET]


def test_two_facts_that_name_one_thing_make_a_path(rig, club):
    also = fact(rig, "Ida met Jan at the garden club.", club, ends=["Ida", "Jan"])
    assert paths(rig, "Ben", "Ida") == [[MET, also]]


def test_a_path_leads_through_a_name_that_only_another_note_has_made_an_entity(rig):
    said = fact(rig, 'Ida met Jan: at the Choir (AND "so/on"!)', episode(rig), ends=["Ida", "Jan"])
    chain(rig, "Choir", "Tom")
    assert paths(rig, "Jan", "Tom") == [[said, "Choir-Tom"]]
    entity(rig, "Choir", uuid="another choir")
    assert paths(rig, "Jan", "Tom") == []


def test_with_no_path_the_notes_that_mention_both_are_given(rig, club):
    fact(rig, "Atlas hums.", club, note(rig, "Server.md"), ends=["Atlas"])
    found = ask(rig, "/path", **{"from": "Atlas", "to": "Nora"})
    assert (found["paths"], [one["path"] for one in found["notes"]]) == ([], ["Diary.md"])
    page = visit(rig, "/pages/path", **{"from": "Atlas", "to": "Nora"})
    assert "Notes that mention both 1 Diary" in page
