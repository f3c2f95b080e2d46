from importer.sources.document import Document
from importer.text.front_matter import FrontMatter
from tests.support.documents import paths, payload, read
from tests.support.threads import wait_until


def test_properties_are_found_and_shown_and_reach_no_embedder(rig, service):
    properties = FrontMatter("role: hydrographer\ntags: [people]\n")
    document = Document("obsidian", "Edda.md", "hash", "The hound sleeps.", 0, properties)
    rig.http.post("/documents", json=payload(document))

    def is_embedded():
        vectors = rig.http.get("/health").json()["vectors"]
        return vectors["embedded"] == vectors["passages"] > 0

    wait_until(is_embedded)

    assert paths(rig, "hydrographer") == ["Edda.md"]
    note = read(rig, "Edda.md")
    assert (note["text"], note["properties"]) == ("The hound sleeps.", "role: hydrographer")
    assert service.texts_with("hound")
    assert not service.texts_with("role")
