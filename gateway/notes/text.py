"""A note as it reads now, parsed once."""

import posixpath
from collections.abc import Iterable
from functools import cached_property, lru_cache
from typing import NamedTuple

from gateway.knowledge.likeness import plain, words_of
from gateway.knowledge.sentences import Sentence, keyed, placed
from shared import markdown
from shared.keys import digest, sha256
from shared.markdown import Block


class Place(NamedTuple):
    """A block in its section. The model reads a block differently in another one."""

    section: str
    block: str


class Fingerprint(NamedTuple):
    """Hashes by which a sentence is recognised after an edit."""

    words: str
    """Equal wherever it stands."""
    frame: str
    """Equal in one place, whatever its links say."""
    links: frozenset[str]
    is_fragment: bool


class Text:
    def __init__(self, source: str, head: str, longest: int) -> None:
        """`head` is the title, and after it who speaks."""
        self.head, self.longest_block = head, longest
        self._source = source
        byline = head.partition("\n\n")[2]  # it says who "I" is in every section
        sections = [
            markdown.Section(digest(section.key, byline)[:16], section.blocks)
            for section in markdown.sections_of(markdown.blocks_of(source, longest))
        ]
        self.blocks = {Place(s.key, key): b for s in sections for key, b in keyed(s).items()}
        self.block_keys = {place.block for place in self.blocks}
        self.sections = {section.key for section in sections}
        self.sentences: dict[str, Sentence] = {}
        self.fingerprints: dict[str, Fingerprint] = {}
        self.by_place: dict[Place, list[Sentence]] = {place: [] for place in self.blocks}
        for sentence, block, said in placed(sections):
            self.sentences[sentence.key] = sentence
            self.fingerprints[sentence.key] = _fingerprint(block, said)
            self.by_place[Place(sentence.section, sentence.block)].append(sentence)

    @cached_property
    def words(self) -> set[str]:
        """Of all that is in the note, be it markup or not."""
        return {*words_of(self._source), *self.words_in(self.sentences.values())}

    def sentences_at(self, places: Iterable[Place]) -> list[Sentence]:
        return [sentence for place in places for sentence in self.by_place[place]]

    def words_in(self, sentences: Iterable[Sentence]) -> set[str]:
        """With all that they stand under."""
        texts = {text for sentence in sentences for text in (sentence.text, sentence.under)}
        return set(words_of(" ".join([self.head, *texts])))


parsed = lru_cache(maxsize=4)(Text)  # a long note is given again for each of its batches


def hashed(words: Iterable[str]) -> frozenset[str]:
    return frozenset(sha256(word)[:8] for word in words)


def link_names(targets: Iterable[str]) -> frozenset[str]:
    """The hashes of the notes' names, whatever their folders are."""
    return hashed(plain(posixpath.basename(target)).removesuffix(".md") for target in targets)


def _fingerprint(block: Block, said: markdown.Sentence) -> Fingerprint:
    chain = [*(sentence for parent in block.under for sentence in parent.sentences), said]
    return Fingerprint(
        said.wording,
        digest(*(sentence.frame for sentence in chain))[:16],
        link_names(link for sentence in chain for link in sentence.links),
        said.is_fragment,
    )
