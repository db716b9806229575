"""A time limit that compiled kernels can see.

Kernels run without the GIL and have no clock. So a timer thread sets a one-byte flag when the time
is up or the question is cancelled, and kernels poll it with `is_raised`. Python code calls
`Deadline.check` between steps.
"""

import time
from collections.abc import Callable
from functools import partial
from typing import Any, cast

import numpy as np
from numba import types
from numba.extending import intrinsic

from ratherthan.arrays import Array
from ratherthan.search.cancelling import Timer, check_cancelled


class OutOfTimeError(Exception):
    """The budget ran out. Questions catch this and answer with what they have."""


class Deadline:
    """A moment on the monotonic clock, and a `flag` that is set once it has passed."""

    def __init__(self, at: float) -> None:
        self.flag = np.zeros(1, dtype=np.uint8)
        self._start(at)

    def _start(self, at: float) -> None:
        self.at = at
        self._timer = Timer(at, partial(self.flag.fill, 1))

    def remaining(self) -> float:
        """Return the seconds left."""
        return max(self.at - time.monotonic(), 0.0)

    def check(self) -> None:
        """Raise `OutOfTimeError` if the time is up, or `CancelledError` if it was cut short."""
        if self.flag[0] or time.monotonic() >= self.at:
            check_cancelled()
            raise OutOfTimeError

    def postpone(self, at: float) -> None:
        """Move to a later moment on the monotonic clock."""
        self._timer.cancel()
        self.flag[0] = 0
        self._start(at)

    def close(self) -> None:
        """Stop the timer."""
        self._timer.cancel()


def _read_flag(_: Any, flag: Any) -> Any:
    """Read a deadline's flag in a kernel. A plain read could be hoisted out of the loop."""

    def load(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array = context.make_array(signature.args[0])(context, builder, arguments[0])
        return builder.load_atomic(array.data, "monotonic", 1)

    return types.uint8(flag), load


is_raised = cast("Callable[[Array], bool]", intrinsic(_read_flag))
