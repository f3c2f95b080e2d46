"""What earlier releases had stored when their credit ran out, half way through an import."""

import os
import shutil
import sqlite3
from contextlib import closing

import pytest

from tests.importer.desk import DATA
from tests.support.following import StackDesk, simulated_stack

FACTS = """
MATCH ()-[f:RELATES_TO]->()
RETURN f.uuid AS uuid, f.fact AS fact, toString(f.valid_at) AS since ORDER BY fact
"""
WRITTEN, EDITED = 1_710_000_000, 1_740_000_000  # the times of the files that were read


@pytest.fixture
def stack(tmp_path, neo4j_uri):
    return simulated_stack(tmp_path / "stack", neo4j_uri)


@pytest.fixture
def desk(tmp_path, stack, cypher):
    return StackDesk(tmp_path / "desk", stack, cypher, "notes")


def restore(release, desk, stack, cypher):
    stored = DATA / f"formats/import-{release}"
    for file in stored.glob("*/*"):
        copy = shutil.copy(file, desk.write(f"../{file.relative_to(stored)}", ""))
        os.utime(copy, (EDITED if copy.stem in ("Schlüssel", "Ergänzt") else WRITTEN,) * 2)
    stores = {
        "queue": desk.config.queue_path,
        "state": stack.folder / "state/state.db",
        "extractions": stack.folder / "graphiti-state/extractions.db",
    }
    for dump in stored.glob("*.sql"):
        stores[dump.stem].parent.mkdir(exist_ok=True)
        with closing(sqlite3.connect(stores[dump.stem])) as database:
            database.executescript(dump.read_text())
    cypher((stored / "graph.cypher").read_text())


def names_read(desk, names):
    """Runs to the end. Returns those that were in a text that the model had to read."""
    prompts = " ".join(prompt for prompt in desk.sync() if '{"notes":' in prompt)
    return [name for name in names if f"{name} " in prompts]


@pytest.mark.parametrize("release", ["0.1", "0.2"])
def test_an_import_without_quotes_finishes_and_follows_edits(desk, stack, cypher, release):
    desk.configure(min_chars=10, episode_chars=300)
    restore(release, desk, stack, cypher)
    old_facts = cypher(FACTS)

    with stack.running():
        desk.resume()
        names = ("Mara", "Atlas", "Ida", "Jan", "Kim", "Lena")
        assert names_read(desk, names) == ["Jan", "Kim", "Lena"]
        assert {state for _, state in desk.states()} == {"done"}
        assert [fact for fact in old_facts if fact in cypher(FACTS)] == old_facts != []
        assert desk.cli("verify").exit_code == 0

        keys = desk.vault / "1 Schlüssel.md"
        keys.write_text(keys.read_text().replace("Mara öffnet das Bootshaus.", ""))
        desk.move("2 Server.md", "Server.md")
        desk.pause()
        desk.run()
        assert desk.facts("Mara Bootshaus")["Mara öffnet das Bootshaus."] == "outdated"
        desk.resume()

        prompts = str(desk.sync())

        assert [word for word in ("Piet", "Hetzner", "Bootshaus") if word in prompts] == ["Piet"]
        assert desk.facts("Piet kennt")["Piet kennt Zaunkoenig."] == "current"
        assert desk.traces(["Bootshaus"]) == []


# Each is the first word of a sentence, in the note beside it.
NAMES = (
    *("Piet", "Ole", "Rosa"),  # Schlüssel.md: in the pause, Mara was removed and Rosa added
    "Nora",  # Ergänzt.md: an edit that has landed
    "Atlas",  # Server.md: renamed
    *("Vera", "Wim", "Xenia", "Zora"),  # Handbuch.md: several parts, a table and links
    "Berta",  # a video
    *("Ida", "Jan", "Kim"),  # Reise.md: its first part has landed
    "Lena",  # Später.md: queued
    "Udo",  # Gelöscht.md: deleted
    "Quorbax",  # Geheim.md: its `forget` was killed
)


def restore_with_videos(release, desk, stack, cypher):
    desk.configure(min_chars=10, episode_chars=400, youtube={"downloads": "downloads"})
    restore(release, desk, stack, cypher)


