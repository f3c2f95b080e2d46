"""`graphiti-gateway demo`: a vault goes through the real stack and a simulated provider."""

import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from gateway.local.demo import steps
from gateway.local.demo.provider import DemoStack, Provider
from gateway.local.demo.stage import SAMPLE_VAULT, Stage, console
from gateway.local.neo4j_server import java_command
from gateway.local.processes import POLL_SECONDS, stop_signals_interrupt
from gateway.pages.access import sign_in_link

INTERRUPTED = 130
_INTRODUCTION = """\
The gateway, Graphiti and Neo4j are real, and run in a scratch folder. The vault is only read.
The LLM provider is simulated: it takes capitalised words for entities, and sentences for facts.
"""


def run(vault: Path | None, *, stay: bool = False) -> int:
    try:
        with (
            stop_signals_interrupt(),
            TemporaryDirectory(prefix="graphiti-demo-") as scratch,
            Provider().running() as provider,
        ):
            console.print(_INTRODUCTION)
            java_command()  # a download shows its progress here, not in a log
            stack = DemoStack(Path(scratch), provider, steps.SETTINGS)
            stage = Stage(stack, (vault or SAMPLE_VAULT).absolute())
            episodes = steps.scan(stage)
            console.print("Starting Neo4j, Graphiti, the gateway and the simulated provider ...")
            with stack.running():
                steps.tour(stage, episodes)
                if stay:
                    stay_up(stack)
                else:
                    console.print("\nTo browse the result, use `make demo STAY=1` or `--stay`.")
    except KeyboardInterrupt:
        return INTERRUPTED
    return 0


def stay_up(stack: DemoStack) -> None:
    link = sign_in_link(stack.settings["GATEWAY_TOKEN"], time.time())
    with suppress(KeyboardInterrupt):
        console.print(
            f"\nBrowse the graph at {stack.gateway_url}{link} (its facts are simulated).\n"
            "Ctrl-C ends the demo and removes its folder."
        )
        while True:
            stack.processes.require_running(*stack.programs)
            time.sleep(POLL_SECONDS)
