import re

import pytest

from benchmarks.quality import labels
from benchmarks.quality.labels import Entity, Fact, Question, Thing

MEMORY = Question("de", "How much memory?", ["Atlas & 64 GB"], {"january": "32 GB"})
SERVER, CAT = Thing("(server )?Atlas", frozenset("ab")), Thing("(cat )?Atlas", frozenset("c"))


def fact(sentence, holds=True, note="january"):
    return Fact(sentence, holds, frozenset([note]))


def test_one_fact_that_holds_has_to_say_the_whole_answer():
    assert MEMORY.is_answered_by([fact("Atlas has 64 GB.")])
    assert not MEMORY.is_answered_by([fact("Atlas has 64 GB.", holds=False)])
    assert not MEMORY.is_answered_by([fact("Atlas is a server."), fact("Kolibri has 64 GB.")])


def test_an_old_value_is_stale_only_while_it_is_shown_as_holding():
    old = fact("Atlas has 32 GB.")
    ended, retold = old._replace(holds=False), fact("Atlas went from 32 GB to 64.", note="june")
    assert MEMORY.stale_among([old, ended, retold]) == [old]


@pytest.mark.parametrize(
    ("entities", "wrong", "duplicates"),
    [
        ({"server Atlas": "ab", "Atlas": "c"}, [], []),
        ({"Atlas": "abc"}, ["Atlas"], []),
        ({"server Atlas": "a", "Atlas": "b", "cat Atlas": "c"}, [], ["Atlas"]),
    ],
)
def test_entities_are_marked_by_the_notes_that_mention_them(entities, wrong, duplicates):
    found = [Entity(name, frozenset(notes)) for name, notes in entities.items()]
    assert labels.wrong_merges(found, [SERVER, CAT]) == wrong
    assert labels.duplicates(found, [SERVER, CAT]) == duplicates


@pytest.mark.parametrize("group", labels.VAULTS)
def test_the_labels_fit_the_corpus(group):
    notes = labels.notes_of(group)
    assert len(notes) == len(list(labels.VAULTS[group].iterdir()))
    assert all(thing.notes and thing.notes <= notes.keys() for thing in labels.things_in(group))
    for question in labels.questions_about(group):
        assert question.stale.keys() <= notes.keys()
        for patterns in (*question.answer, *question.stale.values()):
            assert all(map(re.compile, patterns.split(" & ")))
