"""Check every request's host, origin and access token, on media and downloads too."""

import ipaddress
import socket
from pathlib import Path
from urllib.parse import parse_qs, quote, urlsplit

from starlette.requests import HTTPConnection, Request
from starlette.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from ratherthan_dashboard.server.access import Access

FORM = Path(__file__).parent.with_name("assets") / "token.html"
MAX_FORM_BYTES = 1000
FORM_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; "
    "frame-ancestors 'none'",
}


class Gate:
    """Admits requests made to `host` by its own pages and, with `access`, only with the token.

    `address` is the numeric form of `host`.
    """

    def __init__(self, app: ASGIApp, host: str, address: str, access: Access | None) -> None:
        self._app, self._access = app, access
        bound = ipaddress.ip_address(address)
        self._any_address = bound.is_unspecified
        self._names = {host.lower().rstrip("."), address}
        if bound.is_loopback or self._any_address:
            self._names.add("localhost")
        if not bound.is_loopback:
            machine = socket.gethostname().lower()
            self._names |= {machine, f"{machine.partition('.')[0]}.local"}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answer = self._app if scope["type"] == "lifespan" else await self._choose(scope, receive)
        await answer(scope, receive, send)

    async def _choose(self, scope: Scope, receive: Receive) -> ASGIApp:
        """Return the app if the request is admitted, or else the response that refuses it."""
        connection = HTTPConnection(scope)
        host = connection.headers.get("host", "")
        # Streamlit would ask an outside service for our public address to judge another origin.
        origin = connection.headers.get("origin", f"http://{host}")
        is_own = self._is_own_name(host) and origin.partition("://")[2] == host
        if is_own and (self._access is None or self._access.admits(connection.cookies)):
            return self._app
        if scope["type"] == "websocket":
            return WebSocketClose()
        if is_own and self._access is not None:
            return await _sign_in(Request(scope, receive), self._access)
        return PlainTextResponse("Open the dashboard at the address that it printed.", 403)

    def _is_own_name(self, host: str) -> bool:
        """Say whether a Host header names this server.

        Any other name could be a stranger's site, pointed at this computer (DNS rebinding).
        """
        try:
            name = (urlsplit(f"//{host}").hostname or "").rstrip(".")
            return name in self._names or (self._any_address and bool(ipaddress.ip_address(name)))
        except ValueError:
            return False


async def _sign_in(request: Request, access: Access) -> Response:
    """Show the token form, or check a posted token and set the cookie.

    The form posts to the page that was asked for, so the token is never in an address.
    """
    if request.method != "POST":
        return _form("")
    if not access.is_token(await _posted_token(request)):
        return _form("That is not the token. It changes each time the dashboard starts.")
    # A path that starts with two slashes would name another site.
    path = quote(request.scope["path"].lstrip("/"))
    query = request.scope["query_string"].decode("latin-1")
    response = RedirectResponse(f"/{path}?{query}" if query else f"/{path}", 303)
    response.set_cookie(access.cookie_name, access.cookie_value, httponly=True, samesite="lax")
    return response


async def _posted_token(request: Request) -> str:
    body = b""
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_FORM_BYTES:
            return ""
    return parse_qs(body.decode("latin-1")).get("token", [""])[0]


def _form(problem: str) -> Response:
    page = FORM.read_text(encoding="utf-8").replace("<!-- problem -->", problem)
    return HTMLResponse(page, 401, FORM_HEADERS)
