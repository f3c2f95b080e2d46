"""The search box of the status page: a plain form, answered by the page itself.

So it needs no other login than the page's, and a search has an address.
"""

import hashlib
from base64 import b64encode
from collections.abc import Iterator, Sequence
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from starlette.requests import Request

from gateway.failure import Failure
from gateway.search.messages import Search
from gateway.search.searcher import Searcher
from gateway.search.status import period
from gateway.web.parameters import read_strictly

# The page renews itself, but not while somebody fills in the form or reads its answer.
_REFRESH = Markup("""
setInterval(() => {
  const box = document.getElementById("search");
  const filled = [...box.querySelectorAll("input, select")].some(field => field.value);
  if (!filled && !box.contains(document.activeElement)) location.reload();
}, 15000);
""")
SCRIPT_SOURCE = f"'sha256-{b64encode(hashlib.sha256(_REFRESH.encode()).digest()).decode()}'"


def _pieces(text: str, marks: Sequence[tuple[int, int]]) -> Iterator[tuple[str, str]]:
    """Pairs of plain text and the marked text after it."""
    done = 0
    for start, end in marks:
        yield text[done:start], text[start:end]
        done = end
    yield text[done:], ""


def _clock(second: int) -> str:
    hours, rest = divmod(second, 3600)
    return f"{hours}:{rest // 60:02}:{rest % 60:02}" if hours else f"{rest // 60}:{rest % 60:02}"


_templates = Environment(
    loader=PackageLoader("gateway.pages", "."), autoescape=True, undefined=StrictUndefined
)
_templates.filters.update(pieces=_pieces, clock=_clock, period=period)


async def search_box(searcher: Searcher, request: Request) -> Markup:
    """The form, with the answer to the query in the request, if there is one."""
    filled = [(name, value) for name, value in request.query_params.multi_items() if value.strip()]
    form = dict(filled)
    answer: dict[str, Any] | None = None
    problem = None
    # Another site only fills in the form: a search's duration would tell it what the notes hold.
    if "q" in form and request.headers.get("sec-fetch-site", "none") in ("none", "same-origin"):
        try:
            answer = await searcher.everything(read_strictly(Search, filled))
        except Failure as failure:
            problem = failure.message
    template = _templates.get_template("search_box.html")
    return Markup(template.render(form=form, answer=answer, problem=problem, script=_REFRESH))
