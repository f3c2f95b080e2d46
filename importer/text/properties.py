"""What front matter says of a note's subject and of its writer."""

import re

from importer.text.dates import DATE_KEYS
from importer.text.front_matter import FrontMatter, plain_key

_MAX_CHARS = 20_000
_BYLINE_CHARS = 100
# These are shown in places of their own, or only steer an editor.
_NO_PROPERTIES = frozenset(
    plain_key(key)
    for key in (
        *("title", "titel", "tag", "tags", "alias", "aliases", *DATE_KEYS),
        *("modified", "updated", "date_modified", "cssclass", "cssclasses", "publish", "permalink"),
        *("draft", "private", "privat", "excalidraw-plugin", "kanban-plugin", "obsidianUIMode"),
    )
)
_ROLES = {
    "Speaker": ("speaker", "speakers", "sprecher", "sprecherin"),
    "Author": ("author", "authors", "autor", "autorin", "autoren", "verfasser", "by", "creator"),
}
_CHANNEL_KEYS = ("channel", "channel_name", "kanal", "uploader")
_WIKILINK = re.compile(r"\[\[(?:[^\[\]|]*+\||(?:[^\[\]/]*+/)*+)([^\[\]]*+)\]\]")
_MARKDOWN_LINK = re.compile(r"\[([^\[\]]*+)\]\([^()]*+\)")
_OWNER = ("me", "myself", "ich")


def properties_of(front_matter: FrontMatter) -> str:
    """One line for each property that has a value, as in `role: hydrographer`."""
    listed = FrontMatter(front_matter.text[:_MAX_CHARS])
    values = {key: listed.items_of(key) for key in listed if plain_key(key) not in _NO_PROPERTIES}
    return "\n".join(
        f"{key}: {' '.join(', '.join(items).split())}" for key, items in values.items() if items
    )


def byline_of(front_matter: FrontMatter) -> str | None:
    """Who the front matter says wrote or speaks. Empty for the vault's owner."""
    for role, keys in (*_ROLES.items(), ("Speaker", _CHANNEL_KEYS)):
        if names := next(filter(None, map(front_matter.items_of, keys)), None):
            linked = _MARKDOWN_LINK.sub(r"\1", _WIKILINK.sub(r"\1", ", ".join(names)))
            return "" if linked.lower() in _OWNER else byline(role, linked)
    return None


def byline(role: str, name: str) -> str:
    return f"{role}: {' '.join(name.split())}"[:_BYLINE_CHARS].rstrip()
