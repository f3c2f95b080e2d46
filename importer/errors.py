"""The problems that the importer explains to a person instead of showing a traceback."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Literal

GROUP_TAKEN = "group_taken"  # by another vault
CACHE_STUCK = "cache_stuck"  # it holds text that was taken back, and cannot be changed

_PROVIDER_LIMITS = ("rate_limited", "quota_exhausted")
_NEVER_THE_RECORD = (*_PROVIDER_LIMITS, "auth", "maintenance", "busy", "gateway_refused")
_NO_WAIT_HELPS = ("gateway_refused", GROUP_TAKEN)
_NEED_A_PERSON = ("auth", "misconfigured", CACHE_STUCK, *_NO_WAIT_HELPS)
_TEMPORARY_4XX = (408, 425, 429)


class ExitCode(IntEnum):
    OK = 0
    PERSON_NEEDED = 1
    USAGE = 2
    RUN_ACTIVE = 75  # EX_TEMPFAIL


class ImporterError(Exception):
    exit_code = ExitCode.PERSON_NEEDED


class UsageError(ImporterError):
    """The command line or the configuration is wrong."""

    exit_code = ExitCode.USAGE


class RunActive(ImporterError):
    """Another process holds the queue's lock."""

    exit_code = ExitCode.RUN_ACTIVE


class Unreadable(ImporterError):
    """A file or a whole source cannot be read now, which says nothing about its scope."""


@dataclass(frozen=True)
class Failure:
    """Why a request failed: a class of the gateway, `gateway_unavailable` or `gateway_refused`."""

    kind: str
    message: str
    scope: Literal["global", "record"] = "global"
    status: int | None = None
    retry_after: float | None = None
    cause: str | None = None
    provider_calls: int = 0
    provider_tokens: int | None = None
    reply: str | None = None

    def __str__(self) -> str:
        return f"{self.kind}: {self.message}"

    @property
    def is_provider_limit(self) -> bool:
        return self.kind in _PROVIDER_LIMITS

    @property
    def needs_person(self) -> bool:
        return self.kind in _NEED_A_PERSON

    @property
    def ends_waiting(self) -> bool:
        """Only another configuration of the importer helps."""
        return self.kind in _NO_WAIT_HELPS

    @property
    def may_be_caused_by_record(self) -> bool:
        return self.kind not in _NEVER_THE_RECORD

    @property
    def is_refusal(self) -> bool:
        """The record's own content was turned down, and waiting will not change that."""
        status = self.status or 0
        is_final = 400 <= status < 500 and status not in _TEMPORARY_4XX
        return self.scope == "record" and is_final and self.cause != "unexplained"

    @property
    def wastes_calls(self) -> bool:
        """The model failed on the record's text, and will probably do so again."""
        on_the_text = self.is_refusal or self.kind == "bad_output" or self.cause == "unexplained"
        return on_the_text and self.provider_calls > 0

    @property
    def is_whole_batch(self) -> bool:
        """A batch failed for a reason that may be any one of its episodes'."""
        return self.cause == "batch"


class GatewayError(ImporterError):
    def __init__(self, failure: Failure) -> None:
        super().__init__(str(failure))
        self.failure = failure
