"""What stops a search from outside: its time running out, or its answer being abandoned."""

import math
import os
import threading
import time
from collections.abc import Callable
from contextvars import ContextVar
from functools import cache
from typing import TypeVar

T = TypeVar("T")


class CancelledError(Exception):
    """Nobody wants the answer any more. No question catches this, so none answers in part."""


class CancelToken:
    """Questions that one thread asks and another may abandon. Other errands go on."""

    def __init__(self) -> None:
        self.is_cancelled = False
        self.alarms: set[Alarm] = set()

    def run(self, ask: Callable[[], T]) -> T:
        """Call `ask`, whose searches then belong to this errand."""
        before = _errand.set(self)
        try:
            return ask()
        finally:
            _errand.reset(before)

    def cancel(self) -> None:
        """Stop the searches under way, and any that would follow."""
        self.is_cancelled = True
        for alarm in tuple(self.alarms):
            alarm.ring()


_errand: ContextVar[CancelToken | None] = ContextVar("errand", default=None)


def check_cancelled() -> None:
    """Raise `CancelledError` if this thread's errand has been abandoned."""
    if (errand := _errand.get()) and errand.is_cancelled:
        raise CancelledError


class Alarm:
    """Calls `stop` once, at a moment on the monotonic clock or when its errand is abandoned.

    Raises
    ------
    CancelledError
        If that has happened already.
    """

    def __init__(self, at: float, stop: Callable[[], object]) -> None:
        self.at, self._stop = at, stop
        self._clock, self._errand = _clock(os.getpid()), _errand.get()
        self._clock.add(self)
        if self._errand:
            # Listed before the check, so that no abandoning falls between the two.
            self._errand.alarms.add(self)
            if self._errand.is_cancelled:
                self.cancel()
                raise CancelledError

    def ring(self) -> None:
        """Call `stop` now, unless it has been called or cancelled."""
        with self._clock.lock:
            if self in self._clock.alarms:
                self.cancel()
                self._stop()

    def cancel(self) -> None:
        """Make sure that `stop` is not called from now on."""
        with self._clock.lock:
            self._clock.alarms.discard(self)
        if self._errand:
            self._errand.alarms.discard(self)


class _Clock:
    """One thread for all alarms, as starting one for each costs as much as a quick search."""

    def __init__(self) -> None:
        self.lock = threading.Condition()
        self.alarms: set[Alarm] = set()
        self._wakes_at = math.inf
        threading.Thread(target=self._watch, name="ratherthan alarms", daemon=True).start()

    def add(self, alarm: Alarm) -> None:
        with self.lock:
            self.alarms.add(alarm)
            if alarm.at < self._wakes_at:
                self._wakes_at = alarm.at
                self.lock.notify()

    def _watch(self) -> None:
        with self.lock:
            while True:
                self.lock.wait(min(self._ring_due(), threading.TIMEOUT_MAX))

    def _ring_due(self) -> float:
        """Return the seconds until the next alarm."""
        now = time.monotonic()
        for alarm in [alarm for alarm in self.alarms if alarm.at <= now]:
            alarm.ring()
        # An alarm that is cancelled leaves its moment standing, so later ones need wake nobody.
        standing = self._wakes_at if self._wakes_at > now else math.inf
        self._wakes_at = min([standing, *(alarm.at for alarm in self.alarms)])
        return self._wakes_at - now


@cache
def _clock(_process: int) -> _Clock:
    """Return this process's clock. A fork does not inherit the thread."""
    return _Clock()