@pytest.mark.parametrize(("release", "also_read"), [("0.3", []), ("0.4", ["Piet"])])
def test_an_import_finishes_with_every_fact_as_it_was(desk, stack, cypher, release, also_read):
    restore_with_videos(release, desk, stack, cypher)
    old_facts = cypher(FACTS)

    with stack.running():
        desk.resume()

        assert names_read(desk, NAMES) == [*also_read, "Ole", "Rosa", "Jan", "Kim", "Lena"]
        facts = cypher(FACTS)
        assert [f["fact"] for f in old_facts if f not in facts] == ["Quorbax besucht Zilvenk."]
        assert {f["fact"].split()[0]: f["since"][:10] for f in facts if f not in old_facts} == {
            "Rosa": "2025-02-19",
            **dict.fromkeys(("Jan", "Kim", "Lena"), "2024-03-02"),
        }
        assert [state for state in desk.states() if state[1] != "done"] == [
            ("Geheim.md", "deleted"),
            ("Gelöscht.md", "deleted"),
        ]
        assert desk.traces(["Bootshaus", "Quorbax"]) == []
        assert (desk.cli("verify").exit_code, desk.sync()) == (0, [])

        manual = desk.vault / "Handbuch.md"
        manual.write_text(manual.read_text().replace("Triest", "Rijeka"))
        desk.write("Gelöscht.md", "---\ncreated: 2024-03-02\n---\nUdo segelt nach Malmö.\n")
        desk.move("Ergänzt.md", "Nora.md")

        assert names_read(desk, NAMES) == ["Zora"]
        assert [f["fact"] for f in facts if f not in cypher(FACTS)] == ["Zora besucht Triest."]
        assert desk.facts("Udo segelt") == {"Udo segelt nach Malmö.": "current"}
        assert desk.traces(["Triest"]) == []


@pytest.mark.parametrize("zone", ["Pacific/Kiritimati", "America/Los_Angeles"])
def test_outside_utc_nothing_is_read_again_and_a_day_becomes_the_users_own(
    request, time_zone, cypher, zone
):
    time_zone(zone)  # before the stack copies the environment
    desk, stack = map(request.getfixturevalue, ("desk", "stack"))
    restore_with_videos("0.3", desk, stack, cypher)
    old_facts = [fact for fact in cypher(FACTS) if "Quorbax" not in fact["fact"]]

    def days(facts):
        return {(fact["uuid"], fact["fact"], fact["since"][:10]) for fact in facts}

    with stack.running():
        desk.resume()

        assert names_read(desk, NAMES) == ["Ole", "Rosa", "Jan", "Kim", "Lena"]
        assert days(old_facts) <= days(cypher(FACTS))
        assert desk.sync() == []
        for name in ("Ida", "Jan", "Zora"):  # of notes that are dated 2024-03-02
            assert not desk.ask("search", name, "--as-of", "2024-03-01")["facts"]
            found = desk.ask("search", name, "--as-of", "2024-03-02")["facts"]
            assert {fact["valid_at"][:19] for fact in found} == {"2024-03-02T00:00:00"}


# 0.3 sent these with the note's old name, or together with addresses.
@pytest.mark.parametrize(
    ("release", "sent_otherwise"), [("0.3", {"Atlas", "Vera", "Wim", "Xenia"}), ("0.4", set())]
)
def test_an_emptied_graph_is_rebuilt_from_the_cache(desk, stack, cypher, release, sent_otherwise):
    restore_with_videos(release, desk, stack, cypher)
    cypher("MATCH (n) DETACH DELETE n")
    with stack.running():
        desk.resume()
        assert desk.cli("verify", "--repair").exit_code == 1

        unanswered = {"Piet", "Ole", "Rosa", "Jan", "Kim", "Lena"}
        assert set(names_read(desk, NAMES)) == unanswered | sent_otherwise
        speakers = {fact["fact"].split()[0] for fact in cypher(FACTS)}
        assert set(NAMES) - speakers == {"Udo", "Quorbax"}
        assert desk.cli("verify").exit_code == 0
