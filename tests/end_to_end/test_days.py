"""A day is a calendar day, in the user's time zone."""

from datetime import date, timedelta

from tests.support.following import StackDesk, simulated_stack


def test_east_of_utc_todays_note_holds_at_once_and_under_its_own_day(
    tmp_path, neo4j_uri, cypher, time_zone
):
    time_zone("Pacific/Kiritimati")
    today = date.today()  # noqa: DTZ011
    stack = simulated_stack(tmp_path / "stack", neo4j_uri)
    desk = StackDesk(tmp_path / "desk", stack, cypher, "notes")
    desk.configure(min_chars=10)
    desk.write("2024-02-02.md", "Atlas runs at Hetzner.")
    desk.write(f"{today}.md", "Atlas runs at Netcup.")

    def periods(*options):
        facts = desk.ask("search", "Atlas", *options)["facts"]
        return [(fact["fact"], fact["status"], fact["valid_at"]) for fact in facts]

    with stack.running():
        desk.sync()
        old, new = "2024-02-02T00:00:00+14:00", f"{today}T00:00:00+14:00"
        netcup = ("Atlas runs at Netcup.", "current", new)
        assert periods() == [netcup, ("Atlas runs at Hetzner.", "ended", old)]
        assert periods("--as-of", today) == [netcup]
        yesterday = today - timedelta(days=1)
        assert periods("--as-of", yesterday) == [("Atlas runs at Hetzner.", "current", old)]
