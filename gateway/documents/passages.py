"""What is stored with a passage so that words and vectors can find it."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath

from gateway.common.hashes import sha256
from gateway.documents.words import HAS_TERMS, gram_terms, stem_terms, whole_name

_OVERLAP_CHARS = 150
_NAMES_CHARS = 2000


@dataclass(frozen=True)
class Names:
    """What a note is called."""

    relative_path: str
    title: str
    aliases: list[str]

    def terms(self) -> dict[str, str]:
        file_name = PurePosixPath(self.relative_path).name.removesuffix(".md")
        names = list(dict.fromkeys([file_name, self.title, *self.aliases]))
        text = " ".join(names)[:_NAMES_CHARS]
        return {
            "names": stem_terms(text),
            "whole_names": " ".join([*dict.fromkeys(map(whole_name, names)), HAS_TERMS]),
            "grams": gram_terms([text]),
        }


def bodies(texts: Iterable[str]) -> Iterator[str]:
    """Each passage without the end of the one before, which the importer repeats at its start."""
    body = None
    for text in texts:
        body = text if body is None else text.removeprefix(body[-_OVERLAP_CHARS:] + "\n")
        yield body


def terms(of_names: dict[str, str], heading: str | None, body: str) -> dict[str, str]:
    return of_names | {
        "stems": stem_terms(body),
        "heading_stems": stem_terms(heading or ""),
        "grams": f"{gram_terms([heading or '', body])} {of_names['grams']}",
    }


def vector_key(title: str, heading: str | None, body: str) -> str:
    """The same for two passages that get the same vector."""
    return sha256(json.dumps([title, heading, body]))[:32]
