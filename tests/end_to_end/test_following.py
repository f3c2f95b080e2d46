"""The sixth promise: the graph says what the notes say now."""

import asyncio
import os
import shutil
from datetime import UTC, datetime
from itertools import count

import mdformat
import pytest
from graphiti_core.driver.neo4j_driver import Neo4jDriver
from graphiti_core.utils.maintenance.graph_data_operations import clear_data

from gateway.local.simulated_model import KIND
from tests.support.author import Author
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
PERIODS = """
MATCH ()-[f:RELATES_TO {group_id: $group}]->()
RETURN f.fact AS fact, f.valid_at.year AS start, f.invalid_at.year AS end ORDER BY fact, start
"""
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


def created(year, text):
    return f"---\ncreated: {year}-03-01\n---\n{text}\n"


def periods(desk, cypher):
    rows = cypher(PERIODS, group=desk.config.group_id)
    return {row["fact"]: (row["start"], row["end"]) for row in rows}


def extractions(prompts):
    return [prompt for prompt in prompts if '{"notes":' in prompt]


@pytest.mark.parametrize("seed", range(int(os.environ.get("FOLLOWING_SEEDS", "2"))))
def test_any_history_gives_the_graph_of_a_fresh_import_and_leaves_no_word_behind(
    desk, stack, cypher, tmp_path, seed
):
    desk.configure(episode_chars=400 if seed % 2 else 12_000)
    author = Author(desk, seed)
    desk.sync()
    assert desk.traces([f"Zq{seed}w101x"])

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
    starts = {fact: start for fact, (start, _) in periods(desk, cypher).items()}
    assert author.starts().items() <= starts.items()
    assert author.taken_back
    assert desk.cli("verify").exit_code == 0

    before = periods(desk, cypher)
    for file in desk.vault.glob("*.md"):
        write_in(2030, desk, file.name, mdformat.text(file.read_text(), extensions={"gfm"}))
    assert (desk.sync(), periods(desk, cypher)) == ([], before)


# Each is a text of 2022, and then what it becomes. A note of 2023 says that it runs at Netcup.
TIDYING = {
    "Aldo": (
        "Aldo runs at Hetzner, says [[Tilde]].",
        "Aldo runs at Hetzner, says [[Tilde Brekke]].",
    ),
    "Berta": ('Berta runs at Hetzner, "big" and "old".', "Berta runs at Hetzner, „big“ and „old“."),
    "Cora": (
        "Cora runs at Hetzner, says the admin.",
        "Cora runs at Hetzner, says the administrator.",
    ),
    "Dino": ("Dino runs at Hetzner.", "Dino runs at **Hetzner**. ^a1b2c3"),
    "Elsa": ("Elsa is old. It runs at Hetzner.", "Elsa is very old. It runs at Hetzner."),
    "Falk": ("## Hosts\n\n- Falk runs at Hetzner", "## Servers\n\n* Falk runs at Hetzner"),
}


def test_tidying_makes_no_old_fact_true_again(desk, cypher):
    desk.write("Tilde.md", "She paints boats in the harbour, and has done so for years.")
    for name, (old, _) in TIDYING.items():
        desk.write(f"{name}.md", created(2022, old))
    desk.write("News.md", created(2023, "\n\n".join(f"{n} runs at Netcup." for n in TIDYING)))
    desk.sync()

    desk.move("Tilde.md", "Tilde Brekke.md")
    for name, (_, new) in TIDYING.items():
        write_in(2025, desk, f"{name}.md", created(2022, new))
    desk.sync()

    at_hetzner = {f.split()[0]: p for f, p in periods(desk, cypher).items() if "Hetzner" in f}
    assert at_hetzner == dict.fromkeys(TIDYING, (2022, 2023))


