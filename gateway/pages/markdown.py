"""A note as HTML. Its own HTML stays text, no image is loaded, and links are of safe kinds."""

import posixpath
import re
import unicodedata
from collections.abc import Callable, Sequence
from html import escape
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markdown_it.utils import EnvType, OptionsDict
from markupsafe import Markup

# Gives the address for a link's target and heading, or None if the gateway has no such note.
Resolve = Callable[[str, str], str | None]

_WIKILINK = re.compile(r"!?\[\[([^\[\]\n]{1,1000}+)\]\]")
_OUTSIDE = re.compile(r"https?://|mailto:", re.IGNORECASE)
_CALLOUT = re.compile(r"\A\[!([\w-]++)\][+-]? *+(.*+)")
_TASK = re.compile(r"\A\[([ xX])\] ")
_HIGHLIGHT = re.compile(r"==(?=\S)([^=\n]++)==")
_STAR_IN_A_WORD = re.compile(r"(?<=[^\W_]|\))\*(?=[^\W_]|\()|(?<=\d)\*++(?=\d)")
_WRAPPED_LINE = range(70, 121)


def to_html(text: str, resolve: Resolve = lambda *_: None, *, is_spoken: bool = False) -> str:
    """The lines of what `is_spoken` are captions, so they flow together."""
    return str(_parser.render(text, {"resolve": resolve, "is_spoken": is_spoken}))


def plain(markdown: str) -> str:
    """What a reader sees of a few lines."""
    env = {"resolve": lambda *_: None, "is_spoken": False}
    tokens = _parser.parse(markdown, env)
    for token in tokens:
        if token.type == "list_item_open" and token.info:  # its number, which may be a date
            token.type, token.content = "text", f"{token.info}{token.markup} "
    return Markup(_parser.renderer.render(tokens, _parser.options, env)).striptags()


def linked_note(target: str, own_path: str, paths: Sequence[str]) -> str | None:
    """Which of the notes that a note links to is meant. A link names the end of a path."""
    wanted = _comparable(target)
    beside = _comparable(posixpath.join(posixpath.dirname(own_path), target))
    found = {key: path for path in paths if (key := _comparable(path)).endswith((wanted, beside))}
    return found.get(wanted) or found.get(beside) or min(found.values(), key=len, default=None)


def file_name(path: str) -> str:
    return posixpath.basename(_comparable(path))


def _comparable(path: str) -> str:
    whole = posixpath.normpath(f"/{path.strip().lstrip('/')}")
    return unicodedata.normalize("NFC", whole).lower().removesuffix(".md")


def _wikilink(state: StateInline, silent: bool) -> bool:
    if not (found := _WIKILINK.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        target, _, label = found[1].partition("|")
        state.push("link_open", "a", 1).meta["target"] = target
        state.push("text", "", 0).content = label or target.lstrip("#").replace("#", " > ")
        state.push("link_close", "a", -1)
    state.pos = found.end()
    return True


def _highlight(state: StateInline, silent: bool) -> bool:
    if not (found := _HIGHLIGHT.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        end, state.pos, state.posMax = state.posMax, *found.span(1)
        state.push("highlight_open", "u", 1)
        state.md.inline.tokenize(state)
        state.push("highlight_close", "u", -1)
        state.posMax = end
    state.pos = found.end()
    return True


def _star_in_a_word(state: StateInline, silent: bool) -> bool:
    """Neither 2*3*4 nor Lehrer*innen has an emphasis."""
    if not (found := _STAR_IN_A_WORD.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        state.pending += found[0]
    state.pos = found.end()
    return True


def _blocks(state: StateCore) -> None:
    for index, token in enumerate(state.tokens):
        if token.type in ("heading_open", "heading_close"):  # the page has its own h1
            token.tag = f"h{max(int(token.tag[1]), 2)}"
        elif token.type in ("th_open", "td_open") and (style := token.attrs.pop("style", None)):
            token.attrs["class"] = str(style).removeprefix("text-align:")
        elif token.type == "inline" and index >= 2:
            token.content = _opening(token.content, state.tokens[index - 2])


def _opening(text: str, container: Token) -> str:
    if container.type == "blockquote_open":
        return _CALLOUT.sub(lambda found: f"**{found[2].strip() or found[1].title()}**  ", text)
    if container.type == "list_item_open" and _TASK.match(text):
        container.attrs["class"] = "task"
        return _TASK.sub(lambda found: "☐ " if found[1] == " " else "☑ ", text)
    return text


def _inlines(state: StateCore) -> None:
    for block in state.tokens:
        # Obsidian shows each line break, but a paragraph that an editor wrapped should flow.
        lines = block.content.split("\n")[:-1]
        flows = state.env["is_spoken"] or all(len(line) in _WRAPPED_LINE for line in lines)
        for token in block.children or ():
            if token.type == "softbreak" and not flows:
                token.type = "hardbreak"
            elif token.type == "link_open":
                token.attrs = _link_attributes(token, state.env["resolve"])


def _link_attributes(link: Token, resolve: Resolve) -> dict[str, str | int | float]:
    """An `a` without `href` is plain text."""
    href = str(link.attrs.get("href", ""))
    if _OUTSIDE.match(href):
        return {"href": href, "rel": "noreferrer", "class": "outside"}
    target, _, heading = (link.meta.get("target") or unquote(href)).partition("#")
    address = resolve(target, heading)
    return {"href": address} if address else {}


def _image(_: RendererHTML, tokens: Sequence[Token], at: int, __: OptionsDict, ___: EnvType) -> str:
    return f'<span class="image">{escape(tokens[at].content, quote=False)}</span>'


# A footnote, or a line such as "[TODO]: taxes", would vanish as the definition of a link.
_parser = MarkdownIt("js-default", {"html": False}).disable("reference")
_parser.inline.ruler.before("emphasis", "star_in_a_word", _star_in_a_word)
_parser.inline.ruler.before("link", "wikilink", _wikilink)
_parser.inline.ruler.before("emphasis", "highlight", _highlight)
_parser.core.ruler.before("inline", "blocks", _blocks)
_parser.core.ruler.push("inlines", _inlines)
_parser.add_render_rule("image", _image)
