"""What an operator has at hand: the repository's files, a vault, and the importer's command."""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def write_note(vault: Path, path: str) -> Path:
    note = vault / path
    note.parent.mkdir(parents=True, exist_ok=True)
    note.write_text(f"# {note.stem}\n\n" + f"This sentence belongs to {note.stem} alone. " * 5)
    return note


def run(*command: str | Path, exit_code: int = 0, **options) -> str:
    """The output of a command that has to end with this code."""
    result = subprocess.run(command, capture_output=True, text=True, **options)
    assert result.returncode == exit_code, result.stdout + result.stderr
    return result.stdout


def run_importer(*arguments: str | Path, token: str = "", **options) -> str:
    environment = {**os.environ, "PYTHONPATH": str(ROOT), "GATEWAY_TOKEN": token}
    return run(sys.executable, "-m", "importer", *arguments, env=environment, **options)
