import math
from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gateway.providers.classify.replies import ProviderError
from gateway.providers.classify.waits import named_wait

NOW = datetime.fromisoformat("2026-07-19T10:00:00Z").timestamp()


def wait(headers=None, now=NOW, **fields):
    return named_wait(ProviderError(429, tuple(fields.items())), headers or {}, now)


@pytest.mark.parametrize("header", ["retry-after", "x-ratelimit-reset", "ratelimit-reset"])
@pytest.mark.parametrize(
    "value",
    [
        "90",
        " 90.0 ",
        "1m30s",
        "90000ms",
        str(int(NOW) + 90),
        str((int(NOW) + 90) * 1000),
        "2026-07-19T10:01:30Z",
        "2026-07-19T12:01:30+02:00",
        "Sun, 19 Jul 2026 10:01:30 GMT",
    ],
)
def test_every_spelling_of_a_reset_time(header, value):
    assert wait({header: value}) == 90


@pytest.mark.parametrize(
    "message",
    [
        "Please try again in 1m30s.",
        "Retry after 90 seconds.",
        "Please wait 1 minute and 30 seconds",
        "The limit will reset in about 1.5 minutes",
        "You regain access on 2026-07-19 at 10:01:30 UTC.",
        f"{{'X-RateLimit-Reset': '{(int(NOW) + 90) * 1000}'}}",
    ],
)
def test_a_wait_in_the_message(message):
    assert wait(message=message) == 90


def test_an_absolute_reset_is_measured_against_the_providers_clock():
    headers = {"date": "Sun, 19 Jul 2026 10:00:00 GMT", "x-ratelimit-reset": str(int(NOW) + 30)}

    assert wait(headers, now=NOW - 7200) == wait(headers, now=NOW + 7200) == 30


def test_the_reset_of_a_limit_that_has_room_is_ignored():
    assert wait({"x-ratelimit-remaining": "40", "x-ratelimit-reset": "20h"}) is None


@pytest.mark.parametrize("value", ["", "soon", "-5", "nan", "inf", "1e999", str(int(NOW) - 5)])
def test_nonsense_and_the_past_name_no_wait(value):
    assert wait({"retry-after": value}) is None


def test_pacific_midnight_follows_daylight_saving_time():
    day_of_25_hours = datetime.fromisoformat("2026-11-01T00:00:00-07:00").timestamp()

    assert wait(now=day_of_25_hours, quotaid="RequestsPerDay") == 25 * 3600


_times = st.text(max_size=30) | st.text("0123456789-+:.TZ, hmsGMTJul", max_size=32)


@given(_times, _times, _times)
def test_any_text_gives_a_sane_wait_or_none(date, reset, message):
    found = wait({"date": date, "retry-after": reset}, message=f"again {message}")

    assert found is None or (math.isfinite(found) and found >= 0)
