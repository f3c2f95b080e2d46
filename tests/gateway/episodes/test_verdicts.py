import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gateway.episodes.graphiti import NoAnswer
from gateway.episodes.verdicts import (
    Cost,
    Verdict,
    answers_in,
    verdict_on,
    with_costs,
    without_false_blame,
)
from gateway.failure import Cause, Failure, Kind
from gateway.providers.classify.replies import Reply

PAUSE = Failure(Kind.RATE_LIMITED, "")
REFUSAL = Failure(Kind.REJECTED, "")
TIMEOUT = NoAnswer(Kind.TIMEOUT, "")
LANDED = Verdict(episode_uuid="new")


def reply(code, **body):
    return Reply(code, {}, json.dumps(body).encode())


@pytest.mark.parametrize(
    ("answer", "in_neo4j", "seen", "label"),
    [
        (reply(201), LANDED, None, "landed"),
        (reply(500), LANDED, PAUSE, "landed"),
        (TIMEOUT, LANDED, None, "landed"),
        (reply(201), Verdict(Failure(Kind.DUPLICATE, "")), None, "duplicate"),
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
    assert verdict_on(answer, in_neo4j, ["earlier"], seen).label == label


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
    verdicts = without_false_blame([verdict_on(a, None, [], None) for a in answers_in(answer, 2)])

    assert [verdict.label for verdict in verdicts] == labels
    assert all(v.failure.cause is Cause.BATCH for v in verdicts if v.label == "busy")


def test_failed_calls_are_charged_to_the_episode_at_fault():
    priced = with_costs([LANDED, Verdict(REFUSAL), LANDED], Cost(7, 0, 100), failed_calls=4)

    assert [verdict.cost for verdict in priced] == [(1, 0, 50), (4, 0, 0), (2, 0, 50)]


@given(
    st.lists(st.sampled_from([LANDED, Verdict(REFUSAL), Verdict(PAUSE)]), min_size=1),
    st.integers(0, 99),
    st.integers(0, 99),
)
def test_the_shares_add_up_to_what_the_batch_cost(verdicts, good, failed):
    total = Cost(good + failed, 3, 1001)

    costs = [verdict.cost for verdict in with_costs(verdicts, total, failed)]

    assert tuple(map(sum, zip(*costs, strict=True))) == total
