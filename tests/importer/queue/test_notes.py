from pathlib import Path

from importer.queue.notes import vault_name


def test_a_vault_is_named_after_its_folder_unless_compose_has_renamed_that():
    assert vault_name(Path("/srv/vault")) == "vault"
    assert vault_name(Path("/vault")) == ""
