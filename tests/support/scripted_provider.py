"""A simulated provider that gives the replies which a test has lined up, and good ones after."""

import inspect
import json
import time
from collections import deque
from dataclasses import dataclass

from starlette.applications import Starlette
from starlette.responses import JSONResponse
from starlette.routing import Route

from simulator import calls
from simulator.flaws import flawed

KEY = "sk-test-5ecret/0123456789abcdef"
SCHEMA = {"type": "object", "properties": {"echo": {"type": "string"}}, "required": ["echo"]}


def chat(text="hello", **fields):
    """A request for JSON, which the provider answers by echoing `text`."""
    form = {"type": "json_schema", "json_schema": {"name": "Echo", "schema": SCHEMA}}
    messages = [{"role": "user", "content": text}]
    return {"model": "simulated", "messages": messages, "response_format": form, **fields}


def completion(content, finish_reason="stop"):
    message = {"role": "assistant", "content": content}
    return {
        "id": "simulated",
        "object": "chat.completion",
        "created": 0,
        "model": "simulated",
        "choices": [{"index": 0, "message": message, "finish_reason": finish_reason}],
        "usage": {"prompt_tokens": 7, "completion_tokens": 3, "total_tokens": 10},
    }


def echo(request):
    return completion(json.dumps({"echo": request["messages"][-1]["content"]}))


def error(status, message="Refused.", retry_after=None):
    headers = {} if retry_after is None else {"retry-after": str(retry_after)}
    return JSONResponse({"error": {"code": status, "message": message}}, status, headers)


def cut_off():
    return JSONResponse(completion('{"echo": "he', "length"))


def prose():
    return JSONResponse(completion("Sure! The text mentions a pump."))


def simulated(flaw=None):
    """Answers lean extraction as the simulated provider does."""

    def reply(request):
        text = calls.completion(calls.read_call(request))
        return JSONResponse(completion(flawed(text, flaw, 0) if flaw else text) | {"usage": None})

    return reply


def too_large():
    return error(400, "This exceeds the model's maximum context length.")


@dataclass
class Received:
    at: float
    path: str
    headers: dict
    request: dict


class ScriptedProvider:
    """A scripted reply is a response, None for a good one, or a function of the request."""

    def __init__(self):
        self.script = deque()
        self.otherwise = None  # the reply once the script has run out
        self.key_reply = None
        self.calls = []

    def app(self):
        return Starlette(
            routes=[
                Route("/v1/models", self._models),
                Route("/v1/{path:path}", self._call, methods=["POST"]),
            ]
        )

    async def _models(self, _):
        return self.key_reply or JSONResponse({"data": [{"id": "simulated"}]})

    async def _call(self, http):
        request = await http.json()
        self.calls.append(Received(time.time(), http.url.path, dict(http.headers), request))
        reply = self.script.popleft() if self.script else self.otherwise
        if inspect.isfunction(reply):
            reply = reply(request)
            reply = await reply if inspect.isawaitable(reply) else reply
        if reply is None and http.url.path == "/v1/embeddings":
            return JSONResponse({"data": [{"embedding": [1.0], "index": 0}]})
        return reply or JSONResponse(echo(request))
