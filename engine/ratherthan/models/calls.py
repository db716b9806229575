"""The limits on calls to one model, and how long those calls have taken."""

import time
from collections.abc import Callable, Mapping
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import pandas as pd

from ratherthan.arrays import Array

ROWS_A_CALL = 10_000

# Makes a call of so many rows, or raises if the question under way cannot afford it.
Supervisor = Callable[[Callable[[], Array], int], Array]


@dataclass(eq=False, slots=True)
class Calls:
    """Shared by all copies of a classifier. `works_in_any_thread` is None until it is known."""

    rows_a_call: int = ROWS_A_CALL
    rows_a_question: int | None = None
    works_in_any_thread: bool | None = None
    _latest: dict[int, tuple[int, float]] = field(default_factory=dict)

    def in_parts(self, call: Callable[[pd.DataFrame], Array], rows: pd.DataFrame) -> Array:
        """Return what `call` gives for the rows, passing it at most `rows_a_call` at a time."""
        step, supervise, outputs = self.rows_a_call, supervisors.get({}).get(self), []
        for low in range(0, len(rows) or 1, step):
            part = rows if len(rows) <= step else rows.iloc[low : low + step]
            timed = partial(self._timed, call, part)
            outputs.append(supervise(timed, len(part)) if supervise else timed())
            if outputs[-1].shape[:1] != (len(part),):
                return outputs[-1]  # the caller refuses it
        return outputs[0] if len(outputs) == 1 else np.concatenate(outputs)

    def expected_seconds(self, rows: int) -> float:
        """Estimate a call from earlier ones: twice the rows take at most twice as long."""
        known = list(self._latest.values())
        return min((seconds * max(rows / count, 1) for count, seconds in known), default=0.0)

    def _timed(self, call: Callable[[pd.DataFrame], Array], rows: pd.DataFrame) -> Array:
        began = time.perf_counter()
        output = call(rows)
        self._latest[len(rows).bit_length()] = max(len(rows), 1), time.perf_counter() - began
        return output


supervisors: ContextVar[Mapping[Calls, Supervisor]] = ContextVar("supervisors")
