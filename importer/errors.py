"""The problems that the importer explains to a person instead of showing a traceback."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Literal

_PROVIDER_LIMITS = ("rate_limited", "quota_exhausted")
_NEVER_THE_RECORD = (*_PROVIDER_LIMITS, "auth", "maintenance", "busy", "gateway_refused")
_NEED_A_PERSON = ("auth", "misconfigured", "gateway_refused")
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
    def may_be_caused_by_record(self) -> bool:
        return self.kind not in _NEVER_THE_RECORD

    @property
    def is_refusal(self) -> bool:
        """The record's own content was turned down, and waiting will not change that."""
        status = self.status or 0
        return self.scope == "record" and 400 <= status < 500 and status not in _TEMPORARY_4XX


class GatewayError(ImporterError):
    def __init__(self, failure: Failure) -> None:
        super().__init__(str(failure))
        self.failure = failure
