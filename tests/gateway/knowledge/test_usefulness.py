import pytest

from gateway.knowledge.usefulness import assess_extraction, assess_verdicts, controls_for

SENTENCES = [
    "Anna Berger moved to Basel last spring.",
    "The old pump fills the cistern every night.",
    "Our backup goes to Hetzner on Sundays.",
]
SHOPPING = "# Shopping\n- milk\n- two loaves of bread\n- eggs"
MADE_UP = "Zebras graze near Nairobi."
QUESTIONS = [
    {"id": "1", "kind": "fact", "new": "It has 64 GB.", "known": [{"id": "a", "text": "16 GB"}]},
    {"id": "2", "kind": "entity", "new": "Postgres", "known": [{"id": "a", "text": "PostgreSQL"}]},
]
CONTROLS = controls_for(QUESTIONS)


def extraction(texts, stated):
    facts = [{"quote": s, "source": s.split()[0], "relation": "IS", "fact": s} for s in stated]
    notes = [{"id": str(n), "text": text} for n, text in enumerate(texts, start=1)]
    answer = {"notes": [{"id": "1", "entities": [], "facts": facts}]}
    return assess_extraction({"notes": notes}, answer)


def judging(questions, answered, **verdict):
    verdicts = [{"id": q["id"], "same_as": None, "contradicts": []} | verdict for q in answered]
    return assess_verdicts({"questions": questions}, {"verdicts": verdicts})


@pytest.mark.parametrize("texts", [[" ".join(SENTENCES)], SENTENCES], ids=["one note", "several"])
def test_finding_nothing_in_prose_is_useless(texts):
    assert "no fact" in extraction(texts, []).fault


@pytest.mark.parametrize(("times", "is_useless"), [(1, False), (40, True)])
def test_a_short_excerpt_may_hold_no_fact(times, is_useless):
    excerpt = {"id": "1", "text": " ".join(SENTENCES * times), "context": "# Chat"}
    nothing = {"id": "1", "entities": [], "facts": []}
    found = assess_extraction({"notes": [excerpt]}, {"notes": [nothing]})
    assert (bool(found.fault), bool(found.kept)) == (is_useless, False)


def test_finding_nothing_in_a_shopping_list_is_no_fault_and_no_merit():
    found = extraction([SHOPPING], [])

    assert (found.fault, found.is_telling) == (None, False)


def test_what_is_grounded_is_kept_beside_what_is_made_up():
    found = extraction([" ".join(SENTENCES)], [*SENTENCES, MADE_UP])

    assert (found.fault, found.kept, found.dropped, found.is_telling) == (None, 3, 1, True)


def test_an_answer_that_is_nearly_all_made_up_is_dropped_whole():
    found = extraction([" ".join(SENTENCES)], [SENTENCES[0], *[MADE_UP] * 9])

    assert found.fault == "1 of its 10 statements are in the notes"
    assert (found.kept, found.dropped) == (0, 10)


def test_a_judge_that_passes_the_controls_is_believed():
    asked = QUESTIONS + CONTROLS

    assert [question["id"] for question in asked] == ["1", "2", "3", "4", "5"]
    assert judging(asked, asked).fault is None


@pytest.mark.parametrize("verdict", [{"same_as": "a"}, {"contradicts": ["a"]}])
def test_a_judge_that_agrees_to_everything_is_blamed_only_where_no_note_misled_it(verdict):
    with_notes = judging(QUESTIONS + CONTROLS, QUESTIONS + CONTROLS, **verdict)
    alone = judging(CONTROLS, CONTROLS, **verdict)

    assert "where there is none" in with_notes.fault
    assert (with_notes.blames_the_model, alone.blames_the_model) == (False, True)


def test_entities_may_contradict_unless_they_are_alike():
    unrelated, alike = controls_for(QUESTIONS[1:])

    assert judging([unrelated], [unrelated], contradicts=["a"]).fault is None
    assert judging([alike], [alike], contradicts=["a"]).fault


@pytest.mark.parametrize("answered", [[], QUESTIONS, CONTROLS], ids=["none", "real", "controls"])
def test_verdicts_count_only_with_those_on_the_controls(answered):
    assert "without a verdict" in judging(QUESTIONS + CONTROLS, answered).fault
