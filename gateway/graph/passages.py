"""Finds passages by words and by vectors, in Neo4j's own indexes."""

from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

from gateway.graph.connection import Query, Rows

WORD_HITS = 250
MOST_WORD_HITS = 25_000  # more than the longest note has passages
NEAREST = 200
CANDIDATE_NOTES = 100
PASSAGES_OF_A_NOTE = 5
_READ_BY_WINDOW = 100
_READ_FOR_A_PATTERN = 2000
_NOTES_OF_A_FACT = 3
_QUOTE_CHARS = 60

INDEXES = (
    "CREATE FULLTEXT INDEX gateway_chunk_words IF NOT EXISTS FOR (c:GatewayChunk)"
    " ON EACH [c.text, c.stems, c.grams, c.heading_stems, c.names, c.whole_names]"
    " OPTIONS {indexConfig: {`fulltext.analyzer`: 'standard-no-stop-words'}}",
    "DROP INDEX gateway_chunk_text IF EXISTS",  # its predecessor in format 1
    # With no dimensions given, it outlives a change of the embedding model.
    "CREATE VECTOR INDEX gateway_chunk_vector IF NOT EXISTS FOR (c:GatewayChunk) ON (c.vector)"
    " OPTIONS {indexConfig: {`vector.similarity_function`: 'cosine'}}",
    "CREATE INDEX gateway_chunk_embedder IF NOT EXISTS FOR (c:GatewayChunk) ON (c.embedder)",
)
# Whether the document `d` passes the filters other than the group. A tag stands for those below it.
IS_WANTED = """
($source IS NULL OR d.source = $source)
AND ($path IS NULL OR toLower(d.relative_path) STARTS WITH toLower($path))
AND ($tag IS NULL OR any(tag IN d.tags WHERE toLower(tag) + '/' STARTS WITH toLower($tag) + '/'))
AND ($since IS NULL OR d.date >= $since) AND ($until IS NULL OR d.date <= $until)
"""
_IN_SCOPE = f"($group_id IS NULL OR d.group_id = $group_id) AND {IS_WANTED}"
# As one row, which the driver reads many times faster than one for each.
_AS_HITS = """RETURN collect([
    elementId(c), d.key, score, coalesce(c.stems = c.heading_stems, false), d.date
]) AS hits"""
_BEST_OF_EACH_NOTE = f"""
WITH d, collect([c, score])[..$each] AS best, max(score) AS top, count(*) AS in_note
ORDER BY top DESC LIMIT $notes
UNWIND best AS hit
WITH d, in_note, hit[0] AS c, hit[1] AS score
{_AS_HITS}, sum(toFloat(in_note) / CASE WHEN in_note < $each THEN in_note ELSE $each END) AS read
"""
# The index yields its hits best first, so the limit comes after the filters and costs no sorting.
_BY_WORDS = f"""
CALL db.index.fulltext.queryNodes('gateway_chunk_words', $words) YIELD node AS c, score
MATCH (d)-[:HAS_CHUNK]->(c) WHERE {_IN_SCOPE}
WITH d, c, score LIMIT $hits
{_BEST_OF_EACH_NOTE}
"""
_WITH_A_PATTERN = f"""
CALL db.index.fulltext.queryNodes('gateway_chunk_words', $words) YIELD node AS c, score
MATCH (d)-[:HAS_CHUNK]->(c) WHERE {_IN_SCOPE}
WITH d, c, score LIMIT {_READ_FOR_A_PATTERN}
WITH d, c, score WHERE substring(c.text, coalesce(c.overlap, 0)) =~ '(?isU).*?' + $pattern + '.*'
WITH d, c, score LIMIT {WORD_HITS}
{_AS_HITS}
"""
_QUOTED_BY_FACTS = f"""
UNWIND keys($scores) AS fact
CALL (fact) {{
    MATCH (s:GatewayStatement {{fact: fact}})<-[:STATES]-()<-[:HAS_EPISODE]-(d)
    WHERE s.quote <> '' AND {_IN_SCOPE}
    RETURN d, s LIMIT {_NOTES_OF_A_FACT}
}}
MATCH (d)-[:HAS_CHUNK]->(c)
WHERE substring(c.text, coalesce(c.overlap, 0)) CONTAINS left(s.quote, {_QUOTE_CHARS})
WITH d, c, max($scores[fact]) AS score
{_AS_HITS}
"""
_NEWEST = f"""
MATCH (d:GatewayDocument) WHERE {_IN_SCOPE}
WITH d ORDER BY coalesce(d.date, '') DESC, d.relative_path LIMIT $notes
CALL (d) {{ MATCH (d)-[:HAS_CHUNK]->(c) RETURN c ORDER BY c.chunk_index LIMIT 1 }}
WITH d, c, 0.0 AS score
{_AS_HITS}
"""
_UNKNOWN = """
UNWIND keys($checks) AS word
WITH word WHERE NOT EXISTS {
    CALL db.index.fulltext.queryNodes('gateway_chunk_words', $checks[word], {limit: 1})
    YIELD node RETURN node
}
RETURN word ORDER BY word
"""
# A passage is as near as all of it and its nearest window are on average. Neo4j gives
# (1 + cosine) / 2 for each.
_WITH_ITS_NEAREST_WINDOW = f"""
WITH d, c, score, c.windows AS windows, size($vector) AS size LIMIT {_READ_BY_WINDOW}
CALL (windows, size) {{
    UNWIND range(0, coalesce(size(windows), 0) - size, size) AS start
    RETURN max(vector.similarity.cosine(windows[start..start + size], $vector)) AS nearest
}}
WITH d, c, score + coalesce(nearest, score) - 1 AS score ORDER BY score DESC
{_BEST_OF_EACH_NOTE}
"""
_BY_VECTOR_INDEX = f"""
CALL db.index.vector.queryNodes('gateway_chunk_vector', $nearest, $vector) YIELD node AS c, score
MATCH (d)-[:HAS_CHUNK]->(c) WHERE c.embedder = $embedder AND {_IN_SCOPE}
{_WITH_ITS_NEAREST_WINDOW}
"""
_BY_VECTOR_SCAN = f"""
MATCH (d:GatewayDocument) WHERE {_IN_SCOPE}
CALL (d) {{
    MATCH (d)-[:HAS_CHUNK]->(c) WHERE c.embedder = $embedder AND c.vector IS NOT NULL
    RETURN c, vector.similarity.cosine(c.vector, $vector) AS score
}}
WITH d, c, score ORDER BY score DESC LIMIT $nearest
{_WITH_ITS_NEAREST_WINDOW}
"""
# The scope is checked again, since Neo4j gives the id of a removed node to a new one.
_FETCH = f"""
UNWIND $ids AS id
MATCH (d)-[:HAS_CHUNK]->(c) WHERE elementId(c) = id AND {_IN_SCOPE}
RETURN id, d {{.source, .group_id, .relative_path, .title, .date, .vault, .youtube_id}} AS note,
       c {{.heading, .chunk_index, .text, .overlap, .second, .captions}} AS chunk
"""


