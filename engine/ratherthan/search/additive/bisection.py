"""Search an additive model by halving boxes of positions.

Problem
    Each column adds its own amount to each margin. For a set of columns, find any hit, a hit of low
    effort, or the contingency after which most of another column's weight would hit.
Method
    Depth-first branch and bound. A margin's bounds over a box are the sums of each column's
    extremes. Every column is divided into *stretches* on which all margins are monotone, so
    extremes lie at their ends, and the positions that hit are found by binary search.
Invariant
    Margins are integers, so every order of adding them gives the same label. A margin is won at 0
    or more. A bound is exact on a single point.
Cost
    With one margin the bounds are tight, and a hit takes one descent, logarithmic in each domain's
    size. Several margins can take exponentially many boxes.
"""

from typing import NamedTuple

import numpy as np

from ratherthan.arrays import Array, Bools, Floats, Ints
from ratherthan.search.deadline import is_raised
from ratherthan.search.deciding import deciding
from ratherthan.search.kernels import inlined, kernel
from ratherthan.tables.columns import KEEP

# The goals of `bisect`.
ANY_HIT, EFFORT, SHARE = 0, 1, 2
# Least effort is not promised: the search stops after this many boxes, and ignores smaller savings.
MAX_EFFORT_BOXES = 500
LEAST_SAVING = 0.01

# The rows of `work`, each by margin: a box's least and greatest margins, scratch space, the tipping
# column's least and greatest gains, and from SPREADS on, the range of each dimension's gains.
LEAST, GREATEST, SCRATCH, TIPPING_LEAST, TIPPING_GREATEST, SPREADS = range(6)


class Steps(NamedTuple):
    """Each column's ranks and weights, which hold from one listed position until the next."""

    first: Ints  # where each column's entries start
    positions: Ints
    ranks: Floats
    weight_below: Floats


class Rulers(NamedTuple):
    """The arrays of each column's `terms.Ruler`, which turns positions into distances.

    Between two *bends* a column's numbers rise evenly. A column without a ruler has no bends.
    """

    first: Ints  # where each column's bends start
    bends: Ints
    numbers: Floats
    origins: Floats
    units: Floats
    is_narrow: Bools  # whether the model receives the column as float32


class Sums(NamedTuple):
    """One row's margins, and what each position of each column would add to them.

    A listed column has a *knot*, a row of class scores, for every position, and a binned one for
    every stretch. Any other adds a line or a parabola, by `slopes` and `curves`, to its first knot.
    """

    start: Ints
    rivals: int
    is_listed: Bools
    is_binned: Bools
    first: Ints  # where each column's knots start
    knots: Floats  # by knot and class
    # On each stretch of a column, from one bound to the next, every margin is monotone.
    first_bound: Ints
    bounds: Ints
    winners: Ints  # by margin, the class whose score is added
    losers: Ints  # and the class whose score is subtracted
    scale: float  # from scores to integer margins
    slopes: Floats  # by column and margin
    curves: Floats
    rulers: Rulers
    doubt: int  # a contingency must miss by this much
    own: Ints  # by column and margin, what the row's own value adds
    own_ranks: Floats
    closest: Ints  # the position nearest a number's own value; KEEP for a category
    limits: Ints  # by column, the lowest and highest position of a change
    among: Ints  # the runs that count towards the tipping column's share


@kernel
def gains(sums: Sums, columns: Ints, positions: Ints) -> Ints:
    """Return what moving each column to its position adds to each margin."""
    found = np.empty((len(columns), len(sums.start)), np.int64)
    for index in range(len(columns)):
        for margin in range(len(sums.start)):
            gain = 0
            if positions[index] != KEEP:
                gain = _gain(sums, columns[index], positions[index], margin)
            found[index, margin] = gain
    return found


@kernel
def margin_bounds(sums: Sums, columns: Ints, boxes: Ints) -> Ints:
    """Return the least margins in each box, then the greatest."""
    found = np.empty((2, len(boxes), len(sums.start)), np.int64)
    for index, box in enumerate(boxes):
        for margin in range(len(sums.start)):
            low = high = sums.start[margin]
            for dim, column in enumerate(columns):
                if box[dim, 0] != KEEP:
                    least, most = _extremes(sums, column, box[dim, 0], box[dim, 1], margin)
                    low, high = low + least, high + most
            found[0, index, margin], found[1, index, margin] = low, high
    return found


