from importer.errors import Failure
from importer.queue import retry
from importer.queue.records import Record
from importer.queue.retry import Front

RECORD = Record("obsidian", "a.md", "hash", "hash", size=100, queued_at=0)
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


def test_only_outages_during_its_own_post_make_a_record_suspect():
    front = Front(1, stalls=2)
    assert not retry.front_after(front, 1, PAUSE, posted=True).is_suspect
    assert not retry.front_after(front, 1, OUTAGE, posted=False).is_suspect
    assert retry.front_after(front, 1, OUTAGE, posted=True).is_suspect


def test_a_probe_that_fails_alike_clears_the_suspect():
    assert retry.front_after(Front(1, stalls=3), 2, OUTAGE, posted=True) == Front(1, stalls=0)
