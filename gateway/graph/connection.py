"""The connection to Neo4j. Every query has a time limit, and every fault becomes a `Failure`."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any, Protocol, TypeVar

from neo4j import AsyncGraphDatabase, AsyncResult, AsyncSession
from neo4j import Query as Statement
from neo4j.exceptions import AuthError, DriverError, Neo4jError, ServiceUnavailable, SessionExpired

from gateway.failure import Failure, Kind
from gateway.settings import Neo4jSettings

QUERY_SECONDS = 30
TRANSACTION_SECONDS = 300  # a whole batch is written in one
MAX_CONNECTIONS = 100

Rows = list[dict[str, Any]]
Result = TypeVar("Result")


class Query(Protocol):
    async def __call__(self, cypher: str, /, **parameters: Any) -> Rows: ...


async def _rows(result: AsyncResult) -> Rows:
    """The driver's own `data` copies every list, which is slow for a search's hits."""
    return [dict(zip(result.keys(), record, strict=True)) async for record in result]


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

    async def query(self, cypher: str, /, **parameters: Any) -> Rows:
        """Run one statement as one transaction. It must be safe to run twice."""

        async def run(session: AsyncSession) -> Rows:
            # Neo4j stops it when the connection closes. The limit is for one that breaks unseen.
            statement = Statement(cypher, timeout=QUERY_SECONDS + 1)
            try:
                return await _rows(await session.run(statement, parameters))
            except Neo4jError as error:
                # Gateway and service create some indexes at once, and IF NOT EXISTS is not atomic.
                if error.code == "Neo.ClientError.Schema.EquivalentSchemaRuleAlreadyExists":
                    return []
                raise

        return await self._in_session(run, QUERY_SECONDS)

    async def transact(self, work: Callable[[Query], Awaitable[Result]]) -> Result:
        """Run the statements of `work` as one transaction. It must be safe to run twice."""

        async def all_or_nothing(session: AsyncSession) -> Result:
            async with await session.begin_transaction() as transaction:

                async def query(cypher: str, /, **parameters: Any) -> Rows:
                    return await _rows(await transaction.run(cypher, parameters))

                return await work(query)

        return await self._in_session(all_or_nothing, TRANSACTION_SECONDS)

    async def _in_session(
        self, work: Callable[[AsyncSession], Awaitable[Result]], seconds: float
    ) -> Result:
        async def run() -> Result:
            async with self._driver.session(database=self._database) as session:
                return await work(session)

        try:
            async with asyncio.timeout(seconds):
                # After a restart of Neo4j, the first try finds a dead connection and clears the
                # pool. The driver's own liveness check leaks a connection when it is cancelled.
                with suppress(ServiceUnavailable, SessionExpired):
                    return await run()
                return await run()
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
