"""Where the user's files are: by the XDG convention, on macOS too."""

import secrets
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile

from platformdirs.unix import Unix

FOLDERS = Unix("graphiti-gateway")
# The importer's rules for a vault that has no configuration.
WHOLE_VAULT = {"allow_roots": ["*"], "deny_patterns": [".obsidian/", ".git/", ".trash/"]}


def default_config() -> Path:
    """The importer's configuration, if none is named. The first `up --vault` writes it."""
    return FOLDERS.user_config_path / "importer.toml"


def create_private(file: Path, text: str) -> None:
    """Only its owner can read the file, it appears whole, and one that exists is never replaced."""
    file.parent.mkdir(0o700, parents=True, exist_ok=True)
    with NamedTemporaryFile("w", encoding="utf-8", dir=file.parent) as draft:
        draft.write(text)
        draft.flush()
        with suppress(FileExistsError):
            file.hardlink_to(draft.name)


def kept_secret(file: Path) -> str:
    """The secret in `file`, which is made at the first call."""
    if not file.exists():
        create_private(file, secrets.token_hex(16) + "\n")
    return file.read_text().strip()
