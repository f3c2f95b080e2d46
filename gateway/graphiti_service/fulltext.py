"""Mends the Lucene queries that graphiti-core builds: `group_id:"a" OR group_id:"b" AND (text)`."""

import re
from itertools import islice

# Lucene allows 1,024 clauses, and a term takes one for each of an index's four fields at most.
MAX_TERMS = 240
# An escaped word of an alphabet, or any other character that may be a term: 水 is one.
_TERM = re.compile(r"(?:\\?[A-Za-z0-9\u00c0-\u052f])+|[^\x00-\x7f]")


def mended(query: str) -> str:
    """Graphiti counts terms by spaces, which Chinese lacks, and binds AND to the last group."""
    groups, bracket, text = query.partition("(")
    if not bracket:
        return query
    if last := next(islice(_TERM.finditer(text), MAX_TERMS - 1, None), None):
        text = f"{text[: last.end()]})"
    return f"({groups.removesuffix(' AND ')}) AND ({text}" if groups else f"({text}"
