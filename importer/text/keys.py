"""The hashes that identify a version of a note and its chunks. Neo4j stores them."""

import hashlib
from typing import Literal

Source = Literal["obsidian", "youtube"]
SOURCES: tuple[Source, ...] = ("obsidian", "youtube")


def sha256(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def import_key(source: Source, relative_path: str, content_hash: str) -> str:
    return sha256(f"{source}|{relative_path}|{content_hash}")


def of_take(import_key: str, take: int) -> str:
    """For a text that is sent although episodes of the same text are still in the graph."""
    return sha256(f"{import_key}|{take}") if take > 1 else import_key


def chunk_key(import_key: str, chunk_index: int, text_hash: str) -> str:
    return sha256(f"{import_key}|{chunk_index}|{text_hash}")
