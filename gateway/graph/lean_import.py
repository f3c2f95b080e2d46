"""The Neo4j driver loads numpy and its like if they are installed: 30 MB that we never use."""

import sys
from importlib import import_module

_OPTIONAL = ("numpy", "pandas", "pyarrow")


def import_driver_alone() -> None:
    """Call this before anything else imports `neo4j`."""
    hidden = [name for name in _OPTIONAL if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]  # None means "not found"
    try:
        import_module("neo4j")
    finally:
        for name in hidden:
            del sys.modules[name]
