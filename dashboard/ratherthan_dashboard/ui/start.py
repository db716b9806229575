"""The waits at the start: for the libraries, and on a first run for compilation."""

from collections.abc import Iterator
from concurrent import futures
from contextlib import contextmanager
from queue import SimpleQueue
from threading import Thread

import streamlit as st

from ratherthan.search import watching
from ratherthan_dashboard.server import libraries
from ratherthan_dashboard.streamlit_internals import runtime
from ratherthan_dashboard.ui import components

NOTE = "This happens once on each computer. Later runs reuse the result."


def await_libraries() -> None:
    """Wait for the launcher's imports, and have the browser load its chart library meanwhile."""
    # Always taken, so that what follows keeps its place on the page.
    container = st.empty()
    if pending := libraries.pending():
        with container.container(key="starting"), st.spinner("Starting"):
            components.style("start")
            st.html(runtime.chart_library_script(), unsafe_allow_javascript=True)
            futures.wait(pending)
        container.empty()


@contextmanager
def compiling() -> Iterator[None]:
    """Show a bar while anything within has to be compiled."""
    container, steps = st.empty(), SimpleQueue[tuple[float, str] | None]()

    def draw() -> None:
        if first := steps.get():
            with container.container(key="card_start"):
                components.style("start")
                bar = st.progress(*first)
                st.caption(NOTE)
            while step := steps.get():
                bar.progress(*step)
            container.empty()

    # In the thread that compiles, drawing would be recorded by a cache or cut short by a rerun.
    drawing = runtime.allow_drawing(Thread(target=draw, daemon=True))
    drawing.start()
    try:
        with watching(lambda share, words: steps.put((share, words))):
            yield
    finally:
        steps.put(None)
        drawing.join()
