"""Carry a box's ranges along the graph's arrows, forwards and backwards.

Problem
    Once the changed columns are chosen, all that follows is a function of their values. A search
    may also hold a follower to part of its range, as the model's splits are on followers.
Method
    Interval arithmetic. Forwards, each follower's range is cut to what its causes can give.
    Backwards, a cause's range is cut to what can still put its effect in range.
Invariant
    No change is lost whose followers lie in the box. Where the changed columns are single values,
    the followers get exactly those of `rules/graph/equations.py`: rounding is monotone, and the
    operations come in the same order.
Cost
    Linear in the arrows, for each of a few rounds.
"""

import numpy as np

from ratherthan.arrays import Bools, Floats, Ints
from ratherthan.rules.graph.scales import ANCHOR, DIVISOR, FACTOR, FIRST_STEP, START
from ratherthan.search.graph.structures import (
    CAUSE,
    CLASSES,
    EFFECT,
    FIRST_ARROW,
    FIRST_FINITE,
    FIRST_STRETCH,
    HOME,
    IS_TABLE,
    LAST_FINITE,
    ORIGIN,
    OWN,
    PAST_ARROW,
    PAST_STRETCH,
    SIZE,
    WEIGHTS,
    Graph,
    Layout,
)
from ratherthan.search.kernels import inlined, kernel

ROUNDS = 3
# Going backwards, this share of the numbers involved covers their rounding.
SLACK = 1e-12


@kernel
def lay_out(graph: Graph, changed: Ints, must_move: Bools) -> Layout:
    """Find the columns that follow a change to some."""
    dims = np.full(len(graph.columns), -1, np.int64)
    columns, equations = np.empty(len(dims), np.int64), np.empty(len(dims), np.int64)
    count = len(changed)
    for dim in range(count):
        columns[dim], dims[changed[dim]] = changed[dim], dim
    for index in range(len(graph.equations)):
        effect = graph.equations[index, EFFECT]
        for arrow in range(graph.equations[index, FIRST_ARROW], graph.equations[index, PAST_ARROW]):
            if dims[effect] < 0 and dims[graph.arrows[arrow, CAUSE]] >= 0:
                columns[count], equations[count], dims[effect] = effect, index, count
                count += 1
    scores = np.empty((2, graph.weights.shape[1]))
    return Layout(columns[:count], len(changed), dims, equations, must_move, scores)


@kernel
def box_of(graph: Graph, layout: Layout, ends: Ints) -> Ints:
    """Return the box with these `ends` in its first dimensions, and whole domains in the rest."""
    box = np.zeros(2 * len(layout.columns), np.int64)
    for dim in range(len(layout.columns)):
        box[2 * dim + 1] = graph.columns[layout.columns[dim], SIZE] - 1
    for end in range(len(ends)):
        box[end] = ends[end]
    return box


@inlined
def _stretch(stretches: Floats, first: int, past: int, field: int, sought: float) -> int:
    """Return the last stretch whose `field` is at most `sought`, or else the first."""
    while past - first > 1:
        middle = (first + past) // 2
        first, past = (middle, past) if stretches[middle, field] <= sought else (first, middle)
    return first


@inlined
def number_at(columns: Ints, stretches: Floats, column: int, position: int) -> float:
    """Do as `Scale.numbers`, with infinity at the finite end."""
    place = float(min(max(position, columns[column, FIRST_FINITE]), columns[column, LAST_FINITE]))
    at = _stretch(
        stretches, columns[column, FIRST_STRETCH], columns[column, PAST_STRETCH], START, place
    )
    past = place - stretches[at, START]
    if past == 0:
        return float(stretches[at, ANCHOR])
    steps = stretches[at, FIRST_STEP] + past - 1
    return float(steps * stretches[at, FACTOR] / stretches[at, DIVISOR])


@kernel
def _nearest(columns: Ints, stretches: Floats, column: int, number: float) -> int:
    """Do as `Scale.nearest`."""
    past, last = columns[column, PAST_STRETCH], columns[column, LAST_FINITE]
    at = _stretch(stretches, columns[column, FIRST_STRETCH], past, ANCHOR, number)
    start = stretches[at, START]
    end = stretches[at + 1, START] - 1 if at + 1 < past else float(last)
    steps = np.floor(number * stretches[at, DIVISOR] / stretches[at, FACTOR])
    stepped = min(max(start + steps - stretches[at, FIRST_STEP] + 1, start), end)
    below = min(max(int(stepped), columns[column, FIRST_FINITE]), last)
    above = min(below + 1, last)
    over = number_at(columns, stretches, column, above) - number
    return int(above if over < number - number_at(columns, stretches, column, below) else below)


@inlined
def _shifts(graph: Graph, layout: Layout, box: Ints, arrow: int, label: int) -> tuple[float, float]:
    """Return the least and the most that an arrow adds to a class, beyond what it did."""
    cause, at = graph.arrows[arrow, CAUSE], graph.arrows[arrow, WEIGHTS]
    dim, weights = layout.dims[cause], graph.weights
    least, most, low, high = np.inf, -np.inf, box[2 * dim], box[2 * dim + 1]
    is_table = graph.arrows[arrow, IS_TABLE]
    for position in range(low, high + 1, 1 if is_table else max(high - low, 1)):
        if is_table:
            added = weights[at + position, label]
        elif dim >= layout.size and position == graph.columns[cause, HOME]:
            added = graph.own_numbers[cause] * weights[at, label]
        else:
            added = number_at(graph.columns, graph.stretches, cause, position) * weights[at, label]
        least, most = min(least, added), max(most, added)
    return least - weights[at - 1, label], most - weights[at - 1, label]


