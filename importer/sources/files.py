"""Reading the user's files: never through a symbolic link, and never for writing."""

import os
import sqlite3
import stat
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import lru_cache
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from importer.errors import Unreadable
from shared.keys import sha256

MAX_FILE_BYTES = 16 * 2**20

File = tuple[str, os.DirEntry[str]]  # its relative path, in NFC and with "/", and its entry


class Content(NamedTuple):
    """What a file says, whatever its format."""

    text: str  # all of it, with its comments. Marks and keys are looked for here
    modified_at: float
    prose: str | None = None  # as Markdown, if the text is not
    pages: Sequence[int] = ()  # where in the prose each begins

    @property
    def hash(self) -> str:
        return sha256(self.text + (self.prose or ""))


class HeldBack(Unreadable):
    """The file is whole, and reading it again would end in the same way."""


def normalise(name: str) -> str:
    return unicodedata.normalize("NFC", os.fsencode(name).decode(errors="backslashreplace"))


def is_hidden(relative_path: str) -> bool:
    return relative_path.startswith(".") or "/." in relative_path


def is_in_hidden_folder(relative_path: str) -> bool:
    return is_hidden(relative_path.rpartition("/")[0])


def walk(root: Path, on_error: Callable[[str, str], object]) -> Iterator[File]:
    """Everything below `root` but folders, in a stable order. `on_error` gets folder and cause."""
    folders = [("", os.fspath(root))]
    while folders:
        prefix, folder = folders.pop()
        try:
            with os.scandir(folder) as listing:
                entries = sorted(listing, key=lambda entry: entry.name)
        except OSError as error:
            on_error(prefix, error.strerror or str(error))
            continue
        below = []
        for entry in entries:
            path = prefix + normalise(entry.name)
            if entry.is_dir(follow_symlinks=False):
                below.append((path + "/", entry.path))
            else:
                yield path, entry
        folders += reversed(below)


def stamps(root: Path) -> dict[str, tuple[int, int, int]]:
    """Differs once a file below `root` was written, added or removed. It opens none of them."""
    found = {}
    for path, entry in walk(root, lambda *_: None):
        with suppress(OSError):
            status = entry.stat(follow_symlinks=False)
            found[path] = status.st_ctime_ns, status.st_mtime_ns, status.st_size
    return found


def require_files(root: Path) -> None:
    """An empty folder is what a missing mount looks like, so it proves no deletion."""
    problems: list[str] = []
    files = walk(root, lambda _, cause: problems.append(cause))
    if all(is_hidden(path) for path, _ in files):
        raise Unreadable(f"{root}: {problems[0] if problems else 'the folder holds no files'}")


def link_on_the_way(root: Path, relative_path: str) -> str | None:
    """The first step of this path that is a symbolic link."""
    steps = accumulate(relative_path.split("/"), "{}/{}".format)
    return next((step for step in steps if os.path.islink(root / step)), None)  # noqa: PTH114


def locate(folder: Path, relative_path: str) -> Path | None:
    """The file with this normalised path, however the disk spells it; None if it is gone."""
    name, _, rest = relative_path.partition("/")
    try:
        spellings = _spellings(folder, name)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise Unreadable(error.strerror) from None
    for spelling in spellings:
        entry = folder / spelling
        is_folder = entry.is_dir() and not entry.is_symlink()
        if not rest and not is_folder:
            return entry
        if rest and is_folder and (file := locate(entry, rest)):
            return file
    return None


def _spellings(folder: Path, name: str) -> list[str]:
    """From a listing, which tells a rename of case apart where the file system does not."""
    status = folder.stat()
    known = _listing(folder, status.st_ino, status.st_ctime_ns).get(name)
    if known and all(os.path.lexists(folder / spelling) for spelling in known):
        return known
    _listing.cache_clear()  # a folder can change twice within one tick of its clock
    return _listing(folder, status.st_ino, status.st_ctime_ns).get(name, [])


@lru_cache(maxsize=256)
def _listing(folder: Path, *_version: int) -> dict[str, list[str]]:
    """Cached, so that finding one note does not cost more in a larger folder."""
    spellings: dict[str, list[str]] = {}
    for name in sorted(os.listdir(folder)):  # noqa: PTH208
        spellings.setdefault(normalise(name), []).append(name)
    return spellings


def read_bytes(file: Path, most: int = MAX_FILE_BYTES) -> tuple[bytes, float]:
    """With the time of its last change."""
    try:
        status = file.lstat()
        if stat.S_ISLNK(status.st_mode):
            raise Unreadable("is a symbolic link, which is never followed")
        if not stat.S_ISREG(status.st_mode):
            raise Unreadable("is not a regular file")
        if status.st_size > most:
            raise Unreadable(f"is larger than {most // 2**20} MiB")
        return file.read_bytes(), status.st_mtime
    except OSError as error:
        raise Unreadable(error.strerror) from None


def read_text(file: Path, errors: str = "strict") -> tuple[str, float]:
    """The text without a BOM and with `\\n` line ends, and the time of its last change."""
    data, modified_at = read_bytes(file)
    try:
        text = data.decode("utf-8-sig", errors).replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeDecodeError as error:
        raise Unreadable(f"is not UTF-8 (byte {error.start}); save it as UTF-8") from None
    if "\0" in text and errors == "strict":
        raise Unreadable("holds NUL bytes, so it is not UTF-8 text; save it as UTF-8")
    return text, modified_at


@contextmanager
def read_only_database(file: Path) -> Iterator[sqlite3.Connection]:
    """Somebody else's SQLite file. Any error inside the block makes it unreadable."""
    try:
        with closing(sqlite3.connect(f"{file.absolute().as_uri()}?mode=ro", uri=True)) as database:
            database.row_factory = sqlite3.Row
            yield database
    except sqlite3.Error as error:
        raise Unreadable(f"{file}: {error}") from None
