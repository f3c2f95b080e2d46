"""Asks the gateway what the graph holds in bulk, whose a group is, and to take text back."""

from collections.abc import Iterator
from typing import Generic, Literal, TypeVar

from pydantic import BaseModel, JsonValue, RootModel

from importer.client.gateway import Gateway
from importer.client.replies import Episode, Matches
from importer.queue.store import DocumentKey
from importer.text.keys import SOURCES


class GraphEpisode(BaseModel):
    id: str
    group_id: str | None
    markers: dict[str, str]
    created_at: str | None


class GraphDocument(BaseModel):
    source: str
    group_id: str | None
    relative_path: str
    import_key: str
    content_hash: str | None  # the last release stored none
    has_chunks: bool
    episodes: list[str]


class GroupClaim(BaseModel):
    group_id: str
    vault_id: str
    folder: str
    forgotten: list[str]


class Expected(BaseModel):
    episode_uuids: list[str] = []
    documents: list[DocumentKey] = []

    def __len__(self) -> int:
        return len(self.episode_uuids) + len(self.documents)


class Removal(BaseModel):
    """Everything by which the graph knows one note."""

    episode_uuids: list[str]
    versions: list[dict[str, str | list[str]]]
    shared_uuids: list[str]
    addresses: list[DocumentKey] = []


class Removed(BaseModel):
    cache_pending: bool = False
    cache_problem: str | None = None  # the service answers, but cannot change its cache


class NoteChange(BaseModel):
    """How a note stands now. What is None has not changed."""

    episode_uuids: list[str]
    texts: list[str] | None = None
    removed: Literal["erase", "keep", "end"] = "erase"
    at: str | None = None
    dormant: bool | None = None


class Revised(Removed):
    outdated: list[str] = []  # episodes without quotes that have to be sent again
    unjudged: bool = False  # others arrived while it was dormant


_Item = TypeVar("_Item", GraphEpisode, GraphDocument)


class _Page(BaseModel, Generic[_Item]):
    items: list[_Item]
    next: str | None


class _Claimed(BaseModel):
    claim: GroupClaim | None


def episodes(gateway: Gateway) -> list[GraphEpisode]:
    """Of every group."""
    return list(_pages(gateway, _Page[GraphEpisode], "episodes"))


def documents(gateway: Gateway) -> dict[DocumentKey, GraphDocument]:
    """Of every group, but only from this importer's sources."""
    return {
        DocumentKey(source, document.group_id or "", document.relative_path): document
        for document in _pages(gateway, _Page[GraphDocument], "documents")
        for source in SOURCES
        if source == document.source
    }


def texts(gateway: Gateway, import_key: str, group_id: str) -> list[Episode]:
    lookup = {"import_key": import_key, "group_id": group_id, "with_content": "true"}
    return gateway.get(Matches, "/episodes/check", lookup).episodes


def missing(gateway: Gateway, expected: Expected) -> Expected:
    return gateway.post(Expected, "/inventory/missing", expected)


def claim_on(gateway: Gateway, group_id: str) -> GroupClaim | None:
    return gateway.get(_Claimed, "/importer/claim", {"group_id": group_id}).claim


def store_claim(gateway: Gateway, claim: GroupClaim) -> None:
    gateway.post(RootModel[JsonValue], "/importer/claim", claim)


def forget(gateway: Gateway, removal: Removal) -> Removed:
    return gateway.post(Removed, "/forget", removal)


def revise(gateway: Gateway, change: NoteChange) -> Revised:
    return gateway.post(Revised, "/episodes/revise", change)


def _pages(gateway: Gateway, shape: type[_Page[_Item]], kind: str) -> Iterator[_Item]:
    after: str | None = ""
    while after is not None:
        page = gateway.get(shape, "/inventory", {"of": kind, "after": after})
        yield from page.items
        after = page.next
