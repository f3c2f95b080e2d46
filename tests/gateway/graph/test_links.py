import pytest

from tests.support.documents import put, read, remove


def links(rig, path="Garden/Plan.md"):
    return read(rig, path, group_id="notes")["links"]


def test_links_resolve_by_name_or_path_in_any_case(rig):
    for path in ("Pump.md", "Tools/Hose.md", "Tools/Old/Tap.md", "Garden/Beds/Größe.md", "Up.md"):
        put(rig, path, "Text")
    text = (
        "[[pump|the pump]] ![[Hose#Length]] [[old/tap.md]] [x](Beds/gr%C3%B6%C3%9Fe.md) "
        "[y](../Up.md) [[Plan]] [[#Top]] [[Pump]] [[ose]] [[Private]] [[Garden/Hose]]"
    )
    put(rig, "Garden/Plan.md", text)

    wanted = ["Garden/Beds/Größe.md", "Pump.md", "Tools/Hose.md", "Tools/Old/Tap.md", "Up.md"]
    assert links(rig) == wanted
    assert read(rig, "Pump.md")["backlinks"] == ["Garden/Plan.md"]
    assert rig.cypher("MATCH (n) WHERE NOT n:GatewayChunk RETURN count(n) AS n") == [{"n": 6}]


@pytest.mark.parametrize("step", [1, -1])
def test_the_best_namesake_is_the_target_however_they_come_and_go(rig, step):
    best_first = ["Pump.md", "Garden/Pump.md", "A/Pump.md", "A/Longer/Pump.md"]
    put(rig, "Garden/Plan.md", "[[Pump]]")
    assert links(rig) == []
    for path in best_first[::step]:
        put(rig, path, "Text")
        assert links(rig) == [best_first[0] if step == 1 else path]
    for path in best_first:
        assert links(rig) == [path]
        remove(rig, path)
    assert links(rig) == []


def test_edges_follow_an_edit_and_leave_other_links_alone(rig):
    put(rig, "Pump.md", "Text")
    put(rig, "Garden/Plan.md", "[[Pump]] [[Hose]]")
    put(rig, "Hose.md", "Text")
    put(rig, "Pump.md", "Another text")
    assert links(rig) == ["Hose.md", "Pump.md"]
    put(rig, "Garden/Plan.md", "[[Hose]]")
    assert links(rig) == ["Hose.md"]
    put(rig, "Garden/Plan.md", "Nothing")
    assert links(rig) == []


def test_no_link_leaves_its_group(rig):
    put(rig, "Pump.md", "Text", group_id="other")
    put(rig, "Garden/Plan.md", "[[Pump]] [[Hose]]")
    put(rig, "Hose.md", "Text", group_id="other")
    assert links(rig) == []
