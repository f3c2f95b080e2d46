from gateway.search.names import called, named_in
from tests.support.documents import put
from tests.support.knowledge import delete_note, entity, fact, note

NAMES = (
    *("Nora Feld", "Feld", "Jürgen Müller", "C", "C++", "C#", "Node.js", "The Who", "東京"),
    *("Docker Compose", "Docker", "O'Neil"),
)


def names(entities):
    return [entity["name"] for entity in entities]


async def test_a_question_names_entities_in_any_spelling(rig, query):
    for name in NAMES:
        entity(rig, name)
    entity(rig, "PostgreSQL", "postgresql", "Postgres")
    for text, named in {
        "What did Nora Feld's brother do?": ["Nora Feld"],
        "Wo wohnt nora felds Bruder?": ["Nora Feld"],
        "juergen mueller und POSTGRES": ["Jürgen Müller", "PostgreSQL"],
        "is C++ faster than node.js?": ["C++", "Node.js"],
        "O'Neil's album of the Who": ["O'Neil", "The Who"],
        "東京の天気": ["東京"],
        "Nora": ["Nora Feld"],
        'what "is\\ AND (new': [],
        "?": [],
    }.items():
        assert names(await named_in(query, text, "notes")) == named, text
    assert (await named_in(query, "postgres", None))[0]["aliases"] == ["Postgres"]
    assert await named_in(query, "postgres", "other") == []


async def test_a_function_word_names_nothing_unless_it_is_typed_as_a_name(rig, query):
    for name in ("IT", "WHO", "DOS", "Nora", "猫"):
        entity(rig, name)
    for text, named in {
        "when does it rain in Timbuktu": [],
        "who is Nora and what is its name": ["Nora"],
        "who runs IT at the WHO": ["WHO", "IT"],
        "dos games": ["DOS"],
        "猫の名前": ["猫"],
    }.items():
        assert names(await named_in(query, text, "notes")) == named, text


async def test_a_name_finds_its_entity_first_and_then_those_that_are_alike(rig, query):
    for name in NAMES:
        entity(rig, name)
    for name, found in {
        "docker": ["Docker", "Docker Compose"],
        "docker-compose": ["Docker Compose"],
        "dock": ["Docker", "Docker Compose"],
        "Dokcer Compose": ["Docker Compose"],
        "muller": ["Jürgen Müller"],
        "c#": ["C#"],
        "nodejs": ["Node.js"],
        "* OR \\": [],
        '"': [],
        "word " * 400: [],
    }.items():
        assert [e["name"] for _, e in await called(query, name, None)] == found, name


async def test_an_entity_goes_with_the_last_note_that_mentions_it(rig, query):
    fact(rig, "secret", note(rig, "Diary.md"), ends=("Nora", "Clinic"))
    fact(rig, "open", note(rig, "Work.md"), ends=("Nora",))
    assert [e["fact_count"] for e in await named_in(query, "Nora, Clinic", None)] == [2, 1]
    delete_note(rig, "Diary.md")
    assert [e["fact_count"] for e in await named_in(query, "Nora, Clinic", None)] == [1]


async def test_a_name_that_only_an_alias_or_a_correction_gives_finds_its_entity(rig, query):
    fact(rig, "It restarts the database.", note(rig, "Ops.md"), ends=["Kubernetes", "Postgres"])
    entity(rig, "Kube proxy")
    put(rig, "Kubernetes.md", "Text", title="Kubernetes", aliases=["Kube"], group_id="notes")
    lines = {"group_id": "notes", "same": [["PostgreSQL", "Postgres", "PG"]]}
    assert rig.http.post("/corrections", json=lines).is_success

    for group in ("notes", None):
        found = await called(query, "kube", group)
        assert [(far, e["name"]) for far, e in found] == [(0, "Kubernetes"), (2, "Kube proxy")]
        assert [e["name"] for _, e in await called(query, "pg", group)] == ["PostgreSQL"]
    assert await called(query, "pg", "other") == []
