from gateway.episodes import ledger
from gateway.episodes.ledger import Ledger
from gateway.episodes.submission import Submission
from gateway.storage.state import State


def test_old_entries_go_but_not_open_ones_and_later_if_only_the_ledger_knows_them(
    tmp_path, monkeypatch
):
    monkeypatch.setattr(ledger, "KEPT_WITH_MARKERS", 2)
    monkeypatch.setattr(ledger, "KEPT_WITHOUT_MARKERS", 4)
    entries = Ledger(State(tmp_path))
    names = ["open", "oldest", "unmarked", "marked", "newer", "newest"]
    for name in names:
        part = None if name in ("oldest", "unmarked") else (name, "1/1")
        entries.open(Submission(name, "", name, None, part), [])
        if name != "open":
            entries.land(name, name)

    entries.trim()

    assert list(filter(entries.get, names)) == ["open", "unmarked", "newer", "newest"]
