"""Starts one of the product's programs for a chaos run: `python -m chaos.launcher gateway serve`.

The importer gets a fast clock, and the safeguards named in CHAOS_WITHOUT are patched out. The
product has no switch for either.
"""

import json
import os
import runpy
import sys
import time
from collections.abc import Callable
from pkgutil import resolve_name
from typing import Any

SHORTEST_SLEEP_SECONDS = 0.3


def _replace(name: str, replacement: object) -> Any:
    """Returns what was there, and so fails if the product no longer has that name."""
    owner, _, attribute = name.rpartition(".")
    original = getattr(resolve_name(owner), attribute)
    setattr(resolve_name(owner), attribute, replacement)
    return original


def speed_up_importer(origin: float, speed: float) -> None:
    """Its backoffs are minutes and hours. From `origin` on, they pass `speed` times as fast."""

    def sleep(_: object, seconds: float) -> None:
        # The waits that the gateway names are real seconds, and must not become a busy loop.
        time.sleep(max(seconds / speed, min(seconds, SHORTEST_SLEEP_SECONDS)))

    _replace("importer.clock.SystemClock.now", lambda _: origin + (time.time() - origin) * speed)
    _replace("importer.clock.SystemClock.sleep", sleep)


def _without_limiter() -> None:
    """The window always has room, and no pause or breaker stops a call."""
    _replace("gateway.providers.window.Window.take", lambda *_: 1)
    _replace("gateway.providers.window.Window.wait", lambda *_: 0)
    _replace("gateway.providers.provider.Provider.refusal", lambda *_: None)


def _without_ledger() -> None:
    """The gateway neither remembers what it forwarded nor looks for it in Neo4j beforehand."""

    async def newest(proof: Any, episode: object, *_: object) -> str | None:
        nodes = await proof.look_alikes(episode)
        return next(filter(None, (among(proof, [n], episode) for n in reversed(nodes))), None)

    _replace("gateway.episodes.ledger.Ledger.open", lambda *_: None)
    _replace("gateway.episodes.ledger.Ledger.blame", lambda *_: 1)
    among = _replace("gateway.episodes.proof.Proof.landing_among", lambda *_: None)
    _replace("gateway.episodes.proof.Proof.landing", newest)


def _without_proof() -> None:
    """Graphiti's word is enough."""
    receipts: list[str] = []

    async def ask(graphiti: object, method: str, path: str, *rest: object) -> object:
        reply = await really_ask(graphiti, method, path, *rest)
        if path == "/episodes" and reply.status < 300:
            receipts.append(json.loads(reply.body)["episode_uuid"])
        return reply

    async def landing(*arguments: object) -> str | None:
        receipt = receipts.pop() if receipts else None
        return await look_in_neo4j(*arguments) or receipt

    really_ask = _replace("gateway.episodes.graphiti.Graphiti.ask", ask)
    look_in_neo4j = _replace("gateway.episodes.proof.Proof.landing", landing)


def _without_idempotence() -> None:
    """The bundled service stores whatever it is given, as a service of the user's own may."""

    async def nothing(*_: object) -> None:
        return None

    _replace("gateway.graphiti_service.service.Service._already_stored", nothing)


def _without_preflight() -> None:
    """The importer posts a part again without asking whether it has landed."""
    _replace("importer.client.preflight.find_part", lambda *_: None)


# Each safeguard, the program that has it, and how it is taken out.
SAFEGUARDS: dict[str, tuple[str, Callable[[], None]]] = {
    "limiter": ("gateway", _without_limiter),
    "ledger": ("gateway", _without_ledger),
    "proof": ("gateway", _without_proof),
    "idempotence": ("graphiti", _without_idempotence),
    "preflight": ("importer", _without_preflight),
}


def main() -> None:
    for name in os.environ.get("CHAOS_WITHOUT", "").split():
        SAFEGUARDS[name][1]()
    if clock := os.environ.get("CHAOS_CLOCK"):
        speed_up_importer(*map(float, clock.split()))
    del sys.argv[0]
    runpy.run_module(sys.argv[0], run_name="__main__")


if __name__ == "__main__":
    main()
