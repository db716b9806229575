"""The waits at the start: for the libraries, and on a first run for compilation."""

import json
from collections.abc import Iterator
from concurrent import futures
from contextlib import contextmanager
from pathlib import Path
from queue import SimpleQueue
from threading import Thread

import streamlit as st
from streamlit.runtime.scriptrunner import add_script_run_ctx

from ratherthan.search import watching
from ratherthan_dashboard.components import ASSETS
from ratherthan_dashboard.server import libraries

NOTE = "This happens once on each computer. Later runs reuse the result."


def await_libraries() -> None:
    """Wait for the launcher's imports, and have the browser load its chart library meanwhile."""
    # Always taken, so that what follows keeps its place on the page.
    slot = st.empty()
    if pending := libraries.pending():
        # Streamlit would fetch this, its largest script, only when the first chart arrives.
        scripts = Path(st.__file__).parent.glob("static/static/js/PlotlyChart.*.js")
        imports = "".join(f"import({json.dumps(f'/static/js/{each.name}')});" for each in scripts)
        with slot.container(key="starting"), st.spinner("Starting"):
            st.html(ASSETS / "start.css")
            st.html(f"<script>{imports}</script>", unsafe_allow_javascript=True)
            futures.wait(pending)
        slot.empty()


@contextmanager
def compiling() -> Iterator[None]:
    """Show a bar while anything within has to be compiled."""
    slot, steps = st.empty(), SimpleQueue[tuple[float, str] | None]()

    def draw() -> None:
        if first := steps.get():
            with slot.container(key="card_start"):
                st.html(ASSETS / "start.css")
                bar = st.progress(*first)
                st.caption(NOTE)
            while step := steps.get():
                bar.progress(*step)
            slot.empty()

    # In the thread that compiles, drawing would be recorded by a cache or cut short by a rerun.
    drawing = add_script_run_ctx(Thread(target=draw, daemon=True))
    drawing.start()
    try:
        with watching(lambda share, words: steps.put((share, words))):
            yield
    finally:
        steps.put(None)
        drawing.join()