def test_text_that_is_undone_moved_or_half_written_gets_its_date_back(desk, cypher):
    names = ("Undone", "Moved", "Split", "Merged", "Copied", "Halved")
    said = {name: f"{name} runs at Hetzner." for name in names}
    rest = {name: f"{name} was set up by Mara in the spring." for name in names}
    for name in names:
        desk.write(f"{name}.md", created(2022, f"{rest[name]}\n\n{said[name]}"))
    desk.write("Aim.md", created(2024, "Piet keeps the list of all our servers."))
    desk.write("News.md", created(2023, "\n\n".join(f"{n} runs at Netcup." for n in names)))
    desk.sync()
    before = periods(desk, cypher)

    for name in ("Undone", "Moved", "Split"):
        desk.write(f"{name}.md", created(2022, rest[name]))
    desk.write("Halved.md", created(2022, rest["Halved"][:20]))
    desk.remove("Merged.md")
    gathered = [said["Moved"], said["Copied"], rest["Merged"], said["Merged"]]
    aim = "\n\n".join(["Piet keeps the list of all our servers.", "## Old", *gathered])
    desk.write("Aim.md", created(2024, aim))
    desk.write("A new note.md", f"## Elsewhere\n\n{said['Split']}")
    desk.sync()
    desk.write("Copied.md", created(2022, rest["Copied"]))
    for name in ("Undone", "Halved"):
        desk.write(f"{name}.md", created(2022, f"{rest[name]}\n\n{said[name]}"))
    desk.sync()

    assert periods(desk, cypher) == before
    assert {before[sentence] for sentence in said.values()} == {(2022, 2023)}

    cypher("MATCH (n) DETACH DELETE n")
    desk.cli("verify", "--repair")
    assert (extractions(desk.sync()), periods(desk, cypher)) == ([], before)


@pytest.mark.parametrize("by_group", [True, False])
def test_graphitis_clear_graph_is_noticed_and_can_be_undone(desk, cypher, neo4j_uri, by_group):
    async def clear_graph():
        driver = await asyncio.to_thread(Neo4jDriver, neo4j_uri, None, None)
        await clear_data(driver, [desk.config.group_id] if by_group else None)
        await driver.close()

    def losses():
        return [w for w in desk.ask("search", "Atlas")["warnings"] if "clear_graph" in w]

    desk.write("Hosts.md", created(2022, "Atlas runs at Hetzner."))
    desk.write("Lake.md", created(2023, "Mara met Ida at the lake."))
    desk.sync()
    before = periods(desk, cypher)
    assert (len(before), losses()) == (2, [])

    asyncio.run(clear_graph())

    found = desk.ask("search", "Atlas")
    assert (found["facts"], bool(found["passages"]), bool(losses())) == ([], by_group, by_group)
    assert desk.cli("run").exit_code == 1
    desk.cli("verify", "--repair")
    assert (extractions(desk.sync()), periods(desk, cypher), losses()) == ([], before, [])
    assert "Atlas runs at Hetzner." in desk.facts("Atlas")


def test_a_forgotten_note_gives_no_date_back(desk, cypher):
    desk.write("Old.md", created(2022, "Atlas runs at Hetzner."))
    desk.sync()
    desk.cli("forget", "Old.md", "--yes")
    desk.write("New.md", created(2024, "Atlas runs at Hetzner.\n\nMara met Ida at the lake."))
    desk.sync()

    assert periods(desk, cypher)["Atlas runs at Hetzner."] == (2024, None)


HOSTS = "| Host | {} | {} |\n|---|---|---|\n| Atlas | 16 GB | 500 GB |"
# A text of 2022, what it becomes in 2025, and the facts that are new then.
CHANGES = [
    (
        "## Active\n\n- Netflix\n- Zeit\n\n## Cancelled\n\n- Spiegel",
        "## Active\n\n- Zeit\n\n## Cancelled\n\n- Spiegel\n- Netflix",
        ["The status of Netflix reads Cancelled."],
    ),
    ("## I own\n\n- Brompton", "## I sold\n\n- Brompton", ["The status of Brompton reads I sold."]),
    (
        HOSTS.format("Memory", "Disk"),
        HOSTS.format("Disk", "Memory"),
        ["The Disk of Atlas reads 16 GB.", "The Memory of Atlas reads 500 GB."],
    ),
    ("- 14. Mai: Zahnarzt in Graz", "- 21. Mai: Zahnarzt in Graz", ["21. Mai: Zahnarzt in Graz."]),
    ("The link has 5 MB.", "The link has 5 Mb.", ["The link has 5 Mb."]),
    ("- [ ] Renew passport", "- [x] Renew passport", ["The status of Renew passport reads done."]),
    ("Lena hat kein Auto.", "Lena hat ein Auto.", ["Lena hat ein Auto."]),
    ("Piet is employed by Ole.", "Piet is unemployed by Ole.", ["Piet is unemployed by Ole."]),
    (
        "Ida is here. She lives in Graz.",
        "Eva is here. She lives in Graz.",
        ["Eva is here.", "Eva lives in Graz."],
    ),
    ("Ole lives in [[Bern]].", "Ole lives in [[Basel]].", ["Ole lives in Basel."]),
]


