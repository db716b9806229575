"""The cookie that tells one browser's work from another's. No link and no script ever holds it."""

import secrets
from collections.abc import Mapping

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

KEY_BYTES = 32


def key_in(cookies: Mapping[str, str], port: int) -> str | None:
    """Return a browser's key, if it has one."""
    key = cookies.get(_cookie_name(port), "")
    return key if len(key) == 2 * KEY_BYTES else None


def new_key() -> str:
    """Make a key that cannot be guessed."""
    return secrets.token_hex(KEY_BYTES)


class BrowserKeys:
    """Gives a key to each browser that opens a page without one."""

    def __init__(self, app: ASGIApp, port: int) -> None:
        self._app, self._port = app, port

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_key(message: Message) -> None:
            if message["type"] == "http.response.start":
                # With no date it ends with the browser. Under "Strict", following a link from
                # another site would replace it.
                cookie = f"{_cookie_name(self._port)}={new_key()}; Path=/; HttpOnly; SameSite=Lax"
                MutableHeaders(scope=message).append("set-cookie", cookie)
            await send(message)

        await self._app(scope, receive, send_with_key if self._needs_key(scope) else send)

    def _needs_key(self, scope: Scope) -> bool:
        if scope.get("method") != "GET":
            return False
        request = HTTPConnection(scope)
        is_page = "text/html" in request.headers.get("accept", "")
        return is_page and key_in(request.cookies, self._port) is None


def _cookie_name(port: int) -> str:
    # Browsers share cookies among a host's ports, and two dashboards may be open.
    return f"ratherthan_work_{port}"
