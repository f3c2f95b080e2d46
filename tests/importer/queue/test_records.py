import pytest

from importer.queue.records import LIVE, TRANSITIONS, State, Step
from tests.importer.desk import record_of


def reachable_from(start):
    found = {start}
    for _ in State:
        found |= {to for allowed, to in TRANSITIONS.values() if to and found & set(allowed)}
    return found


def test_a_queued_record_can_reach_every_state():
    assert reachable_from(State.QUEUED) == set(State)


def test_only_a_superseded_copy_can_never_be_done():
    assert {s for s in State if State.DONE not in reachable_from(s)} == {State.SUPERSEDED}


@pytest.mark.parametrize("state", [State.DONE, State.DELETED, State.DUPLICATE])
def test_a_step_that_the_table_lacks_is_refused(state):
    with pytest.raises(ValueError, match=f"TAKE does not apply to a record that is {state}"):
        record_of(state=state).after(Step.TAKE)


@pytest.mark.parametrize("state", LIVE)
def test_a_record_returns_to_the_state_that_it_was_deleted_in(state):
    returned = record_of(state=state).deleted().deleted().after(Step.RETURN)
    assert returned == record_of(state=State.QUEUED if state is State.PROCESSING else state)
