"""The simulated provider as an ASGI app."""

import asyncio
import hashlib
import time
from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from gateway.local.simulated_model import MODEL, embedding
from gateway.web.messages import ERROR_HANDLERS, unless_caller_leaves
from simulator import record
from simulator.behaviour import Behaviour, Decision, Fault, Limits
from simulator.calls import Call, completion, read_call
from simulator.catalogue import find, model_objection
from simulator.dialect import budget
from simulator.flaws import flawed
from simulator.record import Entry
from simulator.replies import (
    CHARS_PER_TOKEN,
    chat_reply,
    objection,
    refusal,
    responses_reply,
    tokens,
)

HANG_SECONDS = 3600
Handler = Callable[[Request, Entry], Awaitable[Response]]


class Simulator(Starlette):
    def __init__(self, behaviour: Behaviour | None = None, log: Path | None = None) -> None:
        self.limits = Limits(behaviour or Behaviour(), time.time())
        self._log = log
        routes = [
            self._route("POST", "/v1/chat/completions", partial(self._chat, chat_reply)),
            self._route("POST", "/v1/responses", partial(self._chat, responses_reply)),
            self._route("POST", "/v1/embeddings", self._embeddings),
            self._route("GET", "/v1/models", self._models),
            self._route("GET", "/v1/key", self._key),
            Route("/control", self._control, methods=["POST"]),
        ]
        super().__init__(routes=routes, exception_handlers=ERROR_HANDLERS)

    def _route(self, method: str, path: str, handler: Handler) -> Route:
        """A route that wants the key, and logs what happened."""

        async def endpoint(request: Request) -> Response:
            entry = Entry(route=path, arrived=time.time())
            try:
                entry.request_hash = hashlib.sha256(await request.body()).hexdigest()
                response = await self._answer(request, entry, handler)
                entry.status = response.status_code
                return response
            finally:
                entry.ended = time.time()
                if self._log:
                    record.append(self._log, entry)

        return Route(path, endpoint, methods=[method])

    async def _answer(self, request: Request, entry: Entry, handler: Handler) -> Response:
        key = request.headers.get("authorization", "").removeprefix("Bearer ")
        entry.fault = None if key == self.limits.behaviour.key else Fault.BAD_KEY
        try:
            refused = refusal(Decision(entry.fault), self.limits.behaviour, key)
            return refused or await handler(request, entry)
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            return _bad_request(error)

    async def _chat(
        self, reply: Callable[[Call, str, Fault | None], Response], request: Request, entry: Entry
    ) -> Response:
        behaviour = self.limits.behaviour
        call = read_call(body := await request.json())
        call = replace(call, tokens_read=behaviour.dialect.counted(tokens(call.prompt)))
        entry.model, entry.prompt = call.model, call.prompt if behaviour.log_prompts else None
        if behaviour.models and (objected := model_objection(behaviour.models, body)):
            entry.fault = Fault.NO_SUCH_MODEL
            return objection(*objected)
        if objected := behaviour.dialect.chat_objection(body, tokens(call.prompt)):
            entry.fault = Fault.WRONG_DIALECT
            return objection(*objected)
        decision = self.limits.admit(call.prompt, entry.arrived, tokens(call.prompt) + budget(body))
        entry.fault, entry.injected, entry.reset_at = (
            decision.fault,
            decision.injected,
            decision.reset_at,
        )
        entry.prompt_chars, entry.tasks = len(call.prompt), len(call.task_names) or 1
        if decision.fault is Fault.HANG:
            await unless_caller_leaves(request, asyncio.sleep(HANG_SECONDS))
        if refused := refusal(decision, behaviour, behaviour.key):
            return refused
        await asyncio.sleep(behaviour.latency_seconds)
        text, fault = completion(call), decision.fault
        most_chars = budget(body) * CHARS_PER_TOKEN
        if flaw := (find(behaviour.models, call.model) or behaviour).flaw:
            text = flawed(text, flaw, most_chars)
        if not fault and 0 < most_chars < len(text):
            text, fault = text[:most_chars], Fault.OVER_BUDGET
            entry.fault = fault
        entry.answer_chars = len(text)
        self.limits.note_tokens(tokens(call.prompt) + tokens(text), entry.arrived)
        return reply(call, text, fault)

    async def _embeddings(self, request: Request, entry: Entry) -> Response:
        given = (await request.json())["input"]
        texts = [given] if isinstance(given, str) else given
        if objected := self.limits.behaviour.dialect.embedding_objection(len(texts)):
            entry.fault = Fault.WRONG_DIALECT
            return objection(*objected)
        entry.prompt_chars = sum(map(len, texts))
        entry.prompt = "\n".join(texts) if self.limits.behaviour.log_prompts else None
        data = [
            {"object": "embedding", "index": index, "embedding": embedding(text)}
            for index, text in enumerate(texts)
        ]
        usage = dict.fromkeys(("prompt_tokens", "total_tokens"), entry.prompt_chars // 4)
        return JSONResponse({"object": "list", "model": MODEL, "data": data, "usage": usage})

    async def _models(self, request: Request, entry: Entry) -> Response:
        plain = {"id": MODEL, "object": "model", "created": 0, "owned_by": MODEL}
        listed = [model.listed() for model in self.limits.behaviour.models]
        return JSONResponse({"object": "list", "data": listed or [plain]})

    async def _key(self, request: Request, entry: Entry) -> Response:
        about: dict[str, object] = {"label": MODEL, "is_free_tier": True}
        if (limit := self.limits.behaviour.day_calls) is not None:
            used = self.limits.calls_today(entry.arrived)
            quota = {"used": used, "limit": limit, "remaining": max(limit - used, 0)}
            about["free_model_daily_requests"] = quota
        return JSONResponse({"data": about})

    async def _control(self, request: Request) -> Response:
        try:
            self.limits.change(await request.json())
        except (ValueError, TypeError) as error:
            return _bad_request(error)
        return JSONResponse(self.limits.behaviour.model_dump(mode="json", exclude={"key"}))


def _bad_request(error: Exception) -> Response:
    return objection(400, f"This request cannot be read: {error!r}")
