"""A note as Obsidian shows it. Its own HTML stays text, no picture is loaded, and links are safe.

All of the note's words end up in tokens of type `text`, where `marking` finds them.
"""

import posixpath
import re
import unicodedata
from collections.abc import Sequence
from html import unescape
from itertools import chain, takewhile
from urllib.parse import quote, unquote
from xml.etree.ElementTree import Element, SubElement, tostring

from latex2mathml.converter import convert_to_element
from markdown_it.rules_block import StateBlock
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markdown_it.utils import EnvType
from markupsafe import Markup
from mdit_py_plugins.footnote.index import footnote_def, footnote_plugin, footnote_ref
from mdit_py_plugins.gfm_autolink import gfm_autolink_plugin

from shared.markdown.parser import CALLOUT, FOOTNOTE, MAX_BRACKETS, TASK, new_parser
from shared.markdown.prose import OMITTED_QUERY

_OUTSIDE = re.compile(r"https?://|mailto:", re.IGNORECASE)
_PICTURE = re.compile(r"\.(?:avif|bmp|gif|jpe?g|png|svg|webp)$", re.IGNORECASE)
_PICTURE_SIZE = re.compile(r"(?:^|\|)\s*+\d++(?:x\d++)?$")
_NOT_IN_A_NAME = re.compile(r"[\s!-/:-@\[-`{-~]++")  # a link need not repeat a heading's marks
_MACRO = re.compile(r"\\(?:def|(?:re)?new)")  # a few of them can expand without bounds
_BOXES = {" ": "☐", "x": "☑", "X": "☑", "/": "◪", "-": "☒"}
_LONGEST_FORMULA = 2_000
_LONGEST_ADDRESS = 2_000  # every reference link repeats it
_LONGEST_NAME = 100
_NO_HEADING = 7  # the rank of a block, below that of every heading


def tokens_of(text: str, *, flows: bool = False) -> list[Token]:
    """A link to a note has a `target` and no address yet. In text that `flows`, lines join."""
    return _parser.parse(text, {"flows": flows})


def to_html(tokens: Sequence[Token], name: str | None = None) -> Markup:
    """`name` keeps the footnotes of several notes on one page apart."""
    return Markup(_parser.renderer.render(tokens, _parser.options, {"docId": name}))


def section(tokens: list[Token], name: str) -> list[Token]:
    """What `[[Note#name]]` means: a heading, a path of headings or a `^block`. Empty if none."""
    start = -1
    for key in map(_key, name.strip("#").split("#")):
        later = range(start + 1, len(tokens))
        start = next((at for at in later if key in tokens[at].meta.get("keys", ())), -1)
        if start < 0:
            return []
    rank, depth = tokens[start].meta.get("rank", _NO_HEADING), int(tokens[start].nesting)
    for end, token in enumerate(tokens[start + 1 :], start + 1):
        if not depth and (token.nesting < 0 or token.meta.get("rank", _NO_HEADING) <= rank):
            return tokens[start:end]
        depth += token.nesting
    return tokens[start:]


def with_footnotes_at(page: str, part: list[Token]) -> list[Token]:
    """A section is shown without the note's footnotes, so its marks lead to the note's page."""
    link = '<sup class="footnote-ref"><a href="{0}#fn{1}">[{1}]</a></sup>'
    for inside in filter(None, (token.children for token in part)):
        for at, child in enumerate(inside):
            if child.type == "footnote_ref":
                inside[at] = markup(link, page, child.meta["id"] + 1)
    return list(takewhile(lambda token: token.type != "footnote_block_open", part))


def element(tag: str, inside: Sequence[Token], kind: str = "") -> list[Token]:
    opening = Token(f"{tag}_open", tag, 1, attrs={"class": kind} if kind else {})
    return [opening, *inside, Token(f"{tag}_close", tag, -1)]


def markup(template: str, *values: object) -> Token:
    """HTML of our own, with the values escaped."""
    return Token("html_inline", "", 0, content=str(Markup(template).format(*values)))


def _text(words: str) -> Token:
    return Token("text", "", 0, content=words)


