"""What a reader sees of a note: no comments, queries, embedded files or drawing data.

This comes before the parser, because a comment may begin and end in the middle of any blocks, and
because every scan needs it.
"""

import re
from collections.abc import Iterator
from typing import Literal

Kind = Literal["text", "code", "query", "hidden"]

OMITTED_QUERY = "…"  # the language of the empty code block that stands where a query stood

_DATA_URI = re.compile(
    r"""
    data:[\w.+/-]{0,80} (?:;[\w=-]{1,40}){0,3} ;base64, [A-Za-z0-9+/=%]*+
    (?: (?:\n[ \t]*+[A-Za-z0-9+/=]++)++ (?=\s*+["')]) )?  # wrapped up to its closing mark
    """,
    re.VERBOSE,
)
_EMPTY_IMAGE = re.compile(r"!\[([^\[\]\n]*+)\]\(\)")
# One pattern for both, since code opens no comment and a comment opens no code.
_CODE_OR_COMMENT = re.compile(
    r"""
      ^ (?P<quote>[ \t]*+>)? (?P<item> (?:[ \t>]|[-*+][ ]|\d++[.)][ ])++ )?
          (?P<fence>`{3,}+|~{3,}+) (?P<language>[^`\n]*+) \n
          .*? (?: ^[ \t>]*+ (?P=fence) [`~]*+ [ \t]*+ $ | \Z
                | (?(quote) ^(?![ \t]*+>) | (?(item) ^(?=\S) | \Z)) )  # it ends with its container
    | ``[^`\n][^\n]*?`` | (?<!\\) `[^`\n]++`
    | (?P<comment> %%.*?%% | ^%%.* )
    | (?P<html> <!-- )
    | (?<=\n\n) (?P<indent> [ ]{4} | \t ) (?=[ \t]*+\S)
    """,
    re.DOTALL | re.MULTILINE | re.VERBOSE,
)
_HTML_CODE = re.compile(r"<(pre|code)\b[^<>]*+>(?:[^<]++|<(?!/?\1\b))*+</\1>")
_INDENTED_LINES = re.compile(r"(?:\n*+(?: {4}|\t)(?!.*%%).*+)++")
_LIST_LINE = re.compile(r"^(?:[ \t]|[-*+][ \t]|\d++[.)][ \t]|\[\^)", re.MULTILINE)
_HEADING_WITH_HARD_SPACE = re.compile("^(#{1,6})\N{NO-BREAK SPACE}", re.MULTILINE)
_DRAWING_LANGUAGES = ("compressed-json", "excalidraw", "handdrawn-ink", "handwritten-ink")
_DRAWING_BANNER = re.compile(r"^==⚠.*+", re.MULTILINE)
_DRAWING_DATA = re.compile(r"^#{1,2} (?:Excalidraw Data|Text Elements|Drawing) *+$", re.MULTILINE)
# Obsidian or a plugin shows the result of such a block in its place.
_QUERY_LANGUAGES = (
    *("query", "base", "dataview", "dataviewjs", "tasks", "todoist", "tracker"),
    *("datacorejs", "datacorejsx", "datacorets", "datacoretsx"),
    *("folder-overview", "folder-index-content", "table-of-contents"),
)
INLINE_QUERY = re.compile(
    r"""
      `\$?=[ ]? (?:this\.|dv\.|date\(|\[\[) [^`\n]*+ `  # Dataview
    | \{\{ (?:query|embed) [ ] [^{}\n]*+ \}\}  # Logseq
    | !\[\[ [^\[\]\n#|]*? \.(?:base|canvas) (?:[#|\\][^\[\]\n]*+)? \]\]  # an embedded view
    | !\[ [^\[\]\n]*+ \] \( [^()\[\n#>]*? \.(?:base|canvas) (?:[#>][^()\[\n]*+)? \)
    """,
    re.VERBOSE | re.IGNORECASE,
)
# What stands around the queries of a dashboard: headings, callout titles and tags.
_LABELS = re.compile(
    r"^[ \t>]*+(?:#{1,6}[ \t].*+|\[![\w-]++\].*+|.++\n(?:=++|-++)[ \t]*+$)|(?<!\S)#\S++",
    re.MULTILINE,
)
# Anything but white space and punctuation, so letters of every script and emoji count.
TAG_NAME = re.compile(
    r"""[^\s!"#$%&'()*+,.:;<=>?@\[\\\]^`{|}~«»"""
    r"\u2000-\u200c\u200e-\u206f\u3001\u3002\uff01-\uff0c]++"
)
# Links and HTML tags are matched too, so that a `#` inside them is passed over.
_TAG = re.compile(
    r"\[\[[^\[\]\n]*+\]\]|\[[^\[\]\n]*+\]\([^()\n]*+\)|://\S++"
    r"|</?[a-zA-Z][\w-]*+ [^<>=\n]*+=[^<>\n]*+>"
    rf"|(?<![^\s*~=|>%])#({TAG_NAME.pattern})"
)


