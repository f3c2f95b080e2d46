"""What some models want before a query and before a passage, as their model cards give it."""

import re
from typing import NamedTuple


class Prefixes(NamedTuple):
    query: str = ""
    passage: str = ""


_TASK = "Given a web search query, retrieve relevant passages that answer the query"
_BY_NAME = {
    r"qwen3-embedding": Prefixes(f"Instruct: {_TASK}\nQuery:"),
    r"\be5\b.*instruct": Prefixes(f"Instruct: {_TASK}\nQuery: "),
    r"\be5\b": Prefixes("query: ", "passage: "),
    r"nomic-embed-text": Prefixes("search_query: ", "search_document: "),
    r"embeddinggemma": Prefixes("task: search result | query: ", "title: none | text: "),
    r"arctic-embed(2|.*v2)": Prefixes("query: "),
    r"arctic-embed|mxbai-embed-large|bge-(small|base|large)(?!-zh)": Prefixes(
        "Represent this sentence for searching relevant passages: "
    ),
}


def prefixes_of(model: str) -> Prefixes:
    known = (found for name, found in _BY_NAME.items() if re.search(name, model, re.IGNORECASE))
    return next(known, Prefixes())
