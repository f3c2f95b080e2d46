"""Promises 1 and 2: no record is dropped, and `done` means in Neo4j, exactly once."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from chaos.checker.evidence import Evidence, Post, Record, Span
from chaos.checker.markers import markers_in
from chaos.checker.snapshots import Snapshot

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
    for snapshot in evidence.snapshots:
        holders = defaultdict(list)
        for episode in snapshot.episodes:
            for found in markers_in(episode.text):
                holders[found].append(episode.import_key)
        for record in evidence.records:
            in_graph = record.markers & holders.keys()
            may_overlap = _may_stand_beside_its_successor(evidence, record, snapshot)
            allowed = {m: len(set(holders[m])) if may_overlap else 1 for m in in_graph}
            if again := [m for m in in_graph if len(holders[m]) > allowed[m]]:
                yield f"{record.path} landed more than once: {', '.join(sorted(again))}"
            elif _is_kept(evidence, record, snapshot) and not in_graph <= set(record.versions[0]):
                yield f"{record.path} landed in two versions"


def _may_stand_beside_its_successor(evidence: Evidence, record: Record, snapshot: Snapshot) -> bool:
    """As history, or else only until the end. Lean extraction cuts an edited episode at once."""
    is_edited, is_over = record.edited_at < snapshot.at, snapshot is evidence.final
    if is_edited and evidence.on_change != "follow":
        return True
    return not is_over and (_has_returned(record, snapshot) or (is_edited and not evidence.is_lean))


def _is_kept(evidence: Evidence, record: Record, snapshot: Snapshot) -> bool:
    """Under `keep`, no edit is read of a note that was done."""
    if evidence.on_change != "keep" or not record.removed:
        return False
    earlier = (e for e in evidence.from_importer if e.ended < record.edited_at)
    done = [e.ended for e in earlier if any(record.is_in(n["text"]) for n in e.wholly_read)]
    return bool(done) and not evidence.was_emptied(Span(done[-1], snapshot.at))


def false_done(evidence: Evidence) -> Iterator[str]:
    """Each reported success names an extracted episode with the forwarded text, and that stays."""
    for snapshot in evidence.snapshots:
        for post in receipts(evidence, snapshot):
            forgets = evidence.forgets_of(evidence.record_in(post.body))
            was_forgotten = any(post.began < forget.began < snapshot.at for forget in forgets)
            if not (was_forgotten or _is_borne_out(evidence, post, snapshot)):
                name, uuid = post.episode["name"], post.result["episode_uuid"]
                yield f"{name} was reported as {uuid}, which Neo4j does not bear out"


def _is_borne_out(evidence: Evidence, post: Post, snapshot: Snapshot) -> bool:
    """After an edit, a section that is unchanged stays in its episode.

    It may move on to another where facts have no quotes, where history is kept, or after a return.
    """
    text = post.episode["content"]
    record, said = evidence.record_in(text), set(markers_in(text))
    own = [e for e in snapshot.episodes if e.uuid == post.result["episode_uuid"]]
    is_edited, has_returned = record.edited_at < snapshot.at, _has_returned(record, snapshot)
    if not (is_edited or has_returned):
        return any(episode.text == text and episode.extracted == said for episode in own)
    is_followed = evidence.on_change == "follow"
    holders = own if is_followed and evidence.is_lean and not has_returned else snapshot.episodes
    staying = said - record.changed if is_followed else said
    return not staying.difference(*(episode.extracted for episode in holders))


def _has_returned(record: Record, snapshot: Snapshot) -> bool:
    return bool(record.opt_out and record.opt_out.until < snapshot.at)


def receipts(evidence: Evidence, snapshot: Snapshot) -> list[Post]:
    """The successes before the snapshot, since the graph was last emptied."""
    return [
        post
        for post in evidence.posts
        if post.has_landed and post.ended < snapshot.at
        if not evidence.was_emptied(Span(post.began, snapshot.at))
    ]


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
    """The chunk graph ends equal to the notes that are in scope or local."""
    stored = Counter((path, frozenset(markers_in(text))) for path, text in evidence.final.documents)
    searched = (record for record in evidence.records if record.in_scope or record.is_local)
    wanted = Counter((record.path, frozenset(record.versions[-1])) for record in searched)
    yield from (f"{path} lacks its current chunks" for path, _ in wanted - stored)
    yield from (f"{path} has chunks that should be gone" for path, _ in stored - wanted)


def _landed(snapshot: Snapshot) -> set[str]:
    return {found for episode in snapshot.episodes for found in markers_in(episode.text)}


def _is_whole(record: Record, landed: set[str], on_change: str) -> bool:
    """With `on_change = "keep"`, a note that was done before its edit keeps the old text."""
    acceptable = record.versions if on_change == "keep" else record.versions[-1:]
    return any(landed.issuperset(version) for version in acceptable)
