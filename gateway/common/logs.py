"""One JSON object per log line, with the secrets taken out, tracebacks included."""

import json
import logging
import traceback
from collections.abc import Sequence
from datetime import UTC, datetime

from gateway.common.redaction import without_secrets

_logger = logging.getLogger("gateway")


def log(event: str, level: int = logging.INFO, **fields: object) -> None:
    """Log an event. Fields hold ids, classes and numbers, never a note's text."""
    _logger.log(level, event, extra={"fields": fields})


def log_fault(event: str, error: Exception, **fields: object) -> None:
    """With the type and the frames only, since a message can quote a note."""
    frames = "".join(traceback.format_tb(error.__traceback__))
    log(event, logging.ERROR, **fields, error=type(error).__name__, traceback=frames)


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
