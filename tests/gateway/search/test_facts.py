from tests.support.documents import put, search
from tests.support.knowledge import fact
from tests.support.threads import stop


def test_the_services_facts_are_shown_with_those_that_hold_first(rig, service):
    fact(rig, "old", end="2020-01-01")
    fact(rig, "new", start="2020-01-01")
    service.facts = {"facts": [{"uuid": "old"}, {"uuid": "new"}]}
    assert [f["fact"] for f in search(rig, "pump", limit=1)["facts"]] == ["new"]
    assert [f["fact"] for f in search(rig, "pump", as_of="2019-05-05")["facts"]] == ["old"]


def test_passages_come_although_the_service_is_down(rig):
    put(rig, "A.md", "Pump")
    stop(rig.service_server)
    answer = search(rig, "pump")
    assert (len(answer["passages"]), answer["facts"]) == (1, [])
    assert "does not answer" in answer["errors"]["facts"]
