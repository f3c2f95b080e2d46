from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from importer.documents.document import Document
from importer.documents.parts import halve, idempotency_key, make_a_whole
from importer.documents.plan import plan_parts
from importer.documents.revision import revise
from tests.importer.desk import long_note, prose


def document(text, content_hash="v1"):
    return Document("obsidian", "Dach/Wind & Böen.md", content_hash, text.strip(), 0, {})


def sent(parts):
    return [replace(part, sent=True) for part in parts]


def test_a_short_note_is_one_episode_with_its_title_and_encoded_tokens():
    note = document("Es weht.")
    [part] = plan_parts(note, "notes", 500)
    assert part.body({}) == {
        "name": "Wind & Böen",
        "content": "# Wind & Böen\n\nEs weht.",
        "source_description": (
            f"import_key={note.import_key} part=1/1 path=Dach/Wind%20%26%20B%C3%B6en.md "
            "content_hash=v1"
        ),
        "reference_time": "1970-01-01T00:00:00+00:00",
        "group_id": "notes",
    }


def test_fields_can_be_renamed_for_another_service():
    [part] = plan_parts(document("Es weht."), "notes", 500)
    renamed = part.body({"content": "episode_body"})
    assert renamed["episode_body"] == part.body({})["content"]
    assert "content" not in renamed
    assert idempotency_key(renamed) != idempotency_key(part.body({}))


def test_a_long_note_is_cut_between_sections_into_as_few_parts_as_fit():
    parts = plan_parts(document(long_note("Eins", "Zwei", "Drei")), "notes", 800)
    assert [(part.label, part.text[:7]) for part in parts] == [
        ("1/2", "## Eins"),
        ("2/2", "## Drei"),
    ]
    assert parts[1].body({})["name"] == "Wind & Böen (2/2)"


def test_a_new_version_keeps_the_parts_whose_text_still_stands():
    old = sent(plan_parts(document(long_note("Eins", "Zwei", "Drei")), "notes", 500))
    new = plan_parts(document(long_note("Null", "Eins", "Neu", "Drei"), "v2"), "notes", 500, old)
    assert [part in old for part in new] == [False, True, False, True]


def landed(text):
    return [part.landed_as(part.label) for part in plan_parts(document(text), "notes", 500)]


def test_text_that_is_added_around_a_part_without_quotes_is_all_sent_and_alone():
    note = document("Oben.\n\nEs weht.\n\nUnten.", "v2")
    parts = plan_parts(note, "notes", 500, landed("Es weht."))
    assert [part.text for part in parts if not part.episode_uuid] == ["Oben.", "Unten."]
    assert revise(parts, note, 500) == parts


def test_a_line_that_is_inserted_into_a_part_without_quotes_is_sent_with_it():
    old = "## Atlas\n- alt\n\n## Borealis\n- alt"
    new = old.replace("- alt", "- alt\n- RAM: 64 GB", 1)
    assert [p.text for p in plan_parts(document(new, "v2"), "notes", 500, landed(old))] == [new]


def test_lines_that_several_parts_have_cost_none_of_them_its_place():
    text = long_note("Eins", "Zwei", "Drei").replace("\n\n", "\n\n- offen\n")
    old = landed(text)
    parts = plan_parts(document(f"- offen\n\n{text}\n- offen", "v2"), "notes", 500, old[::-1])
    assert [part.text for part in parts if part not in old] == ["- offen"] * 2


def test_a_line_that_was_continued_is_sent_again_as_a_whole():
    old = sent(plan_parts(document("Es weht"), "notes", 500))
    [part] = plan_parts(document("Es weht nicht.", "v2"), "notes", 500, old)
    assert part.text == "Es weht nicht."


def test_halves_have_their_own_labels_and_all_of_the_text():
    [part] = plan_parts(document(prose("Wind", 40)), "notes", 12_000)
    first, second = halve(part)
    assert (first.label, second.label) == ("1.1/1", "1.2/1")
    assert f"{first.text}\n{second.text}" == part.text


def test_a_short_part_is_not_halved():
    assert halve(plan_parts(document("Es weht."), "notes", 500)[0]) is None


@pytest.mark.parametrize(
    ("labels", "whole"),
    [
        (["1/1"], True),
        (["1/2", "2.1/2", "2.2.1/2", "2.2.2/2"], True),
        (["1/2"], False),
        (["1/2", "1/2"], False),
        (["1/2", "1/4", "2/4"], False),
        (["eins"], False),
    ],
)
def test_labels_show_whether_a_document_is_complete(labels, whole):
    assert make_a_whole(labels) is whole


texts = st.lists(
    st.sampled_from(["## Kopf\n", "\n", "Satz.\n", "Wort " * 70, "x" * 400]), min_size=1
).map("".join)


@given(texts, texts, texts)
def test_parts_hold_all_of_the_prose_within_the_limit_after_any_edit(before, kept, after):
    old = sent(plan_parts(document(kept), "notes", 300))
    text = before + kept + after
    parts = plan_parts(document(text, "v2"), "notes", 300, old)
    assert "".join("".join(part.text for part in parts).split()) == "".join(text.split())
    assert all(len(part.body({})["content"]) <= 300 for part in parts)
    assert len({(part.import_key, part.label) for part in parts}) == len(parts)
