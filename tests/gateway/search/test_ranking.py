from gateway.graph.passages import Hit
from gateway.search.ranking import fuse

BY_VECTOR = [Hit("near", "near", 0.8), Hit("far", "far", 0.3)]


def by_words(*scores):
    return [Hit(f"word {n}", f"word {n}", score) for n, score in enumerate(scores)]


def test_words_win_where_they_single_out_a_note_and_vectors_where_they_do_not():
    assert fuse(by_words(9, 1, 1, 1, 1), BY_VECTOR)[0].id == "word 0"
    assert fuse(by_words(9, 8, 8, 8, 8), BY_VECTOR)[0].id == "near"


def test_a_distant_vector_is_no_hit():
    assert fuse([], [Hit("a", "a", 0.1)]) == []
