import pytest

from shared.report import EMBEDDER_DOWN, NO_RUN, Waiting, why_waiting

BLOCK = Waiting(kind="block", reason="blocked")
BACKOFF = Waiting(kind="backoff", reason="later", until=100)
PAUSE = Waiting(kind="rate_limited", reason="paused")


@pytest.mark.parametrize(
    ("importer", "gateway", "now", "expected"),
    [
        (BLOCK, PAUSE, 0, BLOCK),
        (BACKOFF, PAUSE, 0, PAUSE),
        (BACKOFF, None, 99, BACKOFF),
        (BACKOFF, None, 100, NO_RUN),
    ],
)
def test_what_has_to_end_first_is_named(importer, gateway, now, expected):
    assert why_waiting(importer, gateway, lacks_a_run=True, now=now) == expected


def test_a_run_that_nothing_holds_up_does_not_wait():
    assert why_waiting(None, None, lacks_a_run=False, now=0) is None


def test_an_embedder_that_is_down_is_named_before_the_failures_that_it_causes():
    known = {"warnings": [EMBEDDER_DOWN.reason], "lacks_a_run": True, "now": 0}
    assert why_waiting(BACKOFF, None, **known) == EMBEDDER_DOWN
    assert why_waiting(BACKOFF, PAUSE, **known) == PAUSE
