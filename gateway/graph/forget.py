"""Takes episodes out of Graphiti's graph with no LLM. What another episode also says stays."""

from dataclasses import dataclass
from typing import Any

from gateway.graph.connection import Query
from gateway.graph.summaries import summary_of

# An episode that another service stored with no uuid is known by its element id.
_EPISODES = """
CALL () {
    MATCH (e:Episodic) WHERE e.uuid IN $uuids RETURN e
    UNION
    MATCH (e:Episodic) WHERE elementId(e) IN $uuids RETURN e
}
"""
_TRACES = f"""
{_EPISODES}
RETURN e.entity_edges AS listed_facts,
       [(e)-[:MENTIONS]->(n:Entity) | elementId(n)] AS entities
"""
_ENTITIES = "MATCH (n:Entity) WHERE elementId(n) IN $entities"
_CITING_FACTS = f"""
{_ENTITIES}
MATCH (n)-[fact:RELATES_TO]-() WHERE any(uuid IN fact.episodes WHERE uuid IN $uuids)
WITH DISTINCT fact
WITH fact, [uuid IN fact.episodes WHERE NOT uuid IN $uuids] AS others
"""
_DELETE_FACTS = f"""
{_CITING_FACTS} WHERE others = []
WITH fact, fact.uuid AS uuid, fact.valid_at.epochMillis AS since,
     [elementId(startNode(fact)), elementId(endNode(fact))] AS ends
DELETE fact
RETURN uuid, since, ends
"""
# A shared fact has the wording of the first note that said it, which may be the forgotten one.
_REWORD_SHARED_FACTS = f"""
{_CITING_FACTS}
WITH fact, others, COLLECT {{
    MATCH (e:Episodic)-[m:MENTIONS]->() WHERE e.uuid IN others AND fact.uuid IN m.fact_uuids
    UNWIND range(0, size(m.fact_uuids) - 1) AS i
    WITH e, m, i WHERE m.fact_uuids[i] = fact.uuid
    RETURN m.fact_sentences[i] ORDER BY e.created_at
}} AS wordings
SET fact.episodes = others,
    fact.fact = CASE WHEN wordings = [] OR fact.fact IN wordings THEN fact.fact ELSE wordings[0] END
"""
_REOPEN_CONTRADICTED = f"""
{_ENTITIES}
MATCH (n)-[fact:RELATES_TO]-()
WHERE any(uuid IN fact.contradicted_by WHERE uuid IN $deleted) OR fact.end_stated_by IN $uuids
WITH DISTINCT fact
CALL (fact) {{
    WITH fact WHERE fact.end_stated_by IN $uuids
    REMOVE fact.end_stated_by, fact.stated_invalid_at
}}
WITH fact, [uuid IN coalesce(fact.contradicted_by, []) WHERE NOT uuid IN $deleted] AS others
WITH fact, others, COLLECT {{
    MATCH ()-[later:RELATES_TO]->() WHERE later.uuid IN others RETURN later.valid_at
}} + [datetime(fact.stated_invalid_at)] AS ends
CALL (ends) {{ UNWIND ends AS end RETURN min(end) AS earliest }}
SET fact.contradicted_by = others, fact.invalid_at = earliest,
    fact.expired_at = CASE WHEN others = [] THEN null ELSE fact.expired_at END
"""
# Graphiti's pipeline does not record what ended a fact, but ends it as the other one begins.
# An episode lists the facts that it ended, unless they arrived after it.
_REOPEN_EXPIRED = """
UNWIND $deleted AS gone
CALL (gone) {
    MATCH ()-[fact:RELATES_TO]->() WHERE fact.uuid IN $listed RETURN fact
    UNION
    MATCH (n:Entity)-[fact:RELATES_TO]-() WHERE elementId(n) IN gone.ends
      AND fact.invalid_at.epochMillis = gone.since
      AND NOT EXISTS { (n)-[other:RELATES_TO]-() WHERE other.valid_at.epochMillis = gone.since }
    RETURN fact
}
WITH fact WHERE fact.contradicted_by IS NULL AND fact.expired_at IS NOT NULL
  AND fact.invalid_at.epochMillis = gone.since
SET fact.invalid_at = null, fact.expired_at = null
"""
# Only lean extraction keeps a sentence on each mention. Where one is missing, Graphiti's pipeline
# wrote the summary, and a lean episode that came after that has had no share in it.
_SUMMARIES_FED = f"""
{_ENTITIES}
WITH n, [(e:Episodic)-[m:MENTIONS]->(n) WHERE m.summary IS NULL | e.created_at] AS rewritten,
     [(e:Episodic)-[:MENTIONS]->(n) WHERE e.uuid IN $uuids | e.created_at] AS forgotten
WHERE rewritten = []
   OR any(at IN forgotten WHERE any(then IN rewritten WHERE coalesce(at <= then, true)))
RETURN elementId(n) AS entity
"""
_DELETE_EPISODES = f"""
{_EPISODES}
CALL (e) {{ MATCH (saga:Saga)-[:HAS_EPISODE]->(e) SET saga.summary = '' }}
DETACH DELETE e
"""
_BLANK_COMMUNITIES = f"""
{_ENTITIES} MATCH (community:Community)-[:HAS_MEMBER]->(n)
SET community.name = '', community.summary = ''
"""
_DELETE_UNUSED_ENTITIES = f"""
{_ENTITIES} AND NOT EXISTS {{ (n)-[:MENTIONS|RELATES_TO]-() }}
DETACH DELETE n
RETURN count(*) AS deleted
"""
_MENTIONS = f"""
{_ENTITIES}
RETURN elementId(n) AS entity, n.name AS name, COLLECT {{
    MATCH (e:Episodic)-[m:MENTIONS]->(n)
    RETURN {{id: elementId(m), name: m.name, summary: m.summary, episode: e.uuid}}
    ORDER BY e.valid_at, e.created_at
}} AS mentions, [(n)-[fact:RELATES_TO]-() | fact {{.fact, .episodes}}] AS facts
"""
_REWRITE_ENTITIES = """
UNWIND $entities AS new
MATCH (n:Entity) WHERE elementId(n) = new.entity
SET n.name = new.name, n.summary = new.summary
WITH n, new
MATCH ()-[m:MENTIONS]->(n) WHERE m.summary IS NULL
SET m.summary = new.sentences[elementId(m)]
"""


