import json

from tests.importer.desk import SAMPLES, note

SAMPLE_PATH = "Runbooks/Wetterstation Störungen.md"


def test_the_sample_note_previews_as_expected_by_either_kind_of_path(desk):
    file = desk.write(SAMPLE_PATH, (SAMPLES / "note.md").read_bytes())
    expected = json.loads((SAMPLES / "note.expected.json").read_text(encoding="utf-8"))
    preview = desk.ask("preview", SAMPLE_PATH)
    assert {field: preview[field] for field in expected} == expected
    assert [body["content"] for body in preview["episodes"]] == [file.read_text().strip()]
    assert desk.ask("preview", file) == preview
    assert not desk.config.queue_path.exists()


def test_explain_names_the_pattern_and_tells_the_history(desk):
    desk.write("Archivo.md", note("A"))
    desk.scan()
    desk.configure(deny_patterns=["cache", "archiv"])
    desk.scan()
    [record] = desk.ask("explain", "Archivo.md")["records"]
    assert [event["event"] for event in record["history"]] == ["queued", "deleted"]
    assert "deny pattern 'archiv'" in desk.cli("explain", "Archivo.md").stdout


def test_a_path_outside_the_vault_is_refused(desk):
    desk.write("../outside.md", note("A"))
    result = desk.cli("preview", "../outside.md")
    assert (result.exit_code, "outside the vault" in result.stderr) == (2, True)


def test_explain_and_scan_say_where_dates_come_from(desk):
    desk.write("2023-04-17.md", note("A"))
    desk.write("undated.md", note("B"))
    assert (
        "2023-04-17T00:00:00+00:00, from the file name"
        in desk.cli("explain", "2023-04-17.md").stdout
    )
    assert desk.ask("scan")["dated_by_mtime"] == 1
    assert "1 note without a date" in desk.cli("scan").stdout


def test_explain_names_a_symbolic_link_wherever_it_is_in_the_path(desk):
    (desk.folder / "elsewhere").mkdir()
    (desk.folder / "elsewhere/a.md").write_text(note("A"))
    (desk.vault / "Shared").symlink_to(desk.folder / "elsewhere")
    for path in ("Shared", "Shared/a.md", desk.vault / "Shared/a.md"):
        assert desk.ask("explain", path)["detail"].startswith("Shared is a symbolic link")
