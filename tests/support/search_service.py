"""A Graphiti service that only embeds, as a test tells it to."""

import re

import pytest
from starlette.applications import Starlette
from starlette.responses import JSONResponse
from starlette.routing import Route

from tests.support.threads import Served, stop

MEANINGS = (("car", "automobile"), ("dog", "hound"), ("boat", "vessel"))
READ_CHARS = 600  # like a small model, it reads no further


class SearchService:
    def __init__(self):
        self.model, self.padding = "first", 0
        self.is_local = False  # whether its embedder is on this machine
        self.likeness = 0  # that all texts have, as in the e5 models
        self.embedded = []  # the texts of each request
        self.on_embed = lambda texts: None  # may return the reply

    def texts_with(self, word):
        return [text for texts in self.embedded for text in texts if word in text]

    def app(self):
        return Starlette(routes=[Route("/embed", self._embed, methods=["POST"])])

    def vector(self, text):
        words = set(re.findall(r"\w+", text[:READ_CHARS].lower()))
        meant = [float(bool(words & set(synonyms))) for synonyms in MEANINGS]
        other = 0 if any(meant) or "void" in words else 1
        return [value + self.likeness for value in (*meant, other, *[0] * self.padding)]

    async def _embed(self, request):
        self.embedded.append(texts := (await request.json())["texts"])
        vectors = list(map(self.vector, texts))
        reply = {"model": self.model, "vectors": vectors, "is_local": self.is_local}
        return self.on_embed(texts) or JSONResponse(reply)


@pytest.fixture
def service(rig):
    service = SearchService()
    served = Served(service.app)
    rig.restart(graphiti_url=served.url)
    yield service
    stop(served)
