"""A note is read, edited, and drafted again."""

import pytest

from gateway.knowledge.drafts import draft
from gateway.knowledge.edits import CurrentText, Version, revised
from gateway.knowledge.note_graphs import ExtractedEntity, ExtractedFact, NoteGraph
from tests.support.statements import day

WRITTEN, EDITED = day(2020), day(2023)
TEXT = "# Home\n\nAtlas is our server. It has 16 GB.\n\nThe pump is in the cellar."
MEMORY, PUMP = "Atlas has 16 GB.", "The pump is in the cellar."
SAID = [("Atlas", MEMORY, "It has 16 GB"), ("pump", PUMP, PUMP)]


def stored(text, said, since=None):
    rest = {"target": None, "relation": "IS", "valid_at": since, "invalid_at": None}
    graph = NoteGraph(
        entities=[ExtractedEntity(name=name, summary="home server") for name, *_ in said],
        facts=[ExtractedFact(source=n, sentence=s, quote=q, **rest) for n, s, q in said],
        is_grounded=True,
    )
    first = draft("old", "vault", text, [], WRITTEN)
    return Version("old", text, WRITTEN, first.reading([graph]), first.statements([graph], WRITTEN))


def edited(text, before=TEXT, said=SAID, since=None):
    old = stored(before, said, since)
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
        TEXT.replace("cellar", "[cellar](https://example.org)").replace("Atlas", "[[VM 1|Atlas]]"),
    ],
    ids=["reordered", "reformatted", "retitled", "linked"],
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


def test_a_links_old_target_is_erased():
    before = TEXT.replace("cellar", "[cellar](https://example.org/axolotl)")

    after = revised(old := stored(before, SAID), CurrentText([TEXT], [old]), "erase", EDITED)

    assert "axolotl" not in str(after)
    assert len(after.statements) == 2


SERVERS = "# Servers\n\n## Atlas\n- Status: running\n\n## Borealis\n- Status: running"
STATUSES = [(name, f"{name} is running.", "Status: running") for name in ("Atlas", "Borealis")]


@pytest.mark.parametrize(
    ("text", "stays", "read"),
    [
        (SERVERS.replace("running", "retired", 1), [], 2),
        (SERVERS.removesuffix("- Status: running"), ["Atlas is running."], 0),
    ],
)
def test_equal_lines_are_told_apart_by_their_headings(text, stays, read):
    drafted = edited(text, SERVERS, STATUSES)

    assert (carried(drafted), len(drafted.unread)) == (stays, read)


@pytest.mark.parametrize(
    ("before", "after", "fact"),
    [
        ("## Anna\n- in Basel\n## Eva", "## Anna\n## Eva\n- in Basel", "Anna lives in Basel."),
        ("- Anna\n  - in Basel\n- Eva", "- Anna\n- Eva\n  - in Basel", "Anna lives in Basel."),
        ("Anna knows Bob.\n\nAnna met him in Basel.", "Anna met him in Basel.", "Anna met Bob."),
        ("# Anna at 10 in Basel\nOK", "# Anna at 14 in Basel\nOK", "Anna lands at 10."),
        ("# A\n## Anna lands at 10 in Basel", "# A\n## Anna lands at 14 in Basel", "Anna lands."),
    ],
)
def test_a_sentence_that_now_means_something_else_is_read_again(before, after, fact):
    drafted = edited(after, before, [("Anna", fact, "in Basel")])

    assert (carried(drafted), "in Basel" in drafted.excerpt) == ([], True)


def test_a_changed_paragraph_is_read_whole_and_an_added_sentence_alone():
    before = f"{PUMP} It is red.\n\nAtlas is loud."

    assert edited(before.replace("red", "blue"), before, SAID[1:]).excerpt == f"{PUMP} It is blue."
    assert edited(f"{before} It hums.", before, SAID[1:]).excerpt == "It hums."


@pytest.mark.parametrize(("subject", "stays"), [("The pump", True), ("It", False)])
def test_a_neighbour_keeps_its_yesterday_unless_its_subject_is_in_doubt(subject, stays):
    quote, fact = f"{subject} broke yesterday.", "The pump broke."
    before = f"The pump is red. {quote}"

    drafted = edited(before.replace("red", "blue"), before, [("pump", fact, quote)], day(2019))

    assert (carried(drafted) == [fact], quote not in drafted.excerpt) == (stays, stays)
