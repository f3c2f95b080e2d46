"""The fifth promise: a word that only one note had is nowhere once that note is taken back."""

import json

import pytest

from simulator.behaviour import Behaviour
from simulator.stack import SimulatedStack
from tests.support.deployment import run_importer

SHARED = "In Koblenz mündet die Mosel in den Rhein."
WAYS = ("front matter", "tag", "forget", "deleted")
WORDS = dict(zip(WAYS, ("Quorbax", "Zilvenk", "Wumbrit", "Xandolf"), strict=True))
EVERYTHING = """
MATCH (n) RETURN properties(n) AS found
UNION ALL MATCH ()-[r]->() RETURN properties(r) AS found
"""


def text(word):
    return (
        f"# Bericht\n\n{SHARED} Am Rhein wohnt {word} seit 2020 in einem alten Haus mit Garten.\n"
    )


@pytest.mark.parametrize("extraction", ["lean", "graphiti"])
def test_a_word_that_was_taken_back_is_nowhere(tmp_path, neo4j_uri, cypher, extraction):
    vault, home = tmp_path / "vault", tmp_path / "stack"
    vault.mkdir()
    provider = Behaviour(window_seconds=0.1, window_calls=1000, log_prompts=True)
    settings = {"NEO4J_URI": neo4j_uri, "EXTRACTION": extraction, "LIMIT_CALLS": "1000"}
    stack = SimulatedStack(home, provider, settings)

    def importer(*command):
        run_importer(*stack.importer("--vault", str(vault), *command).arguments[1:])

    def traces():
        """Each word, in Neo4j or in a file of the product."""
        files = [f for f in home.rglob("*") if f.is_file() and f != stack.provider_log]
        seen = str(cypher(EVERYTHING)).encode() + b"".join(file.read_bytes() for file in files)
        return {word for word in WORDS.values() if word.lower().encode() in seen.lower()}

    with stack.running():
        for way, word in WORDS.items():
            (vault / f"{way}.md").write_text(text(word))
        (vault / "stays.md").write_text(text("Anneliese"))
        importer("run", "--wait")
        calls = len(stack.provider_calls())
        assert traces() == set(WORDS.values())

        (vault / "front matter.md").write_text("---\nprivate: true\n---\n" + text("Quorbax"))
        (vault / "tag.md").write_text(text("Zilvenk") + "#privat\n")
        (vault / "deleted.md").unlink()
        importer("run")
        importer("forget", "forget.md", "--deleted", "--yes")
        assert (traces(), len(stack.provider_calls())) == (set(), calls)

        log_size = stack.provider_log.stat().st_size
        (vault / "later.md").write_text(text("Hildegard"))
        importer("run", "--wait")
        importer("verify")
        found = stack.run_importer("--vault", str(vault), "search", "Mosel Koblenz", "--json")

    later_requests = stack.provider_log.read_bytes()[log_size:].decode()
    assert "Hildegard" in later_requests
    assert [word for word in WORDS.values() if word in later_requests] == []
    [fact] = [fact for fact in json.loads(found.stdout)["facts"] if fact["fact"] == SHARED]
    assert {note["path"] for note in fact["notes"]} == {"stays.md", "later.md"}
    assert traces() == set()
