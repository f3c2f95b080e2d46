from datetime import UTC, datetime

import pytest

from gateway.knowledge.matching import (
    Comparable,
    Known,
    candidates_for,
    suspicion_about,
    worth_asking,
)
from gateway.knowledge.statements import Name

JANUARY, JUNE = datetime(2025, 1, 1, tzinfo=UTC), datetime(2025, 6, 1, tzinfo=UTC)


def fact(words, start=JUNE, end=None, uuid=None):
    source, relation, target = words.split()
    ends = frozenset([source]), frozenset([target])
    return Comparable(words, words, relation, *ends, start, end, frozenset([words]), uuid)


def stored(*sentences, end=None):
    return {fact(words, JANUARY, end, uuid=words): 0.5 for words in sentences}


def asked(note):
    suspicions = [suspicion_about(new, cosines) for new, cosines in note.items()]
    return [suspicion.new.sentence for suspicion in worth_asking(suspicions, len(note))]


TOOLS = ("Ada USES Vim", "Ada USES Git", "Ada USES Make")


@pytest.mark.parametrize(
    ("new", "known", "is_pressing"),
    [
        (fact("Ada LIVES_IN Bonn"), stored("Ada LIVES_IN Ulm"), True),
        (fact("Bo LEADS Club"), stored("Ada LEADS Club"), True),
        (fact("Ada WORKS_AT Club", None, JUNE), stored("Ada LEADS Club"), True),
        (fact("Ada LIVES_IN Bonn"), stored("Ada LEADS Club"), False),
        (fact("Ada USES Sed"), stored(*TOOLS), False),
        (fact("Ada USES  Vim"), stored(*TOOLS), True),
        (fact("Ada USES Sed"), stored(*TOOLS, end=JANUARY), True),
        (fact("Ada USES Sed"), {fact(words, JANUARY): 0.5 for words in TOOLS}, True),
    ],
    ids=[
        *("another value", "another holder", "an end", "another property", "one more of many"),
        *("the same link", "after many former values", "after many values in its batch"),
    ],
)
def test_a_fact_is_pressing_if_it_may_end_another(new, known, is_pressing):
    assert suspicion_about(new, known).is_pressing is is_pressing


@pytest.mark.parametrize("lowest_cosine", [0, 0.8])
def test_of_the_rest_the_most_similar_are_asked_about_with_any_embedder(lowest_cosine):
    [known] = stored("Ada LEADS Club")
    note = {fact(f"Ada DOES_{n} It"): {known: lowest_cosine + n / 100} for n in range(16)}
    assert asked(note) == [f"Ada DOES_{n} It" for n in (12, 13, 14, 15)]


def test_a_note_in_which_everything_changes_is_asked_about_whole():
    note = {fact(f"Ada HAS_{n} New"): stored(f"Ada HAS_{n} Old") for n in range(10)}
    note[fact("Ada LIKES Tea")] = stored("Ada LEADS Club")
    assert len(asked(note)) == 11


def test_an_end_is_also_compared_with_what_may_depend_on_it():
    [salary] = stored("Ada EARNS Much")
    known = stored("Ada WORKS_AT Mill", "Bo WORKS_AT Mill", "Cy WORKS_AT Mill") | {salary: 0.1}
    assert salary in suspicion_about(fact("Ada WORKS_AT  Mill", None, JUNE), known).candidates
    assert salary not in suspicion_about(fact("Ada WORKS_AT  Mill"), known).candidates


def known(described):
    text, kind = described.split(": ")
    return Known(text, [Name("notes", text, kind)], "")


@pytest.mark.parametrize(
    ("one", "other", "is_asked"),
    [
        ("Herr Weber: Vermieter", "Karl-Heinz Weber: Vermieter", True),
        ("SV Eintracht: Verein", "Sportverein Eintracht: Sportverein", True),
        ("Weber: person", "Karl Weber: landlord", True),
        ("Weber grill: appliance", "Karl-Heinz Weber: landlord", False),
        ("Heating pump 1: pump", "Garden pump 2: pump", False),
        ("Bank of Spain: bank", "Isle of Man: bank", False),
    ],
)
def test_a_word_in_common_is_a_hint_only_within_a_kind(one, other, is_asked):
    new, old = known(one), known(other)
    assert bool(candidates_for(new, {old: 0}, (), None)) is is_asked
