"""The gateway's replies, as far as the importer relies on them."""

import json
from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime
from typing import Any, Literal

from pydantic import AliasChoices, BaseModel, Field, ValidationError

from importer.errors import Failure
from shared.days import to_the_minute
from shared.wire import Address

_REPLY_CHARS = 500
_LONGEST_WAIT_SECONDS = 24 * 3600


class Quota(BaseModel):
    """What episodes may use of one provider, or of all together."""

    calls: int = Field(gt=0)
    window_seconds: float
    calls_per_day: int | None = None
    calls_left_today: int | None = None


class ProviderQuota(Quota):
    name: str = "default"
    tokens_per_minute: int | None = None
    tokens_per_day: int | None = None
    tokens_left_today: int | None = None
    renews_at: float | None = None


class Limits(Quota):
    providers: list[ProviderQuota]


class Statements(BaseModel):
    kept: int = 0
    dropped: int = 0


class Provider(BaseModel, extra="allow"):
    name: str
    usable: bool = True
    blocked_by: str | None = None
    paused_until: str | None = None
    limits: ProviderQuota | None = None
    statements: Statements = Statements()


class VectorProgress(BaseModel, extra="allow"):
    passages: int = 0
    embedded: int = 0
    problem: str | None = None


class Health(BaseModel):
    ready: bool
    neo4j: bool
    graphiti: bool = True
    batches: bool = False
    provider_configured: bool = True
    provider_rate_limited: bool
    paused_until: str | None
    blocked_by: str | None = None
    retry_after: float | None = None
    reason: str | None = None
    packing: str | None = None
    warnings: list[str] = []
    limits: Limits
    providers: list[Provider] = []
    vectors: VectorProgress | None = None

    def providers_blocked_by(self, kind: str) -> set[str]:
        return {provider.name for provider in self.providers if provider.blocked_by == kind}

    def obstacle(self) -> Failure | None:
        """Why an episode would be turned away now."""
        if not self.blocked_by:
            return None
        until = self.paused_until and datetime.fromisoformat(self.paused_until).timestamp()
        pause = f"Paused until {to_the_minute(until)}. " if until else ""
        return Failure(self.blocked_by, f"{pause}{self.reason}", retry_after=self.retry_after)


class GraphEpisode(BaseModel):
    """As the inventory lists it, or as a lookup finds it."""

    id: str = Field(validation_alias=AliasChoices("id", "uuid"))
    group_id: str | None = None
    markers: dict[str, str] = Field(default={}, validation_alias=AliasChoices("markers", "tokens"))
    created_at: str | None = None


class GraphDocument(BaseModel):
    source: str
    group_id: str | None
    relative_path: str
    import_key: str
    content_hash: str | None  # release 0.1 stored none
    note: str | None  # nor did 0.3 store this
    has_chunks: bool
    episodes: list[str]


class GroupClaim(BaseModel):
    group_id: str
    vault_id: str
    folder: str
    forgotten: list[str]


class Expected(BaseModel):
    episode_uuids: list[str] = []
    documents: list[Address] = []

    def __len__(self) -> int:
        return len(self.episode_uuids) + len(self.documents)


class Landing(BaseModel):
    episode_uuid: str = Field(min_length=1)  # the gateway has seen this node in Neo4j
    duplicate: bool = False
    provider_calls: int = 0
    provider_tokens: int | None = None


class _Error(BaseModel):
    kind: str = Field(alias="class")
    message: str
    scope: Literal["global", "record"]
    retry_after: float | None = Field(default=None, ge=0, allow_inf_nan=False)
    cause: str | None = None


class _ErrorReply(BaseModel):
    error: _Error
    provider_calls: int = 0
    provider_tokens: int | None = None


def outcome_of(reply: Mapping[str, Any]) -> Landing | Failure:
    """Of one episode of a batch."""
    if "error" in reply:
        return failure_from(reply["status"], json.dumps(reply))
    return Landing.model_validate(reply)


def failure_from(status: int, text: str, retry_after_header: str = "") -> Failure:
    """Reads the gateway's error, or makes the best of a reply from something in between."""
    header = retry_after_header if retry_after_header.isdecimal() else None
    try:
        reply = _ErrorReply.model_validate_json(text)
    except ValidationError:
        failure = _from_status(status)
    else:
        failure = Failure(**reply.error.model_dump(), **reply.model_dump(exclude={"error"}))
    if failure.cause == "unexplained":  # the provider is up, and refuses this text
        failure = replace(failure, scope="record")
    if status in (401, 403, 404, 405) or 300 <= status < 400:
        advice = "check the gateway's URL and GATEWAY_TOKEN"
        failure = Failure("gateway_refused", f"{failure.message.rstrip('.')}; {advice}")
    wait = failure.retry_after if failure.retry_after is not None else header and float(header)
    return replace(
        failure,
        message=failure.message[:_REPLY_CHARS],
        status=status,
        retry_after=min(wait, _LONGEST_WAIT_SECONDS) if isinstance(wait, float) else None,
        reply=text[:_REPLY_CHARS],
    )


def _from_status(status: int) -> Failure:
    # A proxy's 400 or 422 says nothing about a record, so only size is held against it.
    message = f"HTTP {status} that is not from the gateway"
    if status == 413:
        return Failure("invalid_request", message, "record", cause="too_large")
    return Failure("rate_limited" if status == 429 else "gateway_unavailable", message)
