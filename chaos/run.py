"""One seed: start the stack, import through the faults, and hand what happened to the checker."""

import json
import subprocess
import time
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from random import Random

from chaos import checker
from chaos.checker import limits
from chaos.checker.evidence import Evidence, read_neo4j
from chaos.database import Database
from chaos.faults import FAULTS
from chaos.library import Library
from chaos.owner import Owner
from chaos.rig import Breakdown, Rig

MAX_ATTEMPTS = 3
MOST_POSTS_PER_RECORD = 10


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
    """Any eight seeds in a row cover all combinations of the three ways to run."""
    reconciles, packs, waits = (bool(seed & bit) for bit in (1, 2, 4))
    library = Library(folder / "library", Random(f"library {seed}"))
    owner = Owner(library, size, Random(f"owner {seed}"))
    config = str(library.write_config("reconcile" if reconciles else "keep", MAX_ATTEMPTS))
    database.clear()
    rig = Rig(folder, database, Random(f"faults {seed}"), without, pack_size=6 if packs else 1)
    rig.from_importer.on_request = owner.hears_of
    breakdown = []
    with rig.running():
        rig.stack.change_provider(poison=library.poison)
        timer = ["--every", "10m", *(["--wait"] if waits else [])]
        rig.processes.start(rig.importer("--config", config, "run", *timer))
        try:
            _inflict(rig, owner, faults, size)
            _finish(rig, owner, config, size)
        except Breakdown as problem:
            breakdown.append(str(problem))
            rig.processes.kill("importer")
        database.wait_until_ready()
        states = _importer_states(rig, config)
        rig.fetch_pages()
        episodes, documents = read_neo4j(database.uri)

    evidence = Evidence(
        folders=[folder, database.folder],
        keys=rig.keys,
        reconciles=reconciles,
        records=[item.record for item in library.items],
        limits=rig.limits,
        calls=rig.calls(),
        from_importer=rig.from_importer.exchanges,
        to_graphiti=rig.to_graphiti.exchanges,
        states=states,
        episodes=episodes,
        documents=documents,
        gateway_kills=rig.gateway_kills,
        unwritable=rig.unwritable,
    )
    _keep_for_a_reader(evidence, folder)
    violations = checker.violations(evidence)
    if problems := breakdown + _tracebacks(folder / "logs"):
        violations["breakdown"] = problems
    figures = _figures(evidence) + rig.struck + owner.done
    if not figures["calls that filled the window"]:
        violations["unproven"] = ["the window was never full, so it held no call back"]
    return Result(violations, figures)


def _inflict(rig: Rig, owner: Owner, faults: Sequence[str], size: int) -> None:
    """In random order, spread over the import. With no gap, one meets the last one's aftermath."""

    def meanwhile() -> None:
        owner.act()
        owner.keep_importer_busy()

    rig.meanwhile = meanwhile
    for name in rig.random.sample(faults, len(faults)):
        for _ in range(rig.random.randint(0, size // len(faults))):
            rig.wait_for_a_landing()
        with (rig.folder / "faults.log").open("a") as log:
            print(f"{time.time():.3f} {name}", file=log)
        FAULTS[name](rig)
        rig.struck["faults struck on plan"] += 1
    rig.meanwhile = owner.act
    while owner.awaits_posts:
        rig.wait_until("another post", lambda posts=owner.posts: owner.posts > posts)


def _finish(rig: Rig, owner: Owner, config: str, size: int) -> None:
    """One last `run --wait`. Nobody calls `retry` or `resume`: the stack must recover by itself."""
    owner.act(on_everything=True)
    rig.let_end("importer")
    rig.processes.stop("importer")
    rig.processes.start(rig.importer("--config", config, "run", "--wait"))
    most_posts = owner.posts + MOST_POSTS_PER_RECORD * size
    while "importer" not in rig.processes.ended():
        rig.wait_until(
            "the importer to go on or end",
            lambda posts=owner.posts: owner.posts > posts or "importer" in rig.processes.ended(),
        )
        if owner.posts > most_posts:
            raise Breakdown("the importer posts without end")
    # 1 says that a person is needed, which is true of the note that is always refused.
    if (code := rig.processes.ended()["importer"]) not in (0, 1):
        raise Breakdown(f"the importer's last run ended with exit code {code}")


def _importer_states(rig: Rig, config: str) -> dict[str, str]:
    def output_of(command: str) -> str:
        program = rig.importer("--config", config, command, "--json")
        with (file := rig.folder / f"logs/{command}.log").open("w") as log:
            subprocess.run(program.command, cwd=rig.folder, env=program.environment, stdout=log)
        return file.read_text("utf-8")

    output_of("status")
    rows = json.loads(output_of("list"))
    return {row["relative_path"]: row["state"] for row in rows if row["state"] != "superseded"}


def _tracebacks(logs: Path) -> list[str]:
    ours = [logs / f"{name}.log" for name in ("importer", "gateway", "graphiti")]
    return [
        f"a traceback in {log.name}" for log in ours if b"traceback" in log.read_bytes().lower()
    ]


def _keep_for_a_reader(evidence: Evidence, folder: Path) -> None:
    """What is not in a log already."""
    kept = {
        "records": [asdict(record) for record in evidence.records],
        "episodes": [asdict(episode) for episode in evidence.episodes],
        "gateway_kills": evidence.gateway_kills,
    }
    (folder / "evidence.json").write_text(json.dumps(kept, indent=1))


def _figures(evidence: Evidence) -> Counter[str]:
    in_scope = [record for record in evidence.records if record.in_scope]
    full = [call for call, count, most in limits.window_counts(evidence) if count >= most]
    figures = Counter(
        {
            "records in scope": len(in_scope),
            "records done": sum(evidence.states.get(r.path) == "done" for r in in_scope),
            "records always refused": sum(record.always_refused for record in in_scope),
            "episodes in Neo4j": len(evidence.episodes),
            "posts": len(evidence.posts),
            "chat calls": len(evidence.chat_calls),
            "chat calls with a fault": sum(bool(call.fault) for call in evidence.chat_calls),
            "calls that filled the window": len(full),
            "pauses": len(list(limits.pauses(evidence))),
        }
    )
    figures.update(f"verdict {post.error['class']}" for post in evidence.posts if post.error)
    excuses = (excuse for *_, excuse in limits.repeat_purchases(evidence) if excuse)
    figures.update(f"bought again, as {excuse}" for excuse in excuses)
    return figures
