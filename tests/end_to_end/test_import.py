"""The real importer, gateway, service and Neo4j, each in its own process."""

import json

from gateway.graph.episodes import read_markers
from gateway.local.demo import SAMPLE_VAULT
from simulator import record
from simulator.behaviour import Behaviour, Fault
from simulator.stack import SimulatedStack

VAULT = ("--vault", str(SAMPLE_VAULT))
PUBLIC_NOTES = sorted(
    note.relative_to(SAMPLE_VAULT).as_posix()
    for note in SAMPLE_VAULT.rglob("*.md")
    if "private: true" not in note.read_text("utf-8")
)
EPISODES = """
MATCH (e:Episodic)
RETURN e.source_description AS description, COUNT { (e)-[:MENTIONS]->(:Entity) } AS entities,
       COUNT { ()-[fact:RELATES_TO]->() WHERE e.uuid IN fact.episodes } AS facts
"""


def test_graphitis_own_pipeline_lands_a_vault_once_inside_the_limit_through_a_429(
    tmp_path, neo4j_uri, cypher
):
    provider = Behaviour(
        window_seconds=2, latency_seconds=0.01, script=(None,) * 20 + (Fault.WINDOW_FULL,)
    )
    settings = {
        "NEO4J_URI": neo4j_uri,
        "GATEWAY_TOKEN": "a-token-for-all-three",
        "EXTRACTION": "graphiti",
    }
    with SimulatedStack(tmp_path, provider, settings).running() as stack:
        first_run = stack.run_importer(*VAULT, "run", "--wait")
        calls = stack.provider_calls()
        second_run = stack.run_importer(*VAULT, "run")
        states = json.loads(stack.run_importer(*VAULT, "status", "--json").stdout)["states"]
        found = stack.run_importer(*VAULT, "search", "Mosel").stdout

    assert (first_run.returncode, second_run.returncode) == (0, 0), first_run.stderr
    assert states["done"] == len(PUBLIC_NOTES)
    episodes = cypher(EPISODES)
    assert sorted(read_markers(e["description"])["path"] for e in episodes) == PUBLIC_NOTES
    assert all(e["entities"] and e["facts"] for e in episodes)
    assert "In Koblenz mündet die Mosel in den Rhein." in found

    assert record.most_in_a_window(calls, provider.window_seconds) <= 12 < len(calls)
    assert record.most_at_once(calls) == 1
    assert [call.status for call in calls if call.status != 200] == [429]
    assert calls[21].arrived >= calls[20].reset_at
    assert stack.provider_calls() == calls

    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert [path for path in files if provider.key.encode() in path.read_bytes()] == []