def _key(name: str) -> str:
    words = _NOT_IN_A_NAME.sub(" ", unicodedata.normalize("NFC", name).casefold()).strip()
    return name.lower() if name.startswith("^") else words


def _blocks(state: StateCore) -> None:
    """Parses the blocks, but not yet their insides."""
    tokens, shown = list[Token](), state.tokens
    _block_parser.block.parse(state.src, _block_parser, state.env, tokens)
    for at, token in enumerate(tokens):
        parent, content = tokens[at - 1], tokens[at + 1].content if token.nesting > 0 else ""
        match token.type:
            case "heading_open":
                token.meta = {"rank": int(token.tag[1]), "keys": [_key(content.partition(" ^")[0])]}
                token.tag = max(token.tag, "h2")  # the page has its own h1
            case "th_open" | "td_open" if style := token.attrs.pop("style", None):
                token.attrs["class"] = str(style).removeprefix("text-align:")
            case "paragraph_open" if parent.type == "list_item_open":
                if (box := TASK.match(content)) and box[1] in _BOXES:
                    parent.attrs["class"] = "task" if box[1] in " /" else "task closed"
                    tokens[at + 1].content = _BOXES[box[1]] + content[box.end() :]
            case "paragraph_open" if parent.type == "blockquote_open":
                if callout := CALLOUT.match(content):
                    tokens[at + 1].content = content[callout.end() :].strip()
                    shown += _callout(parent, callout)
        shown.append(token)


def _callout(frame: Token, callout: re.Match[str]) -> list[Token]:
    """Turns the quote into the callout's frame, and returns its title."""
    kind, fold = callout["kind"], callout["fold"]
    frame.tag = "details" if fold else "div"
    frame.attrs = {"class": "callout", "data-kind": kind.lower()}
    if fold == "+":
        frame.attrs["open"] = ""
    title = Token("inline", "", 0, content=callout["title"] or kind.title(), children=[])
    return element("summary" if fold else "p", [title], "title")


def _keep_unused_footnotes(state: StateCore) -> None:
    """The plugin would drop them, and a citation may lead there."""
    if footnotes := state.env.get("footnotes"):
        for label in (label for label, number in footnotes["refs"].items() if number < 0):
            footnotes["list"][len(footnotes["list"])] = {"label": label[1:]}


