import pytest

from gateway.failure import Cause, Failure, Kind
from gateway.providers.choice import Offer, choose, common_refusal

SHORT = Failure(Kind.RATE_LIMITED, "short", retry_after=20)
LONG = Failure(Kind.RATE_LIMITED, "long", retry_after=100)
SPENT = Failure(Kind.QUOTA_EXHAUSTED, "spent", retry_after=7200)
AUTH = Failure(Kind.AUTH, "auth", retry_after=60)
DOWN = Failure(Kind.UNAVAILABLE, "down", retry_after=30)
LARGE = Failure(Kind.REJECTED, "large", cause=Cause.TOO_LARGE)
PLAIN = Failure(Kind.UNAVAILABLE, "plain", cause=Cause.UNEXPLAINED)


@pytest.mark.parametrize(
    ("first", "second", "chosen"),
    [
        ({}, {}, "first"),
        ({"wait": 60}, {}, "first"),
        ({"wait": 20, "refusal": SHORT}, {}, "first"),
        ({"wait": 100, "refusal": LONG}, {}, "second"),
        ({"wait": 20, "refusal": SPENT}, {}, "second"),
        ({"wait": 3000, "window_seconds": 3600}, {}, "second"),
        ({"wait": 50, "window_seconds": 5}, {}, "second"),
        ({"refusal": AUTH, "is_final": True}, {"wait": 3000}, "second"),
        ({"is_doubtful": True}, {"wait": 30}, "second"),
        ({"is_doubtful": True}, {"refusal": SPENT, "is_final": True}, "first"),
        ({"wait": 110, "refusal": LONG}, {"wait": 100, "refusal": LONG}, "second"),
    ],
)
def test_the_first_that_can_take_the_call_within_its_window_gets_it(first, second, chosen):
    offers = {"first": first, "second": second}

    offer = choose([Offer(name, **{"window_seconds": 60} | o) for name, o in offers.items()])

    assert offer.provider == chosen


@pytest.mark.parametrize(
    ("refusals", "message", "cause"),
    [
        ([SPENT, LONG], "long", None),
        ([AUTH, SPENT], "spent", None),
        ([SPENT, DOWN], "down", None),
        ([AUTH, AUTH], "auth", None),
        ([LARGE, LARGE], "large", "too_large"),
        ([LARGE, SPENT], "spent", "too_large"),
        ([SPENT, PLAIN], "plain", "unexplained"),
    ],
)
def test_what_the_caller_hears_when_all_refuse(refusals, message, cause):
    refusal = common_refusal(refusals)

    assert (refusal.message, refusal.cause) == (message, cause)
