"""`graphiti-gateway backup` and `restore`: all that `up` stores, in one ZIP file."""

import os
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from typer import echo

from gateway.local.neo4j_server import LOGINS
from gateway.local.programs import health_of
from gateway.local.up import UpSettings, importer_for, stores_for_a_backup
from gateway.settings import SetupError, load
from shared.folders import create_private, default_config

GRAPH, STATE, CACHE, QUEUE, CONFIG = "neo4j", "state.db", "extractions.db", "queue.db", "config"


def back_up(archive: Path, vault: Path | None, config: Path | None) -> None:
    settings = load(UpSettings)
    if archive.exists():
        raise SetupError(f"{archive} exists. Name a new file.")
    with _named_errors(f"Cannot write {archive}"):
        stores = _stores(settings, vault, config) | {CONFIG: config or default_config()}
        found = {name: path for name, path in stores.items() if path.exists()}
        if STATE not in found:
            raise SetupError(f"There is no {stores[STATE]}. Run this where you run `up`.")
        archive.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=archive.parent) as scratch, stores_for_a_backup(settings):
            if health_of(settings.listening_at).get("state"):
                raise SetupError("The gateway runs, but not under `up`. Stop it for the backup.")
            _write(Path(scratch), found).rename(archive)
    echo("\n".join(f"Saved {path}" for path in found.values()))
    if QUEUE not in found:
        echo("No queue was found. If `up` has --vault or --config, give `backup` the same.")
    if not settings.runs_neo4j:
        echo("The graph is not included, since NEO4J_URI names a Neo4j that you run yourself.")


def restore(archive: Path, vault: Path | None, config: Path | None) -> None:
    settings = load(UpSettings)
    with _named_errors(f"Cannot restore {archive}"), ZipFile(archive) as zipped:
        names = {member.partition("/")[0] for member in zipped.namelist()}
        if STATE not in names:
            raise BadZipFile("it is no backup of graphiti-gateway")
        if CONFIG in names:  # first, since it says where the queue belongs
            _restore_config(zipped.read(CONFIG).decode(), config or default_config())
        stores = _stores(settings, vault, config)
        if QUEUE in names - stores.keys():
            raise SetupError("Give `restore` the --vault or --config that `up` has.")
        wanted = {name: path for name, path in stores.items() if name in names}
        if in_the_way := [f"  {path}" for path in wanted.values() if path.exists()]:
            advice = "Nothing is overwritten. Stop `up`, and move these away first:"
            raise SetupError("\n".join([advice, *in_the_way]))
        _unpack(zipped, wanted)
    echo("\n".join(f"Restored {path}" for path in wanted.values()))


@contextmanager
def _named_errors(task: str) -> Iterator[None]:
    """Also, whatever is made meanwhile is for its owner alone."""
    before = os.umask(0o077)
    try:
        yield
    except (OSError, sqlite3.Error, BadZipFile, zlib.error) as error:
        raise SetupError(f"{task}: {error}") from None
    finally:
        os.umask(before)


def _stores(settings: UpSettings, vault: Path | None, config: Path | None) -> dict[str, Path]:
    """By their names in the archive."""
    stores = {STATE: settings.gateway_state_dir / STATE, CACHE: settings.service_state / CACHE}
    if settings.runs_neo4j:
        stores[GRAPH] = settings.folder / "neo4j/data"
    if importer := importer_for(settings, vault, config):
        settings.folder.mkdir(parents=True, exist_ok=True)  # the importer runs in it
        stores[QUEUE] = importer.queue_path()
    return stores


def _write(scratch: Path, stores: dict[str, Path]) -> Path:
    archive = scratch / "backup.zip"
    with ZipFile(archive, "w", ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as zipped:
        for name, path in stores.items():
            if name == GRAPH:
                for file in (file.relative_to(path) for file in path.rglob("*")):
                    if not any(map(file.is_relative_to, LOGINS)):
                        zipped.write(path / file, name / file)
            elif name == CONFIG:
                zipped.write(path, name)
            else:  # SQLite's own copy includes what is still in the write-ahead log
                with closing(sqlite3.connect(path)) as database:
                    database.execute("VACUUM INTO ?", [str(scratch.absolute() / name)])
                zipped.write(scratch / name, name)
    return archive


def _restore_config(text: str, file: Path) -> None:
    """One that is there stays, since it may keep more notes local by now."""
    if not file.exists():
        create_private(file, text)
        echo(f"Restored {file}")
    elif file.read_bytes() != text.encode():
        (beside := Path(f"{file}.restored")).write_text(text, "utf-8")
        echo(f"Kept {file}. The backup's differs, and is now in {beside}: compare them.")


def _unpack(zipped: ZipFile, stores: dict[str, Path]) -> None:
    """No store is put in place before all are unpacked, which checks them."""
    with ExitStack() as cleanup:
        unpacked = {}
        for name, path in stores.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            scratch = cleanup.enter_context(TemporaryDirectory(dir=path.parent))
            zipped.extractall(scratch, [m for m in zipped.namelist() if m.split("/")[0] == name])
            unpacked[path] = Path(scratch, name)
        for path, draft in unpacked.items():
            for log in ("-wal", "-shm", "-journal"):  # left by a database that was moved away
                Path(f"{path}{log}").unlink(missing_ok=True)
            draft.rename(path)
