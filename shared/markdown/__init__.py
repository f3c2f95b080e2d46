"""Markdown as Obsidian writes it. No other package knows its syntax, and this one does no I/O."""

from shared.markdown.blocks import Block, blocks_of
from shared.markdown.inline import escaped
from shared.markdown.leaves import Kind, is_prose, links_of, title_of, visible
from shared.markdown.passages import Passage, pack, passages_of
from shared.markdown.prose import is_tag, prose_of, tags_in, without_code, without_embedded_files
from shared.markdown.sections import Section, sections_of, write
from shared.markdown.sentences import Sentence

__all__ = [
    "Block",
    "Kind",
    "Passage",
    "Section",
    "Sentence",
    "blocks_of",
    "escaped",
    "is_prose",
    "is_tag",
    "links_of",
    "pack",
    "passages_of",
    "prose_of",
    "sections_of",
    "tags_in",
    "title_of",
    "visible",
    "without_code",
    "without_embedded_files",
    "write",
]