@kernel
def hitting_runs(sums: Sums, columns: Ints, totals: Ints) -> tuple[Ints, Ints]:
    """For each column, find the runs that hit when the others add up to its row of `totals`.

    Returns all the runs, and the index at which each column's runs end.
    """
    capacity = 0
    for column in columns:
        capacity += (
            len(sums.start)
            // sums.rivals
            * (sums.first_bound[column + 1] - sums.first_bound[column])
        )
    runs, ends = np.empty((capacity, 2), np.int64), np.empty(len(columns), np.int64)
    count = 0
    for index, column in enumerate(columns):
        first = count
        for stretch in range(sums.first_bound[column], sums.first_bound[column + 1] - 1):
            high, last = sums.bounds[stretch] - 1, sums.bounds[stretch + 1] - 1
            while high < last:
                low, high = _next_run(sums, column, high + 1, last, totals[index])
                if low <= high and count > first and runs[count - 1, 1] == low - 1:
                    runs[count - 1, 1] = high
                elif low <= high:
                    runs[count, 0], runs[count, 1], count = low, high, count + 1
        ends[index] = count
    return runs, ends


@kernel
def bisect(
    sums: Sums,
    steps: Steps,
    sets: Ints,
    goal: int,
    tipping_column: int,
    values: Floats,
    points: Ints,
    flag: Array,
) -> int:
    """Find in each set a point that beats its entry of `values`, and write both in place.

    ANY_HIT takes the first hit, and EFFORT hits of ever less effort. SHARE takes the miss after
    which most of the tipping column's weight would hit, and each set must beat those before it.
    Returns how many sets were finished in time.
    """
    size, margins = sets.shape[1], len(sums.start)
    boxes = np.empty((64 * size + 2, size, 2), np.int64)
    bounds = np.empty(len(boxes), np.float64)
    splits = np.empty(len(boxes), np.int64)
    work = np.empty((SPREADS + size, margins), np.int64)
    for margin in range(margins):
        least, most = 0, 0
        if goal == SHARE:
            least, most = _extremes(
                sums, tipping_column, sums.among[0, 0], sums.among[-1, 1], margin
            )
        work[TIPPING_LEAST, margin], work[TIPPING_GREATEST, margin] = min(least, 0), max(most, 0)
    saving = LEAST_SAVING if goal == EFFORT else 0.0
    best = -np.inf
    for index in range(len(sets)):
        columns = sets[index]
        best = max(best, values[index]) if goal == SHARE else values[index]
        for dim in range(size):
            boxes[0, dim, 0] = sums.limits[columns[dim], 0]
            boxes[0, dim, 1] = sums.limits[columns[dim], 1]
        # The boxes from `fresh` to `top` have no bound yet.
        top, fresh, opened = 0, 0, 0
        while top >= 0 and (goal != EFFORT or opened < MAX_EFFORT_BOXES):
            if is_raised(flag):
                return index
            for at in range(fresh, top + 1):
                splits[at] = _bound_margins(sums, columns, boxes[at], work)
                bounds[at] = _bound_goal(
                    sums, steps, columns, boxes[at], goal, tipping_column, work
                )
            if fresh < top and bounds[fresh] > bounds[top]:
                _swap(boxes, bounds, splits, top)
            dim = splits[top]
            if bounds[top] > best + saving and dim >= 0:
                _halve(boxes, top, dim, sums.closest[columns[dim]])
                top, fresh, opened = top + 1, top, opened + 1
                continue
            if bounds[top] > best + saving:
                best = values[index] = bounds[top]
                for dim in range(size):
                    points[index, dim] = boxes[top, dim, 0]
                if goal == ANY_HIT:
                    break
            top, fresh = top - 1, top
    return len(sets)


@inlined
def _halve(boxes: Ints, top: int, dim: int, closest: int) -> None:
    """Replace the top box by its halves, with the one nearer the row's own value on top."""
    for other in range(boxes.shape[1]):
        for end in range(2):
            boxes[top + 1, other, end] = boxes[top, other, end]
    middle = (boxes[top, dim, 0] + boxes[top, dim, 1]) // 2
    lower, upper = (top + 1, top) if closest <= middle else (top, top + 1)
    boxes[lower, dim, 1], boxes[upper, dim, 0] = middle, middle + 1


