"""Asks a gateway that may still be starting how it is."""

from typing import Any

import httpx


def gateway_health(url: str) -> dict[str, Any]:
    try:
        reply = httpx.get(f"{url}/health", timeout=15, trust_env=False)
        return dict(reply.raise_for_status().json())
    except (httpx.HTTPError, ValueError):
        return {"ready": False, "reason": "The gateway does not answer."}
