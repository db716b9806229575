"""One way of timing a call, shared by every contender. It needs only the standard library."""

import statistics
import time
from typing import Any, NamedTuple

MOST_RUNS = 5
ENOUGH_SECONDS = 0.2
ENOUGH_FOR_A_ROW = 0.01


class Timed(NamedTuple):
    """What a call returned and how long it took."""

    seconds: float
    result: Any = None


class Attempt(NamedTuple):
    """A contender's go at one row. `changes` maps columns to new values, or is None for no way."""

    seconds: float
    changes: dict | None = None
    proved: bool = False


def timed(call, clock="perf_counter", enough=ENOUGH_SECONDS):
    """Time `call` on a clock of `time`. A quick call is run a few times, for its median."""
    runs, now = [], getattr(time, clock)
    while len(runs) < MOST_RUNS and sum(runs) < enough:
        start = now()
        result = call()
        runs.append(now() - start)
    return Timed(statistics.median(runs), result)


def attempt(call, read):
    """Time a contender's call. `read` turns its result into changes, and whether it is proved."""
    run = timed(call, enough=ENOUGH_FOR_A_ROW)
    return Attempt(run.seconds, *read(run.result))
