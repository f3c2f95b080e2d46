"""Adds a folder of documents with graphiti-core as its README shows, on a scaled clock."""

import asyncio
import os
from datetime import UTC, datetime
from pathlib import Path

import openai._base_client
import typer
from graphiti_core import Graphiti
from graphiti_core.cross_encoder.openai_reranker_client import OpenAIRerankerClient
from graphiti_core.embedder import OpenAIEmbedder, OpenAIEmbedderConfig
from graphiti_core.llm_client import LLMClient, LLMConfig
from graphiti_core.llm_client.openai_generic_client import OpenAIGenericClient
from graphiti_core.nodes import EpisodeType

from gateway.local.simulated_model import MODEL


def scale_sleeps(pace: float) -> None:
    """Shorten the backoffs of the SDK and of Graphiti. A `Retry-After` arrives scaled already."""
    openai._base_client.INITIAL_RETRY_DELAY *= pace
    openai._base_client.MAX_RETRY_DELAY *= pace
    retrying = LLMClient._generate_response_with_retry.retry
    retrying.sleep = lambda seconds: asyncio.sleep(seconds * pace)


def connect(neo4j_uri: str, chat_url: str, embed_url: str) -> Graphiti:
    key = os.environ["OPENAI_API_KEY"]
    chat = LLMConfig(api_key=key, base_url=chat_url, model=MODEL, small_model=MODEL)
    embed = OpenAIEmbedderConfig(api_key=key, base_url=embed_url, embedding_model=MODEL)
    return Graphiti(
        neo4j_uri,
        llm_client=OpenAIGenericClient(chat),
        embedder=OpenAIEmbedder(embed),
        cross_encoder=OpenAIRerankerClient(chat),
    )


async def add(graphiti: Graphiti, file: Path, text: str, written: float) -> bool:
    try:
        await graphiti.add_episode(
            name=file.stem,
            episode_body=text,
            source_description=f"path={file.name} part=1/1",
            reference_time=datetime.fromtimestamp(written, UTC),
            source=EpisodeType.text,
            group_id="notes",
        )
    except Exception as error:
        print(f"{file.name}: {type(error).__name__}", flush=True)
        return False
    return True


def main(
    vault: Path, neo4j_uri: str, chat_url: str, embed_url: str, window: float, retry: bool = False
) -> None:
    """With --retry, a failed document is tried again after one window, until it lands."""
    scale_sleeps(window / 60)
    documents = [(f, f.read_text("utf-8"), f.stat().st_mtime) for f in sorted(vault.iterdir())]

    async def feed() -> None:
        graphiti = connect(neo4j_uri, chat_url, embed_url)
        await graphiti.build_indices_and_constraints()
        for document in documents:
            while not await add(graphiti, *document) and retry:
                await asyncio.sleep(window)
        await graphiti.close()

    asyncio.run(feed())


if __name__ == "__main__":
    typer.run(main)
