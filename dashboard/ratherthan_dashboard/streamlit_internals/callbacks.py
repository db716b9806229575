"""Callbacks that run to their end before anything is drawn.

A click just after typing starts a second run at once, beside the first. Streamlit stops the first
at its next call, even inside the field's callback, and the second sees no change in that field.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import RLock

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Put off the stopping of this run until the block ends. A tab's blocks run one at a time."""
    context = get_script_run_ctx()
    assert context is not None
    runner = context.session_state._yield_callback.__self__  # type: ignore[attr-defined]
    # A runner heeds requests only while it believes that the script is executing.
    was_executing, runner._execing = runner._execing, False
    try:
        with st.session_state.setdefault("callback_lock", RLock()):
            yield
    finally:
        runner._execing = was_executing


def wait() -> None:
    """Wait for any `uninterrupted` block of the run that this one replaced."""
    with uninterrupted():
        pass
