"""A time limit that compiled kernels can see."""

import threading
import time
from collections.abc import Callable
from typing import Any, cast

import numpy as np
from numba import types
from numba.extending import intrinsic

from ratherthan.arrays import Array


class OutOfTimeError(Exception):
    """The budget ran out. Questions catch this and answer with what they have."""


class Deadline:
    """Raises `flag` from a timer thread, as kernels run without the GIL and have no clock."""

    def __init__(self, at: float) -> None:
        self.flag = np.zeros(1, dtype=np.uint8)
        self._start(at)

    def _start(self, at: float) -> None:
        self._at = at
        seconds = min(self.remaining(), threading.TIMEOUT_MAX)
        self._timer = threading.Timer(seconds, self.flag.fill, [1])
        self._timer.daemon = True
        self._timer.start()

    def remaining(self) -> float:
        """Return the seconds left."""
        return max(self._at - time.monotonic(), 0.0)

    def check(self) -> None:
        """Raise `OutOfTimeError` if the time is up."""
        if self.flag[0] or time.monotonic() >= self._at:
            raise OutOfTimeError

    def postpone(self, at: float) -> None:
        """Move to a later moment on the monotonic clock."""
        self.close()
        self._timer.join()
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
