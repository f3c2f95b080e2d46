"""The problems that the importer explains to a person instead of showing a traceback."""

from enum import IntEnum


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
