"""The kinds of source that documents come from."""

from enum import StrEnum


class Source(StrEnum):
    OBSIDIAN = "obsidian"
    YOUTUBE = "youtube"
