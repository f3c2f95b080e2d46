"""One seed: start the stack, import through the faults, and hand what happened to the checker."""

import json
import math
import time
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from random import Random

from chaos import checker
from chaos.checker import limits, purchases
from chaos.checker.evidence import Evidence
from chaos.database import Database
from chaos.faults import FAULTS, questions
from chaos.launcher import never_called
from chaos.library import Library
from chaos.modes import mode_of
from chaos.owner import Owner
from chaos.rig import Breakdown, Rig
from chaos.stories import STORIES
from simulator.stack import FIRST

MAX_ATTEMPTS = 3
MOST_POSTS_PER_RECORD = 10
# Longer than the importer ever lets a note wait.
SKIPPED_SECONDS = 15 * 86_400
_QUIET_SECONDS = 2
_FAULTS_WITH_AN_EDIT = 0.3


@dataclass
class Result:
    violations: dict[str, list[str]]
    figures: Counter[str] = field(default_factory=Counter)


def run_seed(
    seed: int,
    size: int,
    faults: Sequence[str],
    without: Collection[str],
    folder: Path,
    database: Database,
) -> Result:
    mode = mode_of(seed)
    library = Library(folder / "library", Random(f"library {seed}"))
    owner = Owner(library, size, STORIES if mode.has_stories else (), Random(f"owner {seed}"))
    config = library.write_config(mode.on_change, MAX_ATTEMPTS)
    database.clear()
    rig = Rig(folder, database, mode, owner, config, Random(f"faults {seed}"), without)
    breakdown = []
    with rig.running():
        rig.change_providers(poison=library.poison)
        rig.processes.start(rig.importer("run", "--every", "10m", *["--wait"] * mode.waits))
        try:
            _inflict(rig, faults, size)
            _finish(rig, library)
        except Breakdown as problem:
            breakdown.append(str(problem))
            rig.processes.kill("importer")
        database.wait_until_ready()
        evidence = _gather(rig, library)

    _keep_for_a_reader(evidence, folder)
    violations = checker.violations(evidence) | {
        "breakdown": breakdown + _tracebacks(folder / "logs"),
        "unproven": list(_unproven(evidence, folder)),
    }
    found = {check: lines for check, lines in violations.items() if lines}
    return Result(found, _figures(evidence) + rig.struck + owner.done)


def _inflict(rig: Rig, faults: Sequence[str], size: int) -> None:
    """In random order, spread over the import. With no gap, one meets the last one's aftermath."""
    owner = rig.owner

    def meanwhile() -> None:
        owner.act()
        owner.keep_importer_busy(notes=5 if rig.mode.is_lean else 2)  # enough for two packs

    rig.meanwhile = meanwhile
    for name in rig.random.sample(faults, len(faults)):
        rig.wait_for_landings(rig.random.randint(0, math.ceil(size / len(faults))))
        with (rig.folder / "faults.log").open("a") as log:
            print(f"{time.time():.3f} {name}", file=log)
        if rig.random.random() < _FAULTS_WITH_AN_EDIT:
            owner.continue_a_story()
        FAULTS[name](rig)
        rig.struck["faults struck on plan"] += 1
        questions.ask(rig)

    def afterwards() -> None:
        owner.act()
        owner.continue_a_story()

    rig.meanwhile = afterwards
    most_posts = owner.posts + MOST_POSTS_PER_RECORD * (size + len(STORIES))
    _wait_while_it_posts(rig, "another post", lambda: not owner.awaits_posts, most_posts)


def _finish(rig: Rig, library: Library) -> None:
    """Nobody calls `retry` or `resume`: the stack must recover by itself.

    All else must finish while one note gets a plain 400. Then the provider relents, and weeks later
    one last `run --wait` has to bring that note in too.
    """
    rig.owner.act(on_everything=True)
    records = [item.record for item in library.items if item.record.in_scope]
    others = [record.path for record in records if record.refused_with != "plain_400"]
    most_posts = rig.owner.posts + MOST_POSTS_PER_RECORD * len(records)

    def others_are_finished() -> bool:
        if rig.posts_since(time.time() - _QUIET_SECONDS):
            return False  # which saves starting `list`
        states = rig.states()
        return all(states.get(path) in ("done", "failed_permanent") for path in others)

    _wait_while_it_posts(rig, "the other notes to finish", others_are_finished, most_posts)
    rig.stop_importer()
    rig.change_providers(poison={t: f for t, f in library.poison.items() if f != "plain_400"})
    rig.skipped_seconds = SKIPPED_SECONDS
    rig.processes.start(rig.importer("run", "--wait"))
    ended = rig.processes.ended
    _wait_while_it_posts(rig, "the last run to end", lambda: "importer" in ended(), most_posts)
    # 1 says that a person is needed, which is true of the note that moderation refuses.
    if (code := ended()["importer"]) not in (0, 1):
        raise Breakdown(f"the importer's last run ended with exit code {code}")


