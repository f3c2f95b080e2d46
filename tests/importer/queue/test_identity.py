"""A note keeps its identity through renames and edits, and a path gives it none."""

from dataclasses import replace

import pytest

PUMP = "Die Pumpe im Keller läuft seit März ohne Störung.\n\nDen Filter tauscht Ida im Herbst."
ROOF = "Auf dem Dach misst ein Windmesser jede Böe.\n\nBei Sturm klappert er die ganze Nacht."
TEMPLATE = (
    "## Heute\n\nWas war gut, was war schlecht, und was nehme ich mir für den nächsten Tag vor?\n\n"
    * 2
)


def land(desk, **notes):
    """Returns the id of each note."""
    desk.configure(min_chars=20)
    for name, text in notes.items():
        desk.write(f"{name}.md", text)
    desk.scan()
    with desk.own_queue() as store:
        for record in store.waiting():
            store.save(replace(record.completed(0), was_sent=True))
            store.set_phrases(record, desk.look(record.relative_path).prose)
    return [desk.record(f"{name}.md").id for name in notes]


def notes(desk):
    desk.scan()
    return {record.relative_path: record.id for record in desk.records() if record.is_live}


def to_forget(desk):
    desk.scan()
    return [record.id for record in desk.records() if record.opted_out]


@pytest.mark.parametrize("scan_between", [False, True])
def test_a_note_that_is_renamed_and_edited_at_once_is_the_same(desk, scan_between):
    [pump] = land(desk, a=PUMP)
    desk.remove("a.md")
    if scan_between:
        desk.scan()
    desk.write("b.md", PUMP.replace("März", "Mai"))
    assert notes(desk) == {"b.md": pump}


@pytest.mark.parametrize("on_change", ["follow", "keep"])
@pytest.mark.parametrize("template", ["", TEMPLATE])
def test_a_new_note_at_a_deleted_ones_path_is_another(desk, on_change, template):
    desk.configure(on_change=on_change)
    old, _ = land(desk, Untitled=template + "Die Pumpe läuft seit März.", b=template + ROOF)
    desk.remove("Untitled.md")
    desk.scan()
    desk.write("Untitled.md", template + "Ida war heute lange im Garten.")

    assert notes(desk)["Untitled.md"] != old
    assert desk.record("Untitled.md").state == "queued"
    assert desk.ask("status")["left_in_graph"] == ["Untitled.md"]


def test_a_note_that_is_renamed_leaves_its_path_to_a_new_one(desk):
    [pump] = land(desk, Untitled=PUMP)
    desk.write("Pumpe.md", PUMP + " Das ist neu.")
    desk.write("Untitled.md", ROOF)
    found = notes(desk)
    assert found["Pumpe.md"] == pump != found["Untitled.md"]


def test_two_notes_can_swap_their_paths(desk):
    pump, roof = land(desk, a=PUMP, b=ROOF)
    desk.write("a.md", ROOF)
    desk.write("b.md", PUMP)
    assert notes(desk) == {"a.md": roof, "b.md": pump}
    assert {state for _, state in desk.states()} == {"done"}


@pytest.mark.parametrize("text", [PUMP + " Das ist neu.", ROOF], ids=["edited", "rewritten"])
def test_a_note_that_stays_at_its_path_is_the_same(desk, text):
    [pump] = land(desk, a=PUMP)
    desk.write("a.md", text)
    assert notes(desk) == {"a.md": pump}


def test_a_copy_does_not_take_the_identity_of_a_note_that_is_edited(desk):
    [pump] = land(desk, a=PUMP)
    desk.write("Sicherung.md", PUMP)
    desk.write("a.md", PUMP + " Das ist neu.")
    assert notes(desk)["a.md"] == pump


@pytest.mark.parametrize(("path", "tag"), [("b.md", " #privat"), ("Privat/a.md", "")])
@pytest.mark.parametrize("scan_between", [False, True])
def test_a_note_that_opts_out_as_it_moves_is_to_be_forgotten(desk, path, tag, scan_between):
    [pump] = land(desk, a=PUMP)
    desk.remove("a.md")
    if scan_between:
        desk.scan()
    desk.write(path, PUMP + tag)
    assert to_forget(desk) == [pump]


def test_a_note_that_holds_a_key_can_still_opt_out(desk):
    [pump] = land(desk, a=PUMP)
    desk.write("a.md", f"{PUMP} sk-or-v1-{'0123456789abcdef' * 4}")
    assert (to_forget(desk), bool(desk.record("a.md").local)) == ([], True)
    desk.write("a.md", f"{PUMP} sk-or-v1-{'0123456789abcdef' * 4} #privat")
    assert to_forget(desk) == [pump]


def test_a_new_rule_erases_nothing_even_if_the_note_moves(desk):
    land(desk, a=PUMP + " #arbeit")
    desk.configure(exclude_tags=["arbeit"])
    desk.move("a.md", "b.md")
    assert to_forget(desk) == to_forget(desk) == []


def test_a_note_that_is_cut_below_min_chars_is_the_same_and_becomes_local(desk):
    [pump] = land(desk, a=PUMP)
    desk.write("a.md", "Die Pumpe")
    assert (notes(desk), "min_chars" in desk.record("a.md").local) == ({"a.md": pump}, True)
