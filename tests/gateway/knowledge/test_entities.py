from gateway.knowledge.entities import MAX_SUMMARY_CHARS, summary_of
from tests.support.statements import entities, graph, said, verdict

SHORT, FULL = said("Postgres USES Disk", 2020), said("PostgreSQL USES Disk", 2021)
SAME = verdict("Postgres", "same", "PostgreSQL")


def test_equal_names_are_one_entity_however_they_are_described():
    statements = [
        said("Jordan/dentist USES Drill", 2020),
        said("jordan/goalkeeper USES Drill", 2021),
    ]

    assert entities(graph(statements)) == ["Drill", "Jordan"]


def test_namesakes_stay_apart_and_a_third_mention_joins_its_own_kind():
    kinds = ("dentist", "goalkeeper", "retired-goalkeeper")
    statements = [said(f"Jordan/{kind} HAS 1", 2020, episode=kind) for kind in kinds]

    derived = graph(statements, [verdict("Jordan/dentist", "contradicts", "Jordan/goalkeeper")])

    assert sorted(sorted(name.kind for name in entity.names) for entity in derived.entities) == [
        ["dentist"],
        ["goalkeeper", "retired-goalkeeper"],
    ]


def test_an_entity_has_its_fullest_name_unless_the_user_wants_another():
    assert entities(graph([SHORT, FULL], [SAME])) == ["Disk", "PostgreSQL"]
    assert entities(graph([SHORT, FULL], same=[("Postgres", "postgresql")])) == ["Disk", "Postgres"]


def test_the_user_overrules_the_judge():
    derived = graph([SHORT, FULL], [SAME], different=[("Postgres", "PostgreSQL")])

    assert entities(derived) == ["Disk", "PostgreSQL", "Postgres"]
    assert SAME in derived.verdicts  # for when the line is removed


def test_a_join_that_is_overruled_renames_nothing():
    line = ("PostgreSQL", "Postgres")

    derived = graph([SHORT, FULL], same=[line], different=[line])

    assert entities(derived) == ["Disk", "PostgreSQL", "Postgres"]


def test_aliases_count_only_if_an_entity_has_the_notes_title():
    aliases = ("Postgres", "PostgreSQL")

    assert len(entities(graph([SHORT, FULL], aliases=[aliases]))) == 2
    assert len(entities(graph([SHORT, FULL], aliases=[("Databases", *aliases)]))) == 3


def test_a_summary_has_the_newest_sentences_that_fit_each_once():
    newest_first = ["C.", "C.", " ", "B" * (MAX_SUMMARY_CHARS - 5), "A" * 9]

    assert summary_of(newest_first) == f"{newest_first[3]} C."
    assert len(summary_of(["x" * 5000])) == MAX_SUMMARY_CHARS
