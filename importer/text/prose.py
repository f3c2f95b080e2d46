"""What a reader sees of a note: no comments, embedded files or drawing data."""

import re

_DATA_URI = re.compile(
    r"""
    data:[\w.+/-]{0,80} (?:;[\w=-]{1,40}){0,3} ;base64, [A-Za-z0-9+/=%]*+
    (?: (?:\n[ \t]*+[A-Za-z0-9+/=]++)++ (?=\s*+["')]) )?  # wrapped up to its closing mark
    """,
    re.VERBOSE,
)
_EMPTY_IMAGE = re.compile(r"!\[([^\[\]\n]*+)\]\(\)")
# Code is matched too, so that a `%%` inside it opens no comment.
_CODE_OR_COMMENT = re.compile(
    r"""
      ^ (?P<quote>[ \t]*+>)? (?:[ \t>]|[-*+][ ]|\d++[.)][ ])*+  # in a quote or a list item
          (?P<fence>`{3,}+|~{3,}+) (?P<language>[^`\n]*+) \n
          .*? (?: ^[ \t>]*+ (?P=fence) [`~]*+ [ \t]*+ $ | (?(quote) ^(?![ \t]*+>) | \Z) | \Z )
    | ``[^`\n][^\n]*?`` | `[^`\n]++`
    | (?P<comment> %%.*?%% | ^%%.* )
    """,
    re.DOTALL | re.MULTILINE | re.VERBOSE,
)
_HEADING_WITH_HARD_SPACE = re.compile("^(#{1,6})\N{NO-BREAK SPACE}", re.MULTILINE)
_DRAWING_LANGUAGES = ("compressed-json", "excalidraw", "handdrawn-ink", "handwritten-ink")
_DRAWING_BANNER = re.compile(r"^==⚠.*+", re.MULTILINE)
_DRAWING_DATA = re.compile(r"^#{1,2} (?:Excalidraw Data|Text Elements|Drawing) *+$", re.MULTILINE)


def without_embedded_files(text: str) -> str:
    if ";base64," not in text:
        return text
    return _EMPTY_IMAGE.sub(r"\1", _DATA_URI.sub("", text))


def prose_of(body: str, *, is_drawing: bool = False) -> str:
    text = _CODE_OR_COMMENT.sub(_visible, without_embedded_files(body))
    if is_drawing:
        text = _DRAWING_BANNER.sub("", _DRAWING_DATA.split(text, maxsplit=1)[0])
    return _HEADING_WITH_HARD_SPACE.sub(r"\1 ", text).strip()


def _visible(match: re.Match[str]) -> str:
    hidden = match["comment"] or (match["language"] or "").strip() in _DRAWING_LANGUAGES
    return "" if hidden else match[0]
