"""How the operator's commands reach a running gateway."""

from typing import Any

import httpx

from gateway.common.redaction import excerpt
from gateway.settings import ClientSettings, SetupError

# Marks a call as no part of the running episode: it is not journalled and cannot abort it.
STANDALONE_HEADER = "x-gateway-standalone"
# The gateway names each post to Graphiti in this header, and the bundled service repeats it.
EPISODE_HEADER = "x-gateway-episode"


def headers_for(settings: ClientSettings) -> dict[str, str]:
    token = {"authorization": f"Bearer {settings.token}"} if settings.token else {}
    return {STANDALONE_HEADER: "true", **token}


def connect(settings: ClientSettings) -> httpx.Client:
    return httpx.Client(
        base_url=settings.gateway_address,
        headers=headers_for(settings),
        timeout=10,
        trust_env=False,
    )


def error_message(response: httpx.Response) -> str:
    try:
        return excerpt(str(response.json()["error"]["message"]))
    except (ValueError, LookupError, TypeError):
        return f"{response.url} answered {response.status_code}, and not as the gateway does."


def command(settings: ClientSettings, path: str, body: dict[str, Any]) -> Any:
    try:
        with connect(settings) as gateway:
            response = gateway.post(path, json=body)
    except httpx.HTTPError:
        raise SetupError(f"No gateway answers at {settings.gateway_address}.") from None
    if not response.is_success:
        raise SetupError(error_message(response))
    return response.json()
