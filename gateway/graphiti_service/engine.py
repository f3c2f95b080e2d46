"""`EXTRACTION=graphiti`: graphiti-core with none of its defaults, and its errors translated."""

import logging
import re
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any, LiteralString

from graphiti_core import Graphiti
from graphiti_core.cross_encoder import CrossEncoderClient
from graphiti_core.driver.neo4j_driver import Neo4jDriver
from graphiti_core.llm_client import LLMConfig, RateLimitError
from graphiti_core.llm_client.config import ModelSize
from graphiti_core.llm_client.openai_generic_client import OpenAIGenericClient
from graphiti_core.nodes import EpisodeType
from graphiti_core.prompts.models import Message
from neo4j import EagerResult
from neo4j.exceptions import AuthError, DatabaseError, DriverError, Neo4jError, TransientError
from pydantic import BaseModel

from gateway.common.logs import log
from gateway.failure import Failure, Kind
from gateway.graph.connection import Graph
from gateway.graphiti_service.attempt import Attempt, current_attempt
from gateway.graphiti_service.embedders import Embedder
from gateway.graphiti_service.episode import Episode
from gateway.graphiti_service.openai_client import gateway_failure, openai_client
from gateway.graphiti_service.settings import ServiceSettings
from gateway.knowledge.dates import without_bad_dates

# Lucene allows 1,024 clauses, and a term takes one for each of an index's four fields at most.
MAX_TERMS = 240
# An escaped word of an alphabet, or any other character that may be a term: 水 is one.
_TERM = re.compile(r"(?:\\?[A-Za-z0-9\u00c0-\u052f])+|[^\x00-\x7f]")


def mended(query: str) -> str:
    """Mends graphiti-core's Lucene query: `group_id:"a" OR group_id:"b" AND (text)`.

    It counts terms by spaces, which Chinese lacks, and binds AND to the last group.
    """
    groups, bracket, text = query.partition("(")
    if not bracket:
        return query
    if last := next(islice(_TERM.finditer(text), MAX_TERMS - 1, None), None):
        text = f"{text[: last.end()]})"
    return f"({groups.removesuffix(' AND ')}) AND ({text}" if groups else f"({text}"


class GatewayLLM(OpenAIGenericClient):
    """Graphiti's way to the model: through the gateway, once per call, however long it is held."""

    def __init__(self, settings: ServiceSettings) -> None:
        super().__init__(
            LLMConfig(model=settings.model),
            client=openai_client(settings.provider_door, settings.token, read_seconds=None),
            max_tokens=settings.max_output_tokens,
            structured_output_mode=settings.structured_output,
        )

    async def _generate_response_with_retry(  # type: ignore[override]
        self,
        messages: list[Message],
        response_model: type[BaseModel] | None,
        max_tokens: int,
        model_size: ModelSize,
        model: str | None,
    ) -> dict[str, Any]:
        """Graphiti's hook for retries. There are none: the gateway has made those that help."""
        with current_attempt.get().call():
            try:
                # Fact extraction asks for 16,384 tokens, whatever the client was given.
                limit = min(max_tokens, self.max_tokens)
                answer = await self._generate_response(messages, response_model, limit)
                if response_model:
                    response_model.model_validate(answer)
                return {**answer, **without_bad_dates(answer)}
            except Exception as error:
                cause = error.__cause__ if isinstance(error, RateLimitError) else error
                # The type alone, since the library's message can quote the note.
                problem = f"An LLM call failed with a {type(cause).__name__}."
                raise gateway_failure(cause) or Failure(Kind.GRAPHITI_ERROR, problem) from None


class _NoReranker(CrossEncoderClient):
    """No search of ours reranks, but without one Graphiti makes a client for OpenAI."""

    async def rank(self, query: str, passages: list[str]) -> list[tuple[str, float]]:
        raise NotImplementedError


class _Driver(Neo4jDriver):
    async def execute_query(self, cypher_query_: LiteralString, **kwargs: Any) -> EagerResult:
        if "db.index.fulltext" in cypher_query_ and "query" in kwargs:
            kwargs["query"] = mended(kwargs["query"])
        return await super().execute_query(cypher_query_, **kwargs)


class Engine:
    def __init__(self, settings: ServiceSettings, embedder: Embedder, graph: Graph) -> None:
        """Call this outside the event loop, or the driver starts to build indexes unasked."""
        secret = settings.neo4j_password
        password = secret.get_secret_value() if secret else None
        self.driver = _Driver(
            settings.neo4j_uri, settings.neo4j_user, password, settings.neo4j_database
        )
        self._graphiti = Graphiti(
            graph_driver=self.driver,
            llm_client=GatewayLLM(settings),
            embedder=embedder,
            cross_encoder=_NoReranker(),
        )
        self._graph = graph
        self._same_note_only = settings.episode_context == "same_note"

    async def add(self, episode: Episode) -> str | Failure:
        """Its uuid, or its own failure. It is stored in one transaction after the last call."""
        context = None  # then Graphiti shows the model the newest episodes
        if self._same_note_only:
            context = [part.uuid for part in await episode.stored_parts(self._graph)][-1:]
        adding = self._graphiti.add_episode(
            name=episode.name,
            episode_body=episode.content,
            source_description=episode.source_description,
            reference_time=episode.moment,
            source=EpisodeType.text,
            group_id=episode.group,
            previous_episode_uuids=context,
        )
        try:
            with translated_errors():
                return (await Attempt().run(adding)).episode.uuid
        except Failure as failure:
            if failure.is_global:
                raise
            return failure


@contextmanager
def translated_errors() -> Iterator[None]:
    """Foreign messages are neither passed on nor logged, because they can quote the note."""
    try:
        yield
    except Failure:
        raise
    except Neo4jError as error:
        raise _neo4j_failure(error) from None
    except (DriverError, OSError):
        raise Failure(Kind.NEO4J_UNAVAILABLE, "The connection to Neo4j broke.") from None
    except Exception as error:
        name, frames = type(error).__name__, traceback.format_tb(error.__traceback__)
        log("graphiti_raised", logging.ERROR, error=name, traceback="".join(frames))
        raise Failure(
            Kind.GRAPHITI_ERROR, f"The Graphiti service met a {name}. See its log."
        ) from None


def _neo4j_failure(error: Neo4jError) -> Failure:
    message = error.message or ""
    if "same number of dimensions" in message:
        advice = "The graph holds embeddings of another model. Set EMBED_MODEL back to that one."
        return Failure(Kind.GRAPHITI_UNAVAILABLE, advice)
    of_the_server = isinstance(error, AuthError | TransientError | DatabaseError)
    lost_its_indexes = "no such fulltext schema index" in message
    kind = Kind.NEO4J_UNAVAILABLE if of_the_server or lost_its_indexes else Kind.GRAPHITI_ERROR
    return Failure(kind, f"Neo4j answers {error.code}.")
