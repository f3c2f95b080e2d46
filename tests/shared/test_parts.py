from hypothesis import given
from hypothesis import strategies as st

from importer.sources.document import Document
from shared.parts import first_episodes
from tests.importer.desk import long_note
from tests.support.documents import note_from


def note(text, **changes):
    return note_from(Document("obsidian", "Dach/Wind & Böen.md", "v1", text, 0, {}), **changes)


def test_a_short_note_is_one_episode_with_its_title_and_encoded_markers():
    short = note("Es weht.")
    assert first_episodes(short) == [
        {
            "name": "Wind & Böen",
            "content": "# Wind & Böen\n\nEs weht.",
            "source_description": (
                f"import_key={short.import_key} part=1/1 path=Dach/Wind%20%26%20B%C3%B6en.md "
                f"content_hash=v1 source=obsidian note={short.key}"
            ),
            "reference_time": "1970-01-01T00:00:00+00:00",
            "group_id": "notes",
        }
    ]


def test_fields_can_be_renamed_for_another_service():
    [body] = first_episodes(note("Es weht.", episode_fields={"content": "episode_body"}))
    assert (body["episode_body"], "content" in body) == ("# Wind & Böen\n\nEs weht.", False)


def test_a_long_note_is_cut_between_sections_into_as_few_parts_as_fit():
    bodies = first_episodes(note(long_note("Eins", "Zwei", "Drei"), episode_chars=800))
    assert [(body["name"], body["content"].split("\n")[2]) for body in bodies] == [
        ("Wind & Böen (1/2)", "## Eins"),
        ("Wind & Böen (2/2)", "## Drei"),
    ]


@given(st.lists(st.sampled_from(["\n## Kopf\n", "\n", "Satz.\n", "Wort " * 70, "x" * 400])))
def test_the_parts_hold_all_of_the_prose_once_and_within_the_limit(pieces):
    def prose_of(text):
        return "".join("".join(line for line in text.split("\n") if line[:1] != "#").split())

    contents = [b["content"] for b in first_episodes(note("".join(pieces), episode_chars=300))]
    assert prose_of("\n".join(contents)) == prose_of("".join(pieces))
    assert all(len(content) <= 300 for content in contents)
