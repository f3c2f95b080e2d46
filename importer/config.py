"""The configuration file, JSON or TOML, checked in full before anything runs."""

import json
import os
import re
import tomllib
import unicodedata
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args
from urllib.parse import urlsplit

from platformdirs import user_state_path
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    model_validator,
)

from importer.errors import UsageError
from shared.folders import WHOLE_VAULT, default_config
from shared.keys import sha256
from shared.sources import Source
from shared.wire import EpisodeField

_APP = "graphiti-import"
_PLAIN_WORDS = {"extra_forbidden": "unknown key", "missing": "is required"}


def _locate(value: object, info: ValidationInfo) -> Path:
    if not isinstance(value, str | Path) or value == "":
        raise ValueError("must be a path")
    folder: Path = info.context or Path.cwd()
    return folder / os.path.expanduser(value)  # noqa: PTH111 (Path.expanduser can raise)


def _nfc(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def _top_folder(root: str) -> str:
    name = root.removeprefix("./").strip("/")
    if "/" in name or not name:
        raise ValueError(f"{root!r} must be the name of a folder at the top of the vault")
    return name


def _suffix(extension: str) -> str:
    return "." + extension.lstrip("*.").lower()


def _group_id(name: str) -> str:
    if not re.fullmatch(r"[a-zA-Z0-9_-]+", name):
        raise ValueError("must be made of the letters a to z and A to Z, digits, - and _")
    return name


def _several(names: tuple[str, ...]) -> tuple[str, ...]:
    if len(names) < 2:
        raise ValueError("must hold two names or more")
    return names


def http_url(url: str) -> str:
    parts = urlsplit(url.strip())
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("must be a URL such as http://127.0.0.1:8644")
    if parts.username or parts.password:
        raise ValueError("must hold no user or password; set GATEWAY_TOKEN instead")
    return parts.geturl().rstrip("/")


Location = Annotated[Path, BeforeValidator(_locate)]
Text = Annotated[str, Field(min_length=1), AfterValidator(_nfc)]
Names = Annotated[tuple[Text, ...], AfterValidator(_several)]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class DatabaseConfig(_Section):
    path: Location
    query: str


class YouTubeConfig(_Section):
    notes: Location | None = None
    downloads: Location | None = None
    database: DatabaseConfig | None = None
    languages: tuple[Text, ...] = ()


class Corrections(_Section):
    same: tuple[Names, ...] = ()
    different: tuple[Names, ...] = ()
    wrong: tuple[Text, ...] = ()


class Config(_Section):
    vault: Location
    allow_roots: tuple[Annotated[Text, AfterValidator(_top_folder)], ...]
    deny_patterns: tuple[Text, ...] = ()
    local_only: tuple[Text, ...] = ()
    extensions: tuple[Annotated[Text, AfterValidator(_suffix)], ...] = (".md",)
    min_chars: int = Field(default=100, ge=0)
    db: Location | None = None
    graphiti_url: Annotated[str, AfterValidator(http_url)] | None = None
    group_id: Annotated[str, AfterValidator(_group_id)] = "notes"
    max_attempts: int = Field(default=5, ge=1)
    episode_chars: int = Field(default=12_000, ge=300)
    batch_chars: int = Field(default=48_000, ge=1)
    priorities: tuple[Text, ...] = ()
    exclude_tags: tuple[Text, ...] = ("private", "privat")
    on_opt_out: Literal["forget", "keep"] = "forget"
    on_change: Literal["follow", "keep", "reconcile"] = "follow"
    episode_fields: dict[EpisodeField, Text] = {}
    youtube: YouTubeConfig = YouTubeConfig()
    corrections: Corrections = Corrections()

    @model_validator(mode="after")
    def _field_names_differ(self) -> Self:
        names = ["name", *(self.episode_fields.get(f, f) for f in get_args(EpisodeField))]
        if len(set(names)) < len(names):
            raise ValueError("episode_fields gives two fields the same name")
        return self

    @property
    def queue_path(self) -> Path:
        """The `db` setting, else one file per vault in the user's state folder."""
        if self.db:
            return self.db
        vault = self.vault.resolve()
        name = f"{vault.name[:40]}-{sha256(vault.as_uri())[:12]}.db"
        # Release 0.1 used the XDG folder on every system, macOS included.
        xdg = Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local" / "state")
        existing = xdg / _APP / name
        return existing if existing.exists() else user_state_path(_APP) / name


def matches(pattern: str, source: Source, path: str) -> bool:
    """A source's name, a part of the path as in `deny_patterns`, or a glob for the whole path."""
    pattern, path = pattern.lower(), path.lower()
    if pattern in list(Source):
        return pattern == source
    return pattern.removeprefix("./") in f"/{path}" or fnmatchcase(
        path, pattern.replace("**/", "*")
    )


def keeps_local(pattern: str, source: Source, path: str) -> bool:
    """In `local_only`, "YouTube" may mean the source, or a folder of the vault."""
    return matches(pattern, source, path) or matches(f"/{pattern}/", source, path)


def load_config(
    file: Path | None, vault: Path | None = None, db: Path | None = None, url: str | None = None
) -> Config:
    """Read `file` or the default one, and let the command line's values override it."""
    file = file or _default_for(vault)
    if file is None and vault is None:
        raise UsageError("Name a vault with --vault DIR, or a configuration with --config FILE.")
    given = {
        "vault": vault and vault.expanduser().absolute(),
        "db": db and db.expanduser().absolute(),
        "graphiti_url": url,
    }
    values = (_read(file) if file else WHOLE_VAULT) | {k: v for k, v in given.items() if v}
    try:
        return Config.model_validate(values, context=file and file.absolute().parent)
    except ValidationError as error:
        raise UsageError(f"{file or 'Command line'}: {describe_invalid(error)}") from None


def _default_for(vault: Path | None) -> Path | None:
    """The default configuration, unless it is for another vault."""
    if not os.path.lexists(file := default_config()):
        return None
    rules = _read(file)
    if vault is None or "vault" not in rules:
        return file
    own = (file.parent / os.path.expanduser(str(rules.pop("vault")))).resolve()  # noqa: PTH111
    named = vault.expanduser().resolve()
    if own == named or (own.is_dir() and named.is_dir() and own.samefile(named)):
        return file
    may_share_notes = not own.is_dir() or named.is_relative_to(own) or own.is_relative_to(named)
    if may_share_notes and rules != WHOLE_VAULT:
        raise UsageError(
            f"{file} has rules for the notes in {own}, which may also be in {named}. "
            "Correct its `vault`, or name a configuration with --config FILE."
        )
    return None


def describe_invalid(error: ValidationError) -> str:
    """Name each faulty key and its fault, but never its value, which may be a secret."""
    faults = []
    for fault in error.errors():
        key = ".".join(map(str, fault["loc"]))
        words = _PLAIN_WORDS.get(fault["type"], fault["msg"].removeprefix("Value error, "))
        if fault["type"] == "tuple_type":
            words = "must be a list"
        faults.append(f"{key}: {words}" if key else words)
    return "; ".join(faults)


def _read(file: Path) -> dict[str, Any]:
    try:
        text = file.read_text(encoding="utf-8-sig")
        if file.suffix.lower() == ".json" or text.lstrip().startswith("{"):
            values = json.loads(text, object_pairs_hook=_without_repeats)
        else:
            values = tomllib.loads(text)
    except OSError as error:
        raise UsageError(f"{file}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise UsageError(f"{file}: not UTF-8; save it as UTF-8") from None
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{file}: {error}") from None
    if not isinstance(values, dict):
        raise UsageError(f"{file}: must hold keys with their values")
    return values


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    # JSON lets the last one win, which would silently drop a first `deny_patterns`.
    values: dict[str, Any] = {}
    for key, value in pairs:
        if key in values:
            raise ValueError(f"{key}: appears twice")
        values[key] = value
    return values
