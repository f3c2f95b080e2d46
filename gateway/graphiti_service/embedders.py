"""Embeddings: from a model on this machine, or from any OpenAI-compatible endpoint."""

import asyncio
from abc import abstractmethod
from collections.abc import Iterable
from typing import Any

import openai
from graphiti_core.embedder import EmbedderClient

from gateway.common.folders import cache_dir
from gateway.common.logs import log
from gateway.common.redaction import excerpt
from gateway.failure import Failure, Kind
from gateway.graphiti_service.llm import openai_client
from gateway.graphiti_service.settings import ServiceSettings
from gateway.settings import SetupError

REMOTE_SECONDS = 300
REMOTE_BATCH = 64
_BLAMES_THE_TEXT = (400, 413, 422)
# Small English models that fastembed can run but does not list, with their dimensions.
_UNLISTED_MODELS = {"Xenova/all-MiniLM-L6-v2": 384}


class Embedder(EmbedderClient):
    @abstractmethod
    async def create_batch(self, input_data_list: list[str]) -> list[list[float]]: ...

    async def create(self, input_data: str | Iterable[Any]) -> list[float]:
        texts = [input_data] if isinstance(input_data, str) else list(input_data)
        return (await self.create_batch(texts))[0]


class LocalEmbedder(Embedder):
    def __init__(self, name: str) -> None:
        """Load the model, and download it if this is the first time."""
        from fastembed import TextEmbedding
        from fastembed.common.model_description import ModelSource, PoolingType

        listed = {model["model"].lower() for model in TextEmbedding.list_supported_models()}
        if name in _UNLISTED_MODELS and name.lower() not in listed:
            source, size = ModelSource(hf=name), _UNLISTED_MODELS[name]
            TextEmbedding.add_custom_model(name, PoolingType.MEAN, True, source, size)
        log("loading_embedding_model", model=name)
        try:
            self._model = TextEmbedding(name, cache_dir=str(cache_dir() / "embeddings"))
        except Exception as error:  # from the hub's client, the tokenizer or the ONNX runtime
            raise SetupError(
                f"EMBED_MODEL cannot be loaded: {excerpt(str(error))}\n"
                "It has to be one of fastembed's models, and is downloaded from Hugging Face at "
                "the first start. EMBED_BASE_URL uses an OpenAI-compatible endpoint instead."
            ) from None

    async def create_batch(self, input_data_list: list[str]) -> list[list[float]]:
        return await asyncio.to_thread(
            lambda: [vector.tolist() for vector in self._model.embed(input_data_list)]
        )


class RemoteEmbedder(Embedder):
    def __init__(self, base_url: str, key: str | None, model: str) -> None:
        self._client = openai_client(base_url, key, REMOTE_SECONDS)
        self._model = model

    async def create_batch(self, input_data_list: list[str]) -> list[list[float]]:
        vectors = []
        for start in range(0, len(input_data_list), REMOTE_BATCH):
            vectors += await self._request(input_data_list[start : start + REMOTE_BATCH])
        return vectors

    async def _request(self, texts: list[str]) -> list[list[float]]:
        kind = Kind.GRAPHITI_UNAVAILABLE
        try:
            reply = await self._client.embeddings.create(
                input=texts, model=self._model, encoding_format="float"
            )
            return [item.embedding for item, _ in zip(reply.data, texts, strict=True)]
        except openai.APIStatusError as error:
            problem = f"answers with status {error.status_code}"
            kind = Kind.GRAPHITI_ERROR if error.status_code in _BLAMES_THE_TEXT else kind
        except openai.APIConnectionError:
            problem = "does not answer"
        except (ValueError, TypeError, AttributeError):
            problem = "does not answer with embeddings"
        raise Failure(kind, f"EMBED_BASE_URL {problem}. Check it, EMBED_MODEL and EMBED_API_KEY.")


def create_embedder(settings: ServiceSettings) -> Embedder:
    if settings.embed_base_url:
        return RemoteEmbedder(settings.embed_base_url, settings.embed_key, settings.embed_model)
    return LocalEmbedder(settings.embed_model)
