"""Asks the gateway what the graph holds in bulk, whose a group is, and to forget a note."""

from collections.abc import Iterator, Sequence
from typing import Generic, TypeVar

from pydantic import BaseModel, JsonValue, RootModel

from importer.client.gateway import Gateway
from importer.queue.store import DocumentKey
from importer.text.keys import SOURCES, Source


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


class EpisodeText(BaseModel):
    uuid: str
    name: str
    source_description: str
    content: str | None = None
    reference_time: str | None = None


class Claim(BaseModel):
    group_id: str
    vault_id: str
    folder: str
    forgotten: list[str]


class Address(BaseModel):
    source: Source
    group_id: str
    relative_path: str


class Expected(BaseModel):
    episode_uuids: list[str] = []
    documents: list[Address] = []

    def __len__(self) -> int:
        return len(self.episode_uuids) + len(self.documents)


class Removal(BaseModel):
    """Everything by which the graph knows one note."""

    episode_uuids: list[str]
    versions: list[dict[str, str]]
    shared_uuids: list[str]
    addresses: list[Address]


class Removed(BaseModel):
    cache_pending: bool


_Item = TypeVar("_Item", GraphEpisode, GraphDocument)


class _Page(BaseModel, Generic[_Item]):
    items: list[_Item]
    next: str | None


class _Texts(BaseModel):
    episodes: list[EpisodeText]


class _Claimed(BaseModel):
    claim: Claim | None


def addresses(keys: Sequence[DocumentKey]) -> list[Address]:
    return [Address(**key._asdict()) for key in keys]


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


def texts(gateway: Gateway, import_key: str, group_id: str) -> list[EpisodeText]:
    lookup = {"import_key": import_key, "group_id": group_id, "with_content": "true"}
    return gateway.get(_Texts, "/episodes/check", lookup).episodes


def missing(gateway: Gateway, expected: Expected) -> Expected:
    return gateway.post(Expected, "/inventory/missing", expected)


def claim_on(gateway: Gateway, group_id: str) -> Claim | None:
    return gateway.get(_Claimed, "/importer/claim", {"group_id": group_id}).claim


def store_claim(gateway: Gateway, claim: Claim) -> None:
    gateway.post(RootModel[JsonValue], "/importer/claim", claim)


def forget(gateway: Gateway, removal: Removal) -> Removed:
    return gateway.post(Removed, "/forget", removal)


def _pages(gateway: Gateway, shape: type[_Page[_Item]], kind: str) -> Iterator[_Item]:
    after: str | None = ""
    while after is not None:
        page = gateway.get(shape, "/inventory", {"of": kind, "after": after})
        yield from page.items
        after = page.next
