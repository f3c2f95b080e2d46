"""`graphiti-import search`."""

import json
from collections.abc import Iterator, Mapping
from typing import Annotated, Any

import typer

from importer.cli.output import show, warn
from importer.cli.reading import SourceName
from importer.cli.session import AsJson, Session
from importer.errors import ExitCode, GatewayError, UsageError
from importer.sources.files import normalise


def search(
    context: typer.Context,
    words: Annotated[list[str], typer.Argument(metavar="QUERY")],
    limit: Annotated[
        int, typer.Option(min=1, max=50, metavar="N", help="Results of each kind.")
    ] = 5,
    group: Annotated[str | None, typer.Option(metavar="ID", help="Default: group_id.")] = None,
    source: Annotated[SourceName | None, typer.Option()] = None,
    path: Annotated[str | None, typer.Option(metavar="PREFIX", help="The path begins so.")] = None,
    tag: Annotated[
        str | None, typer.Option("--tag", metavar="TAG", help="Or one below it.")
    ] = None,
    since: Annotated[str | None, typer.Option(metavar="DATE", help="As YYYY-MM-DD.")] = None,
    until: Annotated[str | None, typer.Option(metavar="DATE", help="That day included.")] = None,
    as_json: AsJson = False,
) -> None:
    """Show Graphiti's facts and the notes' own passages for a query."""
    from importer.client.search import search as ask

    session = Session.of(context)
    query = normalise(" ".join(words)).strip()
    if not query:
        raise UsageError("The query is empty.")
    scope: dict[str, Any] = {
        "q": query,
        "group_id": group or session.config.group_id,
        "limit": limit,
    }
    filters = {"source": source, "path": path, "tag": tag, "since": since, "until": until}
    report: dict[str, Any] = {"query": query, "facts": [], "passages": [], "warnings": []}
    with session.connect() as gateway:
        try:
            report |= ask(gateway, {**scope, **filters}).model_dump()
        except GatewayError as error:
            if error.failure.status == 400 and error.failure.message.startswith(tuple(filters)):
                raise UsageError(f"--{error.failure.message}") from None
            report["errors"] = dict.fromkeys(("facts", "passages"), str(error))
    show(report, as_json, _lines)
    for warning in report["warnings"]:
        warn(warning)
    for kind, problem in report["errors"].items():
        warn(f"no {kind}: {problem}")
    if "passages" in report["errors"]:
        raise typer.Exit(ExitCode.PERSON_NEEDED)


def _lines(report: Mapping[str, Any]) -> Iterator[str]:
    facts = report["facts"] or []
    if "facts" not in report["errors"]:
        yield "Facts" if facts else "No facts."
    for fact in facts if isinstance(facts, list) else [facts]:
        yield f"  - {_fact(fact)}"
    if "passages" not in report["errors"]:
        yield "Passages" if report["passages"] else "No passages."
    for passage in report["passages"]:
        yield f"  - {' > '.join(filter(None, (passage['relative_path'], passage['heading'])))}"
        yield from (f"    {line}" for line in (passage["snippet"], passage["url"]) if line)


def _fact(fact: Any) -> str:
    """The bundled service's facts have a known shape. Another service's are shown as they are."""
    if not isinstance(fact, dict) or not isinstance(fact.get("fact"), str):
        return json.dumps(fact, ensure_ascii=False)
    notes = fact["notes"] if isinstance(fact.get("notes"), list) else []
    names = [note.get("path") or note.get("name") for note in notes if isinstance(note, dict)]
    remarks = list(dict.fromkeys(str(name) for name in names if name))
    if fact.get("invalid_at"):
        remarks.append(f"no longer true since {fact['invalid_at']}")
    return " ".join(fact["fact"].split()) + (f" ({', '.join(remarks)})" if remarks else "")
