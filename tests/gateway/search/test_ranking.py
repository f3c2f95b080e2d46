from datetime import date

import pytest

from gateway.graph.fact_search import Candidate
from gateway.graph.passages import Hit
from gateway.search.facts import Scored, best_first
from gateway.search.periods import period_in
from gateway.search.ranking import Signals, closeness_without_words, fuse, spread

BY_MEANING = [Hit("near", "near", 0.8), Hit("far", "far", 0.3)]


def by_words(*scores):
    return [Hit(f"word {n}", f"word {n}", score) for n, score in enumerate(scores)]


def ranked(*signals, **more):
    return [hit.id for hit in fuse(Signals(*signals, **more))]


def test_words_win_where_they_single_out_a_note_and_meaning_where_they_do_not():
    assert ranked(by_words(9, 1, 1, 1, 1), BY_MEANING)[0] == "word 0"
    assert ranked(by_words(9, 8, 8, 8, 8), BY_MEANING)[0] == "near"


def test_a_notes_surplus_passages_come_after_the_other_notes():
    hits = [Hit(name, name[0], 1) for name in ("a1", "a2", "a3", "b1")]
    assert [hit.id for hit in spread(hits, limit=2)] == ["a1", "b1", "a2", "a3"]


def test_a_fact_that_scores_nothing_is_no_answer():
    fact = Candidate("uuid", "It boots.", "DOS", "DOS", holds=True, cosine=None)
    assert best_first([Scored(fact, 0, frozenset())]) == []


def test_a_distant_vector_is_no_hit():
    assert ranked([], [Hit("a", "a", 0.1)]) == []


def test_a_name_gets_no_text_that_is_only_somewhat_near():
    def found(query):
        least = closeness_without_words(query, has_word_hits=True)
        return ranked(by_words(9), [Hit("licence", "licence", 0.45)], closeness_without_words=least)

    assert found("Nora Feld") == ["word 0"]
    assert found("may I copy and sell this program") == ["word 0", "licence"]


@pytest.mark.parametrize(
    ("query", "days"),
    [
        ("what happened on 3 July, 2023?", ("2023-07-03", "2023-07-03")),
        ("after October 28th, 2023", ("2023-10-28", "2023-10-28")),
        ("was war am 3. März 2024", ("2024-03-03", "2024-03-03")),
        ("Arzt 3.5.2024", ("2024-05-03", "2024-05-03")),
        ("taxes 2023 paid in February 2024", ("2024-02-01", "2024-02-29")),
        ("2024-02", ("2024-02-01", "2024-02-29")),
        ("am 3. Jänner 2024", ("2024-01-03", "2024-01-03")),
        ("2024-02-30", None),
        ("1.5 years ago", None),
        ("twenty one days ago", None),
        ("half a year ago", None),
        ("may I use Office 2021", None),
        ("what did I cook Yesterday?", ("2025-03-04", "2025-03-04")),
        ("yesterday's meeting", ("2025-03-04", "2025-03-04")),
        ("was war vorgestern", ("2025-03-03", "2025-03-03")),
        ("heute", ("2025-03-05", "2025-03-05")),
        ("was war letzte Woche", ("2025-02-24", "2025-03-02")),
        ("this week", ("2025-03-03", "2025-03-09")),
        ("im vergangenen Monat", ("2025-02-01", "2025-02-28")),
        ("letztes Jahr", ("2024-01-01", "2024-12-31")),
        ("three days ago", ("2025-03-02", "2025-03-02")),
        ("vor 3 Monaten", ("2024-12-01", "2024-12-31")),
        ("in den letzten zehn Tagen", ("2025-02-23", "2025-03-05")),
        ("last Wednesday", ("2025-02-26", "2025-02-26")),
        ("letztes Wochenende", ("2025-03-01", "2025-03-02")),
        ("the week before 3 July 2023, not last week", ("2023-07-03", "2023-07-03")),
        ('who wrote "Yesterday"', None),
        ("the last week of the trip took three days", None),
    ],
)
def test_the_period_that_a_query_names(query, days):
    period = period_in(query, date(2025, 3, 5))
    assert (period and period[:2]) == days


def test_a_note_of_this_week_gains_nothing_from_a_question_about_last_week():
    period = period_in("Was war letzte Woche?", date(2025, 3, 5))
    assert (period.gain("2025-03-02") > 1, period.gain("2025-03-03")) == (True, 0)
