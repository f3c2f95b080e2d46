from collections import Counter

import pytest

from importer.errors import Failure
from importer.queue import retry
from importer.queue.retry import Interrupted
from tests.importer.desk import record_of

RECORD = record_of()
TIMEOUT = Failure("timeout", "", "record", 504)
REFUSAL = Failure("rejected", "", "record", 422)
OUTAGE = Failure("unavailable", "", "global", 503)
PAUSE = Failure("rate_limited", "", "global", 429, retry_after=30)


def after(*failures):
    record = RECORD
    for failure in failures:
        record = retry.failed(record, failure, now=0, max_attempts=3)
    return record


def test_the_backoff_grows_to_twelve_hours_and_never_ends():
    minutes = [after(*[TIMEOUT] * n).next_attempt_at / 60 for n in (1, 2, 3, 4, 5, 6, 500)]
    assert minutes == [1, 5, 15, 60, 240, 720, 720]


def test_only_refusals_count_towards_max_attempts():
    assert after(TIMEOUT, TIMEOUT, REFUSAL, REFUSAL, TIMEOUT).state == "retry_wait"
    assert after(REFUSAL, REFUSAL, TIMEOUT, REFUSAL).state == "failed_permanent"


def test_a_pause_costs_no_attempt():
    record = retry.deferred(RECORD, PAUSE, now=0)
    assert (record.attempts, record.phase, record.next_attempt_at) == (0, "provider_limited", 30)


def test_maintenance_keeps_the_state():
    record = retry.deferred(RECORD, Failure("maintenance", ""), now=0)
    assert (record.state, record.phase) == ("queued", "maintenance_deferred")


def test_a_probe_that_fails_alike_clears_the_suspect():
    suspect = Interrupted([1], outages=2).after_outage(in_probe=False)
    assert (suspect.needs_probe, suspect.after_outage(in_probe=True).needs_probe) == (True, False)
    assert not PAUSE.may_be_caused_by_record
    assert OUTAGE.may_be_caused_by_record


def test_several_records_get_another_try_after_a_probe_lands():
    assert Interrupted([1], outages=3).after_landed_probe().is_at_fault
    several = Interrupted([1, 2], outages=3).after_landed_probe()
    assert not several.is_at_fault
    assert several.after_outage(in_probe=False).is_at_fault


@pytest.mark.parametrize("timer", [60, 900, 3600])
@pytest.mark.parametrize(("first", "later"), [(1, 1), (2, 2), (3, 3), (5, 5), (5, 1), (10, 2)])
def test_a_bad_note_wastes_ten_calls_a_day_at_most_then_fewer_and_is_never_dropped(
    first, later, timer
):
    record, days = RECORD, Counter()
    for now in range(0, 60 * 86_400, timer):
        if (record.next_attempt_at or 0) <= now:
            calls = later if record.attempts else first
            failure = Failure("unavailable", "", "record", 400, None, "unexplained", calls)
            record = retry.failed(record, failure, now, max_attempts=1, batches=True)
            days[now // 86_400] += calls
    assert days[0] <= 10
    assert all(calls < days[0] for day, calls in days.items() if day)
    assert sum(calls for day, calls in days.items() if day >= 30) <= 3 * later
    assert (record.state, max(days) >= 45) == ("retry_wait", True)


def test_a_long_pipelines_first_bad_answer_is_retried_soon_since_the_rest_is_replayed():
    failure = Failure("bad_output", "", "record", 502, provider_calls=15)
    assert after(failure).next_attempt_at == 60
