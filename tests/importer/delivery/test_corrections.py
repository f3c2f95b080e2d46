from tests.support import knowledge
from tests.support.knowledge import fact


def sentences(desk):
    return [fact["fact"] for fact in desk.ask("entity", "Atlas")["facts"]]


def test_a_correction_needs_no_provider_and_removing_it_undoes_it(online, rig):
    episode = knowledge.episode(rig)
    wrong = fact(rig, "Atlas is red.", episode, ends=["Atlas"])
    right = fact(rig, "Atlas is large.", episode, ends=["Atlas"])
    rig.http.post("/admin/maintenance", json={"on": True})

    online.configure(corrections={"wrong": ["atlas is red"], "different": [["Atlas", "Köln"]]})
    assert not online.run().needs_person
    assert online.said == ['[corrections] different: ["Atlas", "Köln"] matches nothing']
    assert sentences(online) == [right]

    online.configure(corrections={})
    online.run()
    assert sorted(sentences(online)) == [right, wrong]


def test_lines_that_the_gateway_refuses_are_named_and_hold_up_no_note(online):
    online.write("a.md", "Der Windmesser steht auf dem Dach. " * 4)
    online.configure(corrections={"same": [["Atlas", "A" * 5000]]})

    assert online.run().needs_person
    assert "[corrections] are not applied: same.0.1" in online.said[-1]
    assert online.states() == [("a.md", "done")]
