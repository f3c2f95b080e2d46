"""The commands that ask the graph: `search`, `ask`, `entity`, `path`, `changes` and `review`."""

from collections.abc import Callable
from typing import Annotated, Any, Literal
from urllib.parse import quote

import typer

from importer.cli.output import show, warn
from importer.cli.session import AsJson, Context
from importer.errors import ExitCode, GatewayError, ImporterError, UsageError
from importer.sources.files import normalise
from shared import answers, sources

_NAMES_OFFERED = 5
_PASSED_ON = ("limit", "offset", "source", "path", "tag", "since", "until", "task", "as_of")

Json = dict[str, Any]
Group = Annotated[str | None, typer.Option(metavar="ID", help="Default: group_id.")]
Limit = Annotated[int, typer.Option(min=1, max=50, metavar="N", help="Results of each kind.")]
Offset = Annotated[int, typer.Option(min=0, metavar="N", help="Leave out the first N.")]
Source = Annotated[sources.Source | None, typer.Option()]
Path = Annotated[str | None, typer.Option(metavar="PREFIX", help="The path begins so.")]
Tag = Annotated[str | None, typer.Option("--tag", metavar="TAG", help="Or one below it.")]
Since = Annotated[str | None, typer.Option(metavar="DATE", help="As YYYY-MM-DD.")]
Until = Annotated[str | None, typer.Option(metavar="DATE", help="That day included.")]
Task = Annotated[Literal["open", "done"] | None, typer.Option(help="Only such tasks.")]
Properties = Annotated[
    list[str] | None, typer.Option("--property", metavar="KEY:VALUE", help="Can be repeated.")
]
AsOf = Annotated[
    str | None, typer.Option(metavar="DATE", help="Only the facts that held on that day.")
]


def search(
    context: Context,
    words: Annotated[
        list[str] | None,
        typer.Argument(metavar="[QUERY]", help="Default: list what passes the filters."),
    ] = None,
    limit: Limit = 5,
    offset: Offset = 0,
    group: Group = None,
    source: Source = None,
    path: Path = None,
    tag: Tag = None,
    since: Since = None,
    until: Until = None,
    task: Task = None,
    properties: Properties = None,
    as_of: AsOf = None,
    as_json: AsJson = False,
) -> None:
    """Show the facts and the notes' own passages for a query."""
    query = normalise(" ".join(words or ())).strip()
    if not any((query, source, path, tag, since, until, task, properties)):
        raise UsageError("The query is empty. Give some words, or a filter to list by.")
    report: Json = {"query": query, "facts": [], "passages": [], "warnings": []}
    try:
        report |= _ask(context, "/search", q=query, offset=offset or None)
    except GatewayError as error:
        report["errors"] = dict.fromkeys(("facts", "passages"), str(error))
    _show_with_warnings(report, as_json, answers.search_lines)
    if "passages" in report["errors"]:
        raise typer.Exit(ExitCode.PERSON_NEEDED)


def ask(
    context: Context,
    words: Annotated[list[str], typer.Argument(metavar="QUESTION")],
    group: Group = None,
    source: Source = None,
    path: Path = None,
    tag: Tag = None,
    since: Since = None,
    until: Until = None,
    task: Task = None,
    properties: Properties = None,
    as_of: AsOf = None,
    as_json: AsJson = False,
) -> None:
    """Have the model answer from the notes, with its sources. It costs one request."""
    found = _ask(context, "/ask", q=_typed("question", *words))
    _show_with_warnings(found, as_json, answers.answer_lines)
    if found["answer"] is None:
        raise typer.Exit(ExitCode.PERSON_NEEDED)


def entity(
    context: Context,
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
    if words:
        best, *others = _called(context, _typed("name", *words))
        known = _ask(context, f"/entities/{quote(best['uuid'], safe='')}")
        show(known | {"other_matches": others}, as_json, answers.entity_lines)
    elif source or as_of:
        raise UsageError("--source and --as-of need a NAME.")
    else:
        show(_ask(context, "/entities"), as_json, answers.entities_lines)


def path(
    context: Context,
    start: Annotated[str, typer.Argument(metavar="FROM", help="A name or a uuid.")],
    end: Annotated[str, typer.Argument(metavar="TO")],
    limit: Limit = 3,
    offset: Offset = 0,
    group: Group = None,
    as_of: AsOf = None,
    as_json: AsJson = False,
) -> None:
    """Show the facts that lead from one person or thing to another."""
    ends = {"from": _typed("name", start), "to": _typed("name", end)}
    for name in ends.values():
        _called(context, name)  # the 404 of /path would be taken for a wrong URL
    show(_ask(context, "/path", **ends), as_json, answers.path_lines)


def changes(
    context: Context,
    since: Annotated[
        str | None, typer.Option(metavar="DATE", help="As YYYY-MM-DD. Default: a week ago.")
    ] = None,
    limit: Limit = 20,
    offset: Offset = 0,
    group: Group = None,
    as_json: AsJson = False,
) -> None:
    """List the notes that were added or edited, and the facts that were learned or ended."""
    show(_ask(context, "/changes"), as_json, answers.changes_lines)


def review(
    context: Context,
    limit: Limit = 20,
    offset: Offset = 0,
    group: Group = None,
    as_json: AsJson = False,
) -> None:
    """List the sentences that a later note has outdated, open conflicts, and likely duplicates."""
    show(_ask(context, "/review"), as_json, answers.review_lines)


def _ask(context: Context, route: str, /, **more: str | int | None) -> Json:
    """The command's options are the route's parameters, under the same names."""
    options = {name: context.params.get(name) for name in _PASSED_ON}
    options["property"] = context.params.get("properties") or None
    return _request(context, route, options | more)


def _called(context: Context, name: str) -> list[Json]:
    """The entities that have this name, the best match first."""
    if found := _request(context, "/entities", {"q": name, "limit": _NAMES_OFFERED})["entities"]:
        return list(found)
    raise ImporterError(f"No entity is called {name!r}. `search` may find a note about it.")


def _request(context: Context, route: str, parameters: Json) -> Json:
    session = context.obj
    parameters["group_id"] = context.params["group"] or session.config.group_id
    with session.connect() as gateway:
        try:
            return gateway.ask(route, parameters)
        except GatewayError as error:
            if error.failure.status not in (400, 422):
                raise
            raise UsageError(_as_typed(error.failure.message, parameters)) from None


def _show_with_warnings(found: Json, as_json: bool, lines: Callable[[Json], answers.Lines]) -> None:
    show(found, as_json, lines)
    for line in answers.warning_lines(found):
        warn(line)


def _as_typed(refusal: str, parameters: Json) -> str:
    """The gateway names a parameter, where the user typed an option or the words."""
    place, _, fault = refusal.partition(": ")
    name = place.partition(".")[0]  # after the dot is the position in a repeated one
    if name == "q":
        return f"The words: {fault}"
    return f"--{name.replace('_', '-')}: {fault}" if name in parameters else refusal


def _typed(what: str, *words: str) -> str:
    if text := normalise(" ".join(words)).strip():
        return text
    raise UsageError(f"The {what} is empty.")