def _wait_while_it_posts(rig: Rig, what: str, has_come: Callable[[], bool], most: int) -> None:
    while not has_come():
        rig.wait_until(what, lambda posts=rig.owner.posts: rig.owner.posts > posts or has_come())
        if rig.owner.posts > most:
            raise Breakdown("the importer posts without end")


def _gather(rig: Rig, library: Library) -> Evidence:
    rig.command("status", "--json")
    rig.fetch_pages("last-pages.txt")  # earlier ones may show what has since been removed
    return Evidence(
        folders=[rig.folder, rig.database.folder],
        keys=rig.keys,
        on_change=rig.mode.on_change,
        is_lean=rig.mode.is_lean,
        records=[item.record for item in library.items],
        limits=rig.limits,
        states=rig.states(),
        verify=rig.command("verify", "--json"),
        final=rig.database.snapshot(time.time(), rig.folder),
        calls=rig.calls(),
        from_importer=rig.from_importer.exchanges,
        to_graphiti=rig.to_graphiti.exchanges,
        from_graphiti=rig.from_graphiti.exchanges,
        earlier=rig.snapshots,
        losses=rig.losses,
        kills=dict(rig.kills),
        unwritable=rig.unwritable,
        revoked=dict(rig.revoked),
    )


def _tracebacks(logs: Path) -> list[str]:
    ours = [logs / f"{name}.log" for name in ("importer", "commands", "gateway", "graphiti")]
    return [
        f"a traceback in {log.name}" for log in ours if b"traceback" in log.read_bytes().lower()
    ]


def _unproven(evidence: Evidence, folder: Path) -> Iterator[str]:
    """What would let a check pass without having been put to the test."""
    full = {call.provider for call, count, most in limits.window_counts(evidence) if count >= most}
    if FIRST not in full:
        yield "the window was never full, so it held no call back"
    for record in evidence.records:
        own = (call.fault for call in evidence.chat_calls if record.is_in(call.prompt))
        if record.refused_with and record.refused_with not in own:
            yield f"{record.path} never got its {record.refused_with}"
    if any(batch.is_batch for batch in evidence.batches) and not _extractions(evidence):
        yield "no request could be read as an extraction"
    for name in never_called(folder / "patches"):
        yield f"{name} was replaced, but never called"


def _extractions(evidence: Evidence) -> int:
    return sum(bool(purchases.notes_in(call)) for call in evidence.chat_calls)


def _keep_for_a_reader(evidence: Evidence, folder: Path) -> None:
    """What is not in a log already."""
    kept = {
        "records": [asdict(record) for record in evidence.records],
        "snapshots": [asdict(snapshot) for snapshot in evidence.snapshots],
        "kills": evidence.kills,
    }
    (folder / "evidence.json").write_text(json.dumps(kept, indent=1, default=sorted))


def _figures(evidence: Evidence) -> Counter[str]:
    in_scope = [record for record in evidence.records if record.in_scope]
    full = [call for call, count, most in limits.window_counts(evidence) if count >= most]
    figures = Counter(
        {
            "records in scope": len(in_scope),
            "records done": sum(evidence.states.get(r.path) == "done" for r in in_scope),
            "records refused by moderation": sum(r.may_fail_for_good for r in in_scope),
            "records forgotten": len({forget.path for forget in evidence.forgets}),
            "records that were local": sum(record.is_local for record in evidence.records),
            "records edited": sum(len(record.versions) > 1 for record in evidence.records),
            "facts of stories": sum(len(record.facts) for record in evidence.records),
            "episodes in Neo4j": len(evidence.final.episodes),
            "episodes posted": len(evidence.forwards),
            "batches of several episodes": sum(batch.is_batch for batch in evidence.batches),
            "chat calls": len(evidence.chat_calls),
            "chat calls for lean extraction": _extractions(evidence),
            "chat calls with a fault": sum(bool(call.fault) for call in evidence.chat_calls),
            "calls that filled the window": len(full),
            "pauses": len(list(limits.pauses(evidence))),
            "graphs emptied": len(evidence.losses),
        }
    )
    figures.update(f"chat calls at {call.provider}" for call in evidence.chat_calls)
    figures.update(f"verdict {post.error['class']}" for post in evidence.posts if post.error)
    requests = purchases.repeated_requests(evidence)
    figures.update(f"bought again, as {excuse}" for *_, excuse in requests if excuse)
    extractions = purchases.repeated_extractions(evidence)
    figures.update(f"extracted again, as {excuse}" for _, (*_, excuse) in extractions if excuse)
    return figures
