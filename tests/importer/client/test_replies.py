import json

import pytest

from importer.client.replies import failure_from


def verdict(kind, scope, **more):
    return json.dumps({"error": {"class": kind, "message": "m", "scope": scope, **more}})


def test_the_gateways_verdict_is_taken_as_it_is():
    failure = failure_from(429, verdict("quota_exhausted", "global", retry_after=0.5), "1")
    assert (failure.kind, failure.scope, failure.retry_after) == ("quota_exhausted", "global", 0.5)


@pytest.mark.parametrize("status", [408, 425, 429, 500, 502, 503, 504])
def test_a_temporary_status_is_never_a_refusal(status):
    assert not failure_from(status, verdict("rejected", "record")).is_refusal


@pytest.mark.parametrize("status", [302, 401, 403, 404])
def test_a_closed_door_is_no_records_fault_and_needs_a_person(status):
    failure = failure_from(status, verdict("invalid_request", "record"))
    assert (failure.scope, failure.needs_person) == ("global", True)


@pytest.mark.parametrize("body", ["", "<html>Bad Gateway</html>", "[]", '{"error": "x"}'])
@pytest.mark.parametrize("status", [400, 422, 502])
def test_a_reply_from_something_in_between_blames_no_record(status, body):
    assert failure_from(status, body).scope == "global"


def test_a_proxys_429_is_a_pause_of_a_day_at_most():
    failure = failure_from(429, "slow down", "99999999")
    assert (failure.is_provider_limit, failure.retry_after) == (True, 24 * 3600)


def test_a_proxys_413_asks_for_a_shorter_part():
    assert failure_from(413, "<html>").cause == "too_large"