@inlined
def _swap(boxes: Ints, bounds: Floats, splits: Ints, top: int) -> None:
    """Swap the top two boxes of the stack."""
    below = top - 1
    bounds[top], bounds[below] = bounds[below], bounds[top]
    splits[top], splits[below] = splits[below], splits[top]
    for dim in range(boxes.shape[1]):
        for end in range(2):
            kept = boxes[top, dim, end]
            boxes[top, dim, end], boxes[below, dim, end] = boxes[below, dim, end], kept


@kernel
def _bound_margins(sums: Sums, columns: Ints, box: Ints, work: Ints) -> int:
    """Put a box's least and greatest margins in `work`; return the dimension to halve, or -1.

    That is the one whose gains vary most, on the margins that are still undecided.
    """
    for margin in range(len(sums.start)):
        low = high = sums.start[margin]
        for dim in range(len(columns)):
            least, most = _extremes(sums, columns[dim], box[dim, 0], box[dim, 1], margin)
            low, high = low + least, high + most
            work[SPREADS + dim, margin] = most - least
        work[LEAST, margin], work[GREATEST, margin] = low, high
    split, widest = -1, -1
    for dim in range(len(columns)):
        spread = 0
        for margin in range(len(sums.start)):
            if (
                work[LEAST, margin] + work[TIPPING_LEAST, margin]
                < 0
                <= work[GREATEST, margin] + work[TIPPING_GREATEST, margin]
            ):
                spread = max(spread, work[SPREADS + dim, margin])
        if spread > widest and box[dim, 0] < box[dim, 1]:
            split, widest = dim, spread
    return split


@kernel
def _bound_goal(
    sums: Sums, steps: Steps, columns: Ints, box: Ints, goal: int, tipping_column: int, work: Ints
) -> float:
    """Bound the goal over the box whose margins are in `work`. On a single point it is exact."""
    if goal == SHARE:
        return _share_bound(sums, steps, tipping_column, work)
    slack = work[GREATEST, deciding(work[GREATEST], sums.rivals)]
    if slack < 0:
        return -np.inf
    if goal == ANY_HIT:
        return float(slack)
    effort = 0.0
    for dim in range(len(columns)):
        column, low, high = columns[dim], box[dim, 0], box[dim, 1]
        if sums.closest[column] != KEEP:
            low = high = min(max(sums.closest[column], low), high)
        least = np.inf
        for position in range(low, high + 1):
            rank = steps.ranks[_step(steps, column, position)]
            least = min(least, abs(rank - sums.own_ranks[column]))
        effort += least
    return -effort


@kernel
def _share_bound(sums: Sums, steps: Steps, tipping_column: int, work: Ints) -> float:
    """Bound the tipping share. A contingency must miss, so each group has a margin under 0.

    A lone group tries each of its margins as that one. Of several, only a certain one is lowered.
    """
    margins, totals = len(sums.start), work[SCRATCH]
    best, is_lone = -np.inf, sums.rivals == margins
    for tried in range(margins if is_lone else 1):
        misses = True
        for first in range(0, margins, sums.rivals):
            count, lost = 0, first
            for margin in range(first, first + sums.rivals):
                totals[margin] = work[GREATEST, margin]
                if work[LEAST, margin] < -sums.doubt and (margin == tried or not is_lone):
                    count, lost = count + 1, margin
            misses &= count > 0
            if count == 1:
                totals[lost] = min(totals[lost], -1 - sums.doubt)
        if misses:
            best = max(best, _share(sums, steps, tipping_column, totals))
    return best


@kernel
def _share(sums: Sums, steps: Steps, column: int, totals: Ints) -> float:
    """Return the weight of the positions that hit, or minus infinity if none does."""
    share = -np.inf
    for stretch in range(sums.first_bound[column], sums.first_bound[column + 1] - 1):
        last, end = sums.bounds[stretch] - 1, sums.bounds[stretch + 1] - 1
        while last < end:
            first, last = _next_run(sums, column, last + 1, end, totals)
            for run in range(len(sums.among)):
                low, high = max(first, sums.among[run, 0]), min(last, sums.among[run, 1])
                if low <= high:
                    below = steps.weight_below[_step(steps, column, low)]
                    through = steps.weight_below[_step(steps, column, high + 1)]
                    share = max(share, 0.0) + (through - below)
    return share


