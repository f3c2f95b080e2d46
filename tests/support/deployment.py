"""What an operator has at hand: the repository's files, a vault, and the importer's command."""

import subprocess
from pathlib import Path

from importer.cli.app import app

ROOT = Path(__file__).parents[2]


def write_note(vault: Path, path: str) -> Path:
    note = vault / path
    note.parent.mkdir(parents=True, exist_ok=True)
    note.write_text(f"# {note.stem}\n\n" + f"This sentence belongs to {note.stem} alone. " * 5)
    return note


def providers_file(*key_variables: str) -> str:
    return "".join(
        f'[[provider]]\nname = "p{n}"\nbase_url = "http://127.0.0.1:1/{n}"\napi_key_env = "{key}"\n'
        for n, key in enumerate(key_variables)
    )


def run(*command: str | Path, **options) -> str:
    """The output of a command that has to succeed."""
    result = subprocess.run(command, capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def run_importer(*arguments: str, exit_code: int = 0) -> None:
    """In this process, which saves a second or two each time."""
    assert (app(arguments, standalone_mode=False) or 0) == exit_code
