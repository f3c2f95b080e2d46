"""Posts documents to a rig's gateway and searches them."""

from gateway.documents.messages import document_of
from importer.config import Config
from importer.queue.notes import note_of
from importer.queue.records import Record
from importer.sources.document import Document
from shared.keys import sha256


def note_from(document, **changes):
    """What the importer would tell the gateway."""
    hashes = document.content_hash, document.content_hash
    key = sha256(document.relative_path)[:32]
    record = Record(
        key, document.source, document.relative_path, *hashes, 0, 0, document.youtube_id
    )
    config = Config(vault="/My Vault", allow_roots=["*"])
    return note_of(record, (), document, config).model_copy(update=changes)


def payload(document, episodes=()):
    """For `POST /documents`: what the gateway would store of that note."""
    return document_of(note_from(document), list(episodes)) | {"note": None}


def put(rig, path, text, **fields):
    document = Document("obsidian", path, sha256(text), text, 0, {})
    body = payload(document) | {"group_id": "notes"} | fields
    response = rig.http.post("/documents", json=body)
    assert response.is_success, response.text
    return response


def remove(rig, path, group_id="notes"):
    return rig.http.delete("/documents", params={"relative_path": path, "group_id": group_id})


def read(rig, path, **parameters):
    return rig.http.get("/documents", params={"relative_path": path, **parameters}).json()


def search(rig, q, **parameters):
    response = rig.http.get("/search", params={"q": q, **parameters})
    assert response.is_success, response.text
    return response.json()


def paths(rig, q, **parameters):
    return [passage["relative_path"] for passage in search(rig, q, **parameters)["passages"]]
