"""What a query spells out exactly: a phrase in quotes, 2.4.10, dry-run or C++.

The word index knows only their pieces. So it finds candidates, and a pattern decides.
"""

import re
import unicodedata
from typing import NamedTuple

from gateway.documents.words import UNSPACED_RUN, words_of
from gateway.search.terms import search_terms

_MOST_LITERALS = 4
_QUOTES = '"\u201c\u201d\u201e\u00ab\u00bb'
_QUOTED_OR_NOT = re.compile(rf"[{_QUOTES}]([^{_QUOTES}]+)[{_QUOTES}]|([^\s{_QUOTES}]+)")
_WITHOUT_PUNCTUATION = re.compile(r"(?:--?|[.$@#/~])?\w(?:.*\w)?[+#%]*")
_CLITIC = re.compile(r"['\u2019](?:s|t|d|m|ll|re|ve)$")
# In the syntax that Python and Neo4j share. "2.4.1" is not in "2.4.10" or "2.4.1.5", nor C in C++.
_BEFORE, _AFTER = r"(?<![^\W_])(?<!\d\.)", r"(?![^\W_]|[+#](?!\w)|\.\d)"
_BETWEEN_WORDS = r"[\s*_`\[\]]+"  # a line break, emphasis or a link does not end a phrase


class Literal(NamedTuple):
    text: str
    is_quoted: bool

    @property
    def pattern(self) -> str:
        words = _BETWEEN_WORDS.join(map(re.escape, self.text.split()))
        return words if UNSPACED_RUN.search(words) else f"{_BEFORE}{words}{_AFTER}"

    def stands_in(self, text: str) -> bool:
        return bool(re.search(self.pattern, text, re.IGNORECASE))

    def share_of(self, terms: list[str]) -> float:
        """How much of the query it is. What is quoted counts like all of it."""
        own = set(search_terms(self.text)).intersection(terms)
        return 1 if self.is_quoted else len(own) / max(len(terms), 1)


def literals_in(query: str) -> list[Literal]:
    found = []
    for quoted, bare in _QUOTED_OR_NOT.findall(unicodedata.normalize("NFC", query)):
        if any(words_of(quoted)):
            found.append(Literal(quoted.strip(), is_quoted=True))
        elif (word := _WITHOUT_PUNCTUATION.search(bare)) and not UNSPACED_RUN.search(bare):
            text = _CLITIC.sub("", word[0])
            has_symbols = any(words_of(text)) and [text] != list(words_of(text))
            if has_symbols or (len(text) == 1 and text.isupper() and text not in "AI"):
                found.append(Literal(text, is_quoted=False))
    return sorted(dict.fromkeys(found), key=lambda one: not one.is_quoted)[:_MOST_LITERALS]
