"""Two libraries load others merely because those are installed, at a measured cost of 16 MB."""

import sys
from importlib import import_module

_UNUSED_BY = {
    "neo4j": ("numpy", "pandas", "pyarrow"),  # as further types of query parameters
    "httpx": ("pygments", "rich"),  # for its own command line
}


def import_without_extras() -> None:
    """Call this before anything else imports those libraries."""
    for library, extras in _UNUSED_BY.items():
        hidden = [name for name in extras if name not in sys.modules]
        sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]  # None: "not found"
        try:
            import_module(library)
        finally:
            for name in hidden:
                del sys.modules[name]
