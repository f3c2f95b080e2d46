"""`python -m simulator --port 8646 --behaviour '{"window_seconds": 2}'`"""

from pathlib import Path
from typing import Annotated

import typer
import uvicorn
from pydantic import ValidationError

from gateway.local.processes import LOOPBACK
from simulator.app import Simulator
from simulator.behaviour import Behaviour


def main(
    port: Annotated[int, typer.Option(min=1, max=65_535)] = 8646,
    log: Annotated[Path | None, typer.Option(help="Append a JSON line per request.")] = None,
    behaviour: Annotated[str, typer.Option(help="Fields of `Behaviour`, as JSON.")] = "{}",
) -> None:
    """Run the simulated provider on loopback. Its base URL ends in /v1."""
    try:
        simulator = Simulator(Behaviour.model_validate_json(behaviour), log)
    except ValidationError as error:
        raise typer.BadParameter(str(error), param_hint="--behaviour") from None
    uvicorn.run(
        simulator,
        host=LOOPBACK,
        port=port,
        log_level="warning",
        date_header=False,  # its whole seconds would blur the reset time of a short window
        timeout_keep_alive=75,
        timeout_graceful_shutdown=1,
    )


typer.run(main)
