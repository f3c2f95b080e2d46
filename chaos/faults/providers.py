"""Faults of the simulated providers. In a pool they strike the first, unless they say otherwise."""

import shutil
import time

from chaos.checker.evidence import Span
from chaos.modes import POOL, Provider
from chaos.rig import Rig
from simulator.behaviour import Fault
from simulator.stack import FIRST

# The gateway sends a call again after most faults. These many in a row reach its caller.
_BURSTS = {
    **dict.fromkeys((Fault.EMPTY, Fault.CUT_OFF, Fault.OFF_SCHEMA, Fault.PROSE), 2),
    **dict.fromkeys((Fault.BAD_GATEWAY, Fault.WINDOW_FULL, Fault.UPSTREAM_LIMITED), 3),
}


def scripted(rig: Rig, fault: Fault) -> None:
    since, count = time.time(), _BURSTS.get(fault, 1)
    rig.stack.change_provider(script=[fault] * count)
    rig.wait_for_calls(count, since, fault)


def long_402(rig: Rig) -> None:
    """No credit through four pauses, each twice as long as the one before."""
    since = time.time()
    rig.stack.change_provider(outage=Fault.NO_CREDIT)
    rig.wait_for_calls(4, since, Fault.NO_CREDIT)
    rig.wait_for_health(FIRST if rig.mode.pool else None, blocked_by="quota_exhausted")
    rig.fetch_pages()
    rig.stack.change_provider(outage=None)


def bad_key(rig: Rig) -> None:
    """A key is revoked, and its provider quotes it in each refusal. A restart corrects it."""
    number = rig.random.randrange(len(rig.mode.providers))
    name = rig.mode.providers[number].name
    rig.revoked[name].append(span := Span(time.time()))
    rig.stack.change_provider(name, key=rig.new_key())

    def is_refused() -> bool:
        return any(c.provider == name and c.status == 401 and c.ended in span for c in rig.calls())

    rig.wait_until("the key to be refused", is_refused)
    if rig.mode.pool:
        rig.wait_for_health(name, usable=False, authenticated=False)
    else:
        rig.wait_for_health(ready=False, provider_authenticated=False)
    rig.fetch_pages()
    rig.kill("gateway")
    # The next gateway would overwrite what this one has left in its write-ahead log.
    shutil.copytree(rig.folder / "state", rig.folder / f"copies/state-{len(rig.keys)}")
    variable = f"PROVIDER_API_KEY_{number}" if number else "PROVIDER_API_KEY"
    rig.start("gateway", **{variable: rig.keys[-1]})
    time.sleep(0.2)  # for the last call of the old gateway to arrive
    span.until = time.time()


def failover(rig: Rig) -> None:
    """The first provider fails for a while, and then the second too. The import goes on."""
    first, second, third = POOL
    rig.stack.change_provider(first.name, outage=Fault.NO_CREDIT)
    _wait_until_served_by(rig, second)
    rig.stack.change_provider(second.name, outage=Fault.DAY_SPENT)
    _wait_until_served_by(rig, third)
    rig.kill("gateway")
    rig.start("gateway")
    _wait_until_served_by(rig, third)
    rig.fetch_pages()
    rig.change_providers(outage=None)


def _wait_until_served_by(rig: Rig, provider: Provider) -> None:
    """Until its window has been full, and an episode has landed."""
    since = time.time()

    def was_full() -> bool:
        own = (call for call in rig.calls() if call.is_chat and call.provider == provider.name)
        times = [call.arrived for call in own if call.arrived > since]
        pairs = zip(times, times[provider.calls - 1 :], strict=False)
        return any(last - first < provider.seconds for first, last in pairs)

    rig.wait_until(f"the window of {provider.name} to fill", was_full)
    rig.wait_for_landings(1)
