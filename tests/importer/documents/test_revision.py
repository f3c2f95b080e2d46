from hypothesis import given
from hypothesis import strategies as st

from importer.documents.plan import plan_parts
from importer.documents.revision import revise
from tests.importer.documents.test_parts import document

LINES = [f"Zeile {n:02} handelt vom Wind auf dem Dach." for n in range(40)]
OLD = plan_parts(document("\n".join(LINES)), "notes", 300)
indexes = st.sets(st.integers(0, len(LINES) - 1), max_size=20)


@given(removed=indexes, inserted=indexes, landed=st.sets(st.integers(0, len(OLD) - 1)))
def test_after_any_edit_each_remaining_line_is_in_one_part_and_no_removed_one_waits(
    removed, inserted, landed
):
    parts = [part.landed_as("uuid") if n in landed else part for n, part in enumerate(OLD)]
    lines = []
    for n, line in enumerate(LINES):
        lines += [line] * (n not in removed) + [f"Neu {n}."] * (n in inserted)
    revised = revise(parts, document("\n".join(lines)), 300)
    waiting = [line for p in revised if not p.episode_uuid for line in p.text.split("\n")]
    everything = [line for part in revised for line in part.text.split("\n")]
    assert set(waiting) <= set(lines)
    assert all(everything.count(line) == 1 for line in lines if line in LINES)
    assert [p for p in revised if p.episode_uuid] == [p for p in parts if p.episode_uuid]


def test_a_title_that_left_the_note_is_not_sent():
    parts = plan_parts(document("# Geheim\n\n" + "\n".join(LINES)), "notes", 300)
    revised = revise(parts, document("# Offen\n\n" + "\n".join(LINES)), 300)
    assert "Geheim" not in str([part.body({}) for part in revised])


def test_a_part_that_grew_past_the_limit_is_halved():
    [part] = plan_parts(document("Es weht."), "notes", 1000)
    revised = revise([part], document("\n".join(LINES)), 1000)
    assert [part.label for part in revised] == ["1.1/1", "1.2/1"]
