"""Questions and corrections, on graphs that the real stack has derived from notes."""

import json
import shutil
from itertools import count

import pytest
from mcp import Client

from gateway.local.demo.stage import SAMPLE_VAULT
from simulator.behaviour import Behaviour
from simulator.stack import SimulatedStack
from tests.importer.desk import Desk, next_second

GROUPS = count()


@pytest.fixture(scope="module")
def stack(tmp_path_factory, _neo4j):
    provider = Behaviour(window_seconds=0.1, window_calls=1000)
    settings = {"NEO4J_URI": _neo4j[0], "LIMIT_CALLS": "1000"}
    with SimulatedStack(tmp_path_factory.mktemp("stack"), provider, settings).running() as running:
        yield running


@pytest.fixture
def desk(tmp_path, stack, cypher):
    desk = Desk(tmp_path)
    desk.configure(graphiti_url=stack.gateway_url, group_id=f"g{next(GROUPS)}", min_chars=0)
    return desk


def run(desk):
    result = desk.cli("run", "--wait")
    assert result.exit_code == 0, result.output
    return result.stderr


def facts(desk, name):
    return {fact["fact"]: fact["status"] for fact in desk.ask("entity", name)["facts"]}


def names(desk):
    return {entity["name"]: entity["aliases"] for entity in desk.ask("entity")["entities"]}


async def test_an_agent_answers_the_six_questions_on_the_demos_vault(stack, desk):
    shutil.copytree(SAMPLE_VAULT, desk.folder / "sample_vault")
    desk.config_file = shutil.copy(SAMPLE_VAULT.with_name("sample.toml"), desk.folder)
    imported = desk.cli("--db", desk.config.db, "--url", stack.gateway_url, "run", "--wait")
    assert imported.exit_code == 0, imported.output
    requests = stack.provider_calls()

    async with Client(f"{stack.gateway_url}/mcp") as client:

        async def ask(tool, **arguments):
            return (await client.call_tool(tool, arguments)).content[0].text

        about = await ask("entity", name="OSM")
        now = await ask("search", query="Wie viel Arbeitsspeicher hat der Heimserver?")
        in_march = await ask("entity", name="Heimserver", as_of="2025-03-15")
        changed = await ask("changes", limit=50)
        connected = await ask("path", **{"from": "Heimserver", "to": "Rhein"})
        videos = await ask("entity", name="Rhein", source="youtube")

    assert about.startswith("OpenStreetMap (also: OSM)\n")
    assert "founded in 2004 in London. (since 2004-01-01) [Projects/Offline maps.md" in about
    new = "Der Heimserver hat jetzt 64 GB Arbeitsspeicher."
    old = "no longer true since 2025-06-14"
    assert now.index(new) < now.index(old)
    assert ("16 GB" in in_march, "64 GB" in in_march) == (True, False)
    assert "9 notes" in changed
    assert ": Technik/Umbau im Juni.md" in changed
    assert connected.startswith("Heimserver > OsmAnd > OpenStreetMap > Rhein\n")
    [video] = videos.partition("Mentioned in:\n")[2].splitlines()
    assert "Der Rheinradweg | https://www.youtube.com/watch?v=sampleVideo" in video
    assert stack.provider_calls() == requests


def test_corrections_outlast_an_emptied_graph_and_a_refresh_until_they_are_removed(
    stack, desk, cypher
):
    def graph():
        return names(desk), facts(desk, "Atlas")

    desk.write("a.md", "Atlas stores its data in PostgreSQL. Atlas runs at Hetzner.")
    desk.write("b.md", "Borealis reads from Postgres. Borealis pays Acme. Atlas pays Acme GmbH.")
    run(desk)
    uncorrected, requests = graph(), stack.provider_calls()
    desk.configure(
        corrections={
            "same": [["PostgreSQL", "Postgres"], ["Zürich", "Zurich"]],
            "different": [["Acme", "Acme GmbH"]],
            "wrong": ["Atlas runs at Hetzner.", "Atlas is blue."],
        }
    )

    assert [line for line in run(desk).splitlines() if "corrections" in line] == [
        '[corrections] same: ["Zürich", "Zurich"] matches nothing',
        '[corrections] wrong: "Atlas is blue." matches nothing',
    ]
    corrected = graph()
    apart = {name: [] for name in ("Atlas", "Borealis", "Acme", "Acme GmbH", "Hetzner")}
    assert corrected[0] == apart | {"PostgreSQL": ["Postgres"]}
    assert set(uncorrected[1]) - set(corrected[1]) == {"Atlas runs at Hetzner."}
    assert stack.provider_calls() == requests

    cypher("MATCH (n) DETACH DELETE n")
    desk.cli("verify", "--repair")
    run(desk)
    assert graph() == corrected

    requests = stack.provider_calls()
    assert desk.cli("refresh", "--all").exit_code == 0
    run(desk)
    assert stack.provider_calls() != requests
    assert graph() == corrected

    desk.configure(corrections={})
    run(desk)
    assert graph() == uncorrected


def test_a_notes_aliases_join_entities_for_as_long_as_it_has_them(stack, desk):
    desk.write("Kubernetes.md", "---\naliases: [K8s]\n---\nKubernetes restarts Atlas.")
    desk.write("Ops.md", "K8s also restarts Borealis.")
    run(desk)
    assert (names(desk)["Kubernetes"], len(facts(desk, "K8s"))) == (["K8s"], 2)

    requests = stack.provider_calls()
    desk.write("Kubernetes.md", "Kubernetes restarts Atlas.")
    run(desk)
    assert (names(desk)["Kubernetes"], len(facts(desk, "K8s"))) == ([], 1)
    assert stack.provider_calls() == requests


def test_answers_follow_edits_and_renames_and_show_nothing_of_a_deleted_note(stack, desk):
    desk.write("Old.md", "---\ndate: 2024-01-01\n---\nAtlas runs at **Hetzner**.")
    desk.write("Move.md", "---\ndate: 2025-01-01\n---\nAtlas runs at Quorbax.")
    desk.write("Disk.md", "Atlas has 2 TB of disk.")
    run(desk)
    [ended] = desk.ask("entity", "Hetzner")["facts"]
    assert (ended["status"], ended["invalid_at"][:10]) == ("ended", "2025-01-01")
    assert ended["notes"][0]["quote"] == "Atlas runs at Hetzner."
    assert [fact["fact"] for fact in ended["ended_by"]] == ["Atlas runs at Quorbax."]

    since = next_second()
    desk.move("Old.md", "Hosting.md")
    desk.remove("Move.md")
    desk.write("Disk.md", "Atlas has 4 TB of disk.")
    run(desk)

    assert facts(desk, "Atlas") == {
        "Atlas runs at Hetzner.": "current",
        "Atlas has 4 TB of disk.": "current",
    }
    changes = desk.ask("changes", "--since", since)
    listed = {note["path"]: note["change"] for note in changes["notes"]}
    assert listed == {"Disk.md": "edited", "Move.md": "deleted"}
    assert [fact["fact"] for fact in changes["facts"]] == ["Atlas has 4 TB of disk."]
    questions = [("entity",), ("entity", "Atlas"), ("changes",), ("search", "Atlas runs")]
    shown = [json.dumps(desk.ask(*question)) for question in questions]
    assert [word for word in ("Quorbax", "Old.md", "2 TB") if word in "".join(shown)] == []
    assert ["Move.md" in answer for answer in shown] == [False, False, True, False]
    assert desk.cli("path", "Atlas", "Quorbax").exit_code == 1
