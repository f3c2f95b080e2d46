"""An operator's own Graphiti service, faked. It writes to real Neo4j and can fail in many ways."""

import asyncio
import uuid
from collections import deque

import httpx
from starlette.applications import Starlette
from starlette.responses import JSONResponse
from starlette.routing import Route

from tests.support.scripted_provider import chat

STORE = """
CREATE (:Episodic {uuid: $uuid, name: $name, content: $content, group_id: $group_id,
                   source_description: $source_description, created_at: datetime()})
"""


class ForeignService:
    """A scripted step is a response to give instead of working, or an async function of the body.

    Unscripted, it makes `calls_per_episode` LLM calls and stores the episode, and like the
    services that it stands for, it turns any failed call into a bare 500.
    """

    def __init__(self, cypher):
        self.script = deque()
        self.calls_per_episode = 2
        self.health = JSONResponse({"status": "healthy"})
        self.posts = []
        self.batches = []  # the episodes of each post to the batch route
        self.batch_script = deque()
        self.removal = None  # an async function of the request, to answer a DELETE instead
        self.otherwise = None  # the response to any other route
        self.requests = []
        self.llm_url = None
        self.llm_headers = {}
        self._cypher = cypher

    def app(self):
        self._llm = httpx.AsyncClient(timeout=60, verify=False, trust_env=False)
        return Starlette(
            routes=[
                Route("/health", self._health),
                Route("/episodes", self._post, methods=["POST"]),
                Route("/episodes/batch", self._post_batch, methods=["POST"]),
                Route("/episodes/{uuid}", self._remove, methods=["DELETE"]),
                Route("/{path:path}", self._other, methods=["GET", "POST"]),
            ]
        )

    async def call_llm(self, text):
        url = f"{self.llm_url}/chat/completions"
        return await self._llm.post(url, json=chat(text), headers=self.llm_headers)

    def store(self, body):
        fields = {"content": "", "group_id": "", "source_description": ""}
        fields |= {name: body[name] for name in (*fields, "name") if name in body}
        self._cypher(STORE, uuid=(stored := str(uuid.uuid4())), **fields)
        return stored

    async def work(self, body):
        for number in range(self.calls_per_episode):
            if (await self.call_llm(f"{number}: {body.get('content')}")).is_error:
                return JSONResponse({"detail": "Internal Server Error"}, 500)
        return JSONResponse({"uuid": await asyncio.to_thread(self.store, body)})

    def take_batches(self):
        """Say so in /health. A batch of one still arrives at /episodes."""
        self.health = JSONResponse({"status": "healthy", "batches": True})

    async def work_batch(self, episodes):
        """As the bundled service does: an episode fails alone, and a global failure stops all."""
        errors = {}
        for index, body in enumerate(episodes):
            for number in range(self.calls_per_episode):
                reply = await self.call_llm(f"{number}: {body.get('content')}")
                if reply.is_error:
                    errors[index] = {"status": reply.status_code, "error": reply.json()["error"]}
                    break
            error = errors.get(index, {}).get("error")
            if error and error["scope"] == "global" and error["cause"] != "unexplained":
                return JSONResponse({"results": [errors[index]] * len(episodes)})

        def land(body):
            return {"status": 201, "episode_uuid": self.store(body), "degraded": False}

        def land_all():
            return [errors.get(index) or land(body) for index, body in enumerate(episodes)]

        return JSONResponse({"results": await asyncio.to_thread(land_all)})

    async def _health(self, _):
        return self.health

    async def _post(self, request):
        self.requests.append(request)
        self.posts.append(body := await request.json())
        step = self.script.popleft() if self.script else self.work
        return step if hasattr(step, "status_code") else await step(body)

    async def _post_batch(self, request):
        self.requests.append(request)
        self.batches.append(episodes := (await request.json())["episodes"])
        self.posts += episodes
        step = self.batch_script.popleft() if self.batch_script else self.work_batch
        return step if hasattr(step, "status_code") else await step(episodes)

    async def _remove(self, request):
        if self.removal:
            return await self.removal(request)
        self._cypher("MATCH (e:Episodic {uuid: $uuid}) DETACH DELETE e", **request.path_params)
        return JSONResponse({"removed": True})

    async def _other(self, request):
        self.requests.append(request)
        return self.otherwise or JSONResponse({"facts": [], "path": request.url.path})
