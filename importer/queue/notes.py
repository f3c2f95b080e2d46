"""What the gateway is to be told of a record, and what its answer means for the record."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from importer.config import Config
from importer.queue.records import Change, Record, State
from importer.sources.document import MODIFICATION_TIME, Document
from importer.sources.youtube.ids import route_of
from shared import keys
from shared.wire import MAX_LINKS, Episode, Note, NoteName, Progress, Proof, Removed

GONE = "gone"
_FORMAT = 4  # raise it when a note is told more of, and each is posted again
_COMPOSE_MOUNT = Path("/vault")  # whatever the folder is called on the host


def vault_name(folder: Path) -> str:
    """Obsidian calls a vault after its folder. With no name, a link gives the note alone."""
    return "" if folder == _COMPOSE_MOUNT else folder.resolve().name


def stamp(record: Record, config: Config, vault: str) -> str:
    """The gateway is told of a record again whenever this changes."""
    if not record.is_live:
        return GONE if record.was_sent or record.synced_path else record.synced
    removed = _removed(record, config)
    rest = (_FORMAT, config.group_id, record.relative_path, removed, vault, record.local)
    return f"{record.seen_hash} {keys.sha256(repr(rest))[:16]}"


def out_of_sync(records: Sequence[Record], config: Config) -> list[Record]:
    """In the order in which the gateway is to hear of them.

    What has left comes first, since its path may be taken again. Renames come before the links that
    were rewritten for them, and edits before the new notes that may have got their text.
    """
    vault = vault_name(config.vault)
    owed = (
        r
        for r in records
        if r.state is not State.SUPERSEDED and r.synced != stamp(r, config, vault)
    )
    return sorted(
        owed, key=lambda r: (r.is_live, not r.synced_path, r.synced_path == r.relative_path)
    )


def name_of(record: Record, episodes: Sequence[Episode], group_id: str) -> NoteName:
    proof = Proof(
        address=record.address,
        episodes=tuple(episodes),
        content_hash=record.proof_hash,
        is_whole=record.completed_at is not None and all(episode.uuid for episode in episodes),
    )
    return NoteName(
        key=record.key,
        source=record.source,
        group_id=group_id,
        relative_path=record.relative_path,
        content_hash=record.seen_hash,
        youtube_id=record.youtube_id,
        proof=proof,
    )


def note_of(
    record: Record, episodes: Sequence[Episode], document: Document, config: Config
) -> Note:
    is_a_file_of_the_vault = route_of(document.relative_path) == "notes"
    return Note(
        **dict(name_of(record, episodes, config.group_id)),
        title=document.title,
        text=document.prose,
        byline=document.byline,
        properties=document.properties,
        tags=document.tags,
        aliases=document.aliases,
        links=document.links[:MAX_LINKS] if is_a_file_of_the_vault else [],
        timeline=list(document.timeline),
        pages=list(document.pages),
        vault=vault_name(config.vault) if is_a_file_of_the_vault else None,
        queue_id=record.id,
        date=document.reference_time,
        is_dated=document.date.source != MODIFICATION_TIME,
        is_one_day=document.is_about_one_day,
        edited_at=document.edit_time,
        is_local=bool(document.local),
        why_local=document.local.detail if document.local else "",
        removed=_removed(record, config),
        refresh=record.refresh,
        episode_chars=config.episode_chars,
        episode_fields=config.episode_fields,
    )


def hides_a_loss(record: Record, proof: Sequence[Episode], progress: Progress) -> bool:
    """Whether the graph lacks episodes that it had. Nothing is sent again unasked then."""
    had, has = ({episode.uuid for episode in each} - {None} for each in (proof, progress.episodes))
    is_incomplete = progress.unread_chars > 0 or record.is_changed
    return record.state is State.DONE and is_incomplete and not had <= has


def with_progress(record: Record, progress: Progress) -> Record:
    has_episodes = any(episode.uuid for episode in progress.episodes)
    return replace(
        record,
        proof_hash=record.content_hash,
        unread_chars=progress.unread_chars,
        was_sent=(record.was_sent and not record.local) or has_episodes,
    )


def after_sync(record: Record, now: float) -> Change | None:
    """An edit may leave nothing to read, and a rename something."""
    if record.is_pending and not record.unread_chars:
        return Change("done", record.completed(now))
    if record.state is State.DONE and record.unread_chars and not record.is_changed:
        return Change("queued", record.requeued(), "a part of it has to be read again")
    return None


def _removed(record: Record, config: Config) -> Removed:
    if config.on_change == "follow":
        return "erase"
    return "keep" if record.is_changed else "end"
