"""Keeps the Neo4j of `up` behind a password: the user's, or else one that is made once."""

import secrets
from dataclasses import replace
from pathlib import Path
from tempfile import NamedTemporaryFile

from neo4j.exceptions import ClientError

from gateway.graph import login
from gateway.local import programs
from gateway.local.ports import LOOPBACK, free_ports
from gateway.local.processes import ProcessGroup, Program
from gateway.settings import SetupError


def make_password(file: Path) -> None:
    """Only its owner can read the file, and it appears whole or not at all."""
    with NamedTemporaryFile("w", dir=file.parent, delete=False) as draft:
        draft.write(secrets.token_urlsafe(24) + "\n")
    Path(draft.name).replace(file)


def align_password(processes: ProcessGroup, neo4j: Program, uri: str) -> None:
    """Neo4j takes a password only at its first start. A later one is set as a lost one would be."""
    password = neo4j.environment["NEO4J_PASSWORD"]
    if not login.is_refused(uri, password):
        return
    print("Neo4j has another password. Setting the present one takes two restarts.", flush=True)
    processes.stop(neo4j.name)
    [port] = free_ports(1)
    unlocked = programs.neo4j(neo4j.folder, port, {})
    processes.start(replace(unlocked, environment={**neo4j.environment, "NEO4J_PASSWORD": ""}))
    processes.wait_until_listening(neo4j.name)
    try:
        login.set_password(f"bolt://{LOOPBACK}:{port}", password)
    except ClientError:
        raise SetupError("Neo4j refuses NEO4J_PASSWORD. It needs 8 characters or more.") from None
    processes.stop(neo4j.name)
    processes.start(neo4j)
    processes.wait_until_listening(neo4j.name)
