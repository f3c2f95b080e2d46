"""A vault in front of the real stack, and a look at everything that the product has written."""

import httpx

from importer.clock import Clock
from simulator.behaviour import Behaviour, Fault
from simulator.stack import SimulatedStack
from tests.importer.desk import Desk

EVERYTHING = """
MATCH (n) RETURN properties(n) AS found
UNION ALL MATCH ()-[r]->() RETURN properties(r) AS found
"""


def simulated_stack(folder, neo4j_uri, extraction="lean"):
    provider = Behaviour(window_seconds=60, window_calls=10_000, log_prompts=True)
    settings = {
        "NEO4J_URI": neo4j_uri,
        "EXTRACTION": extraction,
        "LIMIT_CALLS": "10000",
        "MAX_HOLD_SECONDS": "0",
    }
    return SimulatedStack(folder, provider, settings)


class StackDesk(Desk):
    def __init__(self, folder, stack, cypher, group_id):
        super().__init__(folder, Clock())
        self.configure(graphiti_url=stack.gateway_url, group_id=group_id)
        self._stack, self._cypher = stack, cypher

    def sync(self):
        """Runs to the end. Returns the prompts that this took."""
        earlier = self.prompts()
        run = self.run(wait=True, max_seconds=120)
        assert (run.outcome, run.errors) == ("finished", 0), self.said
        return self.prompts()[len(earlier) :]

    def prompts(self):
        return [call.prompt for call in self._stack.provider_calls()]

    def pause(self):
        self._stack.change_provider(outage=Fault.NO_CREDIT)

    def resume(self):
        self._stack.change_provider(outage=None)
        url = f"{self._stack.gateway_url}/admin/resume"
        httpx.post(url, json={}, trust_env=False).raise_for_status()

    def facts(self, question):
        """The status of each fact that search gives."""
        found = self.ask("search", question, "--limit", 20)["facts"]
        return {fact["fact"]: fact["status"] for fact in found}

    def traces(self, words):
        """Each of the words that is left somewhere, with the place."""
        files = [*self._stack.folder.rglob("*"), *self.folder.glob("queue.db*")]
        places = {
            file.name: file.read_bytes().decode("latin-1").lower()
            for file in files
            if file.is_file() and file != self._stack.provider_log
        }
        places["Neo4j"] = str(self._cypher(EVERYTHING)).lower()
        return [(w, place) for w in words for place, text in places.items() if w.lower() in text]
