import pytest

from tests.support.documents import put, remove, search
from tests.support.threads import stop


def episode(rig, path=None, group_id="notes", import_key="key"):
    markers = f"import_key={import_key} part=1/1 path={path}" if path else "an agent's own"
    return rig.service.store({"name": "Name", "group_id": group_id, "source_description": markers})


def fact(text, *episodes):
    return {"fact": text, "notes": [{"path": "stale", "episode_uuid": uuid} for uuid in episodes]}


def cited(rig, **parameters):
    facts = search(rig, "pump", **parameters)["facts"]
    return {fact["fact"]: [note["path"] for note in fact["notes"]] for fact in facts}


def test_facts_cite_current_paths_and_go_with_their_last_note(rig, service):
    first, second, agents = episode(rig, "Old.md"), episode(rig, "B.md"), episode(rig)
    put(rig, "New.md", "Text #garden", episodes=[first])
    put(rig, "B.md", "Text", episodes=[second])
    service.facts = {"facts": [fact("both", first, second), fact("b", second), fact("own", agents)]}

    assert cited(rig) == {"both": ["New.md", "B.md"], "b": ["B.md"], "own": [None]}
    assert cited(rig, tag="garden") == {"both": ["New.md"]}
    assert search(rig, "pump", limit=1)["facts"][0]["notes"][0]["url"].endswith("file=New.md")
    remove(rig, "B.md")
    put(rig, "B.md", "Another note at the same path")
    assert cited(rig) == {"both": ["New.md"], "own": [None]}


def test_an_episode_that_is_not_joined_yet_is_cited_by_its_markers(rig, service):
    put(rig, "A.md", "Text", import_key="key")
    put(rig, "Format1.md", "Text", content_hash=None)
    service.facts = {"facts": [fact("f", episode(rig, "A.md"), episode(rig, "Format1.md"))]}
    assert cited(rig) == {"f": ["A.md", "Format1.md"]}


def test_another_services_facts_are_traced_in_the_graph_and_kept_to_the_group(rig, service):
    ours, theirs = episode(rig, "A.md"), episode(rig, "T.md", "other")
    put(rig, "A.md", "Text", episodes=[ours])
    put(rig, "T.md", "Text", episodes=[theirs], group_id="other")
    for uuid, source in (("ours", ours), ("theirs", theirs)):
        rig.cypher("CREATE ()-[:RELATES_TO {uuid: $uuid, episodes: [$e]}]->()", uuid=uuid, e=source)
    service.facts = [{"uuid": uuid, "fact": uuid} for uuid in ("ours", "theirs")]
    service.facts.append({"fact": "labelled", "group_id": "other"})

    assert cited(rig, group_id="notes") == {"ours": ["A.md"]}
    assert service.searches[0]["group_ids"] == [service.searches[0]["group_id"]] == ["notes"]


@pytest.mark.parametrize("shape", [{"edges": [1]}, ["text", None, {"notes": 3, "uuid": []}]])
def test_an_unknown_shape_is_passed_on_unless_a_filter_would_have_to_judge_it(rig, service, shape):
    service.facts = shape
    assert (search(rig, "pump")["facts"], search(rig, "pump", tag="a")["facts"]) == (shape, [])


def test_passages_come_although_the_service_is_down(rig):
    put(rig, "A.md", "Pump")
    stop(rig.service_server)
    answer = search(rig, "pump")
    assert (len(answer["passages"]), answer["facts"]) == (1, [])
    assert "does not answer" in answer["errors"]["facts"]
