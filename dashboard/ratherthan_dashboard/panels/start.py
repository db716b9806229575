"""The wait for compilation on a first run."""

from threading import Event, Lock

import streamlit as st

from ratherthan.search.warm_up import warm_up
from ratherthan_dashboard import markup, text

_compiling = Lock()
_compiled = Event()


def compile_searches(needed: bool = True) -> None:
    """Compile the searches or load them from the cache, once a process, showing each step."""
    # Always taken, so that what follows keeps its place on the page.
    slot = st.empty()
    if _compiled.is_set() or not needed:
        return
    with slot.container(key="card_start"):
        note = "The first run compiles the search for this computer. Later runs reuse it."
        st.html(markup.heading("Getting ready", note))
        bar = st.progress(0.0, "Starting")

    def report(done: int, total: int, step: str) -> None:
        bar.progress(done / total, text.markdown(f"Step {min(done + 1, total)} of {total}: {step}"))

    with _compiling:
        if not _compiled.is_set():
            warm_up(report)
            _compiled.set()
    slot.empty()
