"""What a proxy costs: the time it adds to a call, and its memory over many calls."""

import json
import statistics
import subprocess
import time
from itertools import count
from pathlib import Path

import httpx

from benchmarks import litellm_proxy
from benchmarks.results import Target, print_table
from gateway.local.simulated_model import MODEL
from simulator.behaviour import Behaviour
from simulator.stack import SimulatedStack

CALL_BYTES = 20_000
WARM_UP_CALLS = 50
TIMED_CALLS = 300
MEMORY_CALLS = 10_000
MEMORY_SAMPLES = 10
MAX_GROWTH_MEGABYTES = 2
# The limiters do all their work, but never make a call wait.
_NO_LIMIT = 100_000
_SCHEMA = {"type": "object", "properties": {"answer": {"type": "string"}}, "required": ["answer"]}


class Caller:
    """Sends one call at a time over connections that stay open. No two calls are the same."""

    def __init__(self, client: httpx.Client) -> None:
        self._client = client
        self._numbers = count()

    def milliseconds(self, base_url: str) -> float:
        text = f"Call {next(self._numbers)}. {'The river flows north. ' * 1000}"[:CALL_BYTES]
        form = {"type": "json_schema", "json_schema": {"name": "Answer", "schema": _SCHEMA}}
        messages = [{"role": "user", "content": text}]
        body = json.dumps({"model": MODEL, "messages": messages, "response_format": form})
        started = time.perf_counter()
        self._client.post(f"{base_url}/chat/completions", content=body).raise_for_status()
        return (time.perf_counter() - started) * 1000


def megabytes(pid: int) -> float:
    kibibytes = subprocess.check_output(["ps", "-o", "rss=", "-p", str(pid)])
    return int(kibibytes) * 1024 / 1e6


def run(folder: Path) -> list[Target]:
    provider = Behaviour(window_calls=_NO_LIMIT, window_seconds=1)
    stack = SimulatedStack(folder, provider, {"LIMIT_CALLS": str(_NO_LIMIT)})
    del stack.programs["graphiti"]
    urls = {"provider": stack.provider_url, "gateway": f"{stack.gateway_url}/v1"}
    if litellm_proxy.is_installed():
        urls["litellm"] = litellm_proxy.add_to(stack, calls=_NO_LIMIT, window_seconds=1)
    headers = {"authorization": f"Bearer {provider.key}", "content-type": "application/json"}
    with stack.running(), httpx.Client(headers=headers, timeout=60, trust_env=False) as client:
        caller = Caller(client)
        return [_latency(stack, caller, urls), _memory(stack, caller, urls["gateway"])]


def _latency(stack: SimulatedStack, caller: Caller, urls: dict[str, str]) -> Target:
    times: dict[str, list[float]] = {name: [] for name in urls}
    for _ in range(WARM_UP_CALLS + TIMED_CALLS):
        for name, url in urls.items():  # in turn, so that all meet the same load
            times[name].append(caller.milliseconds(url))
            time.sleep(0.02)  # what a proxy does after its reply is not charged to the next one
    medians = {name: statistics.median(taken[WARM_UP_CALLS:]) for name, taken in times.items()}
    added = {name: median - medians["provider"] for name, median in medians.items()}
    print(f"{TIMED_CALLS} calls of {CALL_BYTES // 1000} KB each to the simulated provider:\n")
    print_table(
        ["Sent to", "Median", "95th percentile", "Added to the median", "Resident memory"],
        (
            [
                name,
                f"{medians[name]:.1f} ms",
                f"{statistics.quantiles(times[name][WARM_UP_CALLS:], n=20)[-1]:.1f} ms",
                f"{added[name]:.1f} ms",
                f"{megabytes(stack.processes.pid(name)):.0f} MB",
            ]
            for name in urls
        ),
    )
    name, wanted = "Latency added to a 20 KB call", "at most 25% of LiteLLM's"
    if "litellm" not in added:
        return Target(name, wanted, f"{added['gateway']:.1f} ms; LiteLLM is not installed", None)
    share = added["gateway"] / added["litellm"]
    measured = f"{share:.0%}: {added['gateway']:.1f} ms against {added['litellm']:.1f} ms"
    return Target(name, wanted, measured, share <= 0.25)


def _memory(stack: SimulatedStack, caller: Caller, url: str) -> Target:
    samples = []
    for _ in range(MEMORY_SAMPLES):
        for _ in range(MEMORY_CALLS // MEMORY_SAMPLES):
            caller.milliseconds(url)
        samples.append(megabytes(stack.processes.pid("gateway")))
    listed = ", ".join(f"{sample:.1f}" for sample in samples)
    print(f"The gateway's MB after every {MEMORY_CALLS // MEMORY_SAMPLES:,} calls: {listed}\n")
    growth = samples[-1] - samples[0]
    return Target(
        f"Gateway memory over {MEMORY_CALLS:,} calls",
        f"growing by under {MAX_GROWTH_MEGABYTES} MB",
        f"{max(samples):.0f} MB, growing by {growth:.1f} MB",
        growth < MAX_GROWTH_MEGABYTES,
    )
