"""The one error type of the gateway, and the classes that a failure can have."""

from dataclasses import KW_ONLY, dataclass
from enum import StrEnum
from typing import Any

from gateway.common.json_values import dig
from gateway.common.redaction import excerpt


class Kind(StrEnum):
    RATE_LIMITED = "rate_limited"
    QUOTA_EXHAUSTED = "quota_exhausted"
    AUTH = "auth"
    MISCONFIGURED = "misconfigured"
    UNAVAILABLE = "unavailable"
    REJECTED = "rejected"
    BAD_OUTPUT = "bad_output"
    GRAPHITI_UNAVAILABLE = "graphiti_unavailable"
    NEO4J_UNAVAILABLE = "neo4j_unavailable"
    STATE_UNAVAILABLE = "state_unavailable"
    MAINTENANCE = "maintenance"
    BUSY = "busy"
    TIMEOUT = "timeout"
    GRAPHITI_ERROR = "graphiti_error"
    NOT_STORED = "not_stored"
    DUPLICATE = "duplicate"
    INVALID_REQUEST = "invalid_request"
    UNAUTHORIZED = "unauthorized"
    NOT_FOUND = "not_found"


class Cause(StrEnum):
    """What a failure has to do with the record. The first three are helped by a shorter text."""

    TOO_LARGE = "too_large"
    CUT_OFF = "cut_off"
    TOO_SLOW = "too_slow"  # or else the provider hangs, so the failure stays global
    CONTENT = "content"
    USELESS = "useless"  # the answer follows the schema, and is empty, made up or plainly wrong
    UNEXPLAINED = "unexplained"  # a 4xx that no rule knows: the text's fault, or the provider's
    BATCH = "batch"  # the batch failed as a whole, maybe for one of its episodes


PAUSES = (Kind.RATE_LIMITED, Kind.QUOTA_EXHAUSTED)

_RECORD_STATUS = {
    Kind.REJECTED: 422,
    Kind.BAD_OUTPUT: 502,
    Kind.TIMEOUT: 504,
    Kind.GRAPHITI_ERROR: 502,
    Kind.NOT_STORED: 502,
    Kind.DUPLICATE: 409,
    Kind.INVALID_REQUEST: 400,
}
_STATUS = {
    **_RECORD_STATUS,
    **dict.fromkeys(PAUSES, 429),
    Kind.UNAUTHORIZED: 401,
    Kind.NOT_FOUND: 404,
}


@dataclass(eq=False)
class Failure(Exception):
    """Why something did not happen, in terms that tell the caller what to do next."""

    kind: Kind
    message: str
    _: KW_ONLY
    retry_after: float | None = None
    cause: Cause | None = None
    status: int = 0  # by default, that of its kind

    def __post_init__(self) -> None:
        super().__init__(self.message)
        self.status = self.status or _STATUS.get(self.kind, 503)

    @staticmethod
    def from_json(error: object) -> "Failure | None":
        """Reads what `as_json` wrote in another process. None if `error` is anything else."""
        cause, wait = dig(error, "cause"), dig(error, "retry_after")
        try:
            kind, cause = Kind(dig(error, "class")), Cause(cause) if cause else None
        except ValueError:
            return None
        wait = wait if isinstance(wait, int | float) else None
        return Failure(kind, excerpt(str(dig(error, "message"))), retry_after=wait, cause=cause)

    @property
    def is_global(self) -> bool:
        """Whether any other record would have failed in the same way."""
        return self.kind not in _RECORD_STATUS

    @property
    def may_be_caused_by_record(self) -> bool:
        """Whether the record's own text is, or could be, the reason."""
        return not self.is_global or self.cause is Cause.UNEXPLAINED

    def lasting(self, seconds: float | None) -> "Failure":
        return Failure(
            self.kind, self.message, retry_after=seconds, cause=self.cause, status=self.status
        )

    def as_json(self) -> dict[str, Any]:
        return {
            "class": self.kind,
            "message": self.message,
            "retryable": self.status == 429 or self.status >= 500,
            "scope": "global" if self.is_global else "record",
            "retry_after": None if self.retry_after is None else round(self.retry_after, 3),
            "cause": self.cause,
        }
