"""The commands that ask the graph: `search`, `entity`, `path` and `changes`."""

from dataclasses import dataclass
from typing import Annotated, Any
from urllib.parse import quote

import typer

from importer.cli import answers
from importer.cli.output import show, warn
from importer.cli.reading import SourceName
from importer.cli.session import AsJson, Session
from importer.errors import ExitCode, GatewayError, ImporterError, UsageError
from importer.sources.files import normalise

_NAMES_OFFERED = 5

Json = dict[str, Any]
Group = Annotated[str | None, typer.Option(metavar="ID", help="Default: group_id.")]
Limit = Annotated[int, typer.Option(min=1, max=50, metavar="N", help="Results of each kind.")]
Offset = Annotated[int, typer.Option(min=0, metavar="N", help="Leave out the first N.")]
Source = Annotated[SourceName | None, typer.Option()]
AsOf = Annotated[
    str | None, typer.Option(metavar="DATE", help="Only the facts that held on that day.")
]


def search(
    context: typer.Context,
    words: Annotated[list[str], typer.Argument(metavar="QUERY")],
    limit: Limit = 5,
    offset: Offset = 0,
    group: Group = None,
    source: Source = None,
    path: Annotated[str | None, typer.Option(metavar="PREFIX", help="The path begins so.")] = None,
    tag: Annotated[
        str | None, typer.Option("--tag", metavar="TAG", help="Or one below it.")
    ] = None,
    since: Annotated[str | None, typer.Option(metavar="DATE", help="As YYYY-MM-DD.")] = None,
    until: Annotated[str | None, typer.Option(metavar="DATE", help="That day included.")] = None,
    as_of: AsOf = None,
    as_json: AsJson = False,
) -> None:
    """Show the facts and the notes' own passages for a query."""
    graph, query = _Graph(Session.of(context), group), _typed("query", *words)
    options = {"source": source, "path": path, "tag": tag, "since": since, "until": until}
    report: Json = {"query": query, "facts": [], "passages": [], "warnings": []}
    try:
        report |= graph.ask(
            "/search", q=query, as_of=as_of, limit=limit, offset=offset or None, **options
        )
    except GatewayError as error:
        report["errors"] = dict.fromkeys(("facts", "passages"), str(error))
    show(report, as_json, answers.search)
    for warning in report["warnings"]:
        warn(warning)
    for kind, problem in report["errors"].items():
        warn(f"no {kind}: {problem}")
    if "passages" in report["errors"]:
        raise typer.Exit(ExitCode.PERSON_NEEDED)


def entity(
    context: typer.Context,
    words: Annotated[
        list[str] | None,
        typer.Argument(metavar="[NAME]", help="Or a uuid. Default: list the most mentioned."),
    ] = None,
    limit: Limit = 20,
    offset: Offset = 0,
    group: Group = None,
    source: Source = None,
    as_of: AsOf = None,
    as_json: AsJson = False,
) -> None:
    """Show what is known of a person or thing, and the notes that mention it."""
    graph, page = _Graph(Session.of(context), group), {"limit": limit, "offset": offset}
    if not words:
        if source or as_of:
            raise UsageError("--source and --as-of need a NAME.")
        show(graph.ask("/entities", **page), as_json, answers.entities)
        return
    best, *others = graph.called(_typed("name", *words))
    route = f"/entities/{quote(best['uuid'], safe='')}"
    known = graph.ask(route, source=source, as_of=as_of, **page)
    show(known | {"other_matches": others}, as_json, answers.entity)


def path(
    context: typer.Context,
    start: Annotated[str, typer.Argument(metavar="FROM", help="A name or a uuid.")],
    end: Annotated[str, typer.Argument(metavar="TO")],
    limit: Limit = 3,
    offset: Offset = 0,
    group: Group = None,
    as_of: AsOf = None,
    as_json: AsJson = False,
) -> None:
    """Show the facts that lead from one person or thing to another."""
    graph = _Graph(Session.of(context), group)
    ends = {"from": _typed("name", start), "to": _typed("name", end)}
    for name in ends.values():
        graph.called(name)  # the 404 of /path would be taken for a wrong URL
    found = graph.ask("/path", as_of=as_of, limit=limit, offset=offset, **ends)
    show(found, as_json, answers.paths)


def changes(
    context: typer.Context,
    since: Annotated[
        str | None, typer.Option(metavar="DATE", help="As YYYY-MM-DD. Default: a week ago.")
    ] = None,
    limit: Limit = 20,
    offset: Offset = 0,
    group: Group = None,
    as_json: AsJson = False,
) -> None:
    """List the notes that were added or edited, and the facts that were learned or ended."""
    graph = _Graph(Session.of(context), group)
    show(graph.ask("/changes", since=since, limit=limit, offset=offset), as_json, answers.changes)


@dataclass(frozen=True)
class _Graph:
    session: Session
    group: str | None

    def ask(self, route: str, /, **parameters: str | int | None) -> Json:
        from importer.client.questions import ask

        parameters["group_id"] = self.group or self.session.config.group_id
        with self.session.connect() as gateway:
            try:
                return ask(gateway, route, parameters)
            except GatewayError as error:
                if error.failure.status != 400:
                    raise
                raise UsageError(_as_typed(error.failure.message, parameters)) from None

    def called(self, name: str) -> list[Json]:
        """The best match first."""
        if found := self.ask("/entities", q=name, limit=_NAMES_OFFERED)["entities"]:
            return list(found)
        raise ImporterError(f"No entity is called {name!r}. `search` may find a note about it.")


def _as_typed(refusal: str, parameters: Json) -> str:
    """The gateway names a parameter, where the user typed an option or the words."""
    name, _, fault = refusal.partition(": ")
    if name == "q":
        return f"The words: {fault}"
    return f"--{name.replace('_', '-')}: {fault}" if name in parameters else refusal


def _typed(what: str, *words: str) -> str:
    if text := normalise(" ".join(words)).strip():
        return text
    raise UsageError(f"The {what} is empty.")
