import json

import pytest

from importer.sources.canvas import MAX_NODES
from shared.markdown import blocks_of
from tests.importer.desk import prose

KEY = "ghp" + "_" + "a1" * 18  # put together here, so that this file holds no credential


def node(name, y, kind="text", size=10, **fields):
    return {"id": name, "type": kind, "x": 0, "y": y, "width": size, "height": size, **fields}


def write(desk, nodes, edges=()):
    desk.configure(extensions=[".md", ".canvas"])
    desk.write("Plan.canvas", json.dumps({"nodes": nodes, "edges": edges}))


def test_cards_stand_under_their_groups_and_edges_name_their_ends(desk):
    nodes = [
        node("b", 130, text="Borealis wacht. %% geheim %%"),
        node("a", 110, text="# Atlas\n\n- [ ] Platte tauschen\n%% geheim"),
        node("inner", 105, "group", 50, label="Keller"),
        node("outer", 100, "group", 100, label="Server"),
        node("f", 300, "file", file="Orte/Wolkenhof.md"),
        node("u", 0, "link", url="https://example.org/plan"),
    ]
    edges = [
        {"fromNode": "a", "toNode": "f", "label": "läuft bei"},
        {"fromNode": "a", "toNode": "b", "label": "prüft", "fromEnd": "arrow", "toEnd": "none"},
        {"fromNode": "a", "toNode": "u"},
        {"fromNode": "a", "toNode": "gone", "label": "kennt"},
    ]
    write(desk, nodes, edges)

    document = desk.look("Plan.canvas")

    under = {b.text: [parent.text for parent in b.under] for b in blocks_of(document.prose)}
    assert under == {
        "https://example.org/plan": [],
        "Orte/Wolkenhof": [],
        "Server": [],
        "Server / Keller": [],
        "Atlas": ["Server / Keller"],
        "[ ] Platte tauschen": ["Server / Keller", "Atlas"],
        "Borealis wacht.": ["Server / Keller"],
        "Connections": [],
        "Atlas → läuft bei → Orte/Wolkenhof": ["Connections"],
        "Borealis wacht. → prüft → Atlas": ["Connections"],
    }
    assert (document.title, document.links) == ("Plan", ["Orte/Wolkenhof"])


def test_the_heading_of_a_card_is_not_its_title_and_moving_all_changes_nothing(desk):
    write(desk, [node("a", 0, text="# Atlas")])
    before = desk.look("Plan.canvas")
    write(desk, [node("a", 50, text="# Atlas", color="3")])
    assert (before.title, before.content_hash) == ("Plan", desk.look("Plan.canvas").content_hash)


@pytest.mark.parametrize(
    ("last", "verdict"),
    [
        ({"text": "#privat"}, "excluded"),
        ({"text": "---\nlocal-only: true\n---\nText"}, "local"),
        ({"type": "group", "label": "#local-only"}, "local"),
        ({"text": f"`{KEY}`"}, "local"),
        ({"text": "`#privat`"}, "allowed"),
    ],
)
def test_marks_and_keys_count_even_after_a_card_that_leaves_its_code_open(desk, last, verdict):
    write(desk, [node("a", 0, text=f"{prose('Ada')}\n```\nls"), node("b", 20) | last])
    assert desk.ask("explain", "Plan.canvas")["verdict"] == verdict
    assert KEY[4:] not in desk.cli("preview", "Plan.canvas", "--json").stdout


def test_a_broken_or_huge_one_is_named_and_an_empty_one_is_no_note(desk):
    write(desk, [node(str(n), n) for n in range(MAX_NODES + 1)])
    for name, text in (("Halb", '{"nodes": [{"id"'), ("Leer", ""), ("Neu", "{}")):
        desk.write(f"{name}.canvas", text)
    scan = desk.scan()
    assert (list(scan["held_back"]), list(scan["unreadable"])) == (["Plan.canvas"], ["Halb.canvas"])
    assert desk.states() == []
