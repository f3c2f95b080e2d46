"""A note is read, edited, and drafted again."""

import pytest

from gateway.knowledge.drafts import draft
from gateway.knowledge.edits import CurrentText, Version, revised
from gateway.knowledge.note_graphs import ExtractedEntity, ExtractedFact, NoteGraph
from tests.support.statements import day

WRITTEN, EDITED = day(2020), day(2023)
TEXT = "# Home\n\nAtlas is our server. It has 16 GB.\n\nThe pump is in the cellar."
MEMORY, PUMP = "Atlas has 16 GB.", "The pump is in the cellar."


def stored():
    said = [("Atlas", MEMORY, "It has 16 GB"), ("pump", PUMP, PUMP)]
    undated = {"target": None, "relation": "IS", "valid_at": None, "invalid_at": None}
    graph = NoteGraph(
        entities=[ExtractedEntity(name=name, summary="home server") for name, *_ in said],
        facts=[ExtractedFact(source=n, sentence=s, quote=q, **undated) for n, s, q in said],
        is_grounded=True,
    )
    first = draft("old", "vault", TEXT, [], WRITTEN)
    return Version("old", TEXT, WRITTEN, first.reading([graph]), first.statements([graph], WRITTEN))


def edited(text):
    old = stored()
    return draft(
        "new", "vault", text, [revised(old, CurrentText([text], [old]), "erase", EDITED)], EDITED
    )


def carried(drafted):
    return [statement.sentence for statement in drafted.carried]


@pytest.mark.parametrize(
    "text",
    [
        "# Home\n\nThe pump is in the cellar.\n\nAtlas is our server. It has 16 GB.",
        "# Home\n\n- **Atlas** is our server.\n- It has 16 GB.\n\n> The [[pump]] is in the cellar.",
        TEXT.replace("# Home", "# House"),
    ],
    ids=["reordered", "reformatted", "retitled"],
)
def test_what_says_nothing_new_needs_no_reading(text):
    assert (edited(text).unread, carried(edited(text))) == ([], [MEMORY, PUMP])


def test_a_statement_goes_with_the_name_behind_its_pronoun():
    drafted = edited(TEXT.replace("Atlas", "Borealis"))

    assert (carried(drafted), drafted.excerpt) == ([PUMP], "Borealis is our server. It has 16 GB.")
    assert "Atlas" not in str(drafted)


@pytest.mark.parametrize(
    ("old", "new", "since"),
    [("cellar", "celar", WRITTEN), ("cellar", "shed", EDITED), ("16", "64", EDITED)],
)
def test_a_mended_typo_keeps_its_date_and_a_change_does_not(old, new, since):
    drafted = edited(TEXT.replace(old, new))

    [changed] = [sentence for sentence in drafted.unread if new in sentence.text]
    assert drafted.dates[changed.key] == since


def test_a_description_loses_the_words_that_left_the_note():
    drafted = edited(TEXT.replace("Atlas is our server. It has 16 GB.", ""))

    assert [statement.source.kind for statement in drafted.carried] == ["home"]
