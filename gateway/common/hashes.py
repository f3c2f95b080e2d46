"""The hash by which the gateway's stores know a text."""

import hashlib
import json


def sha256(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def digest(*parts: str) -> str:
    return sha256(json.dumps(parts))
