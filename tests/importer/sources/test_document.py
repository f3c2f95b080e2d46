import os

import pytest

from tests.importer.desk import note, prose


@pytest.mark.parametrize(
    ("opening", "title"),
    [
        ("---\ntitle: Aus dem Kopf\n---\n# Überschrift\n", "Aus dem Kopf"),
        ("#tag\n\n# Überschrift\n", "Überschrift"),
        ("Vorwort\n\n# Quellen\n", "Dateiname"),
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
    assert "'01/02/2024' can be read day first or month first" in document.date.warning


def test_front_matter_as_obsidians_linter_writes_it_gives_the_date_and_is_not_sent(desk):
    desk.write("a.md", f"---\ndate created: Monday, March 25th 2024, 2:05:00 pm\n---\n{note('A')}")
    document = desk.look("a.md")
    assert document.reference_time == "2024-03-25T14:05:00+00:00"
    assert document.prose == note("A").strip()


@pytest.mark.parametrize(
    ("path", "front_matter", "day", "source"),
    [
        ("Daily/2023-04-17.md", "", "2023-04-17", "file name"),
        ("Verein 2022-11-03 Protokoll.md", "", "2022-11-03", "file name"),
        ("Verein_2022-11-03T1830.md", "published: false", "2022-11-03", "file name"),
        ("journals/2023_04_17.md", "", "2023-04-17", "file name"),
        ("Treffen 3.11.2022.md", "", "2022-11-03", "file name"),
        ("202304171230 Zettel.md", "", "2023-04-17", "file name"),
        ("Daily/2023/04/17.md", "", "2023-04-17", "file name"),
        ("2023-04-18.md", "date: 2023-04-20", "2023-04-20", "front matter key date"),
        ("a.md", "published: true\ncreated: 2021-06-05", "2021-06-05", "front matter key created"),
        ("a.md", "date_created: 2020-02-11", "2020-02-11", "front matter key date_created"),
        ("a.md", "createdAt: 2019-09-23T08:15:00Z", "2019-09-23", "front matter key created_at"),
        ("a.md", "Creation date: 2019-09-23 08:15", "2019-09-23", "front matter key creation_date"),
        ("a.md", "created: 1569226500000", "2019-09-23", "front matter key created"),
        *(
            (path, "", "1970-01-02", "modification time")
            for path in (
                "2023-02-30.md",
                "Rechnung 20230417.md",
                "12023-04-17.md",
                "2023-04-17/a.md",
            )
        ),
    ],
)
def test_the_date_and_where_it_came_from(desk, path, front_matter, day, source):
    os.utime(desk.write(path, f"---\n{front_matter}\n---\n{prose('Wind')}"), (0, 86_400))
    document = desk.look(path)
    assert (document.reference_time[:10], document.date.source) == (day, source)
    assert document.date.warning is None


def test_a_bad_date_gives_way_to_the_next_with_a_warning(desk):
    desk.write("a.md", f"---\ndate: bald\ncreated: 2021-06-05\n---\n{prose('Wind')}")
    document = desk.look("a.md")
    assert document.reference_time[:10] == "2021-06-05"
    assert "'bald' is not a date, so the front matter key created is used" in document.date.warning


def test_tags_and_aliases_come_from_front_matter_and_prose_but_not_from_comments(desk):
    opening = "---\ntags: [dach]\naliases:\n  - Anemometer\n  - 'Wind, gemessen'\n---\n"
    desk.write("a.md", f"{opening}{prose('Wind')} #wetter/wind %% #geheim %%")
    document = desk.look("a.md")
    assert document.tags == ["dach", "wetter/wind"]
    assert document.aliases == ["Anemometer", "Wind, gemessen"]


@pytest.mark.parametrize(
    "opening",
    [
        "---\ntitle: Dach\ndate: 2024-03-25\ntags: [haus]\nrole: [a, b]\n---\n",
        "---\n  title: Dach\n  date: 2024-03-25\n  tags: haus\n  role:\n    - a\n    - b\n---\n",
        '---\n{"title": "Dach", "date": "2024-03-25", "tags": ["haus"], "role": ["a", "b"]}\n---\n',
        '{\n "title": "Dach", "date": "2024-03-25",\n "tags": ["haus"], "role": ["a", "b"]\n}\n',
        '+++\ntitle = "Dach"\ndate = 2024-03-25\ntags = ["haus"]\nrole = ["a", "b"]\n+++\n',
    ],
    ids=["yaml", "indented", "json", "bare json", "toml"],
)
def test_front_matter_reads_alike_in_every_language(desk, opening):
    desk.write("a.md", opening + prose("Wind"))
    found = desk.look("a.md")
    assert (found.title, found.reference_time[:10], found.tags) == ("Dach", "2024-03-25", ["haus"])
    assert (found.properties, found.prose) == ("role: a, b", prose("Wind"))


@pytest.mark.parametrize(
    ("line", "byline"),
    [
        ('author:\n  - "[[People/Ada Orte]]"\n  - "[[b|Ben]]"', "Author: Ada Orte, Ben"),
        ("author: [[Ada Orte]]", "Author: Ada Orte"),
        ("Autorin: Ada", "Author: Ada"),
        ("channel: Werkstatt\nspeaker: Ada", "Speaker: Ada"),
        ("author:\nsource: https://example.org/a", "Author: the author of Wind"),
        ("author: ich\nsource: https://example.org/a", ""),
        ("role: chef", ""),
    ],
)
def test_a_strangers_note_says_whose_it_is(desk, line, byline):
    desk.write("a.md", f"---\n{line}\n---\n{note('Wind')}")
    assert desk.look("a.md").byline == byline


def test_a_note_of_only_properties_sends_nothing(desk):
    desk.write("Edda.md", "---\nrole: hydrographer\nauthor: Ada\n---\n## Meetings\n![[M.base#All]]")
    preview = desk.ask("preview", "Edda.md")
    assert preview["episodes"] == []
    assert preview["properties"] == "role: hydrographer\nauthor: Ada"


@pytest.mark.parametrize("opening", ['---\ntitle: " "\n---\n', "# \u00a0\n\n", "# ![](a.png)\n\n"])
def test_a_blank_title_gives_way_to_the_file_name(desk, opening):
    desk.write("Dach.md", opening + prose("Wind"))
    assert desk.ask("preview", "Dach.md")["title"] == "Dach"
