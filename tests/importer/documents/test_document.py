import os

import pytest

from tests.importer.desk import note, prose


@pytest.mark.parametrize(
    ("opening", "title"),
    [
        ("---\ntitle: Aus dem Kopf\n---\n# Überschrift\n", "Aus dem Kopf"),
        ("#tag\n\n# Überschrift\n", "Überschrift"),
        ("## Abschnitt\n\n# Später\n", "Dateiname"),
        ("```\n# Kommentar\n```\n", "Dateiname"),
    ],
)
def test_the_title_comes_from_front_matter_heading_or_file_name(desk, opening, title):
    desk.write("Dach/Dateiname.md", opening + prose("Wind"))
    assert desk.look("Dach/Dateiname.md").title == title


def test_the_notes_date_is_its_reference_time(desk):
    desk.write("a.md", f"---\ncreated: 5. März 2024\n---\n{prose('Wind')}")
    assert desk.look("a.md").reference_time == "2024-03-05T00:00:00+00:00"


def test_an_ambiguous_date_gives_way_to_the_files_time_with_a_warning(desk):
    os.utime(desk.write("a.md", f"---\ndate: 01/02/2024\n---\n{prose('Wind')}"), (0, 86_400))
    document = desk.look("a.md")
    assert document.reference_time == "1970-01-02T00:00:00+00:00"
    assert "'01/02/2024' can be read day first or month first" in document.warning


def test_front_matter_as_obsidians_linter_writes_it_gives_the_date_and_is_not_sent(desk):
    desk.write("a.md", f"---\ndate created: Monday, March 25th 2024, 2:05:00 pm\n---\n{note('A')}")
    document = desk.look("a.md")
    assert document.reference_time == "2024-03-25T14:05:00+00:00"
    assert document.prose == note("A").strip()