def _footnote_def(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """The plugin cannot move a footnote that is defined inside another."""
    return (silent or state.level == 0) and footnote_def(state, line, end, silent)


def _footnote_ref(state: StateInline, silent: bool) -> bool:
    """The plugin's rule alone would read to the end of the line at every `[^`."""
    return bool(FOOTNOTE.match(state.src, state.pos)) and footnote_ref(state, silent)


def _insides(state: StateCore) -> None:
    """Runs last. It also gives each block id to its block, and closes the tags that changed."""
    shown: list[Token] = []
    opened: list[Token] = []
    previous = latest = Token("nothing", "", 0)  # the last two blocks of the top level
    for token in chain.from_iterable(map(_unless_code, state.tokens)):
        if token.nesting < 0:
            token.tag = opened.pop().tag
        elif not opened:
            previous, latest = latest, token
        if token.nesting > 0:
            opened.append(token)
        if inside := token.children:
            items = (each for each in reversed(opened) if each.type == "list_item_open")
            block = next(items, previous if len(inside) == len(opened) == 1 else latest)
            for block_id in (child.content for child in inside if child.type == "block_id"):
                block.meta.setdefault("keys", []).append(_key(block_id))
            token.children = [part for child in inside for part in _inline(child, state.env)]
            if opened[-1].tag == "p" and any("slot" in child.meta for child in token.children):
                opened[-1].tag = "div"  # a `p` cannot hold an embedded note
        shown.append(token)
    state.tokens = shown


def _unless_code(token: Token) -> list[Token]:
    if token.type == "fence" and token.info == OMITTED_QUERY:
        return [markup('<p class="omitted">A query. Obsidian shows its results here.</p>')]
    if token.type in ("fence", "code_block"):
        return element("pre", [Token("inline", "", 0, children=[_text(token.content)])])
    return [token]


def _inline(token: Token, env: EnvType) -> list[Token]:
    found = token.meta.get("found")
    match token.type:
        case "softbreak" if not env["flows"]:
            return [Token("hardbreak", "br", 0)]
        case "html_tag" if found and found[2].lower() == "br":
            return [Token("hardbreak", "br", 0)]
        case "code_inline":
            return element("code", [_text(token.content)])
        case "link_open":
            return [_link(str(token.attrs["href"]))]
        case "image":
            return _embed(str(token.attrs["src"]), token.content)
        case "wikilink" if found and found["opening"] == "[[":
            target, label = found["target"].strip(), (found["label"] or "").strip()
            address = quote(target, safe="#")
            return _embed(address, label) if found[0][0] == "!" else _labelled(address, label)
        case "wikilink":
            return [_text(token.content.replace("\\", ""))]
        case "formula":
            return [_formula(token.content)]
        case "query":
            return [markup('<code class="omitted" title="A query">{}</code>', token.content)]
        case "block_id":
            return []
    return [_text(token.content)] if found else [token]


def _link(address: str) -> Token:
    """An `a` without `href` is plain text."""
    link = Token("link_open", "a", 1)
    if len(address) > _LONGEST_ADDRESS:
        return link
    if _OUTSIDE.match(address):
        link.attrs = {"href": address, "rel": "noreferrer", "class": "outside"}
    else:
        link.meta["target"] = unquote(address)
    return link


def _labelled(address: str, label: str) -> list[Token]:
    name = unquote(address).partition("#^")[0].strip("#").replace("#", " > ")
    return [_link(address), _text(label or name or "This note"), Token("link_close", "a", -1)]


def _embed(address: str, label: str) -> list[Token]:
    """A picture is only named. After the link to a note comes a `slot` for what that says."""
    address, label = address[:_LONGEST_ADDRESS], _PICTURE_SIZE.sub("", label)
    if _OUTSIDE.match(address) or _PICTURE.search(address):
        name = label or posixpath.basename(unquote(address))[:_LONGEST_NAME]
        return [markup('<span class="image">{}</span>', name)]
    link, *rest = _labelled(address, label)
    link.meta["slot"] = markup("")
    return [link, *rest, link.meta["slot"]]


def _formula(source: str) -> Token:
    """As MathML, which a browser sets without a script. One that cannot be is shown as typed."""
    as_typed, tex = markup("<code>{}</code>", source), source.strip("$")
    if len(tex) > _LONGEST_FORMULA or _MACRO.search(tex):
        return as_typed
    try:
        known = tex.replace("{aligned}", "{align*}")
        math = convert_to_element(known, display="block" if source.startswith("$$") else "inline")
    except Exception:  # the library's errors have no common class
        return as_typed
    if any(name.text == "&" or (name.text or "").startswith("\\") for name in math.iter("mi")):
        return as_typed  # it passes on what it does not know
    for part in math.iter():
        part.text = part.text and unescape(part.text)
        part.attrib = {k: v for k, v in part.items() if k not in ("href", "style", "class")}
    semantics = Element("semantics")
    semantics.extend(math)
    SubElement(semantics, "annotation", encoding="application/x-tex").text = tex
    math[:] = [semantics]
    return markup("{}", Markup(tostring(math, encoding="unicode")))


_block_parser = new_parser()
_block_parser.block.ruler.before(
    "reference", "footnote", _footnote_def, {"alt": ["paragraph", "reference"]}
)
_parser = new_parser().use(footnote_plugin).use(gfm_autolink_plugin).disable("footnote_ref")
_parser.options["maxNesting"] = MAX_BRACKETS  # too few for blocks, hence two parsers
_parser.inline.ruler.before("obsidian", "bounded_footnote_ref", _footnote_ref)
_parser.core.ruler.at("block", _blocks)
_parser.core.ruler.before("footnote_tail", "unused_footnotes", _keep_unused_footnotes)
_parser.core.ruler.push("insides", _insides)
