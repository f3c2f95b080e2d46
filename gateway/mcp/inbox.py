"""Saves what an agent wants to remember as a new note, which the user can read, edit and delete."""

import json
import re
import subprocess
import sys
import unicodedata
from contextlib import suppress
from datetime import datetime
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

_NAME_BYTES = 120
# What a file system or Obsidian refuses in a name, or reads as more than a letter.
_NOT_IN_A_NAME = re.compile(r'[/\\:*?"<>|#^\[\]\s]+')
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|(com|lpt)\d) *(\.|$)", re.IGNORECASE)
# With this head, even one short sentence passes the importer's default `min_chars`.
_NOTE = """---
created: {created}
saved_by: an agent, with the tool remember of graphiti-gateway
---
# {title}

{text}
"""


def save_note(folder: Path, title: str, text: str, now: datetime) -> Path:
    created = now.isoformat(timespec="seconds")
    note = _NOTE.format(created=created, title=" ".join(title.split()), text=text.strip())
    content, name = note.encode(errors="replace"), file_name(title)
    for number in count(1):
        file = folder / (f"{name}.md" if number == 1 else f"{name} {number}.md")
        # Exclusive creation also refuses a symbolic link, wherever that points.
        with suppress(FileExistsError), file.open("xb") as opened:
            opened.write(content)
            break
    return file


def why_left_out(file: Path) -> str | None:
    """The importer's own answer, by the user's configuration.

    If there is none, or it is for another vault, the default rules decide.
    """
    with TemporaryDirectory() as empty:
        importer = [sys.executable, "-P", "-m", "importer", "--db", str(Path(empty, "queue"))]
        for vault in ([], ["--vault", str(file.parent)]):
            command = [*importer, *vault, "explain", "--json", str(file.absolute())]
            # Standard input is the agent's line to this server.
            answer = subprocess.run(command, input=b"", capture_output=True, check=False)
            if answer.returncode == 0:
                report = json.loads(answer.stdout)
                is_left_out = report["verdict"] in ("excluded", "unreadable")
                return str(report["detail"]) if is_left_out else None
    return None  # the configuration is broken, which the importer's next run reports


def file_name(title: str) -> str:
    """One visible name with no folder in it, and without `.md`."""
    letters = (letter if letter.isprintable() else " " for letter in title)
    name = _NOT_IN_A_NAME.sub(" ", unicodedata.normalize("NFC", "".join(letters))).lstrip(". ")
    name = name.removesuffix(".md").encode()[:_NAME_BYTES].decode(errors="ignore").rstrip(". ")
    return f"Note {name}".strip() if not name or _WINDOWS_DEVICE.match(name) else name
