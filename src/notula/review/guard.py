"""Turns away requests that are foreign, lack the token or are too large, before anything else sees them."""

import re
import secrets
import socket
from dataclasses import dataclass
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from notula.review.limits import Limits, Refusal

_UPLOADS = re.compile(r"/api/(read|jobs|scores|scores/[0-9a-f]+/pages)")
_COOKIE = "notula-token"
_HEADERS = {
    # Verovio's SVG brings its own styles and font.
    "Content-Security-Policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; font-src 'self' data:; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-cache, private",
}


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


@dataclass(frozen=True)
class Access:
    host: str = "127.0.0.1"  # that the server listens on
    token: str | None = None

    def __post_init__(self) -> None:
        if not self.token and not is_loopback(self.host):
            raise ValueError("any address but loopback needs a token")

    def knows(self, name: str, local_address: str) -> bool:
        """Whether a request's Host means this server, and not a name that someone else has pointed at it."""
        if is_loopback(name):
            return True
        machine = socket.gethostname().lower()
        return not is_loopback(self.host) and name in (self.host.lower(), local_address, machine, f"{machine}.local")


class Guard:
    def __init__(self, app: ASGIApp, access: Access, limits: Limits) -> None:
        self.app, self.access, self.limits = app, access, limits

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        request, received = Request(scope), 0
        limit = self.limits.upload_bytes if _UPLOADS.fullmatch(scope["path"]) else self.limits.other_bytes
        too_large = f"the request is larger than the limit of {limit:,} bytes"

        async def counted() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > limit:
                raise HTTPException(413, too_large)
            return message

        async def labelled(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        try:
            self._check_origin(request)
            answer = self._check_token(request) or self.app
            if int(request.headers.get("content-length", 0)) > limit:
                raise Refusal(413, too_large)
        except Refusal as refusal:
            challenge = {"WWW-Authenticate": "Bearer"} if refusal.status == 401 else None
            answer = JSONResponse({"detail": refusal.cause}, refusal.status, challenge)
        await answer(scope, counted, labelled)

    def _check_origin(self, request: Request) -> None:
        host = request.headers.get("host", "").lower()
        try:
            name = "" if set(host) & set("@/?#") else urlsplit(f"//{host}").hostname or ""
        except ValueError:
            name = ""
        if not self.access.knows(name, (request.scope.get("server") or ("?",))[0]):
            raise Refusal(403, "the Host header does not name this server")
        foreign = request.headers.get("origin", f"http://{host}").lower() not in (f"http://{host}", f"https://{host}")
        # Images and links carry no Origin, but browsers still say where they come from.
        linked = request.headers.get("sec-fetch-site") in ("cross-site", "same-site") and request.scope["path"] != "/"
        if foreign or linked:
            raise Refusal(403, "requests from a foreign Origin are refused")

    def _check_token(self, request: Request) -> Response | None:
        """The link that the server prints holds the token, and trades it for a cookie."""
        if not (token := self.access.token):
            return None

        def right(given: str) -> bool:
            return secrets.compare_digest(given.encode(), token.encode())

        if request.scope["path"] == "/" and right(request.query_params.get("token", "")):
            response = RedirectResponse("/", 303)
            response.set_cookie(_COOKIE, token, httponly=True, samesite="lax")
            return response
        bearer = request.headers.get("authorization", "").removeprefix("Bearer ")
        if not (right(bearer) or right(request.cookies.get(_COOKIE, ""))):
            raise Refusal(401, "this server needs its token: open the link that it printed, or send it as a Bearer")
        return None
