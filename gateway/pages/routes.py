"""The routes of the pages."""

from collections.abc import Awaitable, Callable

from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from gateway.calls.counters import CallCounters
from gateway.episodes.counters import EpisodeCounters
from gateway.monitoring.metrics import Snapshot
from gateway.pages import status_page
from gateway.pages.search_box import search_box
from gateway.search.searcher import Searcher


def page_routes(
    searcher: Searcher,
    snapshot: Callable[[], Awaitable[Snapshot]],
    calls: CallCounters,
    episodes: EpisodeCounters,
    provider_hosts: str,
) -> list[Route]:
    async def page(request: Request) -> Response:
        box = await search_box(searcher, request)
        html = status_page.render(await snapshot(), calls, episodes, provider_hosts, box)
        return HTMLResponse(html, headers=status_page.HEADERS)

    return [Route("/", page, methods=["GET"])]
