"""Where downloads, state and lasting data go: by the XDG convention, on macOS too."""

from pathlib import Path

from platformdirs.unix import Unix

_FOLDERS = Unix("graphiti-gateway")


def cache_dir() -> Path:
    return _FOLDERS.user_cache_path


def data_dir() -> Path:
    return _FOLDERS.user_data_path


def state_dir() -> Path:
    return _FOLDERS.user_state_path
