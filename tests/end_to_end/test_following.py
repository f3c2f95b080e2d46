"""The sixth promise: the graph says what the notes say now."""

import os
import shutil
from datetime import UTC, datetime
from itertools import count
from random import Random

import pytest

from tests.support.following import StackDesk, simulated_stack

GROUPS = (f"g{number}" for number in count())
FILLER = "es wird jede nacht um zwei kopiert und am ersten des monats geprüft"
GRAPH = """
MATCH (a:Entity {group_id: $group})-[f:RELATES_TO]->(b)
RETURN f.fact AS fact, a.name AS source, b.name AS target, toString(f.invalid_at) AS end, COLLECT {
    MATCH (d:GatewayDocument)-[:HAS_EPISODE]->(e) WHERE e.uuid IN f.episodes
    RETURN DISTINCT d.relative_path ORDER BY d.relative_path
} AS notes ORDER BY fact, end
"""
ENTITIES = "MATCH (e:Entity {group_id: $group}) RETURN e.name AS name ORDER BY name"
STARTS = "MATCH ()-[f:RELATES_TO]->() RETURN f.fact AS fact, f.valid_at.year AS year"


@pytest.fixture(scope="module")
def stack(tmp_path_factory, _neo4j):
    with simulated_stack(tmp_path_factory.mktemp("stack"), _neo4j[0]).running() as running:
        yield running


@pytest.fixture
def desk(tmp_path, stack, cypher):
    desk = StackDesk(tmp_path / "desk", stack, cypher, next(GROUPS))
    desk.configure(min_chars=10)
    desk.resume()
    return desk


def write_in(year, desk, path, text):
    moment = datetime(year, 6, 1, 12, tzinfo=UTC).timestamp()
    os.utime(desk.write(path, text), (moment, moment))


class Author:
    """Does to a vault what people do. Each sentence has a word that no other has."""

    def __init__(self, desk, seed):
        self.desk, self.random, self.seed = desk, Random(seed), seed
        self.notes, self.bin, self.taken_back = {}, [], set()
        self._numbers = count(100)
        self._years = iter(self.random.sample(range(1900, 2025), 125))

    def sentence(self):
        word = f"Zq{self.seed}w{next(self._numbers)}x"
        subject = self.random.choice(["Atlas", "Borealis"])
        if self.random.random() < 0.3:
            return word, f"{subject} runs at {word} since {next(self._years)}."
        return word, f"{subject} met {word} on the day {word.lower()}a of {word.lower()}b."

    def save(self, path, paragraphs, ending=""):
        self.desk.write(path, "\n\n".join(" ".join(s for _, s in p) for p in paragraphs) + ending)

    def new_path(self):
        return "Untitled.md" if "Untitled.md" not in self.notes else f"n{next(self._numbers)}.md"

    def create(self):
        path = self.new_path()
        self.notes[path] = [[self.sentence(), self.sentence()] for _ in range(3)]
        self.save(path, self.notes[path])

    def edit(self, path):
        paragraphs = self.notes[path]
        paragraph, how = self.random.choice(paragraphs), self.random.randrange(4)
        if how == 0:
            paragraphs.append([self.sentence()])
        elif how == 1:
            self.random.shuffle(paragraphs)
        else:
            self.taken_back.add(paragraph.pop(self.random.randrange(len(paragraph)))[0])
            paragraph += [self.sentence()] if how == 2 or not paragraph else []
        self.save(path, paragraphs)

    def rename(self, path):
        new = self.new_path()
        self.notes[new] = self.notes.pop(path)
        self.desk.move(path, new)
        return new

    def rename_and_edit(self, path):
        self.edit(self.rename(path))

    def delete(self, path):
        self.bin.append(self.notes.pop(path))
        self.desk.remove(path)

    def move_and_opt_out(self, path):
        paragraphs = self.notes.pop(path)
        self.desk.remove(path)
        self.save(f"p{next(self._numbers)}.md", paragraphs, " #privat")
        self.taken_back.update(word for paragraph in paragraphs for word, _ in paragraph)

    def work(self):
        """Changes a few notes, each once."""
        changes = [*[self.edit] * 4, self.rename, self.rename_and_edit, self.delete]
        returning = self.bin.pop(0) if self.bin and self.random.random() < 0.5 else None
        for path in self.random.sample(sorted(self.notes), 3):
            self.random.choice([*changes, self.move_and_opt_out])(path)
        if returning:
            self.notes[path := self.new_path()] = returning
            self.save(path, returning)
        while len(self.notes) < 4:
            self.create()