def test_a_real_change_holds_from_its_day_and_nothing_else_does(desk, cypher):
    desk.write("Bern.md", created(2022, "Bern lies on the river Aare."))
    for number, (old, _, _) in enumerate(CHANGES):
        desk.write(f"{number}.md", created(2022, old))
    desk.sync()
    before = periods(desk, cypher)

    for number, (_, new, _) in enumerate(CHANGES):
        write_in(2025, desk, f"{number}.md", created(2022, new))
    desk.sync()

    staying = ("Zeit", "Spiegel", "Aare")
    expected = {fact: period for fact, period in before.items() if any(w in fact for w in staying)}
    expected |= {fact: (2025, None) for *_, facts in CHANGES for fact in facts}
    assert periods(desk, cypher) == expected


def test_correcting_a_notes_date_moves_all_that_was_dated_by_it_for_free(desk, cypher):
    desk.write("Log.md", created(2024, "Atlas runs at Hetzner."))
    desk.write("2024-05-01 Visit.md", "Lena lives in Graz.")
    desk.write("News.md", created(2023, "Atlas runs at Netcup.\n\nLena lives in Linz."))
    desk.sync()
    write_in(2025, desk, "Log.md", created(2024, "Atlas runs at Hetzner.\n\nMara met Ida there."))
    desk.sync()

    desk.write("Log.md", created(2021, "Atlas runs at Hetzner.\n\nMara met Ida there."))
    desk.move("2024-05-01 Visit.md", "2020-05-01 Visit.md")

    assert desk.sync() == []
    assert periods(desk, cypher) == {
        "Atlas runs at Hetzner.": (2021, 2023),
        "Atlas runs at Netcup.": (2023, None),
        "Lena lives in Graz.": (2020, 2023),
        "Lena lives in Linz.": (2023, None),
        "Mara met Ida there.": (2025, None),
    }


def test_a_reason_in_other_words_goes_with_its_sentence_even_in_a_pause(desk):
    elsewhere = "## People\n\nMara met Ida at the lake."
    desk.write("a.md", f"Atlas runs at Netcup. The reason is the lawsuit.\n\n{elsewhere}")
    desk.sync()
    assert desk.traces(["tiuswal"])

    desk.pause()
    desk.write("a.md", f"Atlas runs at Netcup.\n\n{elsewhere}")
    desk.run()

    assert desk.traces(["tiuswal", "lawsuit"]) == []
    assert desk.facts("Mara Ida") == {"Mara met Ida at the lake.": "current"}


def test_until_it_is_read_again_only_a_changed_block_is_outdated(desk):
    text = "Atlas runs at Netcup.\n\nAtlas has 16 GB.\n\n- [ ] Move Atlas"
    desk.write("a.md", text)
    desk.sync()

    desk.pause()
    desk.write("a.md", text.replace("16 GB.", "16 GB. That is plenty."))
    desk.run()
    assert desk.facts("Atlas") == {
        "Atlas runs at Netcup.": "current",
        "The status of Move Atlas reads open.": "current",
        "Atlas has 16 GB.": "outdated",
    }

    desk.write("a.md", text)
    desk.run()
    assert (set(desk.facts("Atlas").values()), desk.states()) == ({"current"}, [("a.md", "done")])


