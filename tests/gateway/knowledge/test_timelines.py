from dataclasses import replace

from tests.support.statements import day, graph, periods, said, verdict

BREMEN = said("Ivo LIVES_IN Bremen", 2016)
GRAZ = said("Ivo LIVES_IN Graz", 2018)
GHENT = said("Ivo LIVES_IN Ghent", 2020)
MOVES = [verdict(BREMEN, "contradicts", GRAZ), verdict(GRAZ, "contradicts", GHENT)]


def test_a_new_value_ends_the_old_one():
    old, new = said("Server HAS_MEMORY 16 GB", 2024), said("Server HAS_MEMORY 64 GB", 2025)

    derived = graph([old, new], [verdict(old, "contradicts", new)])

    assert periods(derived) == [(old.sentence, 2024, 2025), (new.sentence, 2025, None)]
    assert all(fact.source is fact.target for fact in derived.facts)
    assert {fact.ended_by for fact in derived.facts} == {frozenset([new]), frozenset()}


def test_values_that_were_never_compared_are_on_one_timeline():
    verdicts = [verdict(BREMEN, "contradicts", GHENT), verdict(GRAZ, "contradicts", GHENT)]

    assert [end for _, _, end in periods(graph([BREMEN, GRAZ, GHENT], verdicts))] == [
        2018,
        2020,
        None,
    ]


def test_two_that_the_judge_lets_stand_together_do_not_end_each_other():
    verdicts = [verdict(BREMEN, "contradicts", GHENT), *MOVES[1:], verdict(BREMEN, "neither", GRAZ)]

    assert [end for _, _, end in periods(graph([BREMEN, GRAZ, GHENT], verdicts))] == [
        2020,
        2020,
        None,
    ]


def test_a_dormant_value_ends_nothing():
    derived = graph([BREMEN, replace(GRAZ, dormant=True), GHENT], MOVES)

    assert periods(derived) == [(BREMEN.sentence, 2016, 2020), (GHENT.sentence, 2020, None)]


def test_a_report_of_an_end_ends_the_older_fact_and_keeps_its_own_date():
    goes = said("Backup GOES_TO Hetzner", "2025-01-10")
    went = said("Backup WENT_TO Hetzner", "2025-06-01", end="2025-05-14")

    assert periods(graph([goes, went], [verdict(goes, "contradicts", went)])) == [
        (went.sentence, None, "2025-05-14"),
        (goes.sentence, "2025-01-10", "2025-05-14"),
    ]


def test_a_report_that_the_old_value_is_over_does_not_end_the_new_one():
    new = said("Backup GOES_TO Netcup", "2025-05-01")
    went = said("Backup GOES_TO Hetzner", "2025-06-01", end="2025-05-14")

    assert (new.sentence, "2025-05-01", None) in periods(
        graph([new, went], [verdict(new, "contradicts", went)])
    )


def test_an_end_in_the_future_is_no_report_and_ends_nothing_else():
    lease = said("Ivo RENTS Allotment", 2024, end=2030)
    later = said("Ivo OWNS Allotment", 2031)

    assert periods(graph([lease, later], [verdict(lease, "contradicts", later)])) == [
        (lease.sentence, 2024, 2030),
        (later.sentence, 2031, None),
    ]


def test_a_shared_fact_has_only_the_dates_of_the_notes_that_remain():
    plain = said("Ivo CHAIRS Club", 2022)
    dated = said("Ivo CHAIRS Club", 2024, start=2019, end=2023)

    assert periods(graph([plain, dated])) == [(plain.sentence, 2019, 2023)]
    assert periods(graph([plain])) == [(plain.sentence, 2022, None)]


def test_what_is_true_again_has_a_period_of_its_own():
    back = said(BREMEN.sentence, 2021)

    assert [row[1:] for row in periods(graph([BREMEN, GRAZ, back], MOVES))] == [
        (2016, 2018),
        (2018, 2021),
        (2021, None),
    ]


def test_of_two_equally_old_rivals_both_stand():
    rival = said(GRAZ.sentence, 2016)

    assert [end for _, _, end in periods(graph([BREMEN, rival], MOVES))] == [None, None]


def test_a_retracted_statement_ends_its_fact_only_if_no_other_note_says_it():
    retracted = replace(BREMEN, retracted_at=day(2019))

    assert periods(graph([retracted])) == [(BREMEN.sentence, 2016, 2019)]
    assert periods(graph([retracted, said(BREMEN.sentence, 2017)])) == [
        (BREMEN.sentence, 2016, None)
    ]


def test_a_fact_that_is_corrected_as_wrong_is_hidden_and_ends_nothing():
    derived = graph([BREMEN, GRAZ], MOVES, wrong={GRAZ.claim})

    assert periods(derived) == [(BREMEN.sentence, 2016, None)]
