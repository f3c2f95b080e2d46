from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gateway.mcp.inbox import file_name, save_note, why_left_out
from importer.config import load_config
from importer.sources.vault import Vault
from shared.folders import create_private, default_config

NOW = datetime(2026, 3, 1, 8, tzinfo=UTC)


@pytest.mark.parametrize(
    ("title", "name"),
    [
        ("Tee für Nora", "Tee für Nora"),
        ("../../Plans/2026: Q1?", "Plans 2026 Q1"),
        ("C:\\Notes\\todo.md", "C Notes todo"),
        (".hidden", "hidden"),
        ("line\nbreak\0", "line break"),
        ("..", "Note"),
        ("NUL", "Note NUL"),
        ("東" * 500, "東" * 40),
    ],
)
def test_a_title_becomes_one_plain_name(tmp_path, title, name):
    assert save_note(tmp_path, title, "Text", NOW) == tmp_path / f"{name}.md"


@given(st.text(st.characters() | st.sampled_from("./\\ ")))
def test_no_title_gives_a_folder_or_a_hidden_name(title):
    name = file_name(title)
    assert name[0] not in ". "
    assert not set(name) & set("/\\\0:")
    assert len(name.encode()) < 200


def test_nothing_that_exists_is_written_to(tmp_path):
    (inbox := tmp_path / "Inbox").mkdir()
    (inbox / "Tea.md").write_text("Mine")
    (inbox / "Tea 2.md").symlink_to(tmp_path / "Elsewhere.md")
    (inbox / "Tea 3.md").mkdir()

    assert save_note(inbox, "Tea", "Green", NOW).name == "Tea 4.md"
    assert (inbox / "Tea.md").read_text() == "Mine"
    assert not (tmp_path / "Elsewhere.md").exists()


def test_the_importer_takes_even_the_shortest_note_and_knows_its_day(tmp_path):
    save_note(tmp_path, "T", "Hi.", NOW)
    document = Vault(load_config(None, vault=tmp_path)).look("T.md")
    assert (document.prose, document.reference_time[:10]) == ("# T\n\nHi.", "2026-03-01")


def test_the_users_configuration_says_whether_a_note_will_be_found(tmp_path):
    rules = 'allow_roots = ["Inbox"]\nexclude_tags = ["geheim"]'
    create_private(default_config(), f'vault = "{tmp_path / "Notes"}"\n{rules}')

    def why(folder, text):
        (tmp_path / folder).mkdir(parents=True, exist_ok=True)
        return why_left_out(save_note(tmp_path / folder, "Tea", text, NOW))

    assert why("Notes/Inbox", "Green. #private") is None
    assert why("Notes/Inbox", "Black. #geheim") == "its tag #geheim is covered by exclude_tags"
    assert why("Notes/Other", "Green.") == "'Other' is not in allow_roots"
    assert why("Another vault", "Green. #private") == "its tag #private is covered by exclude_tags"
