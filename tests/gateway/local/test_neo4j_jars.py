import pytest

from gateway.local.neo4j_jars import fetch_jars
from gateway.settings import SetupError


@pytest.fixture(autouse=True)
def empty_machine(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


def test_without_maven_the_message_names_both_ways_out():
    with pytest.raises(SetupError, match=r"apt-get install maven.*NEO4J_URI"):
        fetch_jars()


def test_a_broken_download_is_reported_and_leaves_no_half(tmp_path):
    maven = tmp_path / "mvn"
    maven.write_text("#!/bin/sh\n/bin/mkdir lib\necho '[ERROR] Connection reset'\nexit 1\n")
    maven.chmod(0o755)

    with pytest.raises(SetupError, match="Connection reset"):
        fetch_jars()
    assert [path for path in (tmp_path / "cache").glob("*/*") if path.is_dir()] == []
