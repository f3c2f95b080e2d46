"""What the demo shows. Each step checks its claim, in Neo4j or in the provider's own log."""

from pathlib import PurePosixPath

from gateway.graph import demo as graph
from gateway.local.demo import edits, questions
from gateway.local.demo.stage import Stage, console, require
from gateway.local.health import gateway_health
from gateway.local.neo4j_server import KEEP_PLANS
from gateway.local.simulator import record
from gateway.local.simulator.behaviour import Behaviour, Fault
from gateway.settings import SetupError

LIMIT_CALLS = 12
SETTINGS = {"LIMIT_CALLS": str(LIMIT_CALLS), **KEEP_PLANS}
PROVIDER = Behaviour(window_seconds=1, script=(Fault.WINDOW_FULL,))
MOST_REQUESTS_AN_EPISODE = 2


def scan(stage: Stage) -> int:
    """Queue the vault's notes, and return how many episodes they make."""
    found = stage.report("scan")
    if not (episodes := stage.report("status")["estimate"]["episodes"]):
        raise SetupError(f"{stage.vault} holds no Markdown note that could be imported.")
    console.print(
        f"Files in the vault: {found['allowed']:,} to import, {found['excluded']:,} excluded."
    )
    return int(episodes)


def tour(stage: Stage, episodes: int) -> None:
    _heading("1. Import the vault")
    notes = _import(stage, episodes)
    _heading("2. Take a note back")
    if len(notes) > 1:
        _forget(stage, notes.pop(0))
    else:
        console.print("Left out: the next steps need the vault's only note.")
    _heading("3. Lose the graph, and get it back")
    _lose_and_restore(stage)
    _heading("4. Ask questions")
    _ask(stage, notes)
    _heading("5. Edit a note")
    edits.follow_edits(stage)
    stage.report("run")  # the status page shows the importer that reported last


def _import(stage: Stage, episodes: int) -> list[str]:
    """Returns the paths of the notes, first the one to take back."""
    require(gateway_health(stage.stack.gateway_url)["batches"], "extraction is not lean.")
    earlier = _requests(stage)
    stage.run_to_the_end(episodes)
    listed = stage.report("list")
    records = [entry for entry in listed if entry["state"] != "duplicate"]
    require(all(entry["state"] == "done" for entry in records), "not every note landed.")
    landed = _show_totals(stage)["episodes"]
    require(landed == sum(entry["parts"] for entry in records), "not every part landed once.")

    refused, *answered = calls = stage.stack.provider_calls()[earlier:]
    require(len(answered) <= MOST_REQUESTS_AN_EPISODE * landed, "it took too many requests.")
    console.print(
        f"Lean extraction took {_count(len(answered), 'request')} for "
        f"{_count(len(records), 'note')}: {len(answered) / len(records):.1f} a note."
    )
    busiest = record.most_in_a_window(calls, PROVIDER.window_seconds)
    require(busiest <= LIMIT_CALLS, f"the gateway sent {busiest} requests in one window.")
    require(refused.reset_at and answered[0].arrived >= refused.reset_at, "it ignored a 429.")
    console.print(
        "One more got a 429 on purpose. The gateway waited "
        f"{answered[0].arrived - refused.ended:.1f} s, and sent it again."
    )
    # A note with a copy goes last, since its text would come back with the copy.
    copied = {entry["content_hash"] for entry in listed if entry["state"] == "duplicate"}
    records.sort(key=lambda entry: (entry["content_hash"] in copied, entry["relative_path"]))
    return [entry["relative_path"] for entry in records]


def _forget(stage: Stage, path: str) -> None:
    def is_found(*filters: str) -> bool:
        answer = stage.report("search", *filters, "--", PurePosixPath(path).stem)
        return path in questions.cited(answer)

    episodes, requests = stage.in_neo4j(graph.episodes_of, path), _requests(stage)
    require(episodes and is_found("--path", path), "the note is not in the graph to begin with.")
    stage.command("forget", "--yes", "--", path)
    require(not stage.in_neo4j(graph.traces, path, episodes), "the note has left traces in Neo4j.")
    require(not (is_found() or is_found("--path", path)), "search still finds the note.")
    require(_requests(stage) == requests, "forgetting called the provider.")
    _show_totals(stage)
    console.print("The note is gone from the graph and from search. That took no request.")


def _lose_and_restore(stage: Stage) -> None:
    before, requests = stage.in_neo4j(graph.totals), _requests(stage)
    stage.in_neo4j(graph.empty)
    console.print("The demo has emptied Neo4j behind the importer's back.")
    said = stage.command("run", exit_code=1).stderr.splitlines()
    warnings = [line for line in said if "verify" in line]
    require(warnings, "the run did not notice the loss.")
    console.print(warnings[0])
    stage.command("verify", "--repair", exit_code=1)
    stage.run_to_the_end(before["episodes"])
    after = _show_totals(stage)
    require(all(after[kind] == before[kind] for kind in ("episodes", "passages")), "it differs.")
    stage.report("verify")
    spent = _count(_requests(stage) - requests, "request")
    console.print(f"All is back. The service keeps what it extracted, so that took {spent}.")


def _ask(stage: Stage, notes: list[str]) -> None:
    requests = _requests(stage)
    asked = questions.SAMPLE if stage.is_sample else questions.for_any_vault(stage, notes[0])
    for question in asked:
        questions.ask(stage, question, notes)
    require(_requests(stage) == requests, "asking called the provider.")
    console.print("\nNo question took a request.")


def _requests(stage: Stage) -> int:
    return len(stage.stack.provider_calls())


def _show_totals(stage: Stage) -> dict[str, int]:
    totals = stage.in_neo4j(graph.totals)
    console.print("In Neo4j: " + ", ".join(f"{what} {n:,}" for what, n in totals.items()))
    return totals


def _heading(text: str) -> None:
    console.print(f"\n{text}", style="bold")


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