def test_an_old_file_name_is_neither_in_the_graph_nor_with_the_gateway(desk):
    desk.write("Quorbax.md", "Mara met Ida at the lake.")
    desk.write("Titled/Wumbrit.md", "# Lakes\n\nPiet met Ole at the sea.")
    desk.sync()

    desk.move("Quorbax.md", "Lake.md")
    desk.move("Titled/Wumbrit.md", "Titled/Sea.md")

    assert desk.sync() == []
    assert {place for _, place in desk.traces(["Quorbax", "Wumbrit"])} <= {"queue.db"}
    assert desk.cli("verify").exit_code == 0


def test_deleting_a_note_leaves_communities_and_sagas_as_they_are(desk, cypher):
    desk.write("a.md", "Mara met Ida at the lake.")
    desk.sync()
    cypher(
        "MATCH (e:Episodic), (n:Entity {name: 'Mara'})"
        " CREATE (:Saga {summary: 'Told'})-[:HAS_EPISODE]->(e),"
        " (:Community {name: 'Lake', summary: 'Friends'})-[:HAS_MEMBER]->(n)"
    )
    summaries = "MATCH (n:Saga|Community) RETURN n.summary AS said ORDER BY said"

    desk.remove("a.md")
    desk.sync()
    assert cypher(summaries) == [{"said": "Friends"}, {"said": "Told"}]

    desk.cli("forget", "--deleted", "--yes")
    assert {row["said"] for row in cypher(summaries)} == {""}


def test_a_value_that_is_corrected_in_a_dated_note_is_the_only_one(desk):
    text = f"---\ncreated: 2024-03-02\n---\nThe archive runs at Heron.\n\n{FILLER}"
    desk.write("Backups.md", text)
    desk.sync()
    desk.write("Backups.md", text.replace("Heron", "Osprey"))

    [prompt] = [prompt for prompt in desk.sync() if '"notes"' in prompt]

    assert desk.facts("archive runs at") == {"The archive runs at Osprey.": "current"}
    assert "Heron" not in prompt
    assert desk.states() == [("Backups.md", "done")]


def test_removing_or_reordering_sections_and_renaming_cost_nothing(desk):
    mara, otto, ida = (f"{name} has a key to the Boathouse." for name in ("Mara", "Ottokar", "Ida"))
    front, side, back = (f"## Door {n}\n\n{said}" for n, said in enumerate((mara, otto, ida)))
    desk.write("Keys.md", f"{front}\n\n{side}\n\n{back}")
    desk.sync()

    for text in (f"{front}\n\n{back}", f"{back}\n\n{front.replace('Mara', '**Mara**')}"):
        desk.write("Keys.md", text)
        assert desk.sync() == []
    desk.move("Keys.md", "Key holders.md")

    assert desk.sync() == []
    assert desk.facts("key to the boathouse") == {mara: "current", ida: "current"}
    assert desk.traces(["Ottokar"]) == []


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


def test_where_history_is_kept_a_value_that_returns_holds_again(desk, cypher):
    desk.configure(on_change="reconcile")
    for year, host in ((2020, "Hetzner"), (2022, "Netcup"), (2024, "Hetzner")):
        write_in(year, desk, "a.md", f"Orion runs at {host}.")
        desk.sync()

    rows = cypher(PERIODS, group=desk.config.group_id)
    assert [(row["start"], row["end"]) for row in rows] == [
        (2020, 2022),
        (2024, None),
        (2022, 2024),
    ]


def test_a_description_loses_its_own_words_with_a_sentence_about_the_thing(desk, cypher):
    rest = "## Work\n\nJonas works at Siemens."
    desk.write("a.md", f"## Health\n\nJonas injects Insulin daily.\n\n{rest}")
    desk.sync()
    described = "MATCH (n:GatewayName) RETURN n.text AS name, n.kind AS kind ORDER BY name"
    jonas = "MATCH (n:Entity {name: 'Jonas'}) RETURN n.uuid"
    before = cypher(jonas)

    desk.write("a.md", rest)

    assert desk.sync() == []
    assert cypher(described) == [{"name": "Jonas", "kind": "a"}, {"name": "Siemens", "kind": KIND}]
    assert cypher(jonas) == before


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