@dataclass(frozen=True)
class Removed:
    episodes: int = 0
    facts: int = 0
    entities: int = 0
    blank_summaries: int = 0


async def remove_episodes(query: Query, uuids: list[str]) -> Removed:
    """Call this inside a transaction."""
    if not (traces := await query(_TRACES, uuids=uuids)):
        return Removed()
    entities = list({entity for trace in traces for entity in trace["entities"]})
    listed = [uuid for trace in traces for uuid in trace["listed_facts"] or ()]

    facts = await query(_DELETE_FACTS, entities=entities, uuids=uuids)
    await query(_REWORD_SHARED_FACTS, entities=entities, uuids=uuids)
    await query(_REOPEN_EXPIRED, deleted=facts, listed=listed)
    deleted = [fact["uuid"] for fact in facts]
    await query(_REOPEN_CONTRADICTED, entities=entities, deleted=deleted, uuids=uuids)

    fed = [row["entity"] for row in await query(_SUMMARIES_FED, entities=entities, uuids=uuids)]
    await query(_DELETE_EPISODES, uuids=uuids)
    await query(_BLANK_COMMUNITIES, entities=entities)
    [unused] = await query(_DELETE_UNUSED_ENTITIES, entities=entities)
    rewritten = [_from_what_remains(**row) for row in await query(_MENTIONS, entities=fed)]
    await query(_REWRITE_ENTITIES, entities=rewritten)
    blank = sum(not entity["summary"] for entity in rewritten)
    return Removed(len(traces), len(facts), unused["deleted"], blank)


def _from_what_remains(
    entity: str, name: str, mentions: list[dict[str, Any]], facts: list[dict[str, Any]]
) -> dict[str, Any]:
    """An entity's new name and summary. A mention with no sentence gets its episode's facts."""
    said: dict[str, list[str]] = {}
    for fact in facts:
        for episode in fact["episodes"] or ():
            said.setdefault(episode, []).append(fact["fact"] or "")
    sentences = {
        mention["id"]: mention["summary"] or summary_of(said.get(mention["episode"], ()))
        for mention in mentions
    }
    # Graphiti's pipeline keeps no spelling, so its mention may be where the name comes from.
    spellings = [mention["name"] or name for mention in mentions] or [name]
    return {
        "entity": entity,
        "name": name if name in spellings else max(spellings, key=len),
        "summary": summary_of(sentences.values()),
        "sentences": sentences,
    }
