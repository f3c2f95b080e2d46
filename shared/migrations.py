"""Brings a SQLite file up to date. Its `user_version` counts the steps that it has been through."""

import sqlite3
from collections.abc import Sequence


class NewerFormat(Exception):
    """A later release has written the file. It is left untouched."""


def version_of(database: sqlite3.Connection) -> int:
    return int(database.execute("PRAGMA user_version").fetchall()[0][0])


def migrate(database: sqlite3.Connection, steps: Sequence[str]) -> None:
    """Each step is one transaction. Steps are only ever appended."""
    while (version := version_of(database)) < len(steps):
        try:
            database.executescript(
                f"BEGIN IMMEDIATE; {steps[version]}; PRAGMA user_version = {version + 1}; COMMIT;"
            )
        except sqlite3.OperationalError:
            database.rollback()
            if version_of(database) == version:  # otherwise another process was faster
                raise
    if version > len(steps):
        raise NewerFormat(f"it has format {version}, and this release reads up to {len(steps)}")
