"""Stop the main thread's searches at Ctrl+C.

Python raises `KeyboardInterrupt` only between its own steps, so not while a kernel or a solver
runs. But it writes each signal to its *wake-up socket* at once. A thread reads that, and stops the
search, which lets the exception be raised.
"""

import os
import signal
import socket
import sys
import threading
from collections.abc import Callable
from functools import cache

NO_SOCKET = -1


def call_at_interrupt(stop: Callable[[], object]) -> None:
    """Have Ctrl+C call `stop`, if this is the thread that it interrupts."""
    if _is_main_thread() and signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        _listener(os.getpid()).add(stop)


def forget(stop: Callable[[], object]) -> None:
    """Undo `call_at_interrupt`, from the same thread, as the search ends or fails."""
    if _is_main_thread():
        _listener(os.getpid()).remove(stop)
        _unwrap_interrupt(sys.exception())


def _unwrap_interrupt(error: BaseException | None) -> None:
    """Raise Ctrl+C as itself. numba wraps one that comes while it builds a kernel's result."""
    while isinstance(error, SystemError):
        error = error.__cause__
        if isinstance(error, KeyboardInterrupt):
            raise KeyboardInterrupt from None


def _is_main_thread() -> bool:
    return threading.current_thread() is threading.main_thread()


class _Listener:
    """Holds the process's one wake-up socket, but only while there is a search to stop."""

    def __init__(self) -> None:
        self._stops: set[Callable[[], object]] = set()
        self._reader, self._writer = socket.socketpair()
        self._writer.setblocking(False)
        threading.Thread(target=self._listen, name="ratherthan interrupts", daemon=True).start()

    def add(self, stop: Callable[[], object]) -> None:
        own = self._writer.fileno()
        if (before := signal.set_wakeup_fd(own)) in (NO_SOCKET, own):
            self._stops.add(stop)
        else:
            signal.set_wakeup_fd(before)  # an event loop needs it

    def remove(self, stop: Callable[[], object]) -> None:
        if stop in self._stops:
            self._stops.remove(stop)
            if not self._stops:
                signal.set_wakeup_fd(NO_SOCKET)

    def _listen(self) -> None:
        while signals := self._reader.recv(64):
            if signal.SIGINT in signals:
                for stop in tuple(self._stops):
                    stop()


@cache
def _listener(_process: int) -> _Listener:
    """Return this process's listener. A fork does not inherit the thread."""
    return _Listener()
