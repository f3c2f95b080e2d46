import pytest

from gateway.calls.resend import History, after_failure, after_pause, is_hopeless
from gateway.failure import Cause, Failure, Kind

PAUSE = Failure(Kind.RATE_LIMITED, "", retry_after=10)
DOWN = Failure(Kind.UNAVAILABLE, "")
DOWN_FOR_LONG = Failure(Kind.UNAVAILABLE, "", retry_after=200)
PLAIN = Failure(Kind.UNAVAILABLE, "", cause=Cause.UNEXPLAINED)
BAD = Failure(Kind.BAD_OUTPUT, "")
CUT = Failure(Kind.BAD_OUTPUT, "", cause=Cause.CUT_OFF)
LARGE = Failure(Kind.REJECTED, "", cause=Cause.TOO_LARGE)
FLAGGED = Failure(Kind.REJECTED, "", cause=Cause.CONTENT)


def after(failures, **circumstances):
    history = History()
    for failure in failures:
        given = {"took": 1, "now": 0, "max_hold": 120} | circumstances
        history = after_failure(history, "a", failure, **given)
    return history


@pytest.mark.parametrize(
    ("failures", "circumstances", "resend_at", "hopeless"),
    [
        ([PAUSE], {}, 0, False),
        ([PAUSE] * 3, {}, None, False),
        ([PAUSE], {"max_hold": 0}, None, False),
        ([DOWN], {}, 2, False),
        ([DOWN] * 2, {}, 4, False),
        ([DOWN] * 3, {}, None, False),
        ([DOWN], {"took": 300}, None, False),
        ([DOWN_FOR_LONG], {}, None, False),
        ([Failure(Kind.AUTH, "")], {}, None, False),
        ([PLAIN], {}, None, False),
        ([PLAIN, BAD], {}, 0, True),
        ([BAD], {"would_repeat": True}, 0, False),
        ([BAD] * 2, {}, 0, True),
        ([CUT], {}, 0, False),
        ([CUT], {"would_repeat": True}, None, True),
        ([LARGE], {}, None, False),
        ([FLAGGED], {}, None, True),
    ],
)
def test_when_the_provider_gets_it_again_and_whether_any_does(
    failures, circumstances, resend_at, hopeless
):
    history = after(failures, **circumstances)

    assert history.misses[-1].resend_at == resend_at
    assert is_hopeless(history, budget_was_lowered=False) == hopeless


def test_an_answer_that_our_lower_budget_cut_off_may_fit_at_another_provider():
    assert not is_hopeless(after([CUT], would_repeat=True), budget_was_lowered=True)


def test_overlapping_pauses_are_held_once():
    history = after_pause(after_pause(History(), 30, now=0), 30, now=10)

    assert history.held == 40
