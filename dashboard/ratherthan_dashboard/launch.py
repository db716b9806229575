"""Serve the dashboard to this computer alone."""

import errno
import os
import socket
import threading
import time
import webbrowser
from pathlib import Path

import click

APP = Path(__file__).with_name("app.py")
ADDRESS = "127.0.0.1"
DEFAULT_PORTS = range(8501, 8521)

# Flags outrank the user's own Streamlit files and variables, which may be set up for publishing.
SETTINGS = (
    ("server.address", ADDRESS),
    ("server.allowedHosts", ADDRESS),
    ("server.allowedHosts", "localhost"),
    ("server.baseUrlPath", ""),
    ("server.enableCORS", "true"),
    ("server.enableXsrfProtection", "true"),
    ("server.fileWatcherType", "none"),
    # Headless also rules out the e-mail prompt and the adverts, so we open the browser ourselves.
    ("server.headless", "true"),
    ("logger.hideWelcomeMessage", "true"),
    ("logger.level", "warning"),
    ("browser.gatherUsageStats", "false"),
    ("client.showErrorDetails", "none"),
    ("client.showErrorLinks", "false"),
)


def serve(port: int | None, *, open_browser: bool) -> None:
    """Run Streamlit until it is stopped. It runs in this process, so no child can be left."""
    port = choose_port(port)
    from streamlit.web.cli import main as streamlit

    threading.Thread(target=_announce, args=(port, open_browser), daemon=True).start()
    flags = [f"--{name}={value}" for name, value in (*SETTINGS, ("server.port", port))]
    streamlit(["run", str(APP), *flags], prog_name="streamlit", standalone_mode=False)


def choose_port(wanted: int | None) -> int:
    """Return `wanted` if it is free, or with None the first free default port."""
    for port in DEFAULT_PORTS if wanted is None else [wanted]:
        try:
            # Like the server's own, this socket may take a port that was only just given up.
            socket.create_server((ADDRESS, port)).close()
        except OSError as error:
            if error.errno == errno.EADDRINUSE:
                problem = "is already in use"
            else:
                problem = f"cannot be opened ({os.strerror(error.errno or errno.EINVAL)})"
        else:
            return port
    raise click.ClickException(f"Port {port} {problem}. Choose another with --port.")


def _announce(port: int, open_browser: bool) -> None:
    while not _is_listening(port):
        time.sleep(0.1)
    url = f"http://{ADDRESS}:{port}"
    click.echo(f"The dashboard is at {url} (Ctrl+C stops it).")
    if open_browser:
        webbrowser.open(url)


def _is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((ADDRESS, port)) == 0
