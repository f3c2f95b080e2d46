"""The routes of the episode door, and `PASS_ROUTES`, which are passed to Graphiti as they are."""

import asyncio
from dataclasses import asdict
from urllib.parse import quote, quote_from_bytes

from pydantic import BaseModel, Field
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from gateway.episodes.door import EpisodeDoor
from gateway.episodes.graphiti import Graphiti
from gateway.episodes.results import EpisodeResult, json_response
from gateway.episodes.submission import Batch, Submission
from gateway.failure import Failure, Kind
from gateway.graph import episodes, inventory
from gateway.graph.connection import Graph
from gateway.knowledge.corrections import CorrectionLines
from gateway.settings import Settings, SetupError
from gateway.storage.state import State
from gateway.web.messages import read_body, read_model


class Group(BaseModel):
    group_id: str = Field(min_length=1, max_length=2000)


class Claim(Group):
    """What an importer needs after losing its queue: whose a group is, and what stays out."""

    vault_id: str = Field(max_length=200)
    folder: str = Field(max_length=4096)
    forgotten: list[str] = []  # content hashes


def episode_routes(door: EpisodeDoor, graph: Graph, state: State) -> list[Route]:
    async def post(request: Request) -> Response:
        episode = Submission.of(await read_body(request), request.headers.get("idempotency-key"))
        [result] = await door.post([episode], request.state.request_id)
        return result.response()

    async def post_batch(request: Request) -> Response:
        given = (await read_model(request, Batch)).read_each(Submission.in_batch)
        valid = [episode for episode in given if not isinstance(episode, Failure)]
        posted = iter(await door.post(valid, request.state.request_id))
        results = (EpisodeResult(e) if isinstance(e, Failure) else next(posted) for e in given)
        return JSONResponse({"results": [result.as_json() for result in results]})

    async def remove(request: Request) -> Response:
        removal = door.remove(request.path_params["uuid"], request.state.request_id)
        return json_response(await door.work.run(removal))

    async def check(request: Request) -> Response:
        lookup = await read_model(request, episodes.Lookup)
        found = await episodes.find(graph, lookup)
        listed = [{**asdict(episode), "tokens": episode.markers} for episode in found]
        for episode in listed if lookup.with_content else ():
            episode |= await episodes.content_of(graph, episode["uuid"])
        return JSONResponse({"count": len(listed), "episodes": listed})

    async def count(request: Request) -> Response:
        group_id = request.query_params.get("group_id")
        return JSONResponse({"count": await episodes.count(graph, group_id)})

    async def page(request: Request) -> Response:
        return JSONResponse(await inventory.page(graph, await read_model(request, inventory.Page)))

    async def missing(request: Request) -> Response:
        expected = await read_model(request, inventory.Expected)
        return JSONResponse((await inventory.missing(graph, expected)).model_dump())

    async def get_claim(request: Request) -> Response:
        group = await read_model(request, Group)
        return JSONResponse({"claim": state.get(f"claim {group.group_id}")})

    async def put_claim(request: Request) -> Response:
        claim = await read_model(request, Claim)
        state.put(f"claim {claim.group_id}", claim.model_dump())
        return JSONResponse({"stored": True})

    async def put_corrections(request: Request) -> Response:
        lines = await read_model(request, CorrectionLines)
        return JSONResponse(await door.corrector.configure(lines))

    return [
        Route("/episodes", post, methods=["POST"]),
        Route("/episodes/batch", post_batch, methods=["POST"]),
        Route("/episodes/check", check, methods=["GET", "POST"]),
        Route("/episodes/count", count, methods=["GET"]),
        Route("/episodes/{uuid}", remove, methods=["DELETE"]),
        Route("/inventory", page, methods=["GET"]),
        Route("/inventory/missing", missing, methods=["POST"]),
        Route("/importer/claim", get_claim, methods=["GET"]),
        Route("/importer/claim", put_claim, methods=["POST"]),
        Route("/corrections", put_corrections, methods=["POST"]),
    ]


def with_pass_routes(own: list[Route], settings: Settings, graphiti: Graphiti) -> list[Route]:
    """The gateway's own routes come first, so an entry that one of them hides is refused."""

    async def pass_on(request: Request) -> Response:
        path = request.scope["path"]
        if {".", ".."} & set(path.split("/")):  # these would lead to a route that is not listed
            raise Failure(Kind.NOT_FOUND, "There is no such route.")
        query = quote_from_bytes(request.scope["query_string"], safe="%&=+")
        target = f"{quote(path)}?{query}" if query else quote(path)
        headers = {
            n: request.headers[n] for n in ("content-type", "accept") if n in request.headers
        }
        body = await read_body(request)
        try:
            async with asyncio.timeout(settings.call_timeout_seconds):
                reply = await graphiti.ask(request.method, target, body, headers)
        except TimeoutError:
            raise Failure(Kind.TIMEOUT, "Graphiti did not answer in time.") from None
        passed = {
            n: reply.headers[n] for n in ("content-type", "retry-after") if n in reply.headers
        }
        return Response(reply.body, reply.status, passed)

    listed = sorted(settings.pass_routes)
    for method, path in listed:
        if any(method in (route.methods or ()) and route.path_regex.match(path) for route in own):
            raise SetupError(
                f"PASS_ROUTES names {method} {path}, which the gateway answers itself. "
                "Remove it, and let the programs that need Graphiti's route ask GRAPHITI_URL."
            )
    return [*own, *(Route(path, pass_on, methods=[method]) for method, path in listed)]