@dataclass(frozen=True)
class Filters:
    group_id: str | None = None
    source: str | None = None
    path: str | None = None
    tag: str | None = None
    since: str | None = None
    until: str | None = None

    @property
    def narrow_the_group(self) -> bool:
        return any((self.source, self.path, self.tag, self.since, self.until))


class Hit(NamedTuple):
    id: str
    note: str
    score: float
    is_only_a_heading: bool = False
    date: str | None = None  # of its note


async def unknown_words(query: Query, checks: dict[str, str]) -> list[str]:
    """The words whose Lucene query finds nothing."""
    return [row["word"] for row in await query(_UNKNOWN, checks=checks)] if checks else []


async def by_words(query: Query, words: str, filters: Filters, limit: int) -> list[Hit]:
    """`words` is a Lucene query."""
    asked = {"words": words, **_scope(filters, limit)}
    rows = await query(_BY_WORDS, hits=WORD_HITS, **asked)
    notes = {hit.note for hit in _hits(rows)}
    if len(notes) < limit and round(rows[0]["read"]) == WORD_HITS:  # long notes took them all
        rows = await query(_BY_WORDS, hits=MOST_WORD_HITS, **asked)
    return _hits(rows)


async def with_a_pattern(query: Query, words: str, pattern: str, filters: Filters) -> list[Hit]:
    """Those that the Lucene query `words` finds and whose text has the regular expression."""
    return _hits(await query(_WITH_A_PATTERN, words=words, pattern=pattern, **asdict(filters)))


async def quoted_by(query: Query, scores: dict[str, float], filters: Filters) -> list[Hit]:
    """The passages that say these facts, each with the score of its fact."""
    return _hits(await query(_QUOTED_BY_FACTS, scores=scores, **asdict(filters))) if scores else []


async def of_the_newest_notes(query: Query, filters: Filters, notes: int) -> list[Hit]:
    """The first passage of each."""
    return _hits(await query(_NEWEST, notes=notes, **asdict(filters)))


async def by_vector(
    query: Query, vector: list[float], embedder: str, filters: Filters, limit: int
) -> list[Hit]:
    """The score is the cosine."""
    asked = {"vector": vector, "embedder": embedder, "nearest": NEAREST, **_scope(filters, limit)}
    hits = _hits(await query(_BY_VECTOR_INDEX, **asked))
    # The index picks its nearest before the filters, which may then leave too few of them.
    return (
        hits
        if len(hits) >= min(limit, _READ_BY_WINDOW // 2)
        else _hits(await query(_BY_VECTOR_SCAN, **asked))
    )


async def fetch(query: Query, ids: list[str], filters: Filters) -> Rows:
    return await query(_FETCH, ids=ids, **asdict(filters))


def _scope(filters: Filters, limit: int) -> dict[str, Any]:
    return asdict(filters) | {
        "each": max(limit, PASSAGES_OF_A_NOTE),
        "notes": max(limit, CANDIDATE_NOTES),
    }


def _hits(rows: Rows) -> list[Hit]:
    return list(map(Hit._make, rows[0]["hits"]))
