import pytest

from importer.text.dates import date_in_path, name_format, parse_date


@pytest.mark.parametrize(
    "text",
    [
        *("2024-03-25", "20240325", "2024/3/25", "[[2024-03-25]]", "25.03.2024", "25. 3. 2024"),
        *("25. März 2024", "25 Mar 2024", "March 25th, 2024", "Montag, 25. März 2024"),
        *("Monday, March 25 2024", "25/03/2024", "03/25/2024"),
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
        ("2025-03-01T00:20:00+01:00", "2025-03-01T00:20:00+01:00"),
        ("2025-03-01 23:20:00 -0800", "2025-03-01T23:20:00-08:00"),
        ("Sat, 01 Mar 2025 00:20:00 GMT", "2025-03-01T00:20:00+00:00"),
        ("01.03.2025 14:20 GMT+02:00", "2025-03-01T14:20:00+02:00"),
        ("2025-03-01", "2025-03-01T00:00:00+11:00"),
        ("1. Juli 2025, 23:30", "2025-07-01T23:30:00+10:00"),
        ("1740787200", "2025-03-01T11:00:00+11:00"),
        ("1850-03-01", "1850-03-01T00:00:00+10:04"),
    ],
)
def test_a_time_has_its_own_offset_or_else_the_users(time_zone, text, moment):
    time_zone("Australia/Sydney")
    assert parse_date(text).isoformat() == moment


@pytest.mark.parametrize(
    "name",
    [
        *("March 4, 2023", "Saturday, March 4th 2023", "Mar 4th, 2023", "Call on 4 March 2023"),
        *("4. März 2023", "Sa, 04. Mrz. 2023 Zahnarzt", "04-Mar-2023", "4th of March 2023"),
        *("2023-Mar-04", "2023/March/04", "2023-3-4", "2023 03 04", "04Mar2023", "2023_03_04"),
    ],
)
def test_a_name_gives_its_day_as_people_write_it(time_zone, name):
    time_zone("Europe/Berlin")
    start, is_a_day = date_in_path(f"Daily/{name}.md")
    assert (start.isoformat(), is_a_day) == ("2023-03-04T00:00:00+01:00", True)


@pytest.mark.parametrize(
    ("name", "day"),
    [
        *((name, "2023-03-13") for name in ("2023-W11", "2023-KW11 Plan", "KW 11 2023")),
        *(("2023-03", "2023-03-01"), ("März 2023", "2023-03-01"), ("2023-Q2", "2023-04-01")),
    ],
)
def test_a_longer_period_gives_its_first_day(name, day):
    start, is_a_day = date_in_path(f"{name}.md")
    assert (str(start.date()), is_a_day) == (day, False)


@pytest.mark.parametrize(
    "name",
    ["1984", "Top 10 films 2023", "Budget 2023", "04-03-2023", "2023-W60", "4 May 2023/Plan"],
)
def test_other_names_give_no_date(name):
    assert date_in_path(f"{name}.md") is None


@pytest.mark.parametrize(
    ("layout", "name", "day"),
    [
        ("DD-MM-YYYY", "04-03-2023", "2023-03-04"),
        ("MM-DD-YYYY", "04-03-2023 Dentist", "2023-04-03"),
        ("YYYY-DD-MM", "2023-04-03", "2023-03-04"),
        ("YYMMDD", "230304", "2023-03-04"),
        ("ddd, Do MMM YY", "Sa., 4. März 23", "2023-03-04"),
        ("YYYY/MM-MMMM/DD dddd", "2023/03-mars/04 samedi", "2023-03-04"),
        ("[Day] DDD [of] YYYY", "Day 63 of 2023", "2023-03-04"),
        ("GGGG-[W]WW-E", "2023-W09-6", "2023-03-04"),
        ("YYYY/[Woche] ww (gggg)", "2024/Woche 01 (2025)", "2024-12-30"),
        ("YYYY", "2023", "2023-01-01"),
    ],
)
def test_the_vaults_own_format_decides(layout, name, day):
    named = date_in_path(f"Journal/{name}.md", [name_format(layout, "Journal")])
    assert str(named.start.date()) == day


def test_a_year_is_a_date_only_in_its_folder():
    assert date_in_path("Books/1984.md", [name_format("YYYY", "Journal")]) is None
