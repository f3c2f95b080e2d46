"""A day is a calendar day in the user's time zone, in Python and in Cypher alike."""

from datetime import datetime

import pytest

from gateway.graph.facts import BEGINS_LATER, HAS_ENDED
from gateway.knowledge.dates import read_date
from gateway.search.status import Moment

SYDNEY, SEATTLE = "Australia/Sydney", "America/Los_Angeles"


@pytest.fixture
def status(cypher):
    def of(moment, start, end=None):
        start, end = (text and datetime.fromisoformat(text) for text in (start, end))
        [row] = cypher(
            f"WITH $r AS r RETURN {BEGINS_LATER} AS upcoming, {HAS_ENDED} AS ended",
            r={"valid_at": start, "invalid_at": end},
            **moment.parameters,
        )
        in_cypher = next((name for name, is_so in row.items() if is_so), "current")
        is_shown = in_cypher == "current" or not moment.day
        assert moment.status(start, end, outdated=False) == (in_cypher if is_shown else None)
        return in_cypher

    return of


@pytest.mark.parametrize(
    ("zone", "now", "time", "has_come"),
    [
        (SYDNEY, "2025-03-01T00:05+11:00", "2025-03-01T00:00+11:00", True),
        (SYDNEY, "2025-03-01T00:05+11:00", "2025-03-01T00:00Z", True),
        (SYDNEY, "2025-03-01T00:05+11:00", "2025-03-01T09:00+11:00", False),
        (SYDNEY, "2025-02-28T23:55+11:00", "2025-03-01T00:00Z", False),
        (SEATTLE, "2025-02-28T20:00-08:00", "2025-03-01T00:00Z", False),
        (SEATTLE, "2025-02-28T20:00-08:00", "2025-03-01T03:00Z", True),
        ("UTC", "2025-02-28T13:05Z", "2025-03-01T00:02+11:00", True),
    ],
)
def test_a_day_begins_at_the_users_midnight(status, time_zone, zone, now, time, has_come):
    time_zone(zone)
    moment = Moment.of(datetime.fromisoformat(now).timestamp())
    assert status(moment, time) == ("current" if has_come else "upcoming")
    assert status(moment, None, time) == ("ended" if has_come else "current")


@pytest.mark.parametrize("zone", [SYDNEY, SEATTLE])
@pytest.mark.parametrize("clock", ["00:00Z", "23:59:59Z", "00:20+11:00", "23:20-08:00"])
def test_as_of_goes_by_the_day_that_is_shown(status, time_zone, zone, clock):
    time_zone(zone)
    time = f"2025-03-01T{clock}"
    eve, day = Moment.of(0, "2025-02-28"), Moment.of(0, "2025-03-01")
    assert (status(eve, time), status(day, time)) == ("upcoming", "current")
    assert (status(eve, None, time), status(day, None, time)) == ("current", "ended")
    assert status(day, time, time) == "current"


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("2025-03-01", "2025-03-01T00:00:00+11:00"),
        ("2025-07", "2025-07-01T00:00:00+10:00"),
        ("2025-03-01T00:00:00Z", "2025-03-01T00:00:00+11:00"),
        ("2025-03-01T14:00:00", "2025-03-01T14:00:00+11:00"),
        ("2025-03-01T23:00:00-08:00", "2025-03-01T23:00:00-08:00"),
        ("1850-03-01", "1850-03-01T00:00:00+10:04"),
        ("2025-03-01T00:02:00+23:00", "2025-02-28T01:02:00+00:00"),
    ],
)
def test_a_models_date_is_the_users_and_neo4j_keeps_it(cypher, time_zone, written, read):
    time_zone(SYDNEY)
    [row] = cypher("RETURN $date AS date", date=read_date(written))
    assert row["date"].to_native().isoformat() == read
