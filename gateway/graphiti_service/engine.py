"""graphiti-core, set up so that none of its defaults applies, with its errors translated."""

import logging
import traceback
from collections.abc import Iterator
from contextlib import contextmanager

from graphiti_core import Graphiti
from graphiti_core.cross_encoder import CrossEncoderClient
from graphiti_core.driver.neo4j_driver import Neo4jDriver
from graphiti_core.edges import EntityEdge
from graphiti_core.nodes import EpisodeType
from graphiti_core.search.search_config import EdgeSearchConfig, EdgeSearchMethod, SearchConfig
from neo4j.exceptions import AuthError, DatabaseError, DriverError, Neo4jError, TransientError

from gateway.common.logs import log
from gateway.failure import Failure, Kind
from gateway.graphiti_service.attempt import Attempt
from gateway.graphiti_service.embedders import create_embedder
from gateway.graphiti_service.llm import ForgetfulLLM, GatewayLLM
from gateway.graphiti_service.messages import Episode, Search
from gateway.graphiti_service.settings import ServiceSettings


class _NoReranker(CrossEncoderClient):
    """No search of ours reranks, but without one Graphiti makes a client for OpenAI."""

    async def rank(self, query: str, passages: list[str]) -> list[tuple[str, float]]:
        raise NotImplementedError


class Engine:
    def __init__(self, settings: ServiceSettings) -> None:
        """Call this outside the event loop, or the driver starts to build indexes unasked."""
        secret = settings.neo4j_password
        self._driver = Neo4jDriver(
            settings.neo4j_uri,
            settings.neo4j_user,
            secret.get_secret_value() if secret else None,
            settings.neo4j_database,
        )
        embedder = create_embedder(settings)
        self._forgetful_llm = ForgetfulLLM(settings)
        self._graphiti, self._forgetful_graphiti = (
            Graphiti(
                graph_driver=self._driver,
                llm_client=llm,
                embedder=embedder,
                cross_encoder=_NoReranker(),
            )
            for llm in (GatewayLLM(settings), self._forgetful_llm)
        )

    async def build_indexes(self) -> None:
        with _translated_errors():
            await self._driver.build_indices_and_constraints()

    async def add(self, attempt: Attempt, episode: Episode, context: list[str] | None) -> str:
        """Extract and store an episode, in one transaction after the last call.

        `context` holds the uuids of the episodes to show beside it; None lets Graphiti choose.
        """
        with _translated_errors():
            results = await attempt.run(
                self._graphiti.add_episode(
                    name=episode.name,
                    episode_body=episode.content,
                    source_description=episode.source_description,
                    reference_time=episode.reference_time,
                    source=EpisodeType.text,
                    group_id=episode.group,
                    previous_episode_uuids=context,
                )
            )
        return results.episode.uuid

    async def remove(self, attempt: Attempt, uuid: str) -> int:
        """Remove an episode, and return how many summaries could not be written anew."""
        self._forgetful_llm.failed_calls = 0
        with _translated_errors():
            await attempt.run(self._forgetful_graphiti.remove_episode(uuid))
        return self._forgetful_llm.failed_calls

    async def search(self, search: Search) -> list[EntityEdge]:
        # Not `Graphiti.search`: it writes its limit into a recipe that extraction shares, which
        # would change the prompts of every later episode.
        methods = [EdgeSearchMethod.bm25, EdgeSearchMethod.cosine_similarity]
        recipe = SearchConfig(
            edge_config=EdgeSearchConfig(search_methods=methods), limit=search.limit
        )
        groups = [search.group_id] if search.group_id else None
        with _translated_errors():
            return (await self._graphiti.search_(search.query, recipe, groups)).edges

    async def close(self) -> None:
        await self._driver.close()


@contextmanager
def _translated_errors() -> Iterator[None]:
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
        raise Failure(Kind.GRAPHITI_ERROR, f"graphiti-core raised {name}.") from None


def _neo4j_failure(error: Neo4jError) -> Failure:
    message = error.message or ""
    if "same number of dimensions" in message:
        advice = "The graph holds embeddings of another model. Set EMBED_MODEL back to that one."
        return Failure(Kind.GRAPHITI_UNAVAILABLE, advice)
    of_the_server = isinstance(error, AuthError | TransientError | DatabaseError)
    lost_its_indexes = "no such fulltext schema index" in message
    kind = Kind.NEO4J_UNAVAILABLE if of_the_server or lost_its_indexes else Kind.GRAPHITI_ERROR
    return Failure(kind, f"Neo4j answers {error.code}.")