@kernel
def _next_run(sums: Sums, column: int, first: int, last: int, totals: Ints) -> tuple[int, int]:
    """Return the lowest run that hits in part of a stretch, or else an empty one at its end.

    Margins are monotone here, so the positions that win a whole group form one run.
    """
    found = last + 1, last
    for group in range(0, len(totals), sums.rivals):
        low, high = first, last
        for margin in range(group, group + sums.rivals):
            if low <= high:
                low, high = _winning(sums, column, low, high, margin, totals[margin])
        if low <= high and (low < found[0] or (low == found[0] and high > found[1])):
            found = low, high
    return found


@inlined
def _winning(
    sums: Sums, column: int, low: int, high: int, margin: int, total: int
) -> tuple[int, int]:
    """Narrow a run to the positions that win a margin which is monotone on it."""
    wins_low = total + _gain(sums, column, low, margin) >= 0
    if wins_low == (total + _gain(sums, column, high, margin) >= 0):
        return low, high if wins_low else low - 1
    left, right = low, high
    while right - left > 1:
        middle = (left + right) // 2
        is_like_low = (total + _gain(sums, column, middle, margin) >= 0) == wins_low
        left, right = (middle, right) if is_like_low else (left, middle)
    return (low, left) if wins_low else (right, high)


@inlined
def _extremes(sums: Sums, column: int, low: int, high: int, margin: int) -> tuple[int, int]:
    """Return the least and greatest gain of a column's positions from `low` to `high`."""
    at_low, at_high = _gain(sums, column, low, margin), _gain(sums, column, high, margin)
    least, most = min(at_low, at_high), max(at_low, at_high)
    bound = _last_up_to(sums.bounds, sums.first_bound[column], sums.first_bound[column + 1], low)
    while sums.bounds[bound + 1] <= high:
        bound += 1
        for position in (sums.bounds[bound] - 1, sums.bounds[bound]):
            gain = _gain(sums, column, position, margin)
            least, most = min(least, gain), max(most, gain)
    return least, most


@inlined
def _gain(sums: Sums, column: int, position: int, margin: int) -> int:
    """Return what moving a column from the row's value to a position adds to a margin."""
    knot = sums.first[column] + (position if sums.is_listed[column] else 0)
    if sums.is_binned[column]:
        low = sums.first_bound[column]
        knot += _last_up_to(sums.bounds, low, sums.first_bound[column + 1] - 1, position) - low
    value = sums.knots[knot, sums.winners[margin]] - sums.knots[knot, sums.losers[margin]]
    distance = float(position)
    if sums.rulers.first[column] < sums.rulers.first[column + 1]:
        distance = _distance(sums.rulers, column, position)
    slope = sums.slopes[column, margin] + sums.curves[column, margin] * distance
    return int(np.rint(value * sums.scale + slope * distance) - sums.own[column, margin])


@inlined
def _distance(rulers: Rulers, column: int, position: int) -> float:
    """Compute `Ruler.at` for one position."""
    bends, numbers = rulers.bends, rulers.numbers
    bend = _last_up_to(bends, rulers.first[column], rulers.first[column + 1] - 1, position)
    share = (position - bends[bend]) / (bends[bend + 1] - bends[bend])
    number = min(numbers[bend] + (numbers[bend + 1] - numbers[bend]) * share, numbers[bend + 1])
    if rulers.is_narrow[column]:
        number = np.float64(np.float32(number))
    return float((number - rulers.origins[column]) / rulers.units[column])


@inlined
def _step(steps: Steps, column: int, position: int) -> int:
    """Return the entry of `steps` that holds for a position."""
    return _last_up_to(steps.positions, steps.first[column], steps.first[column + 1], position)


@inlined
def _last_up_to(positions: Ints, low: int, end: int, position: int) -> int:
    """Return the last entry from `low` to before `end` that is at most `position`."""
    high = end - 1
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if positions[middle] <= position else (low, middle - 1)
    return int(low)
