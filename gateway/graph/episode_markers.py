"""The `key=value` markers that the importer writes into an episode's `source_description`."""

from urllib.parse import unquote


def read_markers(description: str) -> dict[str, str]:
    pairs = (word.partition("=") for word in description.split())
    return {key: unquote(value) for key, _, value in pairs if key and value}


def part_identity(markers: dict[str, str]) -> tuple[str, str] | None:
    """What makes an episode one particular part of one version of a note, if it is ours."""
    if "import_key" in markers and "part" in markers:
        return markers["import_key"], markers["part"]
    return None
