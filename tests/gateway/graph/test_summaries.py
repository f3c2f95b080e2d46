from gateway.graph.summaries import MAX_SUMMARY_CHARS, summary_of


def test_each_sentence_stands_once_in_its_order():
    assert summary_of(["One.", "", " Two. ", "One."]) == "One. Two."


def test_the_newest_sentences_are_kept_within_the_limit():
    summary = summary_of(f"Sentence {n}." for n in range(500))

    assert summary.endswith("Sentence 498. Sentence 499.")
    assert summary.startswith("Sentence")
    assert MAX_SUMMARY_CHARS - 14 < len(summary) <= MAX_SUMMARY_CHARS
    assert len(summary_of(["x" * 5000])) == MAX_SUMMARY_CHARS
