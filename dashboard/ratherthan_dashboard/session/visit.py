"""Joins a tab to its browser's work, at the start of each run."""

import threading

import streamlit as st

from ratherthan_dashboard.server import browser_key
from ratherthan_dashboard.session import state
from ratherthan_dashboard.session.store import Browser, WorkStore
from ratherthan_dashboard.streamlit_internals import runtime
from ratherthan_dashboard.ui import tab

STORE = WorkStore()
threading.Thread(target=STORE.keep_sweeping, name="sweeper", daemon=True).start()


def begin_run(page: str) -> Browser:
    """Give the tab a session on its browser's work, and note which page is about to be drawn."""
    browser = _browser()
    browser.add_tab(tab.current().key, runtime.redrawer())
    state.join(browser.work, page)
    return browser


def start_over() -> None:
    """Drop the browser's uploads and all that came of them, in each of its tabs."""
    browser = _browser()
    browser.tabs.pop(tab.current().key, None)  # this one is about to be drawn anyway
    browser.replace_work(browser.work.without_uploads())


def had_work_cookie() -> str:
    """Name the cookie in which a browser notes that it has work, which a new server cannot know."""
    return f"ratherthan_had_work_{st.get_option('server.port')}"


def _browser() -> Browser:
    cookies = st.context.cookies
    # The work of a browser that refuses cookies belongs to its tab.
    key = browser_key.key_in(cookies, st.get_option("server.port")) or tab.current().key
    return STORE.open(key, had_work=cookies.get(had_work_cookie()) == "1")
