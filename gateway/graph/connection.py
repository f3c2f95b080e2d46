"""The connection to Neo4j. Every query has a time limit, and every fault becomes a `Failure`."""

import asyncio
from contextlib import suppress
from typing import Any

from neo4j import AsyncGraphDatabase
from neo4j.exceptions import AuthError, DriverError, Neo4jError, ServiceUnavailable, SessionExpired

from gateway.failure import Failure, Kind
from gateway.settings import Neo4jSettings

QUERY_SECONDS = 30
MAX_CONNECTIONS = 100


class Graph:
    def __init__(self, settings: Neo4jSettings) -> None:
        password = settings.neo4j_password
        self._uri = settings.neo4j_uri
        self._database = settings.neo4j_database
        self._driver = AsyncGraphDatabase.driver(
            settings.neo4j_uri,
            auth=(settings.neo4j_user, password.get_secret_value()) if password else None,
            connection_timeout=5,
            max_connection_pool_size=MAX_CONNECTIONS,
            user_agent="graphiti-gateway",
            notifications_min_severity="OFF",
            telemetry_disabled=True,
        )

    async def query(self, cypher: str, /, **parameters: Any) -> list[dict[str, Any]]:
        """Run one statement as one transaction. It must be safe to run twice."""
        try:
            async with asyncio.timeout(QUERY_SECONDS):
                # After a restart of Neo4j, the first try finds a dead connection and clears the
                # pool. The driver's own liveness check leaks a connection when it is cancelled.
                with suppress(ServiceUnavailable, SessionExpired):
                    return await self._run(cypher, parameters)
                return await self._run(cypher, parameters)
        except AuthError:
            problem = "refuses the login. Check NEO4J_USER and NEO4J_PASSWORD"
        except Neo4jError as error:
            # The code alone: the message can quote a note.
            problem = f"answers {error.code}. Check NEO4J_DATABASE and Neo4j's log"
        except (DriverError, OSError, ValueError):  # ValueError: the name does not resolve
            problem = "does not answer. Start it, or correct NEO4J_URI"
        raise Failure(Kind.NEO4J_UNAVAILABLE, f"Neo4j at {self._uri} {problem}.")

    async def _run(self, cypher: str, parameters: dict[str, Any]) -> list[dict[str, Any]]:
        async with self._driver.session(database=self._database) as session:
            return await (await session.run(cypher, parameters)).data()

    async def close(self) -> None:
        await self._driver.close()
