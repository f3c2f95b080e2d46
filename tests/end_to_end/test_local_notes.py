"""Nothing of a local note reaches the provider, which here also embeds. Each has a marker."""

import json
from itertools import count
from random import Random

import httpx
import pytest

from importer.queue.notes import note_of
from simulator.behaviour import Fault
from tests.end_to_end.test_following import STARTS, write_in
from tests.support.following import StackDesk, simulated_stack
from tests.support.pdfs import pdf
from tests.support.threads import wait_until

GROUPS = (f"local{number}" for number in count())
KEY = "sk-" + "or-v1-" + "3f" * 32
FILLER = "es wird jede nacht um zwei kopiert und am ersten des monats geprüft und dann abgelegt."
# For each way to be local: the folder, and the text with its sentence.
WAYS = {
    "pattern": ("Arbeit/", "{}\n\n" + FILLER),
    "property": ("", "---\nlocal-only: true\n---\n{}\n\n" + FILLER),
    "tag": ("", "{}\n\n#local-only " + FILLER),
    "key": ("", f"%% {KEY} %%\n{{}}\n\n{FILLER}"),
    "short": ("", "{}"),
}
SHARED = ("", "{}\n\n" + FILLER)
DERIVED = """
MATCH (n) WHERE NOT (n:GatewayDocument OR n:GatewayChunk) RETURN properties(n) AS found
UNION ALL MATCH ()-[r]->() RETURN properties(r) AS found
"""


@pytest.fixture(scope="module")
def stack(tmp_path_factory, _neo4j):
    with simulated_stack(tmp_path_factory.mktemp("stack"), _neo4j[0]).running() as running:
        yield running


@pytest.fixture
def desk(tmp_path, stack, cypher):
    desk = StackDesk(tmp_path / "desk", stack, cypher, next(GROUPS))
    desk.configure(local_only=["Arbeit/"])
    desk.resume()
    return desk


def get(stack, route, **parameters):
    return httpx.get(stack.gateway_url + route, params=parameters, trust_env=False, timeout=60)


def sent(stack, cypher):
    """All requests so far, once every passage has had its turn with the embedder."""
    wait_until(lambda: not cypher("MATCH (c:GatewayChunk {embedder: ''}) RETURN c.text"))
    return stack.provider_log.read_text().lower()


@pytest.mark.parametrize(("seed", "on_change"), [(0, "follow"), (1, "keep"), (2, "reconcile")])
def test_no_marker_leaves_while_its_note_is_local(desk, stack, cypher, seed, on_change):
    desk.configure(on_change=on_change)
    random, numbers = Random(seed), count(100)
    paths, markers, ways = {}, {}, dict(enumerate(WAYS))

    def write(note):
        if note in paths:
            desk.remove(paths[note])
        folder, text = WAYS.get(ways[note], SHARED)
        paths[note] = f"{folder}Notiz {chr(ord('a') + note)}.md"
        desk.write(paths[note], text.format(f"Atlas met {markers[note]} at the harbour."))

    for note in ways:
        markers[note] = f"Zq{seed}m{next(numbers)}x"
        write(note)
    log = sent(stack, cypher)
    for step in range(6):
        embeds = " ".join(f"![[{path.removesuffix('.md')}]]" for path in paths.values())
        desk.write(f"Tag {step}.md", f"Atlas met Bo{step} at the harbour. {embeds}\n\n{FILLER}")
        desk.sync()

        before, log = len(log), sent(stack, cypher)
        derived = str(cypher(DERIVED))
        for note, marker in markers.items():
            if ways[note]:
                assert marker.lower() not in log[before:], ways[note]
                assert marker not in derived
            elif on_change == "follow":
                assert marker in derived
        assert f"bo{step}" in log[before:]
        local = {r.relative_path for r in desk.records() if r.is_live and r.local}
        assert local == {paths[note] for note, way in ways.items() if way}

        for note in random.sample(sorted(ways), 3):
            ways[note] = random.choice([None, None, *WAYS] if ways[note] is None else [None])
            write(note)
    assert "3f3f3f" not in log + str(cypher("MATCH (n) RETURN properties(n)"))


def test_a_local_note_is_found_and_says_why(desk, stack, cypher):
    desk.write("Arbeit/Angebot.md", f"---\nkunde: Quorbax\n---\nAtlas met Zilvenk. {FILLER}")
    assert desk.sync() == []

    why, group = "it matches 'Arbeit/' in local_only", desk.config.group_id
    found = desk.ask("search", "Zilvenk")
    assert [passage["local"] for passage in found["passages"]] == [why], found
    place = {"relative_path": "Arbeit/Angebot.md", "group_id": group}
    assert get(stack, "/documents", **place).json()["local"] == why
    page = get(stack, "/pages/note", path="Arbeit/Angebot.md", group_id=group)
    assert "Local, and sent to no provider: it matches" in page.text
    assert desk.ask("status")["local"] == {"Arbeit/Angebot.md": why}
    assert "importer_local_notes 1" in get(stack, "/metrics").text
    assert "quorbax" not in sent(stack, cypher)


