"""Promises 1 and 2: no record is dropped, and `done` means in Neo4j, exactly once."""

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
        if not record.may_fail_for_good and not _is_whole(record, landed, evidence.on_change):
            yield f"{record.path} is not whole in Neo4j"


def twice(evidence: Evidence) -> Iterator[str]:
    """An episode may stand beside its successor: as history, or else only until the end."""
    for snapshot in evidence.snapshots:
        may_overlap = snapshot is not evidence.final or evidence.on_change == "reconcile"
        replaced = {
            key for e in snapshot.episodes for key in e.marker("replaces").split(",") if key
        }
        copies = Counter(
            (
                found,
                e.marker("import_key")
                if may_overlap and e.marker("import_key") in replaced
                else "",
            )
            for e in snapshot.episodes
            for found in markers_in(e.text)
        )
        landed, repeated = _landed(snapshot), {found for (found, _), n in copies.items() if n > 1}
        for record in evidence.records:
            in_graph = record.markers & landed
            if again := record.markers & repeated:
                yield f"{record.path} landed more than once: {', '.join(sorted(again))}"
            elif evidence.on_change == "keep" and not any(
                in_graph <= set(v) for v in record.versions
            ):
                yield f"{record.path} landed in two versions"


def false_done(evidence: Evidence) -> Iterator[str]:
    """Each reported success names an extracted episode with the posted text, and that stays.

    After an edit or a return, what the note still says may have moved on to another episode.
    """
    for snapshot in evidence.snapshots:
        texts = {e.uuid: e.text for e in snapshot.episodes if _is_extracted(e)}
        extracted = set(markers_in(" ".join(texts.values())))
        for post in receipts(evidence, snapshot):
            uuid, text = post.result["episode_uuid"], post.episode["content"]
            record = evidence.record_in(text)
            was_forgotten = any(
                post.began < f.began < snapshot.at for f in evidence.forgets_of(record)
            )
            is_followed = evidence.on_change == "follow" and record.edited_at < snapshot.at
            has_returned = record.opt_out and record.opt_out.until < snapshot.at
            still_said = set(markers_in(text)) - (record.removed if is_followed else set())
            has_moved_on = (is_followed or has_returned) and still_said <= extracted
            if texts.get(uuid) != text and not (was_forgotten or has_moved_on):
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
    return set(markers_in(episode.text)) <= set(in_facts)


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


def _is_whole(record: Record, landed: set[str], on_change: str) -> bool:
    """With `on_change = "keep"`, a note that was begun before its edit keeps the old text."""
    acceptable = record.versions if on_change == "keep" else record.versions[-1:]
    return any(landed.issuperset(version) for version in acceptable)
