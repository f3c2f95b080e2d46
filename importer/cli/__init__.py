"""The `graphiti-import` command."""

import signal
import sys

from importer.cli.app import app
from importer.cli.output import warn
from importer.errors import ExitCode, ImporterError


def main() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        app(prog_name="graphiti-import")
    except (ImporterError, OSError) as error:
        warn(str(error))
        sys.exit(error.exit_code if isinstance(error, ImporterError) else ExitCode.PERSON_NEEDED)
