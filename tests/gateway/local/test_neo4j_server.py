import socket
from contextlib import closing
from http.client import HTTPConnection

import pytest
from neo4j import GraphDatabase
from neo4j.exceptions import AuthError

from gateway.local import neo4j_server
from gateway.local.neo4j_server import fetch_jars
from gateway.settings import SetupError
from tests.support.neo4j_server import running_neo4j


@pytest.fixture
def empty_machine(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


def test_without_maven_the_message_names_both_ways_out(empty_machine):
    with pytest.raises(SetupError, match=r"apt-get install maven.*NEO4J_URI"):
        fetch_jars()


def test_a_broken_download_is_reported_and_leaves_no_half(empty_machine, tmp_path):
    maven = tmp_path / "mvn"
    maven.write_text("#!/bin/sh\n/bin/mkdir lib\necho '[ERROR] Connection reset'\nexit 1\n")
    maven.chmod(0o755)

    with pytest.raises(SetupError, match="Connection reset"):
        fetch_jars()
    assert [path for path in (tmp_path / "cache").glob("*/*") if path.is_dir()] == []


def accepts_websockets(uri):
    """Asks as a browser does on behalf of a web page."""
    headers = {
        "Connection": "Upgrade",
        "Upgrade": "websocket",
        "Origin": "https://example.org",
        "Sec-WebSocket-Version": "13",
        "Sec-WebSocket-Key": "MDEyMzQ1Njc4OWFiY2RlZg==",
    }
    with closing(HTTPConnection(uri.removeprefix("bolt://"), timeout=30)) as connection:
        connection.request("GET", "/", headers=headers)
        try:
            return connection.getresponse().status == 101
        except ConnectionResetError:
            return False


def test_a_folder_is_closed_to_web_pages_without_a_password_and_can_get_one_later(tmp_path):
    folder = tmp_path / "my:data"
    with running_neo4j(folder) as uri, GraphDatabase.driver(uri) as driver:
        assert not accepts_websockets(uri)
        driver.execute_query("CREATE (:Note)")

    password = '-a "quoted" pass\\word #ä'
    with running_neo4j(folder, password) as uri:
        assert accepts_websockets(uri)
        with GraphDatabase.driver(uri, auth=("neo4j", password)) as driver:
            assert len(driver.execute_query("MATCH (n:Note) RETURN n").records) == 1
        with GraphDatabase.driver(uri, auth=("neo4j", "neo4j")) as driver, pytest.raises(AuthError):
            driver.verify_connectivity()


def test_without_java_the_message_names_both_ways_out(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("JAVA_HOME", raising=False)

    with pytest.raises(SetupError, match=r"apt-get install maven.*NEO4J_URI"):
        neo4j_server.java_command()


@pytest.mark.parametrize(("version", "is_taken"), [("21.0.4", True), ("1.8.0_392", False)])
def test_java_is_the_one_that_maven_names(empty_machine, tmp_path, version, is_taken):
    banner = f"Java version: {version}, vendor: Azul Systems, Inc., runtime: /opt/my jdk/Home"
    (maven := tmp_path / "mvn").write_text(f"#!/bin/sh\necho 'Apache Maven 3.9'\necho '{banner}'\n")
    maven.chmod(0o755)
    (tmp_path / f"cache/graphiti-gateway/neo4j-{neo4j_server.VERSION}").mkdir(parents=True)

    if is_taken:
        assert neo4j_server.java_command()[0] == "/opt/my jdk/Home/bin/java"
    else:
        with pytest.raises(SetupError, match="names no Java 17"):
            neo4j_server.java_command()


def test_a_port_in_use_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(SetupError, match="in use"):
        neo4j_server.run(tmp_path, taken.getsockname()[1])
