"""The filters `task` and `property`, and lists without a query."""

import pytest

from tests.support.documents import paths, put, search
from tests.support.knowledge import episode, fact
from tests.support.pages import visit
from tests.support.threads import wait_until

VAN = """The winter is coming.

- [x] Change the tyres
    - [ ] Store the **old**
      ones
- Inside
    - [ ] Clean `__init__`
- [-] Sell it
- [ ]

> - [/] Paint the door

```
- [ ] no task
```
"""


def tasks(rig, q="", **filters):
    return [passage["snippet"] for passage in search(rig, q, **filters)["passages"]]


def put_properties(rig, path, properties, **fields):
    chunk = {"chunk_key": "k", "chunk_index": 0, "text_hash": "h", "is_properties": True}
    put(rig, path, "Text", chunks=[chunk | {"text": properties}], **fields)


@pytest.fixture
def van(rig):
    put(rig, "Van.md", VAN, date="2025-02-01")
    put(rig, "Bike.md", "## Spring\n\n- [ ] Pump the tyres", date="2025-01-01")
    put(rig, "Diary.md", "The tyres are worn.", date="2025-03-01")


def test_without_a_query_each_task_is_listed_the_newest_note_first(rig, van):
    assert tasks(rig, task="open", limit=4) == [
        "- [ ] Store the old ones",
        "- Inside\n  - [ ] Clean __init__",
        "- [/] Paint the door",
        "- [ ] Pump the tyres",
    ]
    assert tasks(rig, task="done") == ["- [x] Change the tyres", "- [-] Sell it"]
    last = search(rig, "", task="open", offset=3)
    assert (last["passages_total"], last["passages"][0]["heading"]) == (4, "Spring")
    page = visit(rig, "/", task="open", path="Bike.md")
    assert ("Pump the tyres" in page, "Paint" in page) == (True, False)


def test_a_task_is_found_by_its_own_words_its_heading_and_its_note(rig, van):
    fact(rig, "The tyres are worn.")
    assert tasks(rig, "tyres", task="open") == ["- [ ] Pump the tyres"]
    assert tasks(rig, "spring", task="open") == ["- [ ] Pump the tyres"]
    assert tasks(rig, "van door", task="open")[0] == "- [/] Paint the door"
    assert tasks(rig, "winter", task="open") == search(rig, "tyres", task="done")["facts"] == []


def test_a_long_list_keeps_all_its_tasks_and_follows_an_edit(rig):
    items = "- Garden\n" + "".join(f"    - [ ] Water bed number {n}\n" for n in range(150))
    put(rig, "Beds.md", items)
    assert search(rig, "", task="open")["passages_total"] == 150
    put(rig, "Beds.md", items.replace("[ ]", "[X]"))
    assert [search(rig, "", task=state)["passages_total"] for state in ("open", "done")] == [0, 150]


def test_all_properties_have_to_fit_a_whole_value_or_one_of_its_items(rig):
    said = episode(rig, "A.md")
    people = "Teilnehmer: [[People/Anna Berg|Anna]], Ben\nstatus: aktiv\nbeginn: 10:30"
    put_properties(rig, "A.md", people, episodes=[said])
    put_properties(rig, "B.md", "teilnehmer: Ben\nstatus: inaktiv")
    fact(rig, "The roof leaks.", said)

    for value in ("teilnehmer:anna berg", "teilnehmer: [[Anna Berg]]", "teilnehmer:Anna"):
        assert paths(rig, "", property=value) == ["A.md"]
    assert paths(rig, "", property="status:Aktiv") == paths(rig, "", property="beginn:10:30")
    assert paths(rig, "ben", property=["teilnehmer:Ben", "status:inaktiv"]) == ["B.md"]
    assert paths(rig, "", property="teilnehmer:Berg") == []
    assert [search(rig, "roof", property=f"status:{s}")["total"] for s in ("aktiv", "x")] == [1, 0]
    for both in (["status:inaktiv", "teilnehmer:Ben"], "status:inaktiv\r\n\r\nteilnehmer: Ben"):
        page = visit(rig, "/", property=both)
        assert ("A.md" in page, "B.md" in page) == (False, True)
    for bad in ("property=status", "property=:x", "task=all"):
        message = rig.http.get(f"/search?{bad}").json()["error"]["message"]
        assert message.startswith(bad.partition("=")[0])


def test_an_earlier_format_gains_tasks_properties_and_new_terms_with_no_import(rig):
    put(rig, "A.md", "- [ ] مَكْتَبَة")
    put_properties(rig, "B.md", "status: aktiv")
    rig.cypher(
        """MATCH (d)-[:HAS_CHUNK]->(c) SET d.format = 2, c.stems = 'old', c.grams = ''
        REMOVE d.task_lists, d.property_terms, c.open_tasks"""
    )
    rig.restart()
    wait_until(lambda: not rig.cypher("MATCH (d:GatewayDocument {format: 2}) RETURN d.key"))
    assert paths(rig, "مكتبة", task="open") == ["A.md"]
    assert paths(rig, "", property="status:aktiv") == ["B.md"]