@pytest.mark.parametrize("seed", range(int(os.environ.get("FOLLOWING_SEEDS", "2"))))
def test_any_history_gives_the_graph_of_a_fresh_import_and_leaves_no_word_behind(
    desk, stack, cypher, tmp_path, seed
):
    desk.configure(episode_chars=300 if seed % 2 else 12_000)
    author = Author(desk, seed)
    for _ in range(4):
        author.create()
    desk.sync()
    assert desk.traces([f"Zq{seed}w100x"])

    for _ in range(6):
        author.work()
        log_size, is_paused = stack.provider_log.stat().st_size, author.random.random() < 0.4
        desk.pause() if is_paused else desk.resume()
        desk.run() if is_paused or author.random.random() < 0.3 else desk.sync()
        assert desk.traces(author.taken_back) == []
        later_requests = stack.provider_log.read_bytes()[log_size:].decode()
        assert [word for word in author.taken_back if word in later_requests] == []
    desk.resume()
    desk.sync()

    fresh = StackDesk(tmp_path / "fresh", stack, cypher, next(GROUPS))
    fresh.configure(min_chars=10, episode_chars=desk.config.episode_chars)
    shutil.copytree(desk.vault, fresh.vault, dirs_exist_ok=True)
    fresh.sync()
    for query in (GRAPH, ENTITIES):
        expected = cypher(query, group=fresh.config.group_id)
        assert cypher(query, group=desk.config.group_id) == expected != []
    assert author.taken_back
    assert desk.cli("verify").exit_code == 0


def test_a_value_that_is_corrected_in_a_dated_note_is_the_only_one(desk):
    text = f"---\ncreated: 2024-03-02\n---\nThe archive runs at Heron.\n\n{FILLER}"
    desk.write("Backups.md", text)
    desk.sync()
    desk.write("Backups.md", text.replace("Heron", "Osprey"))

    [prompt] = [prompt for prompt in desk.sync() if '"notes"' in prompt]

    assert desk.facts("archive runs at") == {"The archive runs at Osprey.": "current"}
    assert "Heron" not in prompt
    assert desk.states() == [("Backups.md", "done")]


def test_removing_reordering_and_renaming_cost_nothing(desk):
    mara, piet, ida = (f"{name} has a key to the Boathouse." for name in ("Mara", "Piet", "Ida"))
    desk.write("Keys.md", f"{mara}\n\n{piet}\n\n{ida}")
    desk.sync()

    for text in (f"{mara}\n\n{ida}", f"{ida}\n\n**{mara}**"):
        desk.write("Keys.md", text)
        assert desk.sync() == []
    desk.move("Keys.md", "Key holders.md")

    assert desk.sync() == []
    assert desk.facts("key to the boathouse") == {mara: "current", ida: "current"}
    assert desk.traces(["Piet"]) == []


def test_a_title_that_is_taken_back_is_nowhere_even_in_a_pause(desk):
    desk.write("a.md", "# Project Quorbax\n\nMara met Ida at the lake.")
    desk.sync()
    desk.pause()
    desk.write("a.md", "# Project\n\nMara met Ida at the lake.\n\nIda met Piet there.")
    desk.run()
    assert desk.traces(["Quorbax"]) == []


def test_a_line_is_erased_from_the_cache_while_its_episode_is_lost(desk, cypher):
    desk.write("a.md", "Mara met Ida at the lake.\n\nIda met Xandolf there.")
    desk.sync()
    cypher("MATCH (n) DETACH DELETE n")
    desk.cli("verify", "--repair")
    desk.write("a.md", "Mara met Ida at the lake.")
    desk.sync()
    assert desk.traces(["Xandolf"]) == []


