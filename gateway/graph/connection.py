"""The connection to Neo4j. Every query has a time limit, and every fault becomes a `Failure`."""

import asyncio
from typing import Any

from neo4j import AsyncGraphDatabase
from neo4j.exceptions import AuthError, DriverError, Neo4jError

from gateway.failure import Failure, Kind
from gateway.settings import Neo4jSettings

QUERY_SECONDS = 30


class Graph:
    def __init__(self, settings: Neo4jSettings) -> None:
        password = settings.neo4j_password
        self._uri = settings.neo4j_uri
        self._database = settings.neo4j_database
        self._driver = AsyncGraphDatabase.driver(
            settings.neo4j_uri,
            auth=(settings.neo4j_user, password.get_secret_value()) if password else None,
            connection_timeout=5,
            liveness_check_timeout=0,  # or the first query after a restart of Neo4j fails
            notifications_min_severity="OFF",
            telemetry_disabled=True,
        )

    async def query(self, cypher: str, /, **parameters: Any) -> list[dict[str, Any]]:
        """Run one statement as one transaction. Nothing is retried here: that is the caller's."""
        try:
            async with (
                asyncio.timeout(QUERY_SECONDS),
                self._driver.session(database=self._database) as session,
            ):
                return await (await session.run(cypher, parameters)).data()
        except AuthError:
            problem = "refuses the login. Check NEO4J_USER and NEO4J_PASSWORD"
        except Neo4jError as error:
            # The code alone: the message can quote a note.
            problem = f"answers {error.code}. Check NEO4J_DATABASE and Neo4j's log"
        except (DriverError, OSError, ValueError):  # ValueError: the name does not resolve
            problem = "does not answer. Start it, or correct NEO4J_URI"
        raise Failure(Kind.NEO4J_UNAVAILABLE, f"Neo4j at {self._uri} {problem}.")

    async def close(self) -> None:
        await self._driver.close()
