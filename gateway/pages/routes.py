"""The routes of the pages."""

from functools import partial

from starlette.routing import Route

from gateway.documents.library import Library
from gateway.pages.access import Sessions
from gateway.pages.addresses import PREFIX
from gateway.pages.asking import Asking
from gateway.pages.note import note_view
from gateway.pages.site import Site


def page_routes(sessions: Sessions, asking: Asking, library: Library) -> list[Route]:
    site = Site(sessions, asking.status.neo4j_answers)
    return [
        site.page("/", "search", asking.search),
        site.page(f"{PREFIX}entities", "entities", asking.entities),
        site.page(f"{PREFIX}entity/{{uuid}}", "entity", asking.entity),
        site.page(f"{PREFIX}note", "note", partial(note_view, library, asking.explorer)),
        site.page(f"{PREFIX}path", "path", asking.path),
        site.page(f"{PREFIX}changes", "changes", asking.changes),
        site.page(f"{PREFIX}review", "review", asking.review),
        site.page(f"{PREFIX}status", "status", asking.status.view),
        site.action(f"{PREFIX}ask", "search", asking.answering.ask),
        site.action(f"{PREFIX}correct", "review", asking.correct),
        site.action(f"{PREFIX}undo", "review", asking.undo),
        *site.access_routes(),
    ]
