import json

from gateway.episodes.hidden_failures import provider_failure_in
from gateway.providers.classify.replies import Reply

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
