"""A real server and a real Chromium."""

import os
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from browser.screen import Screen

CHROMIUM_NAMES = ("chromium", "chromium-browser", "google-chrome")
OFFLINE = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
# Without a graphics card, drawing through a simulated one costs more than the pages do.
THRIFTY = ("--disable-gpu", "--disable-software-rasterizer")
# A spinner is drawn afresh sixty times a second, and takes the core that the server needs.
STILL = """
const still = new CSSStyleSheet();
still.replaceSync(`*, ::before, ::after { animation: none !important; transition: none !important }
  [data-testid=stStatusWidget] { display: none !important }`);
document.adoptedStyleSheets.push(still);
"""
HERE = Path(__file__).parent

expect.set_options(timeout=30_000)


def find_browser(*names):
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop(f"This test needs one of {', '.join(names)} on PATH.")
    return path


@pytest.fixture(scope="session")
def chromium():
    path = find_browser(*CHROMIUM_NAMES)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=[OFFLINE, *THRIFTY])
        yield browser.new_context(has_touch=True, permissions=["clipboard-read", "clipboard-write"])
        browser.close()


@pytest.fixture(scope="session")
def tab(chromium):
    """One tab, so that Streamlit's scripts are compiled once. Each load is still a new session."""
    page = chromium.new_page()
    page.add_init_script(STILL)
    return page


@pytest.fixture(scope="session")
def address():
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    path = os.pathsep.join(filter(None, [str(HERE.parent), os.environ.get("PYTHONPATH")]))
    command = [sys.executable, HERE / "serve_odd.py", "--no-browser", "--port", str(port)]
    server = subprocess.Popen(command, env={**os.environ, "PYTHONPATH": path})
    try:
        give_up = time.monotonic() + 120
        while not listening(port):
            assert server.poll() is None, "The server stopped."
            assert time.monotonic() < give_up, "The server did not start."
            time.sleep(0.1)
        yield f"http://127.0.0.1:{port}"
    finally:
        server.kill()
        server.wait()


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture
def screen(tab, address):
    """A new visitor. Every test also checks that the page asks only its own server."""
    urls, errors = [], []
    listeners = {
        "request": lambda opened: urls.append(opened.url),
        "websocket": lambda opened: urls.append(opened.url),
        "pageerror": lambda error: errors.append(error),
    }
    tab.context.clear_cookies()
    tab.set_viewport_size({"width": 1440, "height": 900})
    tab.emulate_media(color_scheme="light", reduced_motion="reduce")
    tab.mouse.move(0, 0)
    for event, listener in listeners.items():
        tab.on(event, listener)
    yield Screen(tab, address)
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    # This ends the session, and unlike a blank page keeps the tab's process.
    tab.goto(f"{address}/_stcore/health")
    assert {urlsplit(url).netloc for url in urls} - {""} == {urlsplit(address).netloc}
    assert not errors
