import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gateway.episodes.graphiti import NoAnswer
from gateway.episodes.results import (
    Cost,
    EpisodeResult,
    answers_in,
    provider_failure_in,
    result_of,
    with_costs,
    without_false_blame,
)
from gateway.failure import Cause, Failure, Kind
from gateway.providers.classify.replies import Reply

PAUSE = Failure(Kind.RATE_LIMITED, "")
REFUSAL = Failure(Kind.REJECTED, "")
UNEXPLAINED = Failure(Kind.UNAVAILABLE, "", cause=Cause.UNEXPLAINED)
TIMEOUT = NoAnswer(Kind.TIMEOUT, "")
LANDED = EpisodeResult(episode_uuid="new")


def reply(code, **body):
    return Reply(code, {}, json.dumps(body).encode())


@pytest.mark.parametrize(
    ("answer", "in_neo4j", "seen", "label"),
    [
        (reply(201), LANDED, None, "landed"),
        (reply(500), LANDED, PAUSE, "landed"),
        (TIMEOUT, LANDED, None, "landed"),
        (reply(201), EpisodeResult(Failure(Kind.DUPLICATE, "")), None, "duplicate"),
        (reply(200, episode_uuid="earlier"), None, None, "already_there"),
        (reply(200, episode_uuid="made up"), None, None, "not_stored"),
        (reply(202), None, None, "not_stored"),
        (reply(500), None, PAUSE, "rate_limited"),
        (reply(500), None, REFUSAL, "rejected"),
        (TIMEOUT, None, PAUSE, "rate_limited"),
        (TIMEOUT, None, REFUSAL, "timeout"),
        (reply(500), None, None, "graphiti_error"),
        (reply(503), None, None, "maintenance"),
        (reply(422), None, None, "invalid_request"),
        (reply(404), None, None, "graphiti_unavailable"),
    ],
)
def test_neo4j_decides_then_the_provider_door_then_graphiti(answer, in_neo4j, seen, label):
    assert result_of(answer, in_neo4j, ["earlier"], seen).label == label


@pytest.mark.parametrize(
    ("answer", "labels"),
    [
        (
            reply(200, results=[{"status": 422}, {"status": 500}]),
            ["invalid_request", "graphiti_error"],
        ),
        (reply(200, results=[{"status": 201}] * 2), ["busy"] * 2),
        (reply(200, results=[{"status": 422}]), ["busy"] * 2),
        (reply(200, results=[{}, 7]), ["busy"] * 2),
        (reply(413), ["busy"] * 2),
        (reply(500), ["busy"] * 2),
        (TIMEOUT, ["busy"] * 2),
        (reply(503), ["maintenance"] * 2),
    ],
)
def test_nobody_is_blamed_for_what_a_batch_suffers_together(answer, labels):
    judged = [result_of(a, None, [], None) for a in answers_in(answer, 2)]
    results = without_false_blame(judged, None)

    assert [result.label for result in results] == labels
    assert all(v.failure.cause is Cause.BATCH for v in results if v.label == "busy")


@pytest.mark.parametrize(
    ("seen", "count", "label"),
    [(UNEXPLAINED, 2, "busy"), (UNEXPLAINED, 1, "unavailable"), (PAUSE, 2, "rate_limited")],
)
def test_a_batch_that_times_out_is_not_blamed_for_one_notes_bad_call(seen, count, label):
    results = without_false_blame([result_of(TIMEOUT, None, [], seen)] * count, seen)

    assert [result.label for result in results] == [label] * count


def test_failed_calls_are_charged_to_the_episode_at_fault():
    priced = with_costs([LANDED, EpisodeResult(REFUSAL), LANDED], Cost(7, 0, 100), failed_calls=4)

    assert [result.cost for result in priced] == [(1, 0, 50), (4, 0, 0), (2, 0, 50)]


@given(
    st.lists(st.sampled_from([LANDED, EpisodeResult(REFUSAL), EpisodeResult(PAUSE)]), min_size=1),
    st.integers(0, 99),
    st.integers(0, 99),
)
def test_the_shares_add_up_to_what_the_batch_cost(results, good, failed):
    total = Cost(good + failed, 3, 1001)

    costs = [result.cost for result in with_costs(results, total, failed)]

    assert tuple(map(sum, zip(*costs, strict=True))) == total


NOW = 1_784_456_123


def found_in(text, note="A note about tea."):
    body = json.dumps({"content": note}).encode()
    return provider_failure_in(Reply(500, {}, json.dumps({"detail": text}).encode()), body, NOW)


def test_the_reset_time_is_read_from_the_end_of_a_long_traceback():
    reset = {"error": {"metadata": {"headers": {"X-RateLimit-Reset": f"{(NOW + 37) * 1000}"}}}}

    failure = found_in(
        "  File x.py, in call\n" * 500 + f"RateLimitError: Error code: 429 - {reset}"
    )

    assert (failure.kind, failure.retry_after) == ("rate_limited", 37)


def test_an_error_that_quotes_a_note_about_rate_limits_pauses_nothing():
    note = "The API said: Error code: 429, rate limit."

    assert found_in(f"ValueError: cannot parse {note!r}", note) is None


def test_a_number_in_a_traceback_is_no_status():
    assert found_in('File "nodes.py", line 429, in extract\nKeyError: 401') is None


def test_a_note_about_rate_limits_does_not_hide_a_real_one():
    note = "Every API has a rate limit."

    assert found_in("Rate limit exceeded. Please try again later.", note).kind == "rate_limited"
