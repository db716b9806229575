"""The server answers only this computer, or only those with the token."""

import asyncio
import os
import signal
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest
import streamlit as st
from starlette.responses import PlainTextResponse
from streamlit.testing.v1 import AppTest

from dashboard.commands import ask, free_port, handshake, python, run
from ratherthan_dashboard.server import launch, launched
from ratherthan_dashboard.server.access import Access
from ratherthan_dashboard.server.gate import Gate

SERVER = ("-m", "ratherthan_dashboard", "--no-browser", "--port")


def test_a_busy_port_is_refused_unless_it_was_only_the_default(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        busy, free = taken.getsockname()[1], free_port()
        status, _, err = run("--port", busy, "--no-browser")
        monkeypatch.setattr(launch, "DEFAULT_PORTS", [busy, free])
        assert launch.reserve(None, None).port == free
    assert status == 2
    assert err == f"ratherthan: Port {busy} is already in use. Choose another with --port.\n"


@pytest.mark.skipif(os.name != "posix", reason="uses process groups")
def test_the_server_is_private_quiet_and_stops_whole(tmp_path):
    port = free_port()
    # A user's own Streamlit settings must not loosen ours.
    (tmp_path / ".streamlit").mkdir()
    (tmp_path / ".streamlit" / "config.toml").write_text('[server]\nallowedHosts = ["*"]\n')
    with python(*SERVER, port, cwd=tmp_path) as server:
        assert f"http://127.0.0.1:{port}" in server.stdout.readline()
        assert handshake(port) == handshake(port, Host=f"localhost:{port}") == 101
        assert handshake(port, Host="elsewhere.invalid") == 403
        assert ask(port, Host="elsewhere.invalid")[0] == 403
        # Streamlit admits this origin without any look-up, so the refusal is the gate's.
        assert handshake(port, Origin="http://localhost:1") == 403
        server.send_signal(signal.SIGTERM)
        said, _ = server.communicate(timeout=60)
    assert (server.returncode, said) == (0, "")
    with pytest.raises(ProcessLookupError):
        os.killpg(server.pid, 0)
    assert launch.reserve(None, port).port == port


def test_with_a_host_every_route_needs_the_token():
    port = free_port()
    with python(*SERVER, port, "--host", "127.0.0.1") as server:
        address, token, warning = (server.stdout.readline() for _ in range(3))
        token = token.split()[-1]
        assert token not in address
        assert "plain HTTP" in warning
        for path in ("/", "/media/a.csv", "/_stcore/health", f"/?token={token}"):
            status, _, page = ask(port, path)
            assert (status, "Access token" in page, token in page) == (401, True, False)
        assert handshake(port) == handshake(port, Cookie=f"ratherthan_{port}=") == 403
        for wrong in ("", token[:-1], "%C3%A9", token + "+" * 2000):
            status, headers, page = ask(port, "/", f"token={wrong}")
            assert (status, headers["Set-Cookie"], "not the token" in page) == (401, None, True)

        status, headers, _ = ask(port, "//data?example=loan&row=2", f"token=+{token}%0A")
        assert (status, headers["Location"]) == (303, "/data?example=loan&row=2")
        assert "HttpOnly" in headers["Set-Cookie"]
        cookie = headers["Set-Cookie"].partition(";")[0]
        assert token not in cookie
        assert (ask(port, Cookie=cookie)[0], handshake(port, Cookie=cookie)) == (200, 101)
        assert ask(port, "/media/a.csv", Cookie=cookie)[0] == 404


@pytest.mark.parametrize(
    ("host", "address", "admitted", "refused"),
    [
        ("127.0.0.2", "127.0.0.2", ["127.0.0.2:80", "localhost"], ["127.0.0.3", "desk"]),
        ("::1", "::1", ["[::1]:80"], ["[::2]:80", "[::1"]),
        ("Demo.test", "192.0.2.1", ["demo.test", "192.0.2.1", "desk.local"], ["192.0.2.2"]),
        ("0.0.0.0", "0.0.0.0", ["192.0.2.2:80", "localhost", "DESK"], ["other.test", ""]),
    ],
)
def test_names_follow_the_binding(host, address, admitted, refused, monkeypatch):
    monkeypatch.setattr(socket, "gethostname", lambda: "Desk")
    gate, statuses = Gate(PlainTextResponse("in"), host, address, None), []

    async def send(message):
        if "status" in message:
            statuses.append(message["status"])

    # Playwright may be running its own event loop in this thread.
    with ThreadPoolExecutor(1) as thread:
        for name in admitted + refused:
            request = gate({"type": "http", "headers": [(b"host", name.encode())]}, None, send)
            thread.submit(asyncio.run, request).result()
    assert statuses == [200] * len(admitted) + [403] * len(refused)


def test_an_unknown_host_is_refused(monkeypatch):
    def unknown(*_, **__):
        raise socket.gaierror

    monkeypatch.setattr(socket, "getaddrinfo", unknown)
    status, _, err = run("--host", "demo.test")
    assert (status, len(err.splitlines())) == (2, 1)
    assert "'demo.test' is not a name or address of this computer" in err


@pytest.mark.parametrize("on_network", [False, True])
def test_a_network_stops_strangers_pages_and_model_uploads(on_network, monkeypatch):
    monkeypatch.setattr(launched, "_access", Access(8501) if on_network else None)
    monkeypatch.setattr(type(st.context), "cookies", {})  # AppTest has no browser
    script = f"import streamlit as st, {launched.__name__} as l; l.admit(); st.text('in')"
    page = AppTest.from_string(script, default_timeout=60).run()
    assert not page.exception
    assert (len(page.error), len(page.text)) == ((1, 0) if on_network else (0, 1))
    assert launched.model_uploads_allowed() != on_network
