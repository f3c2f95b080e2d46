"""`graphiti-import` with its backoff on the benchmark's clock. The first argument is the window."""

import sys

from importer.cli import main
from importer.queue import retry

if __name__ == "__main__":
    pace = float(sys.argv.pop(1)) / 60
    retry.BACKOFF_SECONDS = tuple(seconds * pace for seconds in retry.BACKOFF_SECONDS)
    main()
