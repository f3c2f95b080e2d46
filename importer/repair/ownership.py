"""A group belongs to one vault. Two in one group would overwrite and forget each other's notes."""

from collections.abc import Collection
from enum import Enum, auto
from pathlib import Path

from importer.client.inventory import GraphDocument, GroupClaim
from importer.queue.scanner import Scan
from importer.text import keys


class Folder(Enum):
    """What has become of the folder from which the group was filled."""

    OURS = auto()
    ANOTHER = auto()
    GONE = auto()  # or it is not known


def folder_of(claim: GroupClaim | None, vault: Path) -> Folder:
    if claim and Path(claim.folder) == vault:
        return Folder.OURS
    return Folder.ANOTHER if claim and any(Path(claim.folder).glob("*")) else Folder.GONE


def is_same_vault(folder: Folder, documents: Collection[GraphDocument], scan: Scan) -> bool:
    """The vault is only read, so it bears no id: it is known by its folder, else by its notes."""
    if folder is Folder.OURS or not documents:
        return True
    found = [(each.source, f) for each in (scan.vault, scan.youtube) for f in each.found.values()]
    texts = {keys.import_key(source, f.relative_path, f.content_hash) for source, f in found}
    texts |= {f.content_hash for _, f in found}
    paths = {f.relative_path for _, f in found} | scan.vault.opted_out.keys()
    same_text = [
        bool({document.import_key, document.content_hash} & texts) for document in documents
    ]
    if folder is Folder.ANOTHER:  # names such as "Inbox.md" are in any two vaults
        return 2 * sum(same_text) > len(documents)
    same_path = [document.relative_path in paths for document in documents]
    return 2 * sum(map(max, same_text, same_path)) >= len(documents)
