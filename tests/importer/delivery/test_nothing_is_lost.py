"""The first two promises, for any sequence of temporary failures, edits and crashes."""

import itertools
from collections import Counter
from contextlib import suppress
from unittest.mock import patch

from hypothesis import example, given, settings
from hypothesis import strategies as st
from starlette.responses import JSONResponse

from importer.queue.store import Store
from tests.importer.desk import Desk, Killed, RigClock, long_note, note
from tests.support.scripted_provider import cut_off, error

TEXTS = [note("Eins"), note("Zwei"), long_note("Eins", "Zwei"), long_note("Eins", "Drei")]
OPTED_OUT = note("Geheim") + "private: true"
LONGEST_WAIT = 24 * 3600

paths = st.sampled_from(["a.md", "b.md", "c.md"])
edits = st.one_of(
    st.tuples(st.just("write"), paths, st.sampled_from([*TEXTS, OPTED_OUT])),
    st.tuples(st.just("move"), paths, paths),
    st.tuples(st.just("remove"), paths),
)
faults = st.sampled_from([None, 429, 402, 500, "cut off", "graphiti", "not stored"])
rounds = st.tuples(st.lists(edits, max_size=3), faults, st.none() | st.integers(1, 45))


def run_until_killed(desk, last_write):
    execute, writes = Store._execute, itertools.count(1)

    def execute_or_die(store, statement, /, **parameters):
        if next(writes) == last_write:
            raise Killed
        return execute(store, statement, **parameters)

    with patch.object(Store, "_execute", execute_or_die), suppress(Killed):
        desk.run()


def inject(rig, fault):
    if isinstance(fault, int):
        rig.provider.script.extend([None, error(fault)])
    elif fault == "cut off":
        rig.provider.script.extend([cut_off(), cut_off()])
    elif fault:
        rig.service.script.append(JSONResponse({}, 500 if fault == "graphiti" else 202))


@settings(max_examples=settings().max_examples // 6)
@given(history=st.lists(rounds, min_size=1, max_size=4), batches=st.booleans())
@example(history=[([], None, 22), ([("move", "a.md", "c.md")], 429, None)], batches=False)
def test_every_importable_note_lands_and_no_part_lands_twice(
    tmp_path_factory, rig, history, batches
):
    rig.cypher("MATCH (n) DETACH DELETE n")
    rig.service.calls_per_episode = 1
    rig.service.health = JSONResponse({"status": "healthy", "batches": batches})
    desk = Desk(tmp_path_factory.mktemp("desk"), RigClock(rig))
    desk.configure(graphiti_url=rig.url, episode_chars=500, max_attempts=1, on_change="reconcile")
    desk.write("a.md", TEXTS[2])
    for changes, fault, last_write in history:
        for action, *arguments in changes:
            with suppress(FileNotFoundError):
                getattr(desk, action)(*arguments)
        inject(rig, fault)
        run_until_killed(desk, last_write)
        desk.clock.sleep(LONGEST_WAIT)
    rig.provider.script.clear()
    rig.service.script.clear()
    last_run = desk.run()

    episodes = rig.cypher("MATCH (e:Episodic) RETURN e.content AS text, e.source_description AS id")
    stored = "\n".join(episode["text"] for episode in episodes)
    notes = {file.name: file.read_text() for file in desk.vault.glob("*.md")}
    importable = {name: text for name, text in notes.items() if text != OPTED_OUT}
    live = {record.relative_path: record.state for record in desk.records() if record.is_live}
    assert live == dict.fromkeys(importable, "done"), (history, last_run)
    assert all(line in stored for text in importable.values() for line in text.split("\n"))
    assert set(Counter(episode["id"] for episode in episodes).values()) <= {1}
    assert "Geheim" not in str(rig.service.posts)
