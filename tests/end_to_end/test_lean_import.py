"""Lean batches through the real importer, gateway, service and Neo4j, which the tests share."""

import json
import re
from itertools import count

import httpx
import pytest

from gateway.graph.episodes import read_markers
from gateway.local.demo import stay_up, steps
from gateway.local.demo.stage import Stage
from simulator.behaviour import Behaviour, Fault
from simulator.flaws import Flaw
from simulator.stack import SimulatedStack

PROVIDER = Behaviour(window_seconds=0.5, log_prompts=True)
EPISODES = """
MATCH (e:Episodic)
RETURN e.source_description AS description,
       COUNT { ()-[fact:RELATES_TO]->() WHERE e.uuid IN fact.episodes } AS facts
"""
FACTS = "MATCH ()-[f:RELATES_TO]->() RETURN f.fact AS fact, f.invalid_at IS NULL AS holds"
PROSE = (
    "Pump{0} fills Cistern{0} in the early spring. Cistern{0} stands right behind Barn{0} today. "
    "Barn{0} was built by Mason{0} long ago."
)
# No text comes twice, or a test would be answered from the extractions of an earlier one.
NUMBERS = count(100)


@pytest.fixture(scope="module")
def stack(tmp_path_factory, _neo4j):
    settings = {"NEO4J_URI": _neo4j[0]}
    with SimulatedStack(tmp_path_factory.mktemp("stack"), PROVIDER, settings).running() as running:
        yield running


class Vault:
    """A vault with a group and a queue of its own, and the provider's calls since it was made."""

    def __init__(self, folder, stack, cypher):
        self.folder, self._stack, self._cypher = folder, stack, cypher
        self._earlier_calls = len(stack.provider_calls())
        folder.mkdir()
        config = {"vault": str(folder), "allow_roots": ["*"], "group_id": f"g{next(NUMBERS)}"}
        self._config = folder.with_suffix(".json")
        self._config.write_text(json.dumps(config | {"min_chars": 0}))

    def add(self, notes, chars=150, saying=""):
        """Returns the names of the new notes."""
        names = []
        for number in (next(NUMBERS) for _ in range(notes)):
            text = f"Pump{number} fills Cistern{number} in spring. {saying}"
            names.append(f"{number}.md")
            (self.folder / names[-1]).write_text((text + " It runs well." * chars)[:chars])
        return names

    def write(self, *texts):
        """Returns the names of the new notes. `{0}` in a text is its number."""
        notes = {f"{n}.md": text.format(n) for text, n in zip(texts, NUMBERS, strict=False)}
        for name, text in notes.items():
            (self.folder / name).write_text(text)
        return list(notes)

    def run(self, *options):
        return self.importer("run", *options)

    def importer(self, *arguments):
        place = ("--config", str(self._config), "--db", str(self.folder.with_suffix(".db")))
        return self._stack.run_importer(*place, *arguments)

    def facts(self):
        """Whether each fact holds."""
        return {row["fact"]: row["holds"] for row in self._cypher(FACTS)}

    def calls(self):
        return self._stack.provider_calls()[self._earlier_calls :]

    def landed(self):
        """The path of each episode that has facts."""
        episodes = [episode for episode in self._cypher(EPISODES) if episode["facts"]]
        return sorted(read_markers(episode["description"])["path"] for episode in episodes)


def mend_the_provider(stack):
    stack.change_provider(**PROVIDER.model_dump(mode="json"))
    httpx.post(f"{stack.gateway_url}/admin/resume", json={}, trust_env=False).raise_for_status()
    stack.wait_until_ready()


@pytest.fixture
def vault(tmp_path, stack, cypher):
    mend_the_provider(stack)
    return Vault(tmp_path / "vault", stack, cypher)


def test_no_answer_to_a_prompt_that_the_server_cut_is_kept(stack, vault):
    notes = vault.add(7, chars=1900)
    stack.change_provider(dialect={"context_tokens": 4096})

    run = vault.run("--wait")

    assert (run.returncode, vault.landed()) == (0, notes), run.stderr
    cut, *whole = vault.calls()
    assert [call.prompt_chars > 4 * 4096 for call in vault.calls()] == [True] + [False] * len(whole)
    for pump in re.findall(r"Pump\d+", cut.prompt):
        assert any(f"{pump} fills" in call.prompt and '"notes"' in call.prompt for call in whole)
    health = httpx.get(f"{stack.gateway_url}/health", trust_env=False).json()
    assert "only 2,050 tokens" in health["warnings"][0]
    stack.processes.restart("graphiti")  # its packs are small now, which other tests would meet


def test_a_backlog_lands_once_in_a_few_requests_through_a_429(stack, vault):
    notes = vault.add(20, chars=3000)
    stack.change_provider(script=[None, Fault.WINDOW_FULL])

    first_run = vault.run("--wait")
    calls = vault.calls()
    second_run = vault.run()

    assert (first_run.returncode, second_run.returncode) == (0, 0), first_run.stderr
    assert vault.landed() == notes
    assert len(calls) <= 0.6 * len(notes)
    assert [call.status for call in calls if call.status != 200] == [429]
    assert calls[2].arrived >= calls[1].reset_at
    assert vault.calls() == calls


