import json

from tests.importer.desk import note


def test_notes_are_dated_by_the_formats_that_the_vault_names(desk):
    periods = {"yearly": {"enabled": True, "folder": "Years/", "format": ""}}
    desk.write(".obsidian/daily-notes.json", json.dumps({"format": "DD-MM-YY"}))
    desk.write(".obsidian/plugins/periodic-notes/data.json", json.dumps(periods))
    for path in ("04-03-23.md", "Years/2023.md", "Books/1984.md"):
        desk.write(path, note("Wind"))

    day, year = desk.look("04-03-23.md"), desk.look("Years/2023.md")

    assert (day.reference_time[:10], day.is_about_one_day) == ("2023-03-04", True)
    assert (year.reference_time[:10], year.is_about_one_day) == ("2023-01-01", False)
    assert desk.scan()["dated_by_mtime"] == 1


def test_each_of_quickadds_template_folders_is_left_out(desk):
    settings = {"templateFolderPaths": ["Forms", "Work/Forms/", "", 7]}
    desk.write(".obsidian/plugins/quickadd/data.json", json.dumps(settings))
    for path in ("Forms/Call.md", "Work/Forms/Call.md", "Work/Call.md"):
        desk.write(path, note(path))
    desk.scan()
    assert desk.states() == [("Work/Call.md", "queued")]


def test_a_template_hides_no_folder_of_its_name(desk):
    desk.write(".obsidian/daily-notes.json", '{"folder": "Tagebuch", "template": "Tagebuch"}')
    for path in ("Tagebuch.md", "Tagebuch/2024-01-01.md"):
        desk.write(path, note("Ada"))
    desk.scan()
    assert desk.states() == [("Tagebuch/2024-01-01.md", "queued")]
