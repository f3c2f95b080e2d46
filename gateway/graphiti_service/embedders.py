"""Embeddings: from a model on this machine, or from any OpenAI-compatible endpoint."""

import asyncio
import math
import re
from abc import abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import openai
from graphiti_core.embedder import EmbedderClient

from gateway.calls.embeddings import TooMany, in_batches
from gateway.common.logs import log
from gateway.common.redaction import excerpt
from gateway.documents.embedder import Purpose
from gateway.failure import Failure, Kind
from gateway.graph.candidates import Vector
from gateway.graphiti_service.openai_client import gateway_failure, openai_client
from gateway.graphiti_service.settings import ServiceSettings
from gateway.settings import SetupError
from shared.folders import FOLDERS


class Prefixes(NamedTuple):
    query: str = ""
    passage: str = ""


_TASK = "Given a web search query, retrieve relevant passages that answer the query"
_PREFIXES = {
    r"qwen3-embedding": Prefixes(f"Instruct: {_TASK}\nQuery:"),
    r"\be5\b.*instruct": Prefixes(f"Instruct: {_TASK}\nQuery: "),
    r"\be5\b": Prefixes("query: ", "passage: "),
    r"nomic-embed-text": Prefixes("search_query: ", "search_document: "),
    r"embeddinggemma": Prefixes("task: search result | query: ", "title: none | text: "),
    r"arctic-embed(2|.*v2)": Prefixes("query: "),
    r"arctic-embed|mxbai-embed-large|bge-(small|base|large)(?!-zh)": Prefixes(
        "Represent this sentence for searching relevant passages: "
    ),
}
REMOTE_SECONDS = 300
REMOTE_BATCH = 64
# Only a short 429 is waited out, since a text may be taken back while it waits.
MAX_SENDS = 3
MAX_WAIT_SECONDS = 20
_BLAMES_THE_INPUT = (400, 413, 422)
# Small English models that fastembed can run but does not list, with their dimensions.
_UNLISTED_MODELS = {"Xenova/all-MiniLM-L6-v2": 384}


class Embedder(EmbedderClient):
    def __init__(self, model: str) -> None:
        self.model = model
        known = (
            found for name, found in _PREFIXES.items() if re.search(name, model, re.IGNORECASE)
        )
        self._prefixes = next(known, Prefixes())
        # Stored with its vectors, so that those made without the prefix are made again.
        self.name = f"{model} with prefixes" if self._prefixes.passage else model

    @abstractmethod
    async def _embed(self, texts: list[str]) -> list[Vector]: ...

    async def embed(self, texts: Sequence[str], purpose: Purpose) -> list[Vector]:
        return await self._embed([getattr(self._prefixes, purpose) + text for text in texts])

    async def create_batch(self, input_data_list: list[str]) -> list[Vector]:
        """Names and facts count as passages, also where they are compared with each other."""
        return await self.embed(input_data_list, "passage")

    async def create(self, input_data: str | Iterable[Any]) -> list[float]:
        texts = [input_data] if isinstance(input_data, str) else list(input_data)
        return (await self.create_batch(texts))[0]


class LocalEmbedder(Embedder):
    def __init__(self, name: str) -> None:
        """Load the model, and download it if this is the first time."""
        from fastembed import TextEmbedding
        from fastembed.common.model_description import ModelSource, PoolingType

        super().__init__(name)
        listed = {model["model"].lower() for model in TextEmbedding.list_supported_models()}
        if name in _UNLISTED_MODELS and name.lower() not in listed:
            source, size = ModelSource(hf=name), _UNLISTED_MODELS[name]
            TextEmbedding.add_custom_model(name, PoolingType.MEAN, True, source, size)
        log("loading_embedding_model", model=name)
        try:
            self._model = TextEmbedding(name, cache_dir=str(FOLDERS.user_cache_path / "embeddings"))
        except Exception as error:  # from the hub's client, the tokenizer or the ONNX runtime
            raise SetupError(
                f"EMBED_MODEL cannot be loaded: {excerpt(str(error))}\n"
                "It has to be one of fastembed's models, and is downloaded from Hugging Face at "
                "the first start. EMBED_BASE_URL uses an OpenAI-compatible endpoint instead."
            ) from None

    async def _embed(self, texts: list[str]) -> list[Vector]:
        return await asyncio.to_thread(
            lambda: [vector.tolist() for vector in self._model.embed(texts)]
        )


class RemoteEmbedder(Embedder):
    def __init__(self, base_url: str, key: str | None, model: str) -> None:
        super().__init__(model)
        self._client = openai_client(base_url, key, REMOTE_SECONDS)
        self._batch = REMOTE_BATCH

    async def _embed(self, texts: list[str]) -> list[Vector]:
        vectors: list[Vector] = []
        largest = 0
        async for batch, outcome in in_batches(texts, self._request, self._batch):
            if isinstance(outcome, Failure):
                raise outcome
            vectors += outcome
            largest = max(largest, len(batch))
        # Only now is it certain that the number of texts was refused, and not one of them.
        if largest < min(len(texts), self._batch):
            self._batch = largest
        return vectors

    async def _request(self, texts: Sequence[str], sends: int = 1) -> list[Vector]:
        try:
            reply = await self._client.embeddings.create(
                input=list(texts), model=self.model, encoding_format="float"
            )
            return [_checked(item.embedding) for item, _ in zip(reply.data, texts, strict=True)]
        except openai.APIStatusError as error:
            if failure := gateway_failure(error):  # the gateway has held the call already
                raise failure from None
            failure = _status_failure(error, len(texts))
            wait = sends if failure.retry_after is None else failure.retry_after
            if error.status_code != 429 or sends == MAX_SENDS or wait > MAX_WAIT_SECONDS:
                raise failure from None
        except openai.APIConnectionError:
            raise _unavailable("does not answer") from None
        except (ValueError, TypeError, AttributeError):
            raise _unavailable("does not answer with embeddings") from None
        await asyncio.sleep(wait)
        return await self._request(texts, sends + 1)


def _checked(vector: list[float]) -> list[float]:
    if not 0 < math.hypot(*vector) < math.inf:
        raise ValueError("it has no direction")
    return [float(value) for value in vector]


def _unavailable(problem: str) -> Failure:
    advice = "Check it, EMBED_MODEL and EMBED_API_KEY."
    return Failure(Kind.GRAPHITI_UNAVAILABLE, f"EMBED_BASE_URL {problem}. {advice}")


def _status_failure(error: openai.APIStatusError, texts: int) -> Failure:
    failure = _unavailable(f"answers with status {error.status_code}")
    if error.status_code in _BLAMES_THE_INPUT:
        named = map(int, re.findall(r"\b\d{1,3}\b", error.response.text[:500]))
        most = max((number for number in named if number < texts), default=None)
        return TooMany(Kind.GRAPHITI_ERROR, failure.message, most)
    wait = re.fullmatch(r"\d{1,9}(\.\d+)?", error.response.headers.get("retry-after", ""))
    return failure.lasting(float(wait[0]) if wait else None)


def create_embedder(settings: ServiceSettings) -> Embedder:
    if settings.embed_base_url:
        return RemoteEmbedder(settings.embed_base_url, settings.embed_key, settings.embed_model)
    return LocalEmbedder(settings.embed_model)