def without_embedded_files(text: str) -> str:
    if ";base64," not in text:
        return text
    return _EMPTY_IMAGE.sub(r"\1", _DATA_URI.sub("", text))


def prose_of(body: str, *, is_drawing: bool = False) -> str:
    """Empty if the note is only queries and their labels."""
    stretches = list(_stretches(without_embedded_files(body)))
    text = "".join(_shown(kind, stretch) for kind, stretch in stretches)
    if is_drawing:
        text = _DRAWING_BANNER.sub("", _DRAWING_DATA.split(text, maxsplit=1)[0])
    text = _HEADING_WITH_HARD_SPACE.sub(r"\1 ", text).strip()
    rest, inline_queries = INLINE_QUERY.subn("", text)
    has_query = inline_queries or any(kind == "query" for kind, _ in stretches)
    return "" if has_query and not re.search(r"[^\W_]", _LABELS.sub("", rest)) else text


def without_code(text: str) -> str:
    """The text with spaces in place of its code blocks and spans. Offsets and lines stay."""
    visible = "".join(
        _blanked(stretch) if kind in ("code", "query") else stretch
        for kind, stretch in _stretches(text)
    )
    return _HTML_CODE.sub(lambda code: _blanked(code[0]), visible)


def tags_in(text: str) -> list[str]:
    """Without `#`. Those in comments count, so that a comment can opt a note out."""
    return list(filter(is_tag, _TAG.findall(without_code(text))))


def is_tag(name: str) -> bool:
    return bool(TAG_NAME.fullmatch(name)) and not name.isdecimal()


def indent_of(markers: str) -> str:
    return re.sub(r"[^\s>]", " ", markers)


def _shown(kind: Kind, stretch: str) -> str:
    if kind != "query":
        return "" if kind == "hidden" else stretch
    markers = re.split("[`~]", stretch, maxsplit=1)[0]
    line_end = "\n" if stretch.endswith("\n") else ""
    return f"{markers}```{OMITTED_QUERY}\n{indent_of(markers)}```{line_end}"


def _blanked(text: str) -> str:
    return "\n".join(" " * len(line) for line in text.split("\n"))


def _stretches(text: str) -> Iterator[tuple[Kind, str]]:
    """The whole text in order, cut where its kind changes."""
    done = position = 0
    last_comment_end = text.rfind("-->")
    while match := _CODE_OR_COMMENT.search(text, position):
        start, position = match.span()
        kind = _kind(match)
        if match["html"]:
            if start + 2 <= last_comment_end:
                position = text.index("-->", start + 2) + len("-->")
            elif start == 0 or text[start - 1] == "\n":
                position = len(text)
            else:
                continue  # inside a line, a comment that is never closed is plain text
        elif match["indent"]:
            block = None if _continues_list(text, start) else _INDENTED_LINES.match(text, start)
            if block is None:
                continue
            position = block.end()
        yield "text", text[done:start]
        yield kind, text[start:position]
        done = position
    yield "text", text[done:]


def _kind(match: re.Match[str]) -> Kind:
    language = (match["language"] or "").strip().lower()
    if match["comment"] or match["html"] or language in _DRAWING_LANGUAGES:
        return "hidden"
    return "query" if language in _QUERY_LANGUAGES else "code"


def _continues_list(text: str, start: int) -> bool:
    """Indented lines are code, unless they belong to the list item above them."""
    end = start
    while end and text[end - 1] == "\n":
        end -= 1
    return bool(_LIST_LINE.search(text, text.rfind("\n\n", 0, end) + 1, end))
