import pytest

from gateway.knowledge.answers import read_notes

DIARY = "Anna Berger lives in Bonn. She has had migraines since May. Her flat costs 900 euros."
STACK = "Atlas is started by Docker Compose. It has 16 GB of memory."
GIVEN = {"notes": [{"id": "1", "text": DIARY}, {"id": "2", "text": STACK}]}


def fact(quote, source, target, sentence):
    return {"quote": quote, "source": source, "relation": "R", "target": target, "fact": sentence}


def entry(number, *facts, names=()):
    entities = [{"name": name, "summary": "thing"} for name in names]
    return {"id": str(number), "entities": entities, "facts": list(facts)}


def sentences(*entries, given=GIVEN):
    graphs = read_notes(given, {"notes": list(entries)}).graphs
    return {number: [fact.sentence for fact in graph.facts] for number, graph in graphs.items()}


LIVES = fact("lives in Bonn", "Anna Berger", "Bonn", "Anna Berger lives in Bonn.")
MEMORY = fact("It has 16 GB", "Atlas", None, "Atlas has 16 GB of memory.")


@pytest.mark.parametrize("ids", [(1, 2), (0, 1), (2, 1), ("a", "b")])
def test_facts_go_to_the_note_that_says_them_however_it_is_numbered(ids):
    found = sentences(entry(ids[0], LIVES), entry(ids[1], MEMORY))

    assert found == {"1": [LIVES["fact"]], "2": [MEMORY["fact"]]}


def test_a_fact_in_a_neighbours_entry_goes_home():
    assert sentences(entry(1, LIVES, MEMORY), entry(2)) == {
        "1": [LIVES["fact"]],
        "2": [MEMORY["fact"]],
    }


def test_a_note_whose_entry_is_about_another_counts_as_left_out():
    assert sentences(entry(1, MEMORY)) == {"2": [MEMORY["fact"]]}


@pytest.mark.parametrize(
    "quote",
    ["SHE HAS HAD **migraines**", "She has migraine since May", "She … since May", "", None, "?"],
)
def test_a_loose_quote_or_else_the_sentence_is_enough(quote):
    said = fact(quote, "Anna Berger", None, "Anna Berger has had migraines since 2024-05-01.")

    assert sentences(entry(1, said))["1"] == [said["fact"]]


@pytest.mark.parametrize(
    "invented",
    [
        fact("It has 40,000 books", "Town library", None, "The town library has 40,000 books."),
        fact("lives in Bonn", "Town library", "MySQL", "The town library used MySQL."),
        fact("Anna Berger lives in Paris", "Anna Berger", "Paris", "Anna Berger lives in Paris."),
        fact("Her flat costs 700 euros", "Anna Berger", None, "Her flat costs 700 euros."),
        fact("Her flat costs 900 euros", "Anna Berger", None, "Her flat costs 9,000 euros."),
        fact("", "Anna Berger", None, "Anna Berger owns a yacht."),
        fact("lives in Bonn", None, None, "Somebody lives in Bonn."),
        "no object",
    ],
)
def test_what_no_note_says_is_dropped_and_counted(invented):
    answer = {"notes": [entry(1, LIVES, invented, names=["Town library", "Bonn"])]}

    read = read_notes(GIVEN, answer)

    assert (read.kept, read.dropped, read.graphs["1"].dropped) == (1, 1, 1)
    assert [entity.name for entity in read.graphs["1"].entities] == ["Anna Berger", "Bonn"]


@pytest.mark.parametrize("listed", [["Atlas", "Docker Compose"], []])
@pytest.mark.parametrize("end", ["Docker_Compose", "Docker Compose"])
def test_an_end_that_is_misspelt_or_not_listed_loses_no_fact(end, listed):
    said = fact("started by Docker Compose", "Atlas", end, "Docker Compose starts Atlas.")

    graph = read_notes(GIVEN, {"notes": [entry(2, said, names=listed)]}).graphs["2"]

    assert [(f.source, f.target) for f in graph.facts] == [("Atlas", "Docker Compose")]
    assert [entity.name for entity in graph.entities] == ["Atlas", "Docker Compose"]


@pytest.mark.parametrize(
    ("written", "stated", "is_kept"),
    [
        ("16 GB", "128 GB", False),
        ("16 GB", "1.6 GB", False),
        ("40.000 files", "40,000 files", True),
        ("40 000 files", "40000 files", True),
        ("1,5 TB", "1.5 TB", True),
        ("a backup at 9 Uhr", "a backup at 09:00", True),
        ("16 GB since yesterday", "16 GB since 2024-02-29", True),
        ("16 GB since yesterday", "16 GB since March 3rd, 2024", True),
        ("16 GB since yesterday", "16 GB since the 3rd of March", True),
        ("16 GB since last year", "16 GB since 2023", True),
    ],
)
def test_a_fact_has_no_figure_but_a_date_that_its_note_lacks(written, stated, is_kept):
    given = {"notes": [{"id": "1", "text": f"Atlas has {written}."}]}
    said = fact(f"Atlas has {written}", "Atlas", None, f"Atlas has {stated}.")

    read = read_notes(given, {"notes": [entry(1, said)]})

    assert (read.kept, read.dropped) == (is_kept, not is_kept)


def test_the_context_is_only_read():
    given = {"notes": [{"id": "1", "text": "It has 16 GB of disk too.", "context": STACK}]}
    disk = fact("16 GB of disk", "Atlas", None, "Atlas has 16 GB of disk.")
    old = {**MEMORY, "quote": "It has 16 GB of memory"}

    read = read_notes(given, {"notes": [entry(1, old, disk)]})

    assert ([f.sentence for f in read.graphs["1"].facts], read.dropped) == ([disk["fact"]], 0)
