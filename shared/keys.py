"""The hashes by which the stores know a text, a version of a note and its chunks."""

import hashlib
import json


def sha256(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def digest(*parts: str) -> str:
    return sha256(json.dumps(parts))


def import_key(source: str, relative_path: str, content_hash: str) -> str:
    return sha256(f"{source}|{relative_path}|{content_hash}")


def numbered(import_key: str, number: int) -> str:
    """For a text that is sent although episodes of the same text are still in the graph."""
    return sha256(f"{import_key}|{number}") if number > 1 else import_key


def chunk_key(import_key: str, chunk_index: int, text_hash: str) -> str:
    return sha256(f"{import_key}|{chunk_index}|{text_hash}")
