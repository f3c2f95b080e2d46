"""The login of the Neo4j that `up` runs."""

from neo4j import GraphDatabase
from neo4j.exceptions import DriverError, Neo4jError

USER = "neo4j"


def is_refused(uri: str, password: str) -> bool:
    try:
        with GraphDatabase.driver(uri, auth=(USER, password), telemetry_disabled=True) as driver:
            driver.verify_connectivity()
    except Neo4jError as error:  # after three wrong tries, the code is that of a rate limit
        return (error.code or "").startswith("Neo.ClientError.Security.")
    except DriverError:
        pass  # the gateway's health names a Neo4j that does not answer
    return False


def set_password(uri: str, password: str) -> None:
    """For a server that runs with authentication turned off."""
    with GraphDatabase.driver(uri, telemetry_disabled=True) as driver:
        change = "ALTER USER $user SET PASSWORD $password CHANGE NOT REQUIRED"
        driver.execute_query(change, user=USER, password=password, database_="system")
