"""Posts documents to a rig's gateway and searches them."""

from importer.documents.document import Document
from importer.documents.passages import payload
from importer.text.keys import sha256


def put(rig, path, text, **fields):
    document = Document("obsidian", path, sha256(text), text, 0, {})
    body = payload(document, [], "My Vault") | {"group_id": "notes"} | fields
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
