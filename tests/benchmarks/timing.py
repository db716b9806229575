"""One way of timing a call, shared by every contender. It needs only the standard library."""

import statistics
import time
from typing import Any, NamedTuple

MOST_RUNS = 5
ENOUGH_SECONDS = 0.2


class Timed(NamedTuple):
    """What a call returned and how long it took. A capped call was stopped with no result."""

    seconds: float
    result: Any = None
    capped: bool = False


def timed(call, clock="perf_counter"):
    """Time `call` on a clock of `time`. A quick call is run a few times, for its median."""
    runs, now = [], getattr(time, clock)
    while len(runs) < MOST_RUNS and sum(runs) < ENOUGH_SECONDS:
        start = now()
        result = call()
        runs.append(now() - start)
    return Timed(statistics.median(runs), result)


def each_row(measure, rows):
    """Measure every row but the first, which only warms up."""
    return [measure(row) for row in rows][1:]
