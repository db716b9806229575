"""The command gives Python's answers, refuses in one line, and serves only this computer."""

import http.client
import json
import os
import signal
import socket
import subprocess
import sys
from contextlib import closing

import pytest

from ratherthan_dashboard import launch
from ratherthan_dashboard.cli import main
from ratherthan_datasets import EXAMPLES

TENNIS = ["why", "--example", "tennis", "--row", "3"]


@pytest.fixture
def run(capsys):
    def run(*arguments):
        with pytest.raises(SystemExit) as stopped:
            main(arguments)
        return stopped.value.code, *capsys.readouterr()

    return run


def test_why_prints_the_answer_and_keeps_progress_apart(run):
    status, out, err = run(*TENNIS)
    example = EXAMPLES["tennis"]
    assert (status, out) == (0, f"{example.explainer(example.train()).why(3)}\n")
    assert "been “high” rather than “normal”" in out
    assert "Searching" in err


def test_json_follows_every_option(run):
    options = "--example-model tree --row 5 --rather-than Gentoo --max-changes 2 --budget 60"
    status, out, _ = run("why", "--example", "penguins", *options.split(), "--json")
    example = EXAMPLES["penguins"]
    expected = example.explainer(example.train("tree")).why(5, "Gentoo", max_changes=2, budget=60)
    assert (status, json.loads(out)) == (0, expected.to_dict())
    assert (expected.foil, expected.max_changes, expected.exact) == ("Gentoo", 2, True)


def test_a_foil_that_already_holds_is_an_answer(run):
    status, out, _ = run(*TENNIS, "--rather-than", "Yes", "--json")
    assert (status, json.loads(out)["status"]) == (0, "foil_true")


def test_examples_lists_every_model(run):
    status, out, _ = run("examples")
    assert status == 0
    for name, example in EXAMPLES.items():
        assert f"{name}: " in out
        assert ", ".join(example.models) in out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["why"], "--example"),
        (["why", "--example", "tennis"], "--row"),
        (["why", "--example", "golf", "--row", "0"], "golf"),
        ([*TENNIS, "--row", "12"], "0 to 11"),
        ([*TENNIS, "--row", "-1"], "0 to 11"),
        ([*TENNIS, "--row", "first"], "first"),
        ([*TENNIS, "--example-model", "svm"], "tree, rule"),
        ([*TENNIS, "--rather-than", "May\nbe"], "'No', 'Yes'"),
        ([*TENNIS, "--example-model", "rule", "--rather-than", "yes"], "'No', 'Yes'"),
        ([*TENNIS, "--max-changes", "0"], "--max-changes"),
        ([*TENNIS, "--budget", "0"], "--budget"),
        ([*TENNIS, "--budget", "nan"], "--budget"),
        ([*TENNIS, "--colour"], "--colour"),
        (["--no-browser", *TENNIS], "dashboard"),
        (["--port", "70000"], "70000"),
        (["how"], "how"),
    ],
)
def test_a_refusal_is_one_line(run, arguments, cause):
    status, out, err = run(*arguments)
    assert (status, out, len(err.splitlines())) == (2, "", 1)
    assert cause in err


def test_help_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "ratherthan_dashboard", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "--no-browser" in done.stdout
    assert "click" in imported
    assert not imported & {"numba", "pandas", "sklearn", "streamlit"}


def test_a_busy_port_is_refused_unless_it_was_only_the_default(run, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        busy, free = taken.getsockname()[1], free_port()
        status, _, err = run("--port", str(busy), "--no-browser")
        monkeypatch.setattr(launch, "DEFAULT_PORTS", [busy, free])
        assert launch.choose_port(None) == free
    assert status == 2
    assert err == f"ratherthan: Port {busy} is already in use. Choose another with --port.\n"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as holder:
        return holder.getsockname()[1]


def handshake(port, host):
    """Open the page's WebSocket on the test's own server, under the name `host`."""
    headers = {
        "Host": f"{host}:{port}",
        "Connection": "Upgrade",
        "Upgrade": "websocket",
        "Sec-WebSocket-Version": "13",
        "Sec-WebSocket-Key": "A" * 22 + "==",
    }
    with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
        connection.request("GET", "/_stcore/stream", headers=headers)
        return connection.getresponse().status


@pytest.mark.skipif(os.name != "posix", reason="uses process groups")
def test_the_server_is_private_quiet_and_stops_whole(tmp_path):
    port = free_port()
    # A user's own Streamlit settings must not loosen ours.
    (tmp_path / ".streamlit").mkdir()
    (tmp_path / ".streamlit" / "config.toml").write_text('[server]\nallowedHosts = ["*"]\n')
    with subprocess.Popen(
        [sys.executable, "-m", "ratherthan_dashboard", "--port", str(port), "--no-browser"],
        cwd=tmp_path,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
    ) as server:
        try:
            assert f"http://127.0.0.1:{port}" in server.stdout.readline()
            assert handshake(port, "127.0.0.1") == handshake(port, "localhost") == 101
            assert handshake(port, "elsewhere.invalid") == 403
            server.send_signal(signal.SIGTERM)
            said, _ = server.communicate(timeout=60)
        finally:
            server.kill()
    assert server.returncode == 0
    assert not any(word in said.lower() for word in ("traceback", "email", "skills", "statistics"))
    with pytest.raises(ProcessLookupError):
        os.killpg(server.pid, 0)
    assert launch.choose_port(port) == port