@inlined
def _forwards(graph: Graph, layout: Layout, box: Ints, dim: int) -> tuple[int, int]:
    """Return the positions that a follower's causes can give it. Its sums stay in `scores`."""
    equations, index, scores = graph.equations, layout.equations[dim], layout.scores
    classes, surest = equations[index, CLASSES], 0
    for label in range(max(classes, 1)):
        low = high = 0.0
        for arrow in range(equations[index, FIRST_ARROW], equations[index, PAST_ARROW]):
            if layout.dims[graph.arrows[arrow, CAUSE]] >= 0:
                least, most = _shifts(graph, layout, box, arrow, label)
                low, high = low + least, high + most
        origin = graph.weights[equations[index, ORIGIN], label]
        scores[0, label], scores[1, label] = origin + low, origin + high
        surest = label if scores[0, label] > scores[0, surest] else surest
    first, last = classes, -1
    for label in range(box[2 * dim], min(box[2 * dim + 1] + 1, classes)):
        lead = scores[1, label] - scores[0, surest]
        if lead > 0 or (lead == 0 and label <= surest):
            first, last = min(first, label), label
    return first, last


@kernel
def _backwards(graph: Graph, layout: Layout, box: Ints, dim: int) -> bool:
    """Cut the ranges of a number's causes, just after `_forwards`. Say whether any shrank much."""
    columns, stretches, column = graph.columns, graph.stretches, layout.columns[dim]
    index, low, high, has_shrunk = layout.equations[dim], box[2 * dim], box[2 * dim + 1], False
    # How far the sum may lie under its greatest value, and over its least.
    under = over = np.inf
    if low > columns[column, FIRST_FINITE]:
        edge = number_at(columns, stretches, column, low - 1) / 2
        under = layout.scores[1, 0] - edge - number_at(columns, stretches, column, low) / 2
    if high < columns[column, LAST_FINITE]:
        edge = number_at(columns, stretches, column, high + 1) / 2
        over = edge + number_at(columns, stretches, column, high) / 2 - layout.scores[0, 0]
    magnitude = abs(layout.scores[0, 0]) + abs(layout.scores[1, 0]) + abs(graph.own_numbers[column])
    for arrow in range(graph.equations[index, FIRST_ARROW], graph.equations[index, PAST_ARROW]):
        cause, at = graph.arrows[arrow, CAUSE], graph.arrows[arrow, WEIGHTS]
        slope, before, end = graph.weights[at, 0], graph.weights[at - 1, 0], 2 * layout.dims[cause]
        if end < 0 or graph.arrows[arrow, IS_TABLE] or slope == 0 or box[end] >= box[end + 1]:
            continue
        least, most = _shifts(graph, layout, box, arrow, 0)
        slack = SLACK * (magnitude + abs(least) + abs(most) + abs(before))
        one, other = (
            (before + most - under - slack) / slope,
            (before + least + over + slack) / slope,
        )
        width = box[end + 1] - box[end]
        first = _nearest(columns, stretches, cause, one if slope > 0 else other)
        last = _nearest(columns, stretches, cause, other if slope > 0 else one)
        # An infinite value counts as the finite end, so it goes only with that.
        if first > columns[cause, FIRST_FINITE]:
            box[end] = min(max(box[end], first), box[end + 1])
        if last < columns[cause, LAST_FINITE]:
            box[end + 1] = max(min(box[end + 1], last), box[end])
        has_shrunk |= 8 * (box[end + 1] - box[end]) < 7 * width
    return has_shrunk


@kernel
def tighten(graph: Graph, layout: Layout, box: Ints) -> bool:
    """Cut a box, in place, to what the equations allow. Say whether anything may be left."""
    columns, scores = graph.columns, layout.scores
    for turn in range(ROUNDS + 1):
        for dim in range(layout.size):
            column = layout.columns[dim]
            if layout.must_move[column]:
                box[2 * dim] += box[2 * dim] == columns[column, OWN]
                box[2 * dim + 1] -= box[2 * dim + 1] == columns[column, OWN]
            if box[2 * dim] > box[2 * dim + 1]:
                return False
        has_shrunk = False
        for dim in range(layout.size, len(layout.columns)):
            first, last = _forwards(graph, layout, box, dim)
            is_number = graph.equations[layout.equations[dim], CLASSES] == 0
            if is_number:
                first = _nearest(columns, graph.stretches, layout.columns[dim], scores[0, 0])
                last = _nearest(columns, graph.stretches, layout.columns[dim], scores[1, 0])
            is_held = first < box[2 * dim] or box[2 * dim + 1] < last
            box[2 * dim], box[2 * dim + 1] = max(box[2 * dim], first), min(box[2 * dim + 1], last)
            if box[2 * dim] > box[2 * dim + 1]:
                return False
            if is_number and is_held and turn < ROUNDS:
                has_shrunk |= _backwards(graph, layout, box, dim)
        if not has_shrunk:
            break
    return True
