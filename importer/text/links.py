"""The notes that a note links to, as it names them. The gateway finds out which they are."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from importer.text.prose import without_code

_WIKILINK = re.compile(r"(?<!\\)\[\[([^\[\]\n]{1,1000}+)\]\]")
_MARKDOWN_LINK = re.compile(
    r"""
    (?<!\\) \[ (?: [^\[\]\n] | \[[^\[\]\n]*+\] ){0,1000}+ \]
    \( [ ]*+ (?: <([^<>\n]++)> | ((?: [^\s()] | \([^\s()]*+\) ){1,1000}+) )
    (?: [ ]++ (?: "[^"\n]*+" | '[^'\n]*+' ) )? [ ]*+ \)
    """,
    re.VERBOSE,
)
_DEFINITION = re.compile(
    r"^[ >]*+\[([^\[\]\n^][^\[\]\n]*+)\]:[ \t]*+(?:<([^<>\n]++)>|(\S{1,1000}+))", re.MULTILINE
)
_REFERENCE = re.compile(r"(?<!\\)\[([^\[\]\n]++)\](?!\()")
_URL = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]*+:|//")


def link_targets(prose: str, front_matter: str = "") -> list[str]:
    """Each once, without its label and heading. Of the front matter, only wikilinks count."""
    text = without_code(prose)
    targets = [*_wikilinks(front_matter), *_wikilinks(text), *_markdown_links(text)]
    return list(dict.fromkeys(filter(None, map(str.strip, targets))))


def _wikilinks(text: str) -> Iterator[str]:
    for inside in _WIKILINK.findall(text):
        # In a table, the bar before the label is escaped.
        yield inside.partition("|")[0].removesuffix("\\").partition("#")[0]


def _markdown_links(text: str) -> Iterator[str]:
    for bracketed, bare in [*_MARKDOWN_LINK.findall(text), *_references(text)]:
        if not _URL.match(address := bracketed or bare):
            yield unquote(address.partition("#")[0])


def _references(text: str) -> Iterator[tuple[str, str]]:
    """The addresses of `[text][label]` and `[label]`, from the lines `[label]: address`."""
    if definitions := _DEFINITION.findall(text):
        used = set(map(_label, _REFERENCE.findall(_DEFINITION.sub("", text))))
        yield from ((a, b) for label, a, b in definitions if _label(label) in used)


def _label(text: str) -> str:
    return " ".join(text.casefold().split())
