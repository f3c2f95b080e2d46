"""One Neo4j for a whole series of seeds, since a cold start costs as much as a hundred episodes."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from neo4j import GraphDatabase
from neo4j.exceptions import DriverError, TransientError

from chaos.checker.snapshots import Snapshot, take_snapshot
from gateway.local import programs
from gateway.local.neo4j_server import KEEP_PLANS, QUICK_START
from gateway.local.processes import LOOPBACK, ProcessGroup, free_ports


@dataclass(frozen=True)
class Database:
    uri: str
    folder: Path
    processes: ProcessGroup

    def wait_until_ready(self) -> None:
        if "neo4j" in self.processes.ended():
            self.processes.restart("neo4j")
        while not self._runs("RETURN 1"):
            self.processes.require_running()
            time.sleep(0.5)

    def clear(self) -> None:
        while not self._runs("MATCH (node) DETACH DELETE node"):
            self.wait_until_ready()

    def snapshot(self, at: float, files: Path) -> Snapshot:
        """Waits for a Neo4j that was killed, which another thread starts again."""
        while True:
            with suppress(DriverError, TransientError):
                return take_snapshot(at, self.uri, files)
            time.sleep(0.5)

    def _runs(self, cypher: str) -> bool:
        try:
            with GraphDatabase.driver(self.uri) as driver, driver.session() as session:
                session.run(cypher).consume()
        except (DriverError, TransientError):
            return False
        return True


@contextmanager
def scratch_database(folder: Path) -> Iterator[Database]:
    [port] = free_ports(1)
    folder.mkdir(parents=True)
    with ProcessGroup(folder) as processes:
        processes.start(programs.neo4j(folder, port, QUICK_START | KEEP_PLANS))
        try:
            processes.wait_until_listening()
            yield Database(f"bolt://{LOOPBACK}:{port}", folder, processes)
        finally:
            processes.kill("neo4j")
