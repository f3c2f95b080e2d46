"""Programs that some tests need and that pip does not install."""

import os
import shutil

import pytest


def require_tool(name: str) -> str:
    """The program's path. Without it the test is skipped; in CI it fails instead."""
    if path := shutil.which(name):
        return path
    reason = f"{name} is not on PATH"
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)