def test_a_model_that_only_writes_prose_is_set_aside_after_a_few_calls(stack, vault):
    vault.add(40)
    stack.change_provider(outage=Fault.PROSE)

    run = vault.run()
    ready = httpx.get(f"{stack.gateway_url}/ready", trust_env=False)

    assert (run.returncode, ready.status_code) == (1, 503)
    assert "The model simulated is set aside" in run.stdout
    assert len(vault.calls()) <= 10
    assert vault.landed() == []


@pytest.mark.parametrize("flaw", [Flaw.FINDS_NOTHING, Flaw.INVENTS, Flaw.LOOPS])
def test_a_model_that_extracts_nothing_true_is_set_aside_and_leaves_no_trace(stack, vault, flaw):
    notes = vault.write(*[PROSE] * 12)
    stack.change_provider(flaw=flaw)

    run = vault.run()

    assert (run.returncode, vault.facts()) == (1, {})
    assert "The model simulated is set aside" in run.stdout
    assert len(vault.calls()) <= 10
    mend_the_provider(stack)
    assert (vault.run("--wait").returncode, vault.landed()) == (0, notes)


@pytest.mark.parametrize("flaw", [Flaw.ALL_THE_SAME, Flaw.ALL_CONTRADICT, Flaw.NO_VERDICTS])
def test_a_judge_that_cannot_judge_is_set_aside_and_leaves_no_trace(stack, vault, flaw):
    server = f"Server{next(NUMBERS)}"
    old, new = f"{server} has 16 GB since 2020.", f"{server} has 64 GB since 2024."
    place = f"{server} runs at Hetzner."
    vault.write(f"{old} {place}", new)
    stack.change_provider(flaw=flaw)

    run = vault.run()

    assert (run.returncode, vault.facts()) == (1, {})
    assert "The model simulated is set aside" in run.stdout
    assert len(vault.calls()) <= 10
    mend_the_provider(stack)
    assert vault.run("--wait").returncode == 0
    assert vault.facts() == {old: False, new: True, place: True}


def test_prose_that_yields_nothing_is_degraded_and_a_shopping_list_is_not(stack, vault):
    prose, _ = vault.write(PROSE, "- milk\n- eggs\n- {0} g of flour")
    stack.change_provider(flaw=Flaw.FINDS_NOTHING)

    run = vault.run()
    status = json.loads(vault.importer("status", "--json").stdout)

    assert (run.returncode, status["degraded"]) == (0, [prose])


def test_notes_land_whole_where_the_output_budget_counts_against_a_token_limit(stack, vault):
    notes = vault.add(4, chars=4400)
    stack.change_provider(dialect={"max_request_tokens": 8000})

    run = vault.run()

    assert run.returncode == 0, run.stderr
    assert vault.landed() == notes
    assert [call.status for call in vault.calls() if call.status != 200] == [413]


def test_notes_land_where_the_provider_wants_max_completion_tokens(stack, vault):
    notes = vault.add(3)
    stack.change_provider(dialect={"takes_max_tokens": False})

    run = vault.run()

    assert run.returncode == 0, run.stderr
    assert vault.landed() == notes
    assert [call.status for call in vault.calls() if call.status != 200] == [400]


@pytest.mark.parametrize("before", [0, 13])
def test_a_note_that_is_always_refused_costs_few_calls_and_holds_up_no_other(stack, vault, before):
    good = vault.add(before)
    vault.add(1, saying="It is unspeakable.")
    good += vault.add(39 - before)
    stack.change_provider(poison={"unspeakable": Fault.PLAIN_400})

    vault.run()

    assert vault.landed() == good
    assert 1 <= sum(call.fault is Fault.PLAIN_400 for call in vault.calls()) <= 10


def test_the_demo_goes_through_with_another_vault_and_leaves_it_as_it_was(stack, vault, capsys):
    def files():
        return {path: path.stat().st_mtime_ns for path in [vault.folder, *vault.folder.rglob("*")]}

    _, kept = vault.add(2)
    before = files()
    stack.change_provider(script=[Fault.WINDOW_FULL])
    stage = Stage(stack, vault.folder)

    steps.tour(stage, steps.scan(stage))

    assert f"obsidian://open?vault=vault&file={kept}" in capsys.readouterr().out
    assert vault.landed() == [kept]
    assert files() == before


def test_the_demo_can_stay_up_to_be_browsed_until_ctrl_c(stack, capsys, monkeypatch):
    pages = []

    def browse_and_interrupt(*_):
        address = re.search(r"http://[\d.:]+\d", capsys.readouterr().out)[0]
        pages.append(httpx.get(address, timeout=60, trust_env=False))
        raise KeyboardInterrupt

    monkeypatch.setattr(stack.processes, "require_running", browse_and_interrupt)
    stay_up(stack)

    assert "<title>Search" in pages[0].text


def test_an_answer_of_the_wrong_shape_is_asked_for_again_in_json_object_mode(stack, vault):
    """It comes last, so that the other tests have the default mode."""
    stack.processes.restart("graphiti", {"STRUCTURED_OUTPUT": "json_object"})
    stack.processes.wait_until_listening("graphiti")
    stack.wait_until_ready()
    notes = vault.add(1)
    stack.change_provider(script=[Fault.OFF_SCHEMA])

    run = vault.run()

    assert run.returncode == 0, run.stderr
    assert vault.landed() == notes
    assert [call.fault for call in vault.calls()] == [Fault.OFF_SCHEMA, None]
