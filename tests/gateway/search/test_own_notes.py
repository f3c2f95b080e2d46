import pytest

from tests.support.documents import put
from tests.support.knowledge import ask, entity, fact
from tests.support.pages import visit


def paths(notes):
    return [note["path"] for note in notes]


@pytest.fixture
def edda(rig):
    chunk = {"chunk_key": "k", "chunk_index": 0, "text_hash": "h", "is_properties": True}
    chunks = [chunk | {"text": "role: hydrographer"}]
    put(rig, "People/Edda Müller.md", "Text", aliases=["Eddi"], chunks=chunks)
    put(rig, "Lunch.md", "With [[Edda Müller]].", date="2025-01-01")
    put(rig, "Meeting.md", "[[Edda Müller]] came.", date="2025-06-01")


@pytest.mark.parametrize("name", ["Edda Mueller", "Eddi"])
def test_an_entity_has_its_note_with_properties_and_the_notes_that_link_to_it(rig, edda, name):
    fact(rig, "She maps the coast.", ends=[name])
    note = ask(rig, f"/entities/{name}")["note"]
    assert (note["path"], note["properties"]) == ("People/Edda Müller.md", "role: hydrographer")
    assert paths(note["backlinks"]) == ["Meeting.md", "Lunch.md"]
    second = ask(rig, f"/entities/{name}", offset=1)["note"]
    assert (paths(second["backlinks"]), second["backlinks_total"]) == (["Lunch.md"], 2)
    assert [found["uuid"] for found in ask(rig, "/entities", q=name)["entities"]] == [name]
    page = visit(rig, f"/pages/entity/{name}")
    assert "role: hydrographer" in page and "Linked from 2 Meeting" in " ".join(page.split())


def test_a_note_of_another_group_or_with_a_like_name_is_not_its_note(rig, edda):
    put(rig, "C++.md", "Fast.")
    for uuid in (entity(rig, "C"), entity(rig, "Edda"), entity(rig, "Eddi", group_id="other")):
        assert ask(rig, f"/entities/{uuid}")["note"] is None


def test_a_name_that_only_a_note_has_is_found_too(rig, edda):
    entity(rig, "Eddi Stone")
    for name in ("edda müller", "Edda", "Eddi"):
        best = ask(rig, "/entities", q=name)["entities"][0]
        assert (best["name"], best["fact_count"]) == ("Edda Müller", 0)
    assert ask(rig, "/entities", q=best["uuid"])["entities"] == [best]
    assert ask(rig, f"/entities/{best['uuid']}")["note"]["backlinks_total"] == 2
    assert rig.http.get(f"/entities/{best['uuid']}?group_id=other").status_code == 404
    assert ask(rig, "/path", **{"from": "Edda", "to": "Eddi Stone"})["total"] == 0
    for nothing in ('* OR \\ "', "Edda Stone", "word " * 99):
        assert ask(rig, "/entities", q=nothing)["total"] == 0


def test_a_note_is_named_as_in_a_link_or_by_its_title_or_alias(rig):
    put(rig, "Recipes/Plum jam.md", "Text", title="Powidl", aliases=["Mus"])
    for path in ("Old/Index.md", "New/Index.md", "C# notes.md", "Old/C# notes.md"):
        put(rig, path, "Text")
    jam = ["Recipes/Plum jam.md"]
    for name, found in {
        **dict.fromkeys(("[[Plum jam]]", "![[plum jam#Jars|this]]", "Plum jam.md"), jam),
        **dict.fromkeys(("/Recipes/Plum jam", "powidl", "Mus"), jam),
        "Index": ["New/Index.md", "Old/Index.md"],
        "[[Old/Index]]": ["Old/Index.md"],
        "C# notes": ["C# notes.md"],
        **{name: [] for name in ("Plum", "Other/Plum jam", "/")},
    }.items():
        assert paths(ask(rig, "/documents/named", name=name)["notes"]) == found, name
