"""Pieces of evidence, from which the checker's tests make a run and then spoil it."""

import json
from urllib.parse import quote

from chaos.checker import violations
from chaos.checker.evidence import Call, Exchange
from chaos.checker.snapshots import LIVE_FACTS, Episode, Snapshot

KEY = "simulated0123456789abcdefghijklmnopqrstuvwxyz"
FIRST, SECOND, EDITED, OTHER = "zq1x0", "zq1x1", "zq1x2", "zq2x0"


def failed(run):
    return set(violations(run))


def _fields(text):
    """Each episode is labelled with its own text."""
    label = quote(text)
    return {"name": "note", "content": text, "source_description": f"note=key part={label}"}


def _note(text, path="note.md"):
    return {"key": "key", "relative_path": path, "text": text}


def receipt(text):
    return {"status": 201, "episode_uuid": f"uuid of {text}"}


def forward(began, text):
    body, reply = json.dumps(_fields(text)), json.dumps(receipt(text))
    return Exchange(began, "POST /episodes", body, began + 5, 201, reply, began + 5)


def batch(began, results):
    body = json.dumps({"episodes": list(map(_fields, results))})
    reply = json.dumps({"results": list(results.values())})
    return Exchange(began, "POST /episodes/batch", body, began + 5, 200, reply, began + 5)


def read(began, results, unread_chars=1):
    """`results` has the gateway's verdict on each text."""
    body = json.dumps({"notes": list(map(_note, results))})
    notes = [
        {"unread_chars": unread_chars, "results": [{"label": text, "reply": result}]}
        for text, result in results.items()
    ]
    reply = json.dumps({"notes": notes})
    return Exchange(began, "POST /notes/read", body, began + 5, 200, reply, began + 5)


def post(began, text, status=201, **reply):
    return read(began, {text: {"status": status, **reply} if reply else receipt(text)})


def update(began, text, **fields):
    body, reply = json.dumps(_note(text) | fields), json.dumps({"unread_chars": 1})
    return Exchange(began, "POST /notes", body, began + 1, 200, reply)


def forget(began, path="note.md", status=200, cache_pending=False):
    body, reply = json.dumps({"relative_path": path}), json.dumps({"cache_pending": cache_pending})
    return Exchange(began, "POST /notes/forget", body, began + 0.5, status, reply)


def call(arrived, prompt="", provider="first", **fields):
    return Call(provider, arrived, arrived + 0.01, prompt=prompt or f"at {arrived}", **fields)


def episode(text, created=0, key="a"):
    return Episode(f"uuid of {text}", f"import_key={key}", text, created, [text])


def snapshot(at, episodes, documents=()):
    """Every paragraph of its episodes has a fact."""
    facts = {found for stored in episodes for found in stored.text.split()}
    return Snapshot(at, episodes, list(documents), {LIVE_FACTS: facts})
