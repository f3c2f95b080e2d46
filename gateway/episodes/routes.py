"""The routes of the episode door."""

from dataclasses import asdict

from pydantic_core import from_json, to_json
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from gateway.common.clock import Clock, now_by
from gateway.common.tasks import Tasks
from gateway.derivation.correcting import correct
from gateway.episodes.door import EpisodeDoor
from gateway.episodes.group_owners import Group, GroupOwner, GroupOwners
from gateway.episodes.removal import NoteChange, NoteTraces, Remover
from gateway.episodes.submission import Batch, Post, Submission
from gateway.episodes.turns import Turns
from gateway.episodes.verdicts import Verdict
from gateway.failure import Failure
from gateway.graph import episodes, inventory
from gateway.graph.connection import Graph
from gateway.knowledge.corrections import CorrectionLines
from gateway.web.messages import failure_response, parse_object, read_body, read_model


def _json_response(body: object, status: int = 200) -> Response:
    text = to_json(body, inf_nan_mode="null")  # Graphiti's numbers may be beyond a float
    return Response(text, status, media_type=JSONResponse.media_type)


def _response(verdict: Verdict) -> Response:
    if verdict.failure:
        return failure_response(verdict.failure, fields=verdict.cost._asdict())
    body = {
        **verdict.graphiti_fields,
        **verdict.cost._asdict(),
        "episode_uuid": verdict.episode_uuid,
        "duplicate": verdict.duplicate,
        "degraded": verdict.degraded,
    }
    return _json_response(body, 200 if verdict.duplicate else 201)


def _post_or_refusal(fields: object) -> Post | Verdict:
    try:
        return Post.in_batch(fields)
    except Failure as failure:
        return Verdict(failure)


def episode_routes(door: EpisodeDoor) -> list[Route]:
    async def post(request: Request) -> Response:
        body = await read_body(request)
        episode = Submission.of(parse_object(body), request.headers.get("idempotency-key"))
        [verdict] = await door.post([Post(episode, body)], request.state.request_id)
        return _response(verdict)

    async def post_batch(request: Request) -> Response:
        read = list(map(_post_or_refusal, (await read_model(request, Batch)).episodes))
        posts = [post for post in read if isinstance(post, Post)]
        judged = iter(await door.post(posts, request.state.request_id))
        replies = (_response(next(judged) if isinstance(one, Post) else one) for one in read)
        results = [{**from_json(bytes(r.body)), "status": r.status_code} for r in replies]
        return _json_response({"results": results})

    return [
        Route("/episodes", post, methods=["POST"]),
        Route("/episodes/batch", post_batch, methods=["POST"]),
    ]


def lookup_routes(graph: Graph) -> list[Route]:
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

    return [
        Route("/episodes/check", check, methods=["GET", "POST"]),
        Route("/episodes/count", count, methods=["GET"]),
        Route("/inventory", page, methods=["GET"]),
        Route("/inventory/missing", missing, methods=["POST"]),
    ]


def owner_routes(owners: GroupOwners) -> list[Route]:
    async def get(request: Request) -> Response:
        return JSONResponse({"claim": owners.get(await read_model(request, Group))})

    async def put(request: Request) -> Response:
        owners.put(await read_model(request, GroupOwner))
        return JSONResponse({"stored": True})

    return [
        Route("/importer/claim", get, methods=["GET"]),
        Route("/importer/claim", put, methods=["POST"]),
    ]


def removal_routes(remover: Remover, work: Tasks) -> list[Route]:
    async def forget(request: Request) -> Response:
        note = await read_model(request, NoteTraces)
        return JSONResponse(await work.run(remover.forget(note, request.state.request_id)))

    async def revise(request: Request) -> Response:
        change = await read_model(request, NoteChange)
        return JSONResponse(await work.run(remover.revise(change, request.state.request_id)))

    async def remove(request: Request) -> Response:
        removal = remover.remove_episode(request.path_params["uuid"], request.state.request_id)
        return _json_response(await work.run(removal))

    return [
        Route("/forget", forget, methods=["POST"]),
        Route("/episodes/revise", revise, methods=["POST"]),
        Route("/episodes/{uuid}", remove, methods=["DELETE"]),
    ]


def correction_routes(graph: Graph, turns: Turns, clock: Clock, work: Tasks) -> list[Route]:
    async def apply(lines: CorrectionLines) -> CorrectionLines:
        async with turns.take():  # one writer at a time derives the graph
            return await graph.transact(lambda query: correct(query, lines, now_by(clock)))

    async def put(request: Request) -> Response:
        unmatched = await work.run(apply(await read_model(request, CorrectionLines)))
        return JSONResponse({"unmatched": unmatched.model_dump(exclude={"group_id"})})

    return [Route("/corrections", put, methods=["POST"])]
