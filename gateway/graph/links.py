"""`LINKS_TO` edges between documents, resolved as Obsidian resolves them.

A link names the end of a path. So paths are stored backwards ("note/folder//"), and the index finds
a link's candidates by their beginning.
"""

import posixpath
import unicodedata
from collections.abc import Iterable
from typing import Any

from gateway.graph.connection import Query
from shared.keys import sha256

_KEY_CHARS = 1500  # Neo4j refuses a longer value in an index
_TERMS_A_LOOKUP = 200

INDEXES = (
    "CREATE INDEX gateway_document_link_key IF NOT EXISTS FOR (d:GatewayDocument) ON (d.link_key)",
    "CREATE FULLTEXT INDEX gateway_document_links IF NOT EXISTS FOR (d:GatewayDocument)"
    " ON EACH [d.link_terms] OPTIONS {indexConfig: {`fulltext.analyzer`: 'whitespace'}}",
)
# Of several candidates: the one at that path from the vault's root, the one at that path from the
# linking note, and then the shortest path.
_RESOLVE = """
UNWIND $keys AS key
MATCH (d:GatewayDocument {key: key})
CALL (d) { MATCH (d)-[old:LINKS_TO]->(t) WHERE t.link_key STARTS WITH $name DELETE old }
UNWIND [i IN range(0, size(d.link_ends) - 1) WHERE d.link_ends[i] STARTS WITH $name] AS i
WITH d, d.link_ends[i] AS ending, d.link_siblings[i] AS sibling
CALL (ending, sibling) {
    MATCH (t:GatewayDocument) USING INDEX t:GatewayDocument(link_key)
    WHERE t.link_key STARTS WITH ending
    RETURN t
    ORDER BY t.link_key <> ending + '/', t.link_key <> sibling, size(t.link_key), t.link_key
    LIMIT 1
}
WITH DISTINCT d, t WHERE t <> d
CREATE (d)-[:LINKS_TO]->(t)
"""
# A new note takes over links only if its path is the shortest match. Otherwise each of a thousand
# notes called "index" would have all links of that name resolved again.
_ENDINGS_WON = """
UNWIND $endings AS ending
WITH ending WHERE ending + '/' = $link_key OR NOT EXISTS {
    MATCH (t:GatewayDocument) WHERE t.link_key STARTS WITH ending
    AND [size(t.link_key), t.link_key] < [size($link_key), $link_key]
}
RETURN ending
"""
_LINKING = """
CALL db.index.fulltext.queryNodes('gateway_document_links', $terms) YIELD node
RETURN node.key AS key
"""


def link_key(group_id: str | None, path: str) -> str:
    """Stands for a whole path, in any case and with or without `.md`."""
    return _ending(group_id, path) + "/"


def properties(group_id: str | None, path: str, targets: Iterable[str]) -> dict[str, Any]:
    """What a document has to store for its links to be resolved, now and at any later time."""
    folder = posixpath.dirname(path)
    links: dict[str, str] = {}
    for target in targets:
        sibling = link_key(group_id, posixpath.normpath(posixpath.join(folder, target)))
        is_anchored = target.startswith(("/", "./", "../"))
        links[sibling if is_anchored else _ending(group_id, target)] = sibling
    return {
        "link_key": link_key(group_id, path),
        "link_ends": list(links),
        "link_siblings": list(links.values()),
        "link_terms": " ".join(map(_term, [*links, *links.values()])),
    }


async def awaiting(query: Query, key: str) -> list[str]:
    """The documents with a link that a new document with this link key may now be the target of."""
    endings = [key[: at + 1] for at, letter in enumerate(key[:-1]) if letter == "/"]
    won = await query(_ENDINGS_WON, endings=endings[:_TERMS_A_LOOKUP], link_key=key)
    terms = " ".join(map(_term, [key, *(row["ending"] for row in won)]))
    return [row["key"] for row in await query(_LINKING, terms=terms)]


async def resolve(query: Query, documents: list[str], named_like: str = "") -> None:
    """Draw these documents' edges anew: all, or those to the file name in a link key."""
    if documents:
        await query(_RESOLVE, keys=documents, name=named_like[: named_like.find("/") + 1])


def _ending(group_id: str | None, path: str) -> str:
    steps = unicodedata.normalize("NFC", path).lower().removesuffix(".md").split("/")
    backwards = "/".join(step for step in reversed(steps) if step)
    return f"{_term(group_id or '')}:{backwards[:_KEY_CHARS]}/"


def _term(text: str) -> str:
    return sha256(text)[:16]
