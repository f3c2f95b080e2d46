import socket

import pytest
from neo4j import GraphDatabase
from neo4j.exceptions import AuthError

from gateway.local import neo4j_server
from gateway.settings import SetupError
from tests.support.neo4j_server import running_neo4j


def test_a_password_is_required_once_it_is_set(tmp_path):
    # That the right one is taken is shown by the server counting as started.
    with (
        running_neo4j(tmp_path, password='-a "quoted" pass\\word #ä') as uri,
        GraphDatabase.driver(uri, auth=("neo4j", "neo4j")) as driver,
        pytest.raises(AuthError),
    ):
        driver.verify_connectivity()


def test_without_java_the_message_names_both_ways_out(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("JAVA_HOME", raising=False)

    with pytest.raises(SetupError, match=r"apt-get install maven.*NEO4J_URI"):
        neo4j_server.java_command()


def test_a_port_in_use_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(SetupError, match="in use"):
        neo4j_server.run(tmp_path, taken.getsockname()[1])
