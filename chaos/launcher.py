"""Starts one of the product's programs for a chaos run: `python -m chaos.launcher gateway serve`.

It compresses time, and patches out the safeguards named in CHAOS_WITHOUT. The product has no switch
for either. Patches are made on imported objects, so one that has moved stops the start. One that is
still there but no longer used shows in `never_called`.
"""

import os
import runpy
import sys
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

SHORTEST_SLEEP_SECONDS = 0.3


def replace(owner: Any, original: Callable[..., Any], replacement: Callable[..., Any]) -> None:
    """`owner` is the class or module in which callers look `original` up."""
    notes = Path(os.environ["CHAOS_PATCHES"])
    name = f"{owner.__name__}.{original.__name__}"
    notes.mkdir(exist_ok=True)
    (notes / f"{name}.made").touch()
    note_call = cache((notes / f"{name}.called").touch)

    def patched(*arguments: object, **keywords: object) -> object:
        note_call()
        return replacement(*arguments, **keywords)

    setattr(owner, original.__name__, patched)


def never_called(notes: Path) -> list[str]:
    made = sorted(notes.glob("*.made"))
    return [note.stem for note in made if not note.with_suffix(".called").exists()]


def _speed_up_importer() -> None:
    """Its backoffs are minutes and hours. From `origin` on, they pass `speed` times as fast."""
    from importer.clock import Clock
    from importer.sources.watch import Watch

    origin, speed, skipped = map(float, os.environ["CHAOS_CLOCK"].split())
    sleep = Watch.sleep

    def now(_: object) -> float:
        return origin + (time.time() - origin) * speed + skipped

    def sleep_a_while(watch: Watch, seconds: float) -> None:
        # The waits that the gateway names are real seconds, and must not become a busy loop.
        sleep(watch, max(seconds, min(seconds, SHORTEST_SLEEP_SECONDS) * speed))

    replace(Clock, Clock.now, now)
    replace(Watch, Watch.sleep, sleep_a_while)


def _speed_up_gateway() -> None:
    """These timers do not shrink with the window, and would hardly ever fire in a run."""
    from gateway import app
    from gateway.calls import resend
    from gateway.episodes import removal
    from gateway.providers import key_probe

    app.HOUSEKEEPING_SECONDS /= 10
    resend.OUTAGE_RETRY_SECONDS /= 100
    removal.PURGE_RETRY_SECONDS /= 10
    key_probe.EVERY_SECONDS /= 300
    key_probe.WHILE_DOWN_EVERY_SECONDS /= 10


def _without_limiter() -> None:
    """The window always has room, and no pause or breaker stops a call."""
    from gateway.providers.limiter import Limiter
    from gateway.providers.provider import Provider

    replace(Limiter, Limiter.wait, lambda *_: 0)
    replace(Provider, Provider.refusal, lambda *_: None)


def _without_ledger() -> None:
    """The gateway neither remembers what it forwarded nor looks for it in Neo4j beforehand."""
    from gateway.episodes.ledger import Ledger, Proof

    result_among = Proof.result_among

    async def newest_landing(proof: Proof, episode: Any) -> Any:
        newest_first = reversed(await proof.look_alikes(episode))
        return next(filter(None, (result_among(proof, [n], episode) for n in newest_first)), None)

    replace(Ledger, Ledger.open, lambda *_: None)
    replace(Ledger, Ledger.blame, lambda *_: 1)
    replace(Proof, Proof.result_among, lambda *_: None)
    replace(Proof, Proof.result, newest_landing)


def _without_proof() -> None:
    """Graphiti's receipt is enough."""
    from gateway.episodes import results
    from gateway.episodes.results import EpisodeResult, receipt_in, result_of

    def trusting(answer: Any, proved: EpisodeResult | None, *rest: Any) -> EpisodeResult:
        if not proved and (receipt := receipt_in(answer)):
            proved = EpisodeResult(episode_uuid=receipt["episode_uuid"])
        return result_of(answer, proved, *rest)

    replace(results, result_of, trusting)


def _without_idempotence() -> None:
    """The bundled service stores whatever it is given, as a service of the user's own may."""
    from gateway.graphiti_service.episode import Episode

    async def nothing(*_: object) -> None:
        return None

    replace(Episode, Episode.stored_uuid, nothing)


def _without_finding() -> None:
    """The gateway sends a note's part again without looking whether it has landed."""
    from gateway.notes.finding import Finder

    own = Finder.own

    async def booked_ones(finder: Finder, note: Any, record: Any) -> list[Any]:
        return [e for e in await own(finder, note, record) if record and e.uuid in record.landed]

    async def nothing(*_: object) -> list[Any]:
        return []

    replace(Finder, Finder.own, booked_ones)
    replace(Finder, Finder.with_its_key, nothing)


def _without_cache() -> None:
    """The bundled service keeps no extraction."""
    from gateway.graphiti_service.extraction.cache import Cache

    replace(Cache, Cache.store_pieces, lambda *_: None)


def _without_purge() -> None:
    """A forgotten note's extraction stays in the cache."""
    from gateway.graphiti_service.extraction.cache import Cache

    replace(Cache, Cache.forget, lambda *_: 0)


# Each safeguard, the program that has it, and how it is taken out.
SAFEGUARDS: dict[str, tuple[str, Callable[[], None]]] = {
    "limiter": ("gateway", _without_limiter),
    "ledger": ("gateway", _without_ledger),
    "proof": ("gateway", _without_proof),
    "finding": ("gateway", _without_finding),
    "idempotence": ("graphiti", _without_idempotence),
    "cache": ("graphiti", _without_cache),
    "purge": ("graphiti", _without_purge),
}


def main() -> None:
    for name in os.environ["CHAOS_WITHOUT"].split():
        SAFEGUARDS[name][1]()
    del sys.argv[0]
    if sys.argv[0] == "importer":
        _speed_up_importer()
    elif sys.argv[1] == "serve":
        _speed_up_gateway()
    runpy.run_module(sys.argv[0], run_name="__main__")


if __name__ == "__main__":
    main()
