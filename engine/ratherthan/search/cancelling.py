"""Stop a search from outside, when its time runs out or its answer is no longer wanted.

A `Timer` calls a function that stops a search, such as one that sets a `Deadline`'s flag. One
background thread fires all timers. Cancelling a `CancelToken` fires its own timers at once.
"""

import math
import os
import threading
import time
from collections.abc import Callable
from contextvars import ContextVar
from functools import cache
from typing import TypeVar

from ratherthan.search import interrupts

T = TypeVar("T")


class CancelledError(Exception):
    """Nobody wants the answer any more. No question catches this, so none answers in part."""


class CancelToken:
    """Lets one thread cancel the questions that another is asking. Other threads are unaffected."""

    def __init__(self) -> None:
        self.is_cancelled = False
        self.timers: set[Timer] = set()

    def run(self, ask: Callable[[], T]) -> T:
        """Call `ask`, so that `cancel` stops any search that it starts."""
        before = _token.set(self)
        try:
            return ask()
        finally:
            _token.reset(before)

    def cancel(self) -> None:
        """Stop the searches under way, and any that would follow."""
        self.is_cancelled = True
        for timer in tuple(self.timers):
            timer.fire()


_token: ContextVar[CancelToken | None] = ContextVar("cancel_token", default=None)


def check_cancelled() -> None:
    """Raise `CancelledError` if the token that this thread runs under has been cancelled."""
    if (token := _token.get()) and token.is_cancelled:
        raise CancelledError


class Timer:
    """Calls `stop` once: at a moment on the monotonic clock, at Ctrl+C, or with the current token.

    Raises
    ------
    CancelledError
        If the token has been cancelled already.
    """

    def __init__(self, at: float, stop: Callable[[], object]) -> None:
        self.at, self._stop = at, stop
        self._clock, self._token = _clock(os.getpid()), _token.get()
        self._clock.add(self)
        interrupts.call_at_interrupt(self.fire)
        if self._token:
            # Listed before the check, so that no cancellation falls between the two.
            self._token.timers.add(self)
            if self._token.is_cancelled:
                self.cancel()
                raise CancelledError

    def fire(self) -> None:
        """Call `stop` now, unless it has been called or cancelled."""
        with self._clock.lock:
            if self in self._clock.timers:
                self.cancel()
                self._stop()

    def cancel(self) -> None:
        """Make sure that `stop` is not called from now on."""
        with self._clock.lock:
            self._clock.timers.discard(self)
        interrupts.forget(self.fire)
        if self._token:
            self._token.timers.discard(self)


class _Clock:
    """One thread for all timers, as starting one for each costs as much as a quick search."""

    def __init__(self) -> None:
        self.lock = threading.Condition()
        self.timers: set[Timer] = set()
        self._wakes_at = math.inf
        threading.Thread(target=self._watch, name="ratherthan timers", daemon=True).start()

    def add(self, timer: Timer) -> None:
        with self.lock:
            self.timers.add(timer)
            if timer.at < self._wakes_at:
                self._wakes_at = timer.at
                self.lock.notify()

    def _watch(self) -> None:
        with self.lock:
            while True:
                self.lock.wait(min(self._fire_due(), threading.TIMEOUT_MAX))

    def _fire_due(self) -> float:
        """Fire the timers that are due, and return the seconds until the next."""
        now = time.monotonic()
        for timer in [timer for timer in self.timers if timer.at <= now]:
            timer.fire()
        # Keep a cancelled timer's moment, so that adding a later timer need not wake this thread.
        planned = self._wakes_at if self._wakes_at > now else math.inf
        self._wakes_at = min([planned, *(timer.at for timer in self.timers)])
        return self._wakes_at - now


@cache
def _clock(_process: int) -> _Clock:
    """Return this process's clock. A fork does not inherit the thread."""
    return _Clock()
