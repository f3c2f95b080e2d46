"""Real Neo4j for tests, started the way a user starts it."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from neo4j import GraphDatabase
from neo4j.exceptions import DriverError, TransientError

from gateway.local.neo4j_server import KEEP_PLANS, QUICK_START, fetch_jars
from gateway.local.processes import free_ports

START_SECONDS = 180


def free_port() -> int:
    return free_ports(1)[0]


@contextmanager
def running_neo4j(data_dir: Path, password: str = "") -> Iterator[str]:
    """Yield the Bolt URI of a Neo4j on a free port. It is killed afterwards, not stopped."""
    fetch_jars()
    data_dir.mkdir(parents=True, exist_ok=True)
    port, log = free_port(), data_dir / "console.log"
    uri = f"bolt://127.0.0.1:{port}"
    environment = {k: v for k, v in os.environ.items() if not k.startswith("NEO4J_")}
    with log.open("wb") as output:
        server = subprocess.Popen(
            [sys.executable, "-m", "gateway", "neo4j", "--data", ".", "--port", str(port)],
            cwd=data_dir,
            env={**environment, **QUICK_START, **KEEP_PLANS, "NEO4J_PASSWORD": password},
            stdout=output,
            stderr=output,
        )
    try:
        deadline = time.monotonic() + START_SECONDS
        while not _answers(uri, password):
            if server.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"Neo4j did not start:\n{log.read_text()}")
            time.sleep(0.1)
        yield uri
    finally:
        server.kill()
        server.wait()


def _answers(uri: str, password: str) -> bool:
    auth = ("neo4j", password) if password else None
    try:
        with GraphDatabase.driver(uri, auth=auth) as driver, driver.session() as session:
            session.run("RETURN 1").consume()
    except (DriverError, TransientError):
        return False
    return True
