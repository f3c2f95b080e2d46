"""Pieces of evidence, from which the checker's tests make a run and then spoil it."""

import json

from chaos.checker import violations
from chaos.checker.evidence import Call, Exchange
from chaos.checker.snapshots import LIVE_FACTS, Episode, Snapshot

KEY = "simulated0123456789abcdefghijklmnopqrstuvwxyz"
FIRST, SECOND, EDITED, OTHER = "zq1x0", "zq1x1", "zq1x2", "zq2x0"


def failed(run):
    return set(violations(run))


def _fields(text):
    return {"name": "note", "content": text}


def receipt(text):
    return {"status": 201, "episode_uuid": f"uuid of {text}"}


def post(began, text, status=201, **reply):
    body, reply = json.dumps(_fields(text)), json.dumps(reply or receipt(text))
    return Exchange(began, "POST /episodes", body, began + 5, status, reply, began + 5)


def batch(began, results):
    body = json.dumps({"episodes": list(map(_fields, results))})
    reply = json.dumps({"results": list(results.values())})
    return Exchange(began, "POST /episodes/batch", body, began + 5, 200, reply, began + 5)


def forget(began, path="note.md", status=200, cache_pending=False):
    body = json.dumps({"addresses": [{"relative_path": path}]})
    reply = json.dumps({"cache_pending": cache_pending})
    return Exchange(began, "POST /forget", body, began + 0.5, status, reply)


def call(arrived, prompt="", provider="first", **fields):
    return Call(provider, arrived, arrived + 0.01, prompt=prompt or f"at {arrived}", **fields)


def episode(text, created=0, key="a", replaces=""):
    return Episode(
        f"uuid of {text}", f"import_key={key} replaces={replaces}", text, created, [text]
    )


def snapshot(at, episodes, documents=()):
    """Every paragraph of its episodes has a fact."""
    facts = {found for stored in episodes for found in stored.text.split()}
    return Snapshot(at, episodes, list(documents), {LIVE_FACTS: facts})
