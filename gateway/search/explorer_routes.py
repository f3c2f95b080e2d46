"""The routes for entities, paths and changes."""

from starlette.routing import Route

from gateway.search.explorer import Explorer
from gateway.search.questions import (
    ChangesQuestion,
    EntitiesQuestion,
    EntityQuestion,
    PathQuestion,
)
from gateway.search.routes import question_route


def explorer_routes(explorer: Explorer) -> list[Route]:
    return [
        question_route("/entities", EntitiesQuestion, explorer.entities),
        question_route("/entities/{uuid}", EntityQuestion, explorer.entity),
        question_route("/path", PathQuestion, explorer.path),
        question_route("/changes", ChangesQuestion, explorer.changes),
    ]
