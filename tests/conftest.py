import os
import time

import pytest
from hypothesis import HealthCheck, settings
from neo4j import GraphDatabase

from tests.support.neo4j_server import running_neo4j
from tests.support.rig import Rig

settings.register_profile(
    "quick",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
# `make fuzz` runs the same property tests on far more, and random, examples.
settings.register_profile(
    "fuzz", settings.get_profile("quick"), derandomize=False, max_examples=3000
)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))

os.environ["GRAPHITI_TELEMETRY_ENABLED"] = "false"
os.environ["PYTHON_DOTENV_DISABLED"] = "true"
_SETTING_PREFIXES = (
    *("GATEWAY_", "PROVIDER_", "OPENROUTER_", "OPENAI_", "NEO4J_", "LIMIT_", "EMBED_"),
    *("GRAPHITI_URL", "GRAPHITI_PORT", "MODEL_NAME", "PACK_SIZE", "PASS_ROUTES"),
    *("PROVIDERS_FILE", "EXTRACT", "GRAPHITI_STATE_DIR"),
)
for name in [name for name in os.environ if name.startswith(_SETTING_PREFIXES)]:
    del os.environ[name]


# These start other programs, or simulate weeks of an import.
_SLOW = (
    *("tests/deployment/", "tests/end_to_end/", "tests/chaos/test_run.py"),
    *("tests/gateway/local/", "tests/gateway/mcp/", "tests/gateway/test_app.py"),
    "tests/importer/reports/test_finish_date.py",
)


def pytest_itemcollected(item):
    if "_neo4j" in item.fixturenames or item.nodeid.startswith(_SLOW):
        item.add_marker("slow")


@pytest.fixture(autouse=True)
def _away_from_the_developers_files(tmp_path, monkeypatch):
    """No test may read a real `.env`, or write to the real state or configuration folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state-home"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config-home"))


@pytest.fixture(scope="session")
def _neo4j(tmp_path_factory):
    with (
        running_neo4j(tmp_path_factory.mktemp("neo4j")) as uri,
        GraphDatabase.driver(uri, notifications_min_severity="OFF") as driver,
    ):
        yield uri, driver


@pytest.fixture
def cypher(_neo4j):
    """Runs Cypher on the session's Neo4j, which starts each test empty."""
    _, driver = _neo4j

    def run(query, /, **parameters):
        return [record.data() for record in driver.execute_query(query, parameters).records]

    run("MATCH (n) DETACH DELETE n")
    return run


@pytest.fixture
def neo4j_uri(_neo4j, cypher):
    return _neo4j[0]


@pytest.fixture
def rig(tmp_path, neo4j_uri, cypher, monkeypatch):
    """The real gateway and Neo4j, between a scripted provider and a scripted foreign service."""
    # On a busy machine, a new Neo4j takes longer than a search may to plan its queries.
    monkeypatch.setattr("gateway.search.capacity.SECONDS", 110)
    monkeypatch.setattr("gateway.search.searcher.FACT_SECONDS", 100)
    with Rig(tmp_path / "gateway-state", neo4j_uri, cypher) as running:
        yield running


@pytest.fixture
def time_zone():
    """Sets the user's time zone for one test."""
    with pytest.MonkeyPatch.context() as patch:

        def live_in(name):
            patch.setenv("TZ", name)
            time.tzset()

        yield live_in
    time.tzset()
