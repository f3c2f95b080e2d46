"""The Obsidian vault."""

from importer.config import Config
from importer.sources import files, scope
from importer.sources.folder import NoteFolder
from importer.sources.inventory import Inventory
from importer.sources.scope import Exclusion
from importer.sources.templates import Templates


class Vault(NoteFolder):
    source = "obsidian"

    def __init__(self, config: Config) -> None:
        super().__init__(config, config.vault)
        self._video_notes = video_notes_in_vault(config)
        self._templates = Templates(self.root)

    def scan(self) -> Inventory:
        self._templates = Templates(self.root)
        inventory = Inventory(self.source, warnings=list(self._templates.warnings))
        self.scan_into(inventory)
        if not inventory.outages:
            present = {"*", *(files.normalise(entry.name) for entry in self.root.iterdir())}
            inventory.warnings += [
                f"allow_roots names {root!r}, which is not in the vault (case matters)"
                for root in self.config.allow_roots
                if root not in present
            ]
        return inventory

    def rules_against(self, path: str) -> list[Exclusion]:
        denial = scope.wrong_suffix(path, self.config) or scope.denied(path, self.config)
        denial = denial or scope.sync_copy(path)
        if not denial and self._video_notes and path.startswith(self._video_notes):
            denial = Exclusion("denylist", "it belongs to youtube.notes")
        rules = [rule for rule in (denial, scope.not_allowed(path, self.config)) if rule]
        return rules or list(filter(None, [self._not_a_note(path)]))

    def below_root(self, path: str) -> str:
        root, _, rest = path.partition("/")
        return rest if root in self.config.allow_roots else path

    def _not_a_note(self, path: str) -> Exclusion | None:
        if path in self._templates:
            return Exclusion("denylist", "the vault's settings name it as a template")
        return scope.hidden_folder(self.below_root(path))


def video_notes_in_vault(config: Config) -> str | None:
    """The path prefix of `youtube.notes`, if that folder lies inside the vault."""
    if config.youtube.notes is None:
        return None
    folder, vault = config.youtube.notes.resolve(), config.vault.resolve()
    if vault not in folder.parents:
        return None
    return files.normalise(folder.relative_to(vault).as_posix()) + "/"
