"""Searches that end with the run of the page that asked for them.

Streamlit can stop a run only between its own calls. So the search has a thread to itself, and the
run waits for it where it can be stopped.
"""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextvars import copy_context
from typing import Generic, Self, TypeVar

import streamlit as st

from ratherthan.search import CancelToken
from ratherthan_dashboard.streamlit_internals import runtime
from ratherthan_dashboard.ui import tab

T = TypeVar("T")

# In seconds. A wait this short needs no word on the page.
AT_ONCE = 0.4
POLL = 0.02
# A dialog's clicks queue until the run ends, so a run that opened one waits no longer than this.
UNDER_A_DIALOG = 1.0


class BackgroundSearch(Generic[T]):
    """Starts `ask`, which must not call Streamlit. Leaving the `with` block abandons it."""

    def __init__(self, ask: Callable[[], T]) -> None:
        self._token, self._began = CancelToken(), time.monotonic()
        self._outcome: Future[T] = Future()
        threading.Thread(target=copy_context().run, args=(self._work, ask), daemon=True).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._token.cancel()

    def is_slow(self) -> bool:
        """Wait until the search is `AT_ONCE` old at most, and say whether it is still going."""
        while self._is_going():
            if time.monotonic() - self._began > AT_ONCE:
                return True
        return False

    def meanwhile(self, ask: Callable[[], T]) -> T | None:
        """If the search is slow, try `ask` beside it. Return its result if that comes first."""
        if self.is_slow():
            with BackgroundSearch(ask) as quicker:
                while self._is_going():
                    if quicker._outcome.done():
                        return quicker.result()
        return None

    def result(self) -> T:
        """Wait for what `ask` returns, or raise what it raised."""
        while self._is_going():
            pass
        return self._outcome.result()

    def _is_going(self) -> bool:
        if wait([self._outcome], POLL).done:
            return False
        runtime.stop_if_replaced()
        if tab.current().has_dialog and time.monotonic() - self._began > UNDER_A_DIALOG:
            st.stop()
        return True

    def _work(self, ask: Callable[[], T]) -> None:
        try:
            self._outcome.set_result(self._token.run(ask))
        except BaseException as error:  # the run that waits raises it
            self._outcome.set_exception(error)


def run(ask: Callable[[], T]) -> T:
    """Return what `ask` does, or abandon it if the visitor moves on first."""
    with BackgroundSearch(ask) as search:
        return search.result()
