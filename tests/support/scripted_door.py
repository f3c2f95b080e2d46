"""Stands where the gateway would, and answers lean extraction as a test tells it to.

A note's line `Anna Berger LIVES_IN Berlin [2020-01-01, 2021-01-01]` is a fact and its two entities.
One that ends in `GB` is a value. In `Jordan/river`, the second word is the entity's kind.
"""

import json
import re
from dataclasses import dataclass

from starlette.applications import Starlette
from starlette.responses import JSONResponse
from starlette.routing import Route

from gateway.failure import Cause, Failure, Kind
from gateway.knowledge.usefulness import control_in
from gateway.local.simulated_model import embedding
from gateway.web.messages import failure_response
from tests.support.episodes import episode
from tests.support.scripted_provider import completion

_FACT = re.compile(r"^((.+?) ([A-Z_]{4,}) (.+?))(?: \[(.*), (.*)\])?$", re.MULTILINE)
MODERATED = Failure(Kind.REJECTED, "Moderation flagged it.", cause=Cause.CONTENT)
UNEXPLAINED = Failure(Kind.UNAVAILABLE, "The provider answers 400.", cause=Cause.UNEXPLAINED)
BAD_OUTPUT = Failure(Kind.BAD_OUTPUT, "The answer is prose.")
CUT_OFF = Failure(Kind.BAD_OUTPUT, "The answer is cut off.", cause=Cause.CUT_OFF)
TOO_LARGE = Failure(Kind.REJECTED, "The request is too large.", cause=Cause.TOO_LARGE)
QUOTA = Failure(Kind.QUOTA_EXHAUSTED, "The day's quota is spent.", retry_after=3600)


def note(text, year=2024, **more):
    return episode(text, text[:40], reference_time=f"{year}-03-01T00:00:00Z", **more)


async def results(service, episodes):
    reply = await service.post("/episodes/batch", json={"episodes": episodes})
    return reply.raise_for_status().json()["results"]


async def statuses(service, episodes):
    return [result["status"] for result in await results(service, episodes)]


def graph_of(text):
    facts, kinds = [], {}
    for sentence, source, relation, target, start, end in _FACT.findall(text):
        ends = [words.partition("/")[::2] for words in (source, target) if not words.endswith("GB")]
        kinds |= dict(ends)
        facts.append(
            {
                "quote": sentence,
                "source": ends[0][0],
                "relation": relation,
                "target": ends[1][0] if ends[1:] else None,
                "fact": sentence,
                "valid_at": start or None,
                "invalid_at": end or None,
            }
        )
    return {"entities": [{"name": n, "summary": s} for n, s in kinds.items()], "facts": facts}


@dataclass(eq=False)
class Asked:
    body: dict
    headers: dict

    @property
    def text(self):
        return self.body["messages"][-1]["content"]

    @property
    def notes(self):
        return json.loads(self.text).get("notes", [])

    @property
    def questions(self):
        return [q for q in self.with_controls if not control_in(q)]

    @property
    def with_controls(self):
        return json.loads(self.text).get("questions", [])


class Door:
    def __init__(self):
        self.url = ""
        self.asked, self.failed, self.embedded, self.embedding_headers = [], [], [], []
        self.same, self.contradicting = [], []  # pairs of names or sentences, as sets
        self.fail = lambda asked: None  # returns the gateway's failure for a call
        self.edit = lambda answer: answer
        self.edit_verdicts = lambda verdicts: verdicts
        self.embed = embedding
        self.embedding_reply = lambda texts: None
        self.app = Starlette(
            routes=[
                Route("/v1/chat/completions", self._chat, methods=["POST"]),
                Route("/v1/embeddings", self._embeddings, methods=["POST"]),
            ]
        )

    @property
    def extractions(self):
        return [asked for asked in self.asked if asked.notes]

    @property
    def judgings(self):
        return [asked for asked in self.asked if asked.questions]

    async def _chat(self, request):
        self.asked.append(asked := Asked(await request.json(), dict(request.headers)))
        if failure := self.fail(asked):
            self.failed.append(asked)
            return failure_response(failure, status=503)
        if asked.notes:
            answer = self.edit(
                {"notes": [{"id": n["id"], **graph_of(n["text"])} for n in asked.notes]}
            )
        else:
            verdicts = [self._verdict(question) for question in asked.with_controls]
            answer = {"verdicts": self.edit_verdicts(verdicts)}
        return JSONResponse(completion(json.dumps(answer)))

    def _verdict(self, question):
        def ids(pairs):
            new = question["new"].partition(":")[0]
            return [
                k["id"] for k in question["known"] if {new, k["text"].partition(":")[0]} in pairs
            ]

        same = next(iter(ids(self.same)), None)
        return {"id": question["id"], "same_as": same, "contradicts": ids(self.contradicting)}

    async def _embeddings(self, request):
        self.embedded.append(texts := (await request.json())["input"])
        self.embedding_headers.append(dict(request.headers))
        data = [{"index": n, "embedding": self.embed(text)} for n, text in enumerate(texts)]
        return self.embedding_reply(texts) or JSONResponse({"data": data})
