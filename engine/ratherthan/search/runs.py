"""Sets of positions, held as *runs*: the rows of an array of inclusive ranges, ascending."""

from collections.abc import Callable

import numpy as np

from ratherthan.arrays import Bools, Ints

# Takes the lows and highs of some runs. Says on which a condition must hold, and on which it may.
Judge = Callable[[Ints, Ints], tuple[Bools, Bools]]

RUNS_PER_CALL = 65_536


def run(low: int, high: int) -> Ints:
    """Return one run."""
    return np.array([[low, high]], dtype=np.int64)


def length(runs: Ints) -> int:
    """Count the positions."""
    return int((runs[:, 1] - runs[:, 0]).sum()) + len(runs)


def run_around(runs: Ints, position: int) -> Ints:
    """Return the run that holds a position, if any does."""
    for index, (low, high) in enumerate(runs.tolist()):
        if low <= position <= high:
            return runs[index : index + 1]
    return runs[:0]


def common(first: Ints, second: Ints) -> Ints:
    """Return the positions that are in both."""
    left, right, both = first.tolist()[::-1], second.tolist()[::-1], []
    while left and right:
        low, high = max(left[-1][0], right[-1][0]), min(left[-1][1], right[-1][1])
        if low <= high:
            both.append((low, high))
        if left[-1][1] == high:
            left.pop()
        else:
            right.pop()
    return np.array(both, dtype=np.int64).reshape(-1, 2)


def joined(runs: Ints) -> Ints:
    """Sort runs that do not overlap, and merge those that touch."""
    lows, highs = runs[np.argsort(runs[:, 0])].T
    gaps = np.flatnonzero(lows[1:] > highs[:-1] + 1)
    return np.column_stack(
        [np.append(lows[:1], lows[gaps + 1]), np.append(highs[gaps], highs[-1:])]
    )


def scan(judge: Judge, within: Ints, fan: int, *, thorough: bool) -> tuple[Ints, Ints]:
    """Return the runs `within` on which a condition must hold, and those on which it may.

    Undecided runs are cut into `fan` parts and judged again. Unless `thorough`, that is done only
    beside decided runs, as no cut of this column can settle doubt that comes from other columns.
    """
    sure, unsure = [within[:0]], [within[:0]]
    waiting = [within] if len(within) else []
    while waiting:
        batch, batch_size = waiting.pop(), RUNS_PER_CALL // fan
        if len(batch) > batch_size:
            waiting.append(batch[batch_size:])
        lows, highs = batch[:batch_size].T
        steps = (highs - lows) // fan + 1
        starts = lows[:, None] + steps[:, None] * np.arange(fan)
        exists = starts <= highs[:, None]
        parts = np.column_stack(
            [starts[exists], np.minimum(starts + steps[:, None] - 1, highs[:, None])[exists]]
        )
        must, may = judge(parts[:, 0], parts[:, 1])
        is_open = may & ~must
        again = is_open & (parts[:, 0] < parts[:, 1])
        if not thorough:
            again &= np.append(~is_open[1:], False) | np.append(False, ~is_open[:-1])
        sure.append(parts[must])
        unsure.append(parts[is_open & ~again])
        if again.any():
            waiting.append(parts[again])
    return joined(np.concatenate(sure)), joined(np.concatenate(sure + unsure))
