"""Where downloads, state and lasting data go, by the XDG convention."""

import os
from pathlib import Path


def cache_dir() -> Path:
    return _ours(os.environ.get("XDG_CACHE_HOME") or "~/.cache")


def data_dir() -> Path:
    return _ours(os.environ.get("XDG_DATA_HOME") or "~/.local/share")


def state_dir() -> Path:
    return _ours(os.environ.get("XDG_STATE_HOME") or "~/.local/state")


def _ours(home: str) -> Path:
    return Path(home, "graphiti-gateway").expanduser().absolute()
