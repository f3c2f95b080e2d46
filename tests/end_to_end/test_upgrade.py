"""Release 0.2 has imported two notes and a third of a long one, when the credit ran out."""

import shutil
import sqlite3
from contextlib import closing

from tests.importer.desk import DATA
from tests.support.following import StackDesk, simulated_stack

STORED = DATA / "formats/import-0.2"
FACTS = "MATCH ()-[f:RELATES_TO]->() RETURN f.uuid AS uuid, f.fact AS fact"


def restore(name, file):
    file.parent.mkdir(exist_ok=True)
    with closing(sqlite3.connect(file)) as database:
        database.executescript((STORED / f"{name}.sql").read_text())


def test_the_import_finishes_and_its_notes_follow_their_edits(tmp_path, neo4j_uri, cypher):
    stack = simulated_stack(tmp_path / "stack", neo4j_uri)
    desk = StackDesk(tmp_path / "desk", stack, cypher, "notes")
    desk.configure(min_chars=10, episode_chars=300)
    shutil.copytree(STORED / "vault", desk.vault, dirs_exist_ok=True)
    restore("queue", desk.config.queue_path)
    restore("state", stack.folder / "state/state.db")
    restore("extractions", stack.folder / "graphiti-state/extractions.db")
    cypher((STORED / "graph.cypher").read_text())
    old_facts = cypher(FACTS)

    with stack.running():
        desk.resume()
        prompts = str([prompt for prompt in desk.sync() if '{"notes":' in prompt])

        names = ("Mara", "Atlas", "Ida", "Jan", "Kim", "Lena")
        assert [name for name in names if f"{name} " in prompts] == ["Jan", "Kim", "Lena"]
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
