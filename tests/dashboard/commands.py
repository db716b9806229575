"""Run the command in the test's process, or a server on a loopback address in its own."""

import http.client
import io
import json
import re
import socket
import subprocess
import sys
from contextlib import closing, contextmanager, redirect_stderr, redirect_stdout

import pytest

from ratherthan_dashboard.cli import main

UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "A" * 22 + "==",
}


def run(*arguments):
    out, err = io.StringIO(), io.StringIO()
    with redirect_stdout(out), redirect_stderr(err), pytest.raises(SystemExit) as stopped:
        main(list(map(str, arguments)))
    # Whichever test comes first on a new machine also sees the search being compiled.
    return stopped.value.code, out.getvalue(), re.sub("Compiling .*\n", "", err.getvalue())


def without_record(printed):
    """Return the answer in a command's JSON, as `to_dict` gives it."""
    return {key: value for key, value in json.loads(printed).items() if key != "record"}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as holder:
        return holder.getsockname()[1]


@contextmanager
def python(*arguments, cwd=None):
    with subprocess.Popen(
        [sys.executable, *map(str, arguments)],
        cwd=cwd,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def ask(port, path="/", body=None, **headers):
    """Return the status, headers and text of one response from the test's own server."""
    with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
        connection.request("GET" if body is None else "POST", path, body, headers)
        response = connection.getresponse()
        text = "" if response.status == 101 else response.read().decode()
        return response.status, response.headers, text


def handshake(port, **headers):
    return ask(port, "/_stcore/stream", **UPGRADE, **headers)[0]
