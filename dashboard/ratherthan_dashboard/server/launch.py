"""Serve the dashboard: to this computer alone, or with a token to a network."""

import errno
import ipaddress
import os
import signal
import socket
import threading
import webbrowser
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import click

from ratherthan_dashboard.server import allocator, launched, libraries, library_warnings
from ratherthan_dashboard.server.access import Access
from ratherthan_dashboard.streamlit_internals import runtime

APP = Path(__file__).parent.with_name("app.py")
ADDRESS = "127.0.0.1"
DEFAULT_PORTS = range(8501, 8521)

# These outrank the user's own Streamlit files and variables, which may be set up for publishing.
SETTINGS = {
    # The gate checks the name on every route; Streamlit would on its WebSocket alone.
    "server.allowedHosts": ["*"],
    "server.baseUrlPath": "",
    "server.enableAgentApi": False,
    "server.enableCORS": True,
    "server.enableXsrfProtection": True,
    "server.fileWatcherType": "none",
    # Headless also rules out the e-mail prompt and the adverts, so we open the browser ourselves.
    "server.headless": True,
    # On all interfaces, the welcome would ask an outside service for our public address.
    "logger.hideWelcomeMessage": True,
    "logger.level": "warning",
    "browser.gatherUsageStats": False,
    "client.showErrorDetails": "none",
    "client.showErrorLinks": False,
}


class PortError(click.ClickException):
    """No port could be opened. `problem` says why, without naming the command's option."""

    def __init__(self, problem: str) -> None:
        super().__init__(f"{problem} Choose another with --port.")
        self.problem = problem


@dataclass(frozen=True, slots=True)
class Endpoint:
    """Where to listen. `host` is as the user wrote it, and None without `--host`."""

    host: str | None
    address: str
    port: int

    @property
    def url(self) -> str:
        name = self.host or self.address
        if ipaddress.ip_address(self.address).is_unspecified:
            name = socket.gethostname()
        return f"http://{f'[{name}]' if ':' in name else name}:{self.port}"


def reserve(host: str | None, wanted: int | None) -> Endpoint:
    """Find the address, and check that `wanted` is free or take the first free default port."""
    family, address = (socket.AF_INET, ADDRESS) if host is None else _resolve(host)
    for port in DEFAULT_PORTS if wanted is None else [wanted]:
        try:
            # Like the server's own, this socket may take a port that was only just given up.
            socket.create_server((address, port), family=family).close()
        except OSError as error:
            if error.errno == errno.EADDRNOTAVAIL:
                raise _not_this_computer(host or address) from None
            if error.errno == errno.EADDRINUSE:
                problem = "is already in use"
            else:
                problem = f"cannot be opened ({os.strerror(error.errno or errno.EINVAL)})"
        else:
            return Endpoint(host, address, port)
    raise PortError(f"Port {port} {problem}.")


def _resolve(host: str) -> tuple[socket.AddressFamily, str]:
    """Find a host's numeric address, IPv4 if it has one."""
    try:
        found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise _not_this_computer(host) from None
    family, *_, socket_address = min(found, key=lambda entry: entry[0] != socket.AF_INET)
    return family, str(socket_address[0])


def _not_this_computer(host: str) -> click.ClickException:
    return click.ClickException(
        f"{host!r} is not a name or address of this computer. Give --host one that is, "
        "without a port, or 0.0.0.0 for all."
    )


def serve(
    endpoint: Endpoint,
    given: launched.Preloaded | None,
    announce: Callable[[Access | None], None],
    *,
    open_browser: bool,
) -> None:
    """Run Streamlit until it is stopped. It runs in this process, so no child can be left."""
    import streamlit as st
    from starlette.middleware import Middleware

    from ratherthan_dashboard.server.browser_key import BrowserKeys
    from ratherthan_dashboard.server.gate import Gate

    allocator.share_one_heap()
    library_warnings.hide()
    access = None if endpoint.host is None else Access(endpoint.port)
    launched.record(given, access)

    @asynccontextmanager
    async def started(_app: object) -> AsyncIterator[None]:
        announce(access)
        if open_browser:
            threading.Thread(target=webbrowser.open, args=[endpoint.url], daemon=True).start()
        with libraries.loading_for_pages():
            yield

    runtime.use_theme_beside(APP)
    # The server shuts down, then raises the signal again.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    gate = Middleware(Gate, endpoint.host or endpoint.address, endpoint.address, access)
    middleware = [gate, Middleware(BrowserKeys, endpoint.port)]
    settings = {"server.address": endpoint.address, "server.port": endpoint.port}
    with suppress(KeyboardInterrupt):
        st.App(APP, lifespan=started, middleware=middleware).run(config=SETTINGS | settings)
