"""Fills the templates, and says what a browser may do with the result."""

import hashlib
from base64 import b64encode
from collections.abc import Iterator, Mapping, Sequence
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from starlette.responses import HTMLResponse

from gateway.pages.addresses import address, note_address
from gateway.pages.wording import clock, span
from gateway.search.snippets import Snippet
from shared.days import to_the_minute
from shared.markdown import visible
from shared.report import counted

_STYLE, _SCRIPT = (
    Markup((files("gateway.pages") / "templates" / name).read_text(encoding="utf-8"))
    for name in ("style.css", "script.js")
)


def _hash(source: str) -> str:
    return f"'sha256-{b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


HEADERS = {
    "content-security-policy": (
        f"default-src 'none'; style-src {_hash(_STYLE)}; script-src {_hash(_SCRIPT)}; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    # The pages show the user's notes, and their addresses quote them.
    "cache-control": "no-store",
    "referrer-policy": "same-origin",
    "cross-origin-opener-policy": "same-origin",
    "x-content-type-options": "nosniff",
}


def render(page: str, context: Mapping[str, Any], status: int = 200) -> HTMLResponse:
    html = _templates.get_template(f"{page}.html").render(context, page=page)
    return HTMLResponse(html, status, HEADERS)


def _pieces(text: str, marks: Sequence[tuple[int, int]]) -> Iterator[tuple[str, str]]:
    """Pairs of plain text and the marked text after it."""
    done = 0
    for start, end in marks:
        yield text[done:start], text[start:end]
        done = end
    yield text[done:], ""


def _sentence(passage: Mapping[str, Any]) -> str:
    return Snippet(passage["snippet"], passage["marks"]).from_its_sentence


_templates = Environment(
    loader=PackageLoader("gateway.pages"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.globals.update(style=_STYLE, script=_SCRIPT, address=address, note_address=note_address)
_templates.filters.update(counted=counted, span=span, clock=clock, number="{:,}".format)
_templates.filters.update(plain=visible, pieces=_pieces, sentence=_sentence, minute=to_the_minute)
