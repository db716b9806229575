"""Keep the server's memory near what it uses. Only glibc needs telling; elsewhere this is idle."""

import ctypes
import sys

_M_ARENA_MAX = -8


def share_one_heap() -> None:
    """Have every later thread allocate from one heap.

    Each run of a page has its own thread. With a heap for each, memory that one frees is of no
    use to the next, and a busy server keeps growing while what it holds stays the same.
    """
    _call("mallopt", _M_ARENA_MAX, 1)


def return_freed_memory() -> None:
    """Give the system the heap's free pages."""
    _call("malloc_trim", 0)


def _call(name: str, *arguments: int) -> None:
    if sys.platform == "linux" and (function := getattr(ctypes.CDLL(None), name, None)):
        function(*arguments)
