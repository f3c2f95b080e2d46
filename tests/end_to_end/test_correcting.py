"""A correction from a page lasts as long as its text, and changes list what is new."""

import re

import httpx
import pytest

from tests.end_to_end.test_following import desk, stack, write_in
from tests.importer.desk import next_second
from tests.support.pages import text_of

__all__ = ["desk", "stack"]
WRONG = "Quorbax has 16 GB."


@pytest.fixture
def pages(desk, stack):
    group = {"group_id": desk.config.group_id}
    with httpx.Client(
        base_url=stack.gateway_url, params=group, trust_env=False, timeout=120
    ) as client:
        yield client


@pytest.fixture
def corrected(desk, pages):
    desk.write("a.md", f"{WRONG} It is loud at night.\n")
    desk.write("b.md", "Atlas runs at Hetzner.\n")
    desk.sync()
    for form in (
        {"kind": "wrong", "text": WRONG},
        {"kind": "same", "text": "Quorbax", "other": "Atlas"},
    ):
        pages.post("/pages/correct", data={**pages.params, **form})
    desk.sync()
    assert said_of(desk, "Atlas") == ("Quorbax", ["Atlas runs at Hetzner."])


def said_of(desk, name):
    entity = desk.ask("entity", name)
    return entity["name"], [fact["fact"] for fact in entity["facts"] if "loud" not in fact["fact"]]


def count_of_corrections(pages):
    return int(re.search(r"Corrections (\d+)", text_of(pages.get("/pages/review")))[1])


def test_corrections_outlast_an_emptied_graph_and_an_edit_nearby(desk, pages, corrected, cypher):
    cypher("MATCH (n) DETACH DELETE n")
    desk.cli("verify", "--repair")
    desk.sync()
    assert said_of(desk, "Atlas") == ("Quorbax", ["Atlas runs at Hetzner."])

    desk.write("a.md", f"## Moved\n\n{WRONG} It is loud.\n")
    desk.sync()
    assert said_of(desk, "Atlas") == ("Quorbax", ["Atlas runs at Hetzner."])


def test_a_join_outlasts_an_edit_of_the_only_sentence_with_its_name(desk, pages, corrected):
    desk.write("a.md", "Quorbax has 64 GB. It is loud at night.\n")
    desk.sync()
    assert (said_of(desk, "Atlas")[0], count_of_corrections(pages)) == ("Quorbax", 1)


@pytest.mark.parametrize("way", ["edit", "local", "forget"])
def test_one_whose_text_is_taken_back_is_erased(desk, pages, corrected, way):
    if way == "forget":
        desk.remove("a.md")
        desk.sync()
        assert "Quorbax" not in text_of(pages.get("/pages/review"))
        assert said_of(desk, "Atlas")[0] == "Atlas"
        desk.cli("forget", "--deleted", "--yes")
    else:
        desk.write("a.md", f"{WRONG} #local-only" if way == "local" else "It is loud at night.\n")
        desk.sync()

    assert (said_of(desk, "Atlas")[0], count_of_corrections(pages)) == ("Atlas", 0)
    group = desk.config.group_id
    record = "MATCH (c:GatewayCorrections {group_id: $group}) RETURN c"
    assert desk._cypher(record, group=group) == []


def test_one_that_names_the_title_of_a_note_is_erased_when_that_is_made_local(desk, pages):
    desk.write("Quorbax.md", f"{WRONG}\n")
    desk.write("b.md", "Atlas runs at Hetzner.\n")
    desk.sync()
    form = {"kind": "same", "text": "Quorbax", "other": "Atlas"}
    pages.post("/pages/correct", data={**pages.params, **form})
    assert count_of_corrections(pages) == 1

    desk.write("Quorbax.md", f"{WRONG} #local-only")
    desk.sync()
    assert count_of_corrections(pages) == 0


def test_changes_list_the_new_sentence_and_the_deleted_note_but_no_denied_one(desk):
    write_in(2022, desk, "a.md", "Berta keeps a big red boat. Berta has 16 GB.\n")
    for path in ("deleted.md", "denied.md"):
        desk.write(path, "Cleo runs at Hetzner.\n")
    desk.sync()
    since = next_second()

    desk.write("a.md", "## Kit\n\nBerta keeps a big red boat. Berta has 64 GB.\n")
    desk.remove("deleted.md")
    desk.configure(deny_patterns=["denied.md"])
    desk.sync()

    found = desk.ask("changes", "--since", since)
    assert [fact["fact"] for fact in found["facts"]] == ["Berta has 64 GB."]
    listed = sorted((note["path"], note["change"]) for note in found["notes"])
    assert listed == [("a.md", "edited"), ("deleted.md", "deleted")]
    assert "deleted.md" in desk.cli("changes").stdout
