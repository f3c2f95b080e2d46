"""The rule itself, on random notes and a judge that is always right."""

from dataclasses import replace
from itertools import chain, combinations

from hypothesis import given
from hypothesis import strategies as st

from gateway.knowledge.corrections import Corrections
from gateway.knowledge.derive import derive
from tests.support.statements import entities, graph, periods, said, verdict

PEOPLE = {"Ivo": "Ivo", "IvoLenz": "Ivo", "I.Lenz": "Ivo", "Ada": "Ada"}
YEARS = st.integers(2010, 2020)


@st.composite
def notes(draw, episode):
    year = draw(YEARS)
    words = st.tuples(
        st.sampled_from(list(PEOPLE)),
        st.sampled_from(["LIVES_IN", "LIKES"]),
        st.sampled_from(["Bremen", "Graz", "Ghent"]),
    ).map(" ".join)
    dates = st.lists(YEARS, min_size=2, max_size=2, unique=True).map(sorted)
    statements = []
    for claim in draw(st.lists(words, max_size=4, unique=True)):
        start, end = (date if draw(st.integers(0, 3)) == 0 else None for date in draw(dates))
        statements.append(said(claim, year, episode=episode, start=start, end=end))
    return statements


def vaults(prefix):
    return st.tuples(*(notes(f"{prefix}{n}") for n in range(3))).map(lambda n: [*chain(*n)])


def judged(statements):
    verdicts = set()
    for one, other in combinations(statements, 2):
        if PEOPLE[one.source.text] != PEOPLE[other.source.text]:
            continue
        if one.source != other.source:
            verdicts.add(verdict(one.source.text, "same", other.source.text))
        if one.relation == other.relation and one.claim != other.claim:
            rivals = "contradicts" if one.relation == "LIVES_IN" else "neither"
            verdicts.add(verdict(one, "same" if one.target == other.target else rivals, other))
    return verdicts


def after_forgetting(gone, left, verdicts):
    names = {name for statement in gone for name in statement.ends}
    claims = {(statement.claim, statement.relation) for statement in gone}
    return derive(left, verdicts, Corrections(), erased_names=names, erased_claims=claims)


@given(vaults("a"), st.randoms())
def test_the_order_of_import_does_not_matter(statements, random):
    verdicts = list(judged(statements))

    shuffled = (random.sample(items, len(items)) for items in (statements, verdicts))

    assert graph(*shuffled) == graph(statements, verdicts)


@given(vaults("a"), vaults("b"))
def test_importing_two_and_forgetting_one_equals_importing_the_other(a, b):
    both, fresh = graph(a + b, judged(a + b)), graph(b, judged(b))

    left = after_forgetting(a, b, both.verdicts)

    assert (left.entities, left.facts) == (fresh.entities, fresh.facts)
    keys = {key for s in b for key in (s.claim, *(name.key for name in s.ends))}
    assert {key for kept in left.verdicts for key in kept[:2]} <= keys


@given(vaults("a"), vaults("b"))
def test_a_deleted_note_counts_for_nothing(a, b):
    asleep = graph([replace(statement, dormant=True) for statement in a] + b, judged(a + b))
    fresh = graph(b, judged(b))

    assert (entities(asleep), periods(asleep)) == (entities(fresh), periods(fresh))


@given(vaults("a"))
def test_every_statement_is_in_one_fact_and_no_fact_ends_before_it_begins(statements):
    facts = graph(statements, judged(statements)).facts

    assert sorted(s.id for fact in facts for s in fact.statements) == sorted(
        s.id for s in statements
    )
    assert all(f.valid_at <= f.invalid_at for f in facts if f.valid_at and f.invalid_at)


def test_taking_out_a_middle_value_leaves_the_first_ended_by_the_third():
    first, middle, third = (said(f"Server HAS_MEMORY {n} GB", 2000 + n) for n in (4, 8, 16))
    verdicts = [verdict(first, "contradicts", middle), verdict(middle, "contradicts", third)]

    left = after_forgetting([middle], [first, third], verdicts)

    assert periods(left) == [(first.sentence, 2004, 2016), (third.sentence, 2016, None)]
    assert graph([first, third], left.verdicts) == left


def test_two_names_stay_one_entity_when_the_name_that_joined_them_goes():
    first, middle, third = (said(f"{name} HAS 1", 2020) for name in ("Ivo", "I.Lenz", "IvoLenz"))
    verdicts = [verdict("Ivo", "same", "I.Lenz"), verdict("I.Lenz", "same", "IvoLenz")]

    assert entities(after_forgetting([middle], [first, third], verdicts)) == ["IvoLenz"]


def test_facts_that_one_event_ends_do_not_end_each_other():
    postgres, nginx = said("Atlas RUNS Postgres", 2020), said("Atlas RUNS nginx", 2021)
    off = said("Atlas IS_OFF_SINCE 2025", 2025)
    verdicts = [verdict(off, "contradicts", fact) for fact in (postgres, nginx)]

    def ends(derived):
        return [end for *_, end in periods(derived)]

    assert ends(graph([postgres, nginx, off], verdicts)) == [2025, 2025, None]
    assert ends(after_forgetting([off], [postgres, nginx], verdicts)) == [None, None]
