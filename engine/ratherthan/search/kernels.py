"""How every numba kernel is built."""

from collections.abc import Callable
from typing import ParamSpec, TypeVar, cast

import numba

P = ParamSpec("P")
R = TypeVar("R")


def kernel(function: Callable[P, R]) -> Callable[P, R]:
    """Compile on first use and cache. Serial: parallel kernels abort under concurrent sessions."""
    return cast("Callable[P, R]", numba.njit(cache=True, nogil=True, error_model="numpy")(function))


def inlined(function: Callable[P, R]) -> Callable[P, R]:
    """Mark a small helper of kernels, to be merged into each loop that calls it."""
    compiled = numba.njit(cache=True, forceinline=True, error_model="numpy")(function)
    return cast("Callable[P, R]", compiled)
