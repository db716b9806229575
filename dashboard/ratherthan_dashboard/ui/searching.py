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

from ratherthan.search import CancelToken
from ratherthan_dashboard.streamlit_internals import runtime

T = TypeVar("T")

# Seconds between looks at whether the run has been replaced.
POLL = 0.02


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

    def is_slow(self, seconds: float) -> bool:
        """Wait until the search is this old at most, and say whether it is still going."""
        while self._is_going():
            if time.monotonic() - self._began > seconds:
                return True
        return False

    def result(self) -> T:
        """Wait for what `ask` returns, or raise what it raised."""
        while self._is_going():
            pass
        return self._outcome.result()

    def _is_going(self) -> bool:
        if wait([self._outcome], POLL).done:
            return False
        runtime.stop_if_replaced()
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
