"""Finds passages by words and by vectors, in Neo4j's own indexes."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import NamedTuple

from gateway.graph.connection import Query, Rows

# The candidates are the same for every page, or the pages would not fit together.
WORD_HITS = 250
MOST_WORD_HITS = 25_000  # more than the longest note has passages
NEAREST = 200
CANDIDATE_NOTES = 100
_CANDIDATES_OF_A_NOTE = 50
_ENOUGH = 10  # with fewer notes or passages, a second query reads further
_FEW = 2000  # passages
_COUNTED = 200  # passages with one word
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
AND ($path IS NULL OR toLower(d.relative_path) + '/' STARTS WITH toLower($path))
AND ($tag IS NULL OR any(tag IN d.tags WHERE toLower(tag) + '/' STARTS WITH toLower($tag) + '/'))
AND ($since IS NULL OR d.date >= $since) AND ($until IS NULL OR d.date <= $until)
AND ($task IS NULL OR $task + '_tasks' IN d.task_lists)
AND all(term IN $properties WHERE term IN d.property_terms)
"""
IN_SCOPE = f"($group_id IS NULL OR d.group_id = $group_id) AND {IS_WANTED}"
_TASKS = "c[$task + '_tasks']"
_PASSAGE_IN_SCOPE = f"{IN_SCOPE} AND ($task IS NULL OR {_TASKS} IS NOT NULL)"
# The properties of `d` that say where it is and what it is called.
PLACE = ".source, .group_id, .relative_path, .title, .date, .vault, .youtube_id, .local"
# As one row, which the driver reads many times faster than one for each.
_AS_HITS = """RETURN collect([
    elementId(c), d.key, score, coalesce(c.stems = c.heading_stems, false), d.date
]) AS hits"""
_BEST_OF_EACH_NOTE = f"""
WITH d, collect([c, score]) AS best, max(score) AS top ORDER BY top DESC LIMIT {CANDIDATE_NOTES}
UNWIND best[..{_CANDIDATES_OF_A_NOTE}] AS hit
WITH d, size(best) AS in_note, hit[0] AS c, hit[1] AS score
{_AS_HITS}, sum(CASE WHEN in_note > {_CANDIDATES_OF_A_NOTE}
    THEN in_note / {_CANDIDATES_OF_A_NOTE}.0 ELSE 1 END) AS read
"""
# The index yields its hits best first, so the limit comes after the filters and costs no sorting.
# Narrow filters read it far down, and then a list of their few passages is the quickest test.
_BY_WORDS = f"""
WITH COLLECT {{
    UNWIND CASE WHEN $is_filtered THEN [1] END AS once
    MATCH (d:GatewayDocument) WHERE {IN_SCOPE}
    MATCH (d)-[:HAS_CHUNK]->(c) RETURN c LIMIT {_FEW}
}} AS some
WITH some, $is_filtered AND size(some) < {_FEW} AS is_all
CALL db.index.fulltext.queryNodes('gateway_chunk_words', $words) YIELD node AS c, score
WHERE NOT is_all OR c IN some
MATCH (d)-[:HAS_CHUNK]->(c) WHERE {_PASSAGE_IN_SCOPE}
WITH d, c, score LIMIT $hits
{_BEST_OF_EACH_NOTE}
"""
_WITH_A_PATTERN = f"""
CALL db.index.fulltext.queryNodes('gateway_chunk_words', $words) YIELD node AS c, score
MATCH (d)-[:HAS_CHUNK]->(c) WHERE {_PASSAGE_IN_SCOPE}
WITH d, c, score LIMIT {_READ_FOR_A_PATTERN}
WITH d, c, score WHERE substring(c.text, coalesce(c.overlap, 0)) =~ '(?isU).*?' + $pattern + '.*'
WITH d, c, score LIMIT {WORD_HITS}
{_AS_HITS}
"""
_QUOTED_BY_FACTS = f"""
UNWIND keys($scores) AS fact
CALL (fact) {{
    MATCH (s:GatewayStatement {{fact: fact}})<-[:STATES]-()<-[:HAS_EPISODE]-(d)
    WHERE s.quote <> '' AND {IN_SCOPE}
    RETURN d, s LIMIT {_NOTES_OF_A_FACT}
}}
MATCH (d)-[:HAS_CHUNK]->(c)
WHERE substring(c.text, coalesce(c.overlap, 0)) CONTAINS left(s.quote, {_QUOTE_CHARS})
WITH d, c, max($scores[fact]) AS score
{_AS_HITS}
"""
_NEWEST = f"""
MATCH (d:GatewayDocument) WHERE {IN_SCOPE}
WITH d ORDER BY coalesce(d.date, '') DESC, d.relative_path LIMIT $notes
CALL (d) {{
    MATCH (d)-[:HAS_CHUNK]->(c) WHERE $task IS NULL OR {_TASKS} IS NOT NULL
    RETURN c ORDER BY c.chunk_index LIMIT $each
}}
WITH d, c, 0.0 AS score
{_AS_HITS}
"""
_COUNTS = f"""
RETURN [words IN $each | COUNT {{
    CALL db.index.fulltext.queryNodes('gateway_chunk_words', words, {{limit: {_COUNTED}}})
    YIELD score RETURN score
}}] AS counts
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
MATCH (d)-[:HAS_CHUNK]->(c) WHERE c.embedder = $embedder AND {_PASSAGE_IN_SCOPE}
{_WITH_ITS_NEAREST_WINDOW}
"""
_BY_VECTOR_SCAN = f"""
MATCH (d:GatewayDocument) WHERE {IN_SCOPE}
CALL (d) {{
    MATCH (d)-[:HAS_CHUNK]->(c) WHERE c.embedder = $embedder AND c.vector IS NOT NULL
    AND ($task IS NULL OR {_TASKS} IS NOT NULL)
    RETURN c, vector.similarity.cosine(c.vector, $vector) AS score
}}
WITH d, c, score ORDER BY score DESC LIMIT $nearest
{_WITH_ITS_NEAREST_WINDOW}
"""
# The scope is checked again, since Neo4j gives the id of a removed node to a new one.
# Graphiti's `clear_graph` deletes a group's episodes, and leaves its documents.
_FETCH = f"""
UNWIND $ids AS id
MATCH (d)-[:HAS_CHUNK]->(c) WHERE elementId(c) = split(id, '#')[0] AND {IN_SCOPE}
RETURN id, d {{{PLACE}}} AS note,
       d.episode_count > COUNT {{ (d)-[:HAS_EPISODE]->() }} AS has_lost_episodes,
       c {{heading: coalesce('Page ' + toString(c.page), c.heading),
           .chunk_index, .text, .overlap, .page, .second, .captions, .head, .is_properties,
           .embedder, windows: CASE WHEN $with_windows THEN c.windows END}} AS chunk,
       {_TASKS}[toInteger(split(id, '#')[1])] AS task
"""
# The id of a task is that of its passage, and its number there.
_THEIR_TASKS = f"""
UNWIND $ids AS id
MATCH (d)-[:HAS_CHUNK]->(c) WHERE elementId(c) = id
UNWIND range(0, size({_TASKS}) - 1) AS number
WITH id, number, [d.title, c.heading, {_TASKS}[number]] AS texts
RETURN collect([id, number, texts]) AS tasks
"""


