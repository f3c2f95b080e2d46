"""Who may read the pages: a browser that has signed in with the token, and no other site."""

import hmac
import secrets
from base64 import b64decode
from contextlib import suppress

from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.responses import Response

from gateway.common.clock import Clock
from gateway.failure import Failure
from gateway.pages.addresses import address
from gateway.storage.state import State
from gateway.web.guards import bearer_token

SESSION_SECONDS = 30 * 86_400
LINK_SECONDS = 86_400
MOST_SESSIONS = 50
_OWN_REQUESTS = ("same-origin", "none")


def is_posted_by_another_site(headers: Headers) -> bool:
    """Over plain HTTP to another machine, browsers send `Origin` but no `Sec-Fetch-Site`."""
    if site := headers.get("sec-fetch-site"):
        return site not in _OWN_REQUESTS
    origin = headers.get("origin")
    return origin is not None and origin.partition("://")[2] != headers.get("host")


def is_opened_unasked(headers: Headers) -> bool:
    """By another site, with no click. It could time such requests to learn what the notes hold."""
    is_a_click = "sec-fetch-user" in headers and headers.get("sec-fetch-dest") == "document"
    return headers.get("sec-fetch-site", "none") not in _OWN_REQUESTS and not is_a_click


def sign_in_link(token: str, now: float) -> str:
    """It ends up in terminals and browser histories, so it lapses, and does not hold the token."""
    return address("sign-in", code=_code(token.encode(), str(int(now + LINK_SECONDS))))


def _code(token: bytes, lapses_at: str) -> str:
    return f"{lapses_at}-{hmac.digest(token, f'link {lapses_at}'.encode(), 'sha256').hex()[:32]}"


class Sessions:
    """A session opens the pages and no other route. It ends when the token is changed."""

    def __init__(self, token: str | None, state: State, clock: Clock) -> None:
        self._token = (token or "").encode()
        self._state = state
        self._clock = clock
        self._ends: dict[str, float] = state.get("sessions") or {}

    def admits(self, request: Request) -> bool:
        offered = _credentials(request.headers)
        return not self._token or self.is_the_token(offered) or self.is_signed_in(request)

    def is_the_token(self, offered: bytes) -> bool:
        return hmac.compare_digest(offered.strip(), self._token)

    def is_a_valid_link(self, code: str) -> bool:
        lapses_at = code.partition("-")[0]
        is_ours = hmac.compare_digest(code.encode(), _code(self._token, lapses_at).encode())
        return bool(self._token) and is_ours and int(lapses_at) > self._clock()

    def is_signed_in(self, request: Request) -> bool:
        return self._ends.get(self._key_of(request), 0) > self._clock()

    def begin(self, request: Request, response: Response) -> None:
        secret = secrets.token_urlsafe()
        self._ends[self._key(secret)] = self._clock() + SESSION_SECONDS
        self._save()
        response.set_cookie(
            _cookie_name(request),
            secret,
            max_age=SESSION_SECONDS,
            secure=request.headers.get("origin", "").startswith("https:"),  # behind a proxy
            httponly=True,
            samesite="lax",
        )

    def end(self, request: Request, response: Response) -> None:
        if self._ends.pop(self._key_of(request), None):
            self._save()
        response.delete_cookie(_cookie_name(request))

    def _key_of(self, request: Request) -> str:
        return self._key(request.cookies.get(_cookie_name(request), ""))

    def _key(self, secret: str) -> str:
        """The state file holds nothing that would sign a browser in."""
        return hmac.new(self._token, secret.encode(), "sha256").hexdigest()

    def _save(self) -> None:
        self._ends = dict(list(self._ends.items())[-MOST_SESSIONS:])
        with suppress(Failure):  # one must be able to sign in to see that the file is faulty
            self._state.put("sessions", self._ends)


def _cookie_name(request: Request) -> str:
    """Browsers share cookies between ports, and two gateways would sign each other out."""
    port = request.headers.get("host", "").rpartition(":")[2]
    return f"graphiti-gateway-{port}" if port.isascii() and port.isdigit() else "graphiti-gateway"


def _credentials(headers: Headers) -> bytes:
    scheme, _, credentials = headers.get("authorization", "").partition(" ")
    if scheme.lower() == "basic":
        with suppress(ValueError):
            return b64decode(credentials).partition(b":")[2]
    return bearer_token(headers)
