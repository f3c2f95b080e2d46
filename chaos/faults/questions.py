"""Somebody asks during the import. The checker follows the markers through these requests too."""

import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import PurePosixPath
from threading import Event

import httpx

from chaos.faults import taking_back
from chaos.rig import PATIENCE_SECONDS, Breakdown, Rig

_SECONDS_BETWEEN = 0.2


def ask(rig: Rig) -> bool:
    """For a note by its name, half of the time one that must not be sent. True if it is answered.

    The question holds no marker, and the time makes it unlike any other.
    """
    records = [item.record for item in rig.owner.library.items]
    record = rig.random.choice(rig.random.choice([records, [r for r in records if r.opt_out]]))
    body = {"q": f"{PurePosixPath(record.path).stem}, der Text um {time.time_ns()}?"}
    url = f"{rig.stack.gateway_url}/ask"
    try:
        reply = httpx.post(url, json=body, timeout=PATIENCE_SECONDS, verify=False, trust_env=False)
    except httpx.ConnectError:  # the gateway is still starting
        return False
    except httpx.TransportError as error:
        raise Breakdown(f"a question got no reply: {error!r}") from None
    if reply.status_code not in (200, 503):
        raise Breakdown(f"a question got a {reply.status_code}")
    is_answered = reply.is_success and reply.json()["requests"] and not reply.json()["reason"]
    rig.struck["questions answered" if is_answered else "questions not answered"] += 1
    return bool(is_answered)


def while_forgetting(rig: Rig) -> None:
    """One question follows another while a note is taken back, until one has been answered."""
    is_answered, is_over = Event(), Event()

    def keep_asking() -> None:
        while not is_over.wait(_SECONDS_BETWEEN):
            if ask(rig):
                is_answered.set()

    taking_back.a_landed_note(rig)
    with ThreadPoolExecutor(1) as pool:
        asking = pool.submit(keep_asking)
        try:
            taking_back.forget(rig)
            rig.wait_until("an answer", lambda: is_answered.is_set() or asking.done())
        finally:
            is_over.set()
    asking.result()
