from gateway.graphiti_service.fulltext import MAX_TERMS, mended


def test_the_words_are_wanted_in_every_group():
    assert (
        mended('group_id:"a" OR group_id:"b" AND (x)') == '(group_id:"a" OR group_id:"b") AND (x)'
    )


def test_a_long_query_is_cut_after_a_whole_term():
    assert mended("(" + "水" * 600 + ")") == "(" + "水" * MAX_TERMS + ")"
    assert mended("(" + r"\A\(" * 600 + ")") == "(" + r"\A\(" * (MAX_TERMS - 1) + r"\A)"
