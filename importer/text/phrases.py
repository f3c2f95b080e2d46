"""What two texts have in common, by the hashes of their runs of three words."""

import re
import struct
import zlib

# Chinese and Japanese have no spaces, so each of their characters counts as a word.
_WORD = re.compile(r"[^\W\u3040-\u9fff]+|\w")


def phrases_of(text: str) -> set[int]:
    words = _WORD.findall(text.lower())
    runs = zip(words, words[1:], words[2:], strict=False)
    return {zlib.crc32(" ".join(run).encode()) for run in runs}


def packed_phrases(text: str | None) -> bytes:
    """As the queue keeps them. They are sorted, so that they do not spell the text."""
    phrases = sorted(phrases_of(text or ""))
    return struct.pack(f"<{len(phrases)}I", *phrases)


def unpacked_phrases(packed: bytes) -> set[int]:
    return set(struct.unpack(f"<{len(packed) // 4}I", packed))
