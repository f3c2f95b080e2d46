"""One JSON object per log line, with the secrets taken out, tracebacks included."""

import json
import logging
from collections.abc import Sequence
from datetime import UTC, datetime

from gateway.common.redaction import without_secrets

_logger = logging.getLogger("gateway")


def log(event: str, level: int = logging.INFO, **fields: object) -> None:
    """Log an event. Fields hold ids, classes and numbers, never a note's text."""
    _logger.log(level, event, extra={"fields": fields})


class JsonLines(logging.Formatter):
    def __init__(self, secrets: Sequence[str]) -> None:
        super().__init__()
        self._secrets = secrets

    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "event": record.getMessage(),
            **getattr(record, "fields", {}),
        }
        if record.exc_info:
            line["traceback"] = self.formatException(record.exc_info)
        return without_secrets(json.dumps(line, default=str), self._secrets)


def start_logging(secrets: Sequence[str]) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(JsonLines(secrets))
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    _logger.setLevel(logging.INFO)
