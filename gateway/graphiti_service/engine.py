"""graphiti-core, set up so that none of its defaults applies, with its errors translated."""

import logging
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, LiteralString

from graphiti_core import Graphiti
from graphiti_core.cross_encoder import CrossEncoderClient
from graphiti_core.driver.neo4j_driver import Neo4jDriver
from graphiti_core.nodes import EpisodeType
from neo4j import EagerResult
from neo4j.exceptions import AuthError, DatabaseError, DriverError, Neo4jError, TransientError

from gateway.common.logs import log
from gateway.failure import Failure, Kind
from gateway.graphiti_service.attempt import Attempt
from gateway.graphiti_service.embedders import Embedder
from gateway.graphiti_service.fulltext import mended
from gateway.graphiti_service.llm import GatewayLLM
from gateway.graphiti_service.messages import Episode
from gateway.graphiti_service.settings import ServiceSettings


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
    def __init__(self, settings: ServiceSettings, embedder: Embedder) -> None:
        """Call this outside the event loop, or the driver starts to build indexes unasked."""
        secret = settings.neo4j_password
        self._driver = _Driver(
            settings.neo4j_uri,
            settings.neo4j_user,
            secret.get_secret_value() if secret else None,
            settings.neo4j_database,
        )
        self._graphiti = Graphiti(
            graph_driver=self._driver,
            llm_client=GatewayLLM(settings),
            embedder=embedder,
            cross_encoder=_NoReranker(),
        )

    async def build_indexes(self) -> None:
        with translated_errors():
            await self._driver.build_indices_and_constraints()

    async def add(self, episode: Episode, context: list[str] | None) -> str:
        """Extract and store an episode, in one transaction after the last call.

        `context` holds the uuids of the episodes to show beside it; None lets Graphiti choose.
        """
        with translated_errors():
            results = await Attempt().run(
                self._graphiti.add_episode(
                    name=episode.name,
                    episode_body=episode.content,
                    source_description=episode.source_description,
                    reference_time=episode.moment,
                    source=EpisodeType.text,
                    group_id=episode.group,
                    previous_episode_uuids=context,
                )
            )
        return results.episode.uuid

    async def close(self) -> None:
        await self._driver.close()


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
