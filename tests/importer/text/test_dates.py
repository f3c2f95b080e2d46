import pytest

from importer.text.dates import parse_date


@pytest.mark.parametrize(
    "text",
    [
        *("2024-03-25", "20240325", "2024/3/25", "[[2024-03-25]]", "25.03.2024", "25. 3. 2024"),
        *("25. März 2024", "25 Mar 2024", "March 25th, 2024", "Montag, 25. März 2024"),
        *("Monday, March 25 2024", "25/03/2024", "03/25/2024", "2024-03-25T01:00:00+01:00"),
    ],
)
def test_every_spelling_gives_the_same_day(text):
    assert parse_date(text).isoformat() == "2024-03-25T00:00:00+00:00"


@pytest.mark.parametrize("text", ["25.03.2024, 14:05 Uhr", "March 25th 2024, 2:05:00 pm"])
def test_the_time_of_day_is_kept(text):
    assert parse_date(text).isoformat() == "2024-03-25T14:05:00+00:00"


@pytest.mark.parametrize("text", ["[[2024-03]]", "März 2024"])
def test_a_month_means_its_first_day(text):
    assert parse_date(text).isoformat() == "2024-03-01T00:00:00+00:00"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("01/02/2024", "day first or month first"),
        ("2026-02-30", "not in the calendar"),
        ("gestern", "not a date"),
    ],
)
def test_a_doubtful_date_is_not_guessed(text, cause):
    with pytest.raises(ValueError, match=cause):
        parse_date(text)


@pytest.mark.parametrize(
    ("text", "moment"),
    [
        ("2025-03-01T00:20:00+01:00", "2025-03-01T00:00:00"),
        ("2025-03-01 23:20:00 -0800", "2025-03-01T23:59:59"),
        ("Sat, 01 Mar 2025 00:20:00 +0100", "2025-03-01T00:00:00"),
        ("01.03.2025 14:20 GMT+02:00", "2025-03-01T12:20:00"),
    ],
)
def test_a_time_with_an_offset_keeps_its_day(text, moment):
    assert parse_date(text).isoformat() == f"{moment}+00:00"
