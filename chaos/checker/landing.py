"""Promises 1 and 2: no record is dropped, and `done` means in Neo4j, exactly once."""

import re
from collections import Counter
from collections.abc import Iterator

from chaos.checker.evidence import Evidence, Post, Record, Span
from chaos.checker.markers import markers_in
from chaos.checker.snapshots import Episode, Snapshot

# The causes that an episode is blamed with, and the provider's faults that they stand for.
_REFUSALS = {"unexplained": "plain_400", "content": "moderated"}


def lost(evidence: Evidence) -> Iterator[str]:
    landed = _landed(evidence.final)
    for record in evidence.records:
        if not record.in_scope:
            continue
        state = evidence.states.get(record.path)
        if state != ("failed_permanent" if record.may_fail_for_good else "done"):
            yield f"{record.path} ends as {state}"
        if not record.may_fail_for_good and not _is_whole(record, landed, evidence.reconciles):
            yield f"{record.path} is not whole in Neo4j"


def twice(evidence: Evidence) -> Iterator[str]:
    for snapshot in evidence.snapshots:
        landed, repeated = _landed(snapshot), _repeated(snapshot.episodes, evidence.reconciles)
        for record in evidence.records:
            in_graph = record.markers & landed
            if again := record.markers & repeated:
                yield f"{record.path} landed more than once: {', '.join(sorted(again))}"
            elif not evidence.reconciles and not any(in_graph <= set(v) for v in record.versions):
                yield f"{record.path} landed in two versions"


def _repeated(episodes: list[Episode], reconciles: bool) -> set[str]:
    """A paragraph may land again only with a reconciled edit, in a part that the edit changed."""
    copies = Counter(
        (found, _text_version(episode.description) if reconciles else None)
        for episode in episodes
        for found in markers_in(episode.text)
    )
    same_parts = Counter(tuple(markers_in(episode.text)) for episode in episodes)
    repeated = {found for (found, _), count in copies.items() if count > 1}
    return repeated | {found for part, count in same_parts.items() if count > 1 for found in part}


def false_done(evidence: Evidence) -> Iterator[str]:
    """Each reported success names an extracted episode with the posted text, and that stays."""
    for snapshot in evidence.snapshots:
        texts = {e.uuid: e.text for e in snapshot.episodes if _is_extracted(e)}
        for post in receipts(evidence, snapshot):
            uuid, text = post.result["episode_uuid"], post.episode["content"]
            forgets = evidence.forgets_of(evidence.record_in(text))
            was_forgotten = any(post.began < forget.began < snapshot.at for forget in forgets)
            if texts.get(uuid) != text and not was_forgotten:
                name = post.episode["name"]
                yield f"{name} was reported as {uuid}, which Neo4j does not bear out"


def receipts(evidence: Evidence, snapshot: Snapshot) -> list[Post]:
    """The successes before the snapshot, since the graph was last emptied."""
    return [
        post
        for post in evidence.posts
        if post.has_landed and post.ended < snapshot.at
        if not evidence.was_emptied(Span(post.began, snapshot.at))
    ]


def _is_extracted(episode: Episode) -> bool:
    """Each paragraph states one fact."""
    in_facts = markers_in(" ".join(episode.facts))
    return episode.entities > 0 and set(markers_in(episode.text)) <= set(in_facts)


def false_blame(evidence: Evidence) -> Iterator[str]:
    """A note that the provider always refuses holds up no other note of its batch."""
    for post in evidence.posts:
        if not (fault := _REFUSALS.get(post.error.get("cause", ""))):
            continue
        record = evidence.record_in(post.body)
        others = [other for other in evidence.records if other.refused_with and other is not record]
        # A post joins the work of an earlier one, if that still runs.
        starts = [forward.began for forward in evidence.forwards if forward.body == post.body]
        work = Span(max((s for s in starts if s < post.ended), default=post.began), post.ended)
        refused = [c for c in evidence.chat_calls if c.arrived in work and c.fault == fault]
        if all(any(other.is_in(call.prompt) for other in others) for call in refused):
            yield f"{record.path} was blamed at {post.ended:.3f} for a refusal that was not its own"


def wrong_chunks(evidence: Evidence) -> Iterator[str]:
    """The chunk graph ends equal to the notes that are in scope."""
    stored = Counter((path, frozenset(markers_in(text))) for path, text in evidence.final.documents)
    wanted = Counter((r.path, frozenset(r.versions[-1])) for r in evidence.records if r.in_scope)
    yield from (f"{path} lacks its current chunks" for path, _ in wanted - stored)
    yield from (f"{path} has chunks that should be gone" for path, _ in stored - wanted)


def _landed(snapshot: Snapshot) -> set[str]:
    return {found for episode in snapshot.episodes for found in markers_in(episode.text)}


def _is_whole(record: Record, landed: set[str], reconciles: bool) -> bool:
    """With `on_change = "keep"`, a note that was begun before its edit keeps the old text."""
    acceptable = record.versions[-1:] if reconciles else record.versions
    return any(landed.issuperset(version) for version in acceptable)


def _text_version(description: str) -> str | None:
    token = re.search(r"\bcontent_hash=(\S+)", description)
    return token[1] if token else None
