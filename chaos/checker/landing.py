"""Promises 1 and 2: no record is dropped, and `done` means in Neo4j, exactly once."""

import json
import re
from collections import Counter
from collections.abc import Iterator

from chaos.checker.evidence import Evidence, Record, markers_in


def lost(evidence: Evidence) -> Iterator[str]:
    landed = _landed(evidence)
    for record in evidence.records:
        if not record.in_scope:
            continue
        state = evidence.states.get(record.path)
        if state != ("failed_permanent" if record.always_refused else "done"):
            yield f"{record.path} ends as {state}"
        if not record.always_refused and not _is_whole(record, landed, evidence.reconciles):
            yield f"{record.path} is not whole in Neo4j"


def twice(evidence: Evidence) -> Iterator[str]:
    """A paragraph may land again only with a reconciled edit, in a part that the edit changed."""
    copies = Counter(
        (found, _text_version(episode.description) if evidence.reconciles else None)
        for episode in evidence.episodes
        for found in markers_in(episode.text)
    )
    same_parts = Counter(tuple(markers_in(episode.text)) for episode in evidence.episodes)
    repeated = {found for (found, _), count in copies.items() if count > 1}
    repeated |= {found for part, count in same_parts.items() if count > 1 for found in part}
    landed = _landed(evidence)
    for record in evidence.records:
        in_graph = record.markers & landed
        if again := record.markers & repeated:
            yield f"{record.path} landed more than once: {', '.join(sorted(again))}"
        elif not evidence.reconciles and not any(in_graph <= set(v) for v in record.versions):
            yield f"{record.path} landed in two versions"


def false_done(evidence: Evidence) -> Iterator[str]:
    """Each success that the gateway reported names an extracted episode with the posted text."""
    texts = {episode.uuid: episode.text for episode in evidence.episodes if episode.entities}
    for post in evidence.posts:
        if post.status in (200, 201):
            posted, uuid = json.loads(post.body), json.loads(post.reply)["episode_uuid"]
            if texts.get(uuid) != posted["content"]:
                yield f"{posted['name']} was reported as {uuid}, which Neo4j does not bear out"


def wrong_chunks(evidence: Evidence) -> Iterator[str]:
    """The chunk graph ends equal to the notes that are in scope."""
    stored = Counter((path, frozenset(markers_in(text))) for path, text in evidence.documents)
    wanted = Counter((r.path, frozenset(r.versions[-1])) for r in evidence.records if r.in_scope)
    yield from (f"{path} lacks its current chunks" for path, _ in wanted - stored)
    yield from (f"{path} has chunks that should be gone" for path, _ in stored - wanted)


def _landed(evidence: Evidence) -> set[str]:
    return {found for episode in evidence.episodes for found in markers_in(episode.text)}


def _is_whole(record: Record, landed: set[str], reconciles: bool) -> bool:
    """With `on_change = "keep"`, a note that was begun before its edit keeps the old text."""
    acceptable = record.versions[-1:] if reconciles else record.versions
    return any(landed.issuperset(version) for version in acceptable)


def _text_version(description: str) -> str | None:
    token = re.search(r"\bcontent_hash=(\S+)", description)
    return token[1] if token else None
