"""What every page has in common: signing in, a hung Neo4j, and failures in words."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from typing import Any, TypeVar
from urllib.parse import parse_qsl

from pydantic import BaseModel
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from gateway.failure import Failure, Kind
from gateway.pages.access import Sessions, is_opened_unasked, is_posted_by_another_site
from gateway.pages.addresses import PLACES, address, is_a_page
from gateway.pages.rendering import render
from gateway.web.guards import BEARER_CHALLENGE
from gateway.web.messages import read_body, read_strictly, unless_caller_leaves

PATIENCE_SECONDS = 8
_FORM_BYTES = 2**20

Form = dict[str, str]
Context = dict[str, Any]
View = Callable[[Form], Awaitable[Context]]
Question = TypeVar("Question", bound=BaseModel)


def question(model: type[Question], form: Form, **fixed: object) -> Question:
    """Unlike the JSON routes, a page ignores unknown parameters: other sites add their own."""
    known = {field.alias or name for name, field in model.model_fields.items()}
    given = {name: str(value) for name, value in (form | fixed).items() if name in known}
    if "path" in given:  # a whole folder or note, and not all that begin with these letters
        given["path"] = given["path"].rstrip("/ ") + "/"
    properties = (("property", line) for line in given.pop("property", "").splitlines())
    return read_strictly(model, [*given.items(), *(one for one in properties if one[1].strip())])


class Site:
    def __init__(self, sessions: Sessions, neo4j_answers: Callable[[], Awaitable[bool]]) -> None:
        self._sessions = sessions
        self._neo4j_answers = neo4j_answers

    def page(self, path: str, template: str, view: View) -> Route:
        async def show(request: Request) -> Response:
            if not self._sessions.admits(request):
                return self._sign_in_form(request, _own_address(request))
            if is_opened_unasked(request.headers):
                return self._render(request, "unasked", {"target": _own_address(request)})
            try:
                return self._render(
                    request, template, await self._unless_hung(view(_form(request)))
                )
            except Failure as failure:
                problem = {"problem": failure.message, "is_gone": failure.kind is Kind.NOT_FOUND}
                return self._render(request, template, problem, failure.status)

        return Route(path, show, methods=["GET"])

    def action(self, path: str, page: str, act: Callable[[Form], Awaitable[str]]) -> Route:
        """A form of `page` that spends something. `act` gives the address to go to then."""

        async def post(request: Request) -> Response:
            _refuse_other_sites(request)
            body = (await read_body(request, _FORM_BYTES)).decode(errors="replace")
            form = {name: value for name, value in parse_qsl(body) if value.strip()}
            target = address(page, form)
            if self._sessions.admits(request):
                with suppress(Failure):  # the page meets the same fault, and names it
                    target = await unless_caller_leaves(request, act(form))
            return RedirectResponse(target, 303)

        return Route(path, post, methods=["POST"])

    def access_routes(self) -> list[Route]:
        return [
            Route(address("sign-in"), self._sign_in, methods=["GET", "POST"]),
            Route(address("sign-out"), self._sign_out, methods=["POST"]),
        ]

    async def _unless_hung(self, work: Awaitable[Context]) -> Context:
        """A slow answer is waited for, as long as Neo4j shows that it is alive."""
        task = asyncio.ensure_future(work)
        try:
            while not task.done():
                _, pending = await asyncio.wait([task], timeout=PATIENCE_SECONDS)
                if pending and not await self._neo4j_answers():
                    message = "Neo4j does not answer. Try again, and if this lasts, see its log."
                    raise Failure(Kind.NEO4J_UNAVAILABLE, message)
            return task.result()
        finally:
            task.cancel()

    async def _sign_in(self, request: Request) -> Response:
        if request.method == "POST":
            _refuse_other_sites(request)
            body = await read_body(request, _FORM_BYTES)
            fields = dict(parse_qsl(body.decode(errors="replace")))
            target = fields["next"] if is_a_page(fields.get("next", "")) else "/"
            if not self._sessions.is_the_token(fields.get("token", "").encode()):
                return self._sign_in_form(request, target, "That is not this gateway's token.")
        else:
            target, code = "/", request.query_params.get("code", "")
            if self._sessions.admits(request):
                return RedirectResponse(target, 303)
            if not self._sessions.is_a_valid_link(code):
                return self._sign_in_form(request, target, code and "That link no longer works.")
        response = RedirectResponse(target, 303)
        self._sessions.begin(request, response)
        return response

    async def _sign_out(self, request: Request) -> Response:
        _refuse_other_sites(request)
        response = RedirectResponse(address("sign-in"), 303)
        self._sessions.end(request, response)
        return response

    def _sign_in_form(self, request: Request, target: str, problem: str | None = None) -> Response:
        response = self._render(request, "sign-in", {"target": target, "problem": problem}, 401)
        response.headers["www-authenticate"] = BEARER_CHALLENGE
        return response

    def _render(
        self, request: Request, template: str, context: Mapping[str, Any], status: int = 200
    ) -> Response:
        signed_in = self._sessions.is_signed_in(request)
        common = {"form": _form(request), "signed_in": signed_in, "problem": None}
        return render(template, {**common, **context}, status)


def _form(request: Request) -> Form:
    """A repeated `property` becomes the lines of one field."""
    given = {
        **request.query_params,
        "property": "\n".join(request.query_params.getlist("property")),
    }
    return {name: value for name, value in given.items() if value.strip()} | request.path_params


def _own_address(request: Request) -> str:
    """A browser sends no fragment, so the one that `note_address` gave is added again."""
    target = b"?".join(filter(None, (request.scope["raw_path"], request.scope["query_string"])))
    return target.decode("latin-1") + ("#here" if request.query_params.keys() & PLACES else "")


def _refuse_other_sites(request: Request) -> None:
    if is_posted_by_another_site(request.headers):
        raise Failure(Kind.UNAUTHORIZED, "Forms of other sites are refused.", status=403)