@pytest.mark.parametrize("state", ["done", "waiting", "failed", "deleted", "unreadable"])
def test_a_new_pattern_alone_erases_what_was_read(desk, stack, cypher, state):
    marker, text = f"Wumbrit{state}", "Atlas met {} at the harbour.\n\n" + FILLER
    desk.configure(on_change="keep" if state == "done" else "follow", max_attempts=1)
    desk.write("Kunden/A.md", text.format(marker))
    desk.sync()
    if state in ("waiting", "failed"):
        stack.change_provider(outage=Fault.NO_CREDIT if state == "waiting" else Fault.MODERATED)
        desk.write("Kunden/A.md", text.format(marker) + "\n\n# Mehr\n\nAtlas met Bo.")
    elif state == "deleted":
        desk.remove("Kunden/A.md")
    elif state == "unreadable":
        desk.write("Kunden/A.md", b"\xff")
    desk.run()
    assert marker in str(cypher(DERIVED))
    assert (desk.record("Kunden/A.md").state == "failed_permanent") is (state == "failed")

    desk.configure(local_only=["Kunden/"])
    desk.run()

    assert marker not in str(cypher(DERIVED))
    assert {place for _, place in desk.traces([marker])} <= {"Neo4j"}
    assert desk.ask("status")["needs_person"] == 0


def test_a_note_that_was_half_written_for_one_run_gets_its_dates_back(desk, cypher):
    text = f"Atlas met Xandolf at the harbour.\n\n{FILLER}"
    for year, saved in ((2020, text), (2023, text[:9]), (2024, text)):
        write_in(year, desk, "A.md", saved)
        desk.sync()
        assert {row["year"] for row in cypher(STARTS)} == ({2020} if saved == text else set())


def test_a_note_that_was_local_from_the_start_is_dated_like_a_new_one(desk, cypher):
    write_in(2024, desk, "Arbeit/A.md", f"---\ncreated: 2019-03-01\n---\nAtlas met Bo.\n\n{FILLER}")
    desk.sync()
    desk.configure(local_only=[])
    desk.sync()
    assert {row["year"] for row in cypher(STARTS)} == {2019}


def test_a_note_that_is_put_into_a_comment_is_erased(desk):
    desk.write("A.md", text := f"Atlas met Yllabor at the harbour.\n\n{FILLER}")
    desk.sync()
    desk.write("A.md", f"%%\n{text}\n%%")
    desk.sync()
    assert desk.traces(["Yllabor"]) == []


def test_the_aliases_of_a_local_note_join_no_names(desk, cypher):
    names = "MATCH (e:Entity) RETURN e.name AS name ORDER BY name"
    desk.write("Log.md", f"Atlas met Kestrel. Borealis met Falke.\n\n{FILLER}")
    desk.write("Kestrel.md", "---\naliases: [Falke]\n---\n")
    desk.sync()
    assert "Falke" not in str(cypher(names))
    desk.configure(local_only=["Kestrel.md"])
    desk.sync()
    assert "Falke" in str(cypher(names))


def test_the_gateway_refuses_to_read_a_local_note(desk, stack):
    desk.write("Kurz.md", "Atlas met Quendolin.")
    desk.scan()
    note = note_of(desk.record("Kurz.md"), (), desk.look("Kurz.md"), desk.config)
    batch = {"notes": [json.loads(note.model_dump_json())], "max_chars": 1000}
    reply = httpx.post(f"{stack.gateway_url}/notes/read", json=batch, trust_env=False)
    assert (reply.status_code, "Quendolin" in str(desk.prompts())) == (400, False)


def test_a_pdf_is_cited_by_its_page_and_a_local_one_is_not_sent(desk, stack, cypher):
    desk.configure(extensions=[".md", ".pdf"])
    desk.write("Handbuch.pdf", pdf(FILLER, "", "Atlas met Borealis at the harbour."))
    desk.write("Arbeit/Vertrag.pdf", pdf(f"Atlas met Vexmoor.\n{FILLER}"))
    desk.write("Liste.md", "Siehe [[Handbuch.pdf#page=3]] und ![[Vertrag.pdf]].")
    desk.sync()

    found = desk.ask("search", "Borealis")
    passage, [cited] = found["passages"][0], found["facts"][0]["notes"]
    assert (passage["page"], passage["heading"]) == (3, "Page 3")
    assert passage["url"] == cited["url"]
    assert cited["url"].endswith("file=Handbuch.pdf%23page%3D3")
    links = get(stack, "/documents", relative_path="Liste.md").json()["links"]
    assert links == ["Arbeit/Vertrag.pdf", "Handbuch.pdf"]
    assert "vexmoor" not in sent(stack, cypher)