def test_added_text_holds_from_the_edit_unless_the_note_is_about_one_day(desk, cypher):
    texts = {"Log.md": "Mara met Ida at the lake.", "2020-06-01.md": "Piet met Ole at the sea."}
    for path, text in texts.items():
        write_in(2020, desk, path, text)
    desk.sync()
    for path, text in texts.items():
        write_in(2023, desk, path, f"{text}\n\n{text.replace('met', 'left')}")
    desk.sync()

    assert {row["fact"][:9]: row["year"] for row in cypher(STARTS)} == {
        "Mara met ": 2020,
        "Mara left": 2023,
        "Piet met ": 2020,
        "Piet left": 2020,
    }


def test_mending_a_typo_ends_no_newer_fact(desk):
    write_in(2020, desk, "Old.md", "Vega runs at Hetzner. Mara met Ida at teh lake.")
    write_in(2022, desk, "New.md", "Vega runs at Netcup.")
    desk.sync()
    write_in(2024, desk, "Old.md", "Vega runs at Hetzner. Mara met Ida at the lake.")
    desk.sync()

    facts = desk.facts("Vega runs at")
    assert (facts["Vega runs at Netcup."], facts["Vega runs at Hetzner."]) == ("current", "ended")


def test_a_deleted_note_ends_no_fact_and_returns_for_free(desk):
    write_in(2020, desk, "Old.md", "Lyra runs at Hetzner.")
    write_in(2022, desk, "New.md", "Lyra runs at Netcup.")
    desk.sync()
    before = desk.facts("Lyra runs at")

    desk.remove("New.md")
    assert (desk.sync(), desk.facts("Lyra runs at")) == ([], {"Lyra runs at Hetzner.": "current"})
    desk.write("Back.md", "Lyra runs at Netcup.")
    assert (desk.sync(), desk.facts("Lyra runs at")) == ([], before)


@pytest.mark.parametrize(
    ("on_change", "expected"),
    [("keep", {"Hetzner": "outdated"}), ("reconcile", {"Hetzner": "ended", "Netcup": "current"})],
)
def test_the_other_settings_keep_the_old_fact(desk, on_change, expected):
    desk.configure(on_change=on_change)
    for year, host in ((2020, "Hetzner"), (2022, "Netcup")):
        write_in(year, desk, "a.md", f"Orion runs at {host}.")
        desk.sync()
    assert desk.facts("Orion") == {f"Orion runs at {h}.": status for h, status in expected.items()}


def test_refresh_asks_again_and_keeps_the_old_facts_until_then(desk):
    desk.write("a.md", "Cygnus runs at Hetzner.")
    desk.sync()
    facts = desk.facts("Cygnus")
    desk.cli("refresh", "--all")
    desk.pause()
    desk.run()
    assert desk.facts("Cygnus") == facts != {}

    desk.resume()

    assert ["Cygnus runs at" in prompt for prompt in desk.sync()] == [True]
    assert (desk.facts("Cygnus"), desk.states()) == (facts, [("a.md", "done")])
    assert desk.cli("verify").exit_code == 0


def test_with_graphitis_pipeline_a_changed_episode_is_outdated_and_then_replaced(
    tmp_path, neo4j_uri, cypher
):
    kept, secret = "In Koblenz mündet die Mosel.", "In Koblenz wohnt Wumbrit."
    with simulated_stack(tmp_path / "stack", neo4j_uri, "graphiti").running() as stack:
        desk = StackDesk(tmp_path / "desk", stack, cypher, "notes")
        desk.write("a.md", f"{secret}\n\n{kept}\n\n{FILLER}")
        desk.sync()
        desk.write("a.md", f"{kept}\n\n{FILLER}\n\n{FILLER}.")
        desk.pause()
        desk.run()
        assert desk.facts("Koblenz")[secret] == "outdated"

        desk.resume()

        desk.sync()
        assert desk.facts("Koblenz")[kept] == "current"
        assert desk.traces(["Wumbrit"]) == []