@dataclass(frozen=True)
class Filters:
    group_id: str | None = None
    source: str | None = None
    path: str | None = None
    tag: str | None = None
    since: str | None = None
    until: str | None = None
    task: str | None = None  # open or done
    properties: Sequence[str] = ()  # as `property_term` writes them

    @property
    def narrow_the_group(self) -> bool:
        return any(value for name, value in vars(self).items() if name != "group_id")


class Hit(NamedTuple):
    id: str
    note: str
    score: float
    is_only_a_heading: bool = False
    date: str | None = None  # of its note


class Task(NamedTuple):
    hit: Hit
    text: str  # after its note's title and its heading


async def count(query: Query, each: list[str]) -> list[int]:
    """How many passages each Lucene query finds, up to a few hundred."""
    return list((await query(_COUNTS, each=each))[0]["counts"]) if each else []


async def by_words(query: Query, words: str, filters: Filters) -> list[Hit]:
    """`words` is a Lucene query."""
    asked = {"words": words, "is_filtered": filters.narrow_the_group, **asdict(filters)}
    rows = await query(_BY_WORDS, hits=WORD_HITS, **asked)
    notes = {hit.note for hit in _hits(rows)}
    if len(notes) < _ENOUGH and round(rows[0]["read"]) == WORD_HITS:  # long notes took them all
        rows = await query(_BY_WORDS, hits=MOST_WORD_HITS, **asked)
    return _hits(rows)


async def with_a_pattern(query: Query, words: str, pattern: str, filters: Filters) -> list[Hit]:
    """Those that the Lucene query `words` finds and whose text has the regular expression."""
    return _hits(await query(_WITH_A_PATTERN, words=words, pattern=pattern, **asdict(filters)))


async def quoted_by(query: Query, scores: dict[str, float], filters: Filters) -> list[Hit]:
    """The passages that say these facts, each with the score of its fact."""
    return _hits(await query(_QUOTED_BY_FACTS, scores=scores, **asdict(filters))) if scores else []


async def of_the_newest_notes(query: Query, filters: Filters, notes: int) -> list[Hit]:
    """The first passage of each, or all that have the wanted tasks."""
    each = MOST_WORD_HITS if filters.task else 1
    return _hits(await query(_NEWEST, notes=notes, each=each, **asdict(filters)))


async def by_vector(
    query: Query, vector: list[float], embedder: str, filters: Filters
) -> list[Hit]:
    """The score is the cosine."""
    asked = {"vector": vector, "embedder": embedder, "nearest": NEAREST, **asdict(filters)}
    hits = _hits(await query(_BY_VECTOR_INDEX, **asked))
    # The index picks its nearest before the filters, which may then leave too few of them.
    return hits if len(hits) >= _ENOUGH else _hits(await query(_BY_VECTOR_SCAN, **asked))


async def fetch(query: Query, ids: list[str], filters: Filters, with_windows: bool) -> Rows:
    """A task comes as a passage of its own. The vectors of the windows are slow to read."""
    rows = await query(_FETCH, ids=ids, with_windows=with_windows, **asdict(filters))
    for row in rows:
        if task := row.pop("task"):
            row["chunk"] |= {"text": task, "task_number": int(row["id"].partition("#")[2])}
            row["chunk"] |= dict.fromkeys(("overlap", "head", "windows"))
    return rows


async def tasks_in(query: Query, hits: Sequence[Hit], filters: Filters) -> list[Task]:
    """Those of these passages that pass the filter, in the order given."""
    by_id = {hit.id: hit for hit in hits}
    [row] = await query(_THEIR_TASKS, ids=list(by_id), task=filters.task)
    return [
        Task(by_id[id_]._replace(id=f"{id_}#{number}"), " ".join(filter(None, texts)))
        for id_, number, texts in row["tasks"]
    ]


def _hits(rows: Rows) -> list[Hit]:
    return list(map(Hit._make, rows[0]["hits"]))
