"""Neither a note that the model fails on nor a model that fails on all notes burns a day."""

from starlette.responses import JSONResponse

from tests.importer.delivery.test_runner import write_notes
from tests.support.scripted_provider import completion, error


def test_a_plain_400_holds_nobody_up_is_rationed_and_lands_once_it_can(online, rig):
    online.configure(max_attempts=1)
    write_notes(online, "Gift", "Y", "Z")
    rig.provider.otherwise = lambda request: error(400) if "Gift" in str(request) else None
    run = online.run()
    assert (run.done, run.needs_person) == (2, False)
    calls = []
    for _ in range(2):
        for _ in range(7):
            online.clock.sleep(3 * 3600)
            online.run()
        calls.append(sum("Gift" in str(call.request) for call in rig.provider.calls) - sum(calls))
    assert 0 < calls[1] < calls[0] <= 10
    rig.provider.otherwise = None
    online.clock.sleep(24 * 3600)
    assert online.run().done == 1


def test_a_model_that_is_set_aside_needs_a_person_and_leaves_no_backoff(online, rig):
    write_notes(online, *"ABCDEF")
    rig.provider.otherwise = JSONResponse(completion("Gern, hier ist eine Zusammenfassung."))
    assert online.run().needs_person
    assert {record.attempts for record in online.records()} == {0}
    assert "provider default: set aside (misconfigured)" in online.cli("status").stdout
    rig.provider.otherwise = None
    rig.http.post("/admin/resume", json={}).raise_for_status()
    assert online.run().done == 6
