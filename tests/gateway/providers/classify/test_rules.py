"""Paraphrased errors of real providers, with model-labelled classes."""

import json

import pytest

from gateway.providers.classify.outcomes import classify
from gateway.providers.classify.output import Wanted
from gateway.providers.classify.replies import Reply
from tests.support.scripted_provider import completion


def judged(status, body):
    return classify(Reply(status, {}, json.dumps(body).encode()), Wanted(json=True), now=0)


@pytest.mark.parametrize(
    ("status", "error", "expected"),
    [
        (429, "Over 20,000 tokens per minute. Reduce the length of the prompt.", "rate_limited"),
        (429, "Token limit exceeded, try again in 12s.", "rate_limited"),
        (429, "Daily token limit exceeded.", "quota_exhausted"),
        (403, "Monthly token limit exceeded.", "quota_exhausted"),
        (403, "The guardrail's daily budget limit is exceeded.", "quota_exhausted"),
        (403, "The budget that a guardrail sets is exceeded.", "quota_exhausted"),
        (403, "This model is not allowed by your guardrail.", "misconfigured"),
        (400, "The model `omni-moderation-latest` does not exist.", "misconfigured"),
        (400, "example/guardrail-8b is not a valid model ID", "misconfigured"),
        (403, "Your account has been flagged for unusual activity.", "auth"),
        (403, "Your access was terminated for a policy violation.", "auth"),
        (403, "The moderation service is temporarily unavailable.", "unavailable"),
        (200, "Moderation request timed out.", "unavailable"),
        (408, "The request was too long in the queue.", "unavailable"),
        (503, "The pool for this context length exceeded its capacity.", "unavailable"),
    ],
)
def test_no_record_is_blamed_for_words_that_only_resemble_a_rejection(status, error, expected):
    assert judged(status, {"error": error}).kind == expected


@pytest.mark.parametrize(
    ("status", "error", "cause"),
    [
        (500, "Context size has been exceeded.", "too_large"),
        (400, "Too many tokens overall, split into more batches.", "too_large"),
        (400, "Request payload size exceeds the limit: 20971520 bytes.", "too_large"),
        (400, "Prompt exceeds max length", "too_large"),
        (400, "The input token count exceeds the maximum allowed.", "too_large"),
        (400, "input tokens (83121) have exceeded max_prompt_tokens (65536)", "too_large"),
        (422, "`inputs` tokens + `max_new_tokens` must be <= 8193.", "too_large"),
        (400, "Range of input length should be [1, 30720]", "too_large"),
        (400, "Input data may contain inappropriate content.", "content"),
        (400, {"code": "ResponsibleAIPolicyViolation"}, "content"),
        (403, {"message": "Prompt injection.", "patterns": ["invalid api key"]}, "content"),
    ],
)
def test_a_request_that_can_never_pass_is_rejected_with_its_cause(status, error, cause):
    failure = judged(status, {"error": error})

    assert (failure.kind, failure.cause) == ("rejected", cause)


def test_a_content_filter_may_add_its_reason():
    assert judged(200, completion(None, "content_filter: PROHIBITED_CONTENT")).kind == "rejected"


@pytest.mark.parametrize(
    ("status", "error", "expected"),
    [
        (400, "Please pass a valid API key", "auth"),
        (400, "Missing or invalid Authorization header.", "auth"),
        (400, {"code": "organization_restricted"}, "auth"),
        (403, {"status": "PERMISSION_DENIED", "reason": "CONSUMER_SUSPENDED"}, "auth"),
        (429, {"code": "billing_not_active"}, "quota_exhausted"),
        (429, "You have used up your daily free allocation.", "quota_exhausted"),
        (400, "Access is blocked: a spend alert threshold was met.", "quota_exhausted"),
        (400, {"type": "budget_exceeded"}, "quota_exhausted"),
        (429, "Per-key limit of 20 requests exceeded.", "rate_limited"),
        (429, "Slow down. Buy more credits to raise your limits.", "rate_limited"),
        (402, {"metadata": {"headers": {"Retry-After": "4"}}}, "rate_limited"),
        (429, {"metadata": {"quota_limit_value": "0"}}, "misconfigured"),
        (400, "sample:7b does not support chat", "misconfigured"),
        (400, "Failed to parse grammar", "misconfigured"),
        (400, "The schema has too many states for serving.", "misconfigured"),
        (400, "Developer instruction is not enabled for models/sample", "misconfigured"),
        (400, "max_tokens is too large: 16384. The most is 4096.", "misconfigured"),
        (400, {"code": "OperationNotSupported"}, "misconfigured"),
        (400, {"code": "model_terms_required"}, "misconfigured"),
        (422, {"detail": [{"type": "extra_forbidden"}]}, "misconfigured"),
        (200, {"type": "not_found_error", "message": "model: sample"}, "misconfigured"),
    ],
)
def test_a_cause_that_all_records_share_is_named(status, error, expected):
    assert judged(status, {"error": error}).kind == expected


def test_a_spent_quota_may_count_down_like_a_clock():
    failure = judged(403, {"error": "Out of call volume quota. It is replenished in 02:10:00."})

    assert (failure.kind, failure.retry_after) == ("quota_exhausted", 7800)
