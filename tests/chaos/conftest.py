import pytest

from chaos.checker.evidence import Command, Evidence, Exchange, Limit, Record
from tests.chaos.doctoring import (
    FIRST,
    KEY,
    SECOND,
    call,
    episode,
    forward,
    post,
    read,
    receipt,
    snapshot,
)


@pytest.fixture
def run(tmp_path):
    """A note of two parts, posted at 10 s and 20 s, under a limit of two calls a second."""
    posts = [post(10, FIRST), read(20, {SECOND: receipt(SECOND)}, unread_chars=0)]
    return Evidence(
        folders=[tmp_path],
        keys=[KEY],
        on_change="keep",
        is_lean=True,
        records=[Record("note.md", [[FIRST, SECOND]])],
        limits={"first": [Limit(0, 2, 1)], "second": [Limit(0, 1, 1)]},
        calls=[
            call(11, f"{FIRST} first question"),
            call(11.5, f"{FIRST} second question"),
            call(12.1, f"{FIRST} third question"),
            call(21, SECOND),
        ],
        from_importer=[Exchange(1, "GET /health", "", 2, 200), *posts],
        to_graphiti=[forward(10, FIRST), forward(20, SECOND)],
        from_graphiti=[],
        states={"note.md": "done"},
        verify=Command(("verify",), 99, 0),
        final=snapshot(
            100, [episode(FIRST, 10), episode(SECOND, 20)], [("note.md", f"{FIRST} {SECOND}")]
        ),
    )
