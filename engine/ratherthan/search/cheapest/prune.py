"""Cut the trees down to what a box can afford, and bound what each cell could gain in them.

Problem
    The knapsack bound needs a gain for each cell of each column alone, but a leaf may need several
    columns to change together.
Method
    The box's cheapest point reaches one leaf of each tree. Any other leaf needs some *turns*:
    splits at which a column must take the other branch. A depth-first walk copies the branches
    whose turns are affordable. A better leaf's gain is *credited* to the cells that take its turns,
    in proportion to the turns' efforts.
Invariant
    No affordable change gains more than the credits of its cells add up to.
Cost
    One walk over the affordable part of each tree. Boxes inside this one walk only the copy.
"""

from typing import NamedTuple

import numpy as np

from ratherthan.arrays import Floats, Ints
from ratherthan.search.bits import Masks
from ratherthan.search.cheapest.structures import NO_CENTRE, Model, Prices, Trees
from ratherthan.search.kernels import inlined, kernel
from ratherthan.search.trees.structures import COLUMN, CUT, LEFT, RIGHT, goes_left, in_units

# The fields of a turn, after its node's COLUMN and CUT: its side, the node that it leads to, its
# parent in the copy, and the number of turns before it.
GOES_LEFT, NODE, PARENT, DEPTH = 2, 3, 4, 5
# A step of a staircase has a turn's first three fields, then the previous step on the same side.
PREVIOUS = 3
MAX_STEPS = 4096
# Added to each turn's effort, so that turns of no effort can still share a gain.
LEAST_EFFORT = 1e-300


class Credits(NamedTuple):
    """Each cell's credit over all trees, as a difference array, and within the current tree.

    Within a tree, a number's credit is a staircase that rises on either side of the point. Credit
    from other splits is kept cell by cell.
    """

    differences: Floats
    steps: Ints
    heights: Floats
    last_step: Ints  # by column and side
    by_cell: Floats
    cell_stamp: Ints  # which tree each entry of `by_cell` belongs to, so none needs clearing
    counts: Ints  # the steps in use, and the current tree's stamp


@kernel
def blank_credits(cells: int, columns: int) -> Credits:
    """Return credits that are all zero."""
    return Credits(
        np.zeros(cells),
        np.empty((MAX_STEPS, 4), np.int64),
        np.empty(MAX_STEPS),
        np.full((columns, 2), -1, np.int64),
        np.empty(cells),
        np.zeros(cells, np.int64),
        np.arange(2),
    )


@inlined
def point_goes_left(trees: Trees, sides: Masks, spare: Ints, point: Ints, node: int) -> bool:
    """Say whether a point goes left at a node."""
    column = trees.nodes[node, COLUMN]
    if point[column] == spare[column]:
        return bool(trees.spare_left[node])
    return goes_left(sides, trees.nodes[node, CUT], point[column])


@inlined
def leaf_margin(model: Model, leaf: int, margin: int) -> int:
    """Return what a leaf adds to a margin."""
    winner, loser = model.winners[margin], model.losers[margin]
    return in_units(model.values[leaf, winner], model.values[leaf, loser], model.scale)


@kernel
def prune(
    model: Model,
    prices: Prices,
    old: Trees,
    roots: Ints,
    new: Trees,
    end: int,
    box: Ints,
    point: Ints,
    effort_left: float,
    margin: int,
    credits: Credits,
) -> int:
    """Copy the branches that cost under `effort_left` more than the point, and credit them.

    The copy goes into `new` from index `end` on. `roots` is rewritten to point into it, and its end
    is returned.
    """
    stack = np.empty((model.depth + 2, 6), np.int64)
    path = np.empty((len(stack), 3), np.int64)
    stack_efforts, efforts = np.empty((len(stack), 2)), np.empty(len(stack))
    held, nodes, copies = np.empty(len(stack)), old.nodes, new.nodes
    for tree in range(len(roots)):
        node, roots[tree] = roots[tree], end
        height, depth, spent, own_value = 0, 0, 0.0, 0
        while True:
            while nodes[node, COLUMN] >= 0:
                column, cut = nodes[node, COLUMN], nodes[node, CUT]
                left = point_goes_left(old, model.sides, model.odd, point, node)
                if box[column, 0] < box[column, 1]:
                    effort = _turn_effort(model, prices, box, column, cut, not left)
                    effort -= prices.efforts[model.first[column] + point[column]]
                    spent_on_column = 0.0
                    for turn in range(depth):
                        spent_on_column = (
                            efforts[turn] if path[turn, COLUMN] == column else spent_on_column
                        )
                    effort = max(effort, spent_on_column)
                    if spent + effort - spent_on_column < effort_left:
                        stack[height, COLUMN], stack[height, CUT] = column, cut
                        stack[height, GOES_LEFT], stack[height, DEPTH] = not left, depth
                        stack[height, NODE] = nodes[node, RIGHT if left else LEFT]
                        stack[height, PARENT] = end
                        stack_efforts[height, 0] = effort
                        stack_efforts[height, 1] = spent + effort - spent_on_column
                        copies[end, COLUMN], copies[end, CUT] = column, cut
                        copies[end, LEFT if left else RIGHT] = end + 1
                        new.spare_left[end] = left
                        height, end = height + 1, end + 1
                node = nodes[node, LEFT if left else RIGHT]
            copies[end, COLUMN], copies[end, CUT], end = -1, nodes[node, CUT], end + 1
            value = leaf_margin(model, nodes[node, CUT], margin)
            if depth == 0:
                own_value = value
            elif value > own_value:
                gain = float(value - own_value)
                _credit(model, prices, box, path, efforts, held, depth, gain, credits)
            if height == 0:
                break
            height -= 1
            node, depth = stack[height, NODE], stack[height, DEPTH]
            copies[stack[height, PARENT], LEFT if stack[height, GOES_LEFT] else RIGHT] = end
            for field in range(3):
                path[depth, field] = stack[height, field]
            efforts[depth], spent = stack_efforts[height, 0], stack_efforts[height, 1]
            depth += 1
        _finish_tree(model, box, credits)
    return end


@inlined
def _turn_effort(
    model: Model, prices: Prices, box: Ints, column: int, cut: int, left: bool
) -> float:
    """Return the least effort among the box's cells that go one way at a split."""
    low, high = box[column, 0], min(box[column, 1], model.odd[column] - 1)
    first, centre, least = model.first[column], prices.centre[column], np.inf
    if cut >= 0 and centre != NO_CENTRE:
        low, high = (low, min(high, cut - 1)) if left else (max(low, cut), high)
        return float(prices.efforts[first + min(max(centre, low), high)] if low <= high else least)
    for cell in range(low, high + 1):
        if goes_left(model.sides, cut, cell) == left:
            least = min(least, prices.efforts[first + cell])
    return least


@inlined
def _credit(
    model: Model,
    prices: Prices,
    box: Ints,
    path: Ints,
    efforts: Floats,
    held: Floats,
    depth: int,
    gain: float,
    credits: Credits,
) -> None:
    """Raise the credits of a leaf's turns until they cover its gain. A column's last one counts."""
    if credits.counts[0] + depth > MAX_STEPS:
        _finish_tree(model, box, credits)
    total = 0.0
    # `held` is the credit that a turn has already, or -1 if a later turn is on the same column.
    for turn in range(depth):
        held[turn] = 0.0
        for later in range(turn + 1, depth):
            held[turn] = -1.0 if path[later, COLUMN] == path[turn, COLUMN] else held[turn]
        if held[turn] == 0:
            held[turn] = _least_credit(model, prices, box, path, turn, credits)
            gain, total = gain - held[turn], total + efforts[turn] + LEAST_EFFORT
    if gain <= 0:
        return
    for turn in range(depth):
        if held[turn] >= 0:
            height = held[turn] + gain * ((efforts[turn] + LEAST_EFFORT) / total)
            _raise_credit(model, prices, box, path, turn, height, credits)


@inlined
def _least_credit(
    model: Model, prices: Prices, box: Ints, path: Ints, turn: int, credits: Credits
) -> float:
    """Return the least credit, in this tree, of the cells that take a turn."""
    column, cut, left = path[turn, COLUMN], path[turn, CUT], path[turn, GOES_LEFT]
    if cut >= 0 and prices.centre[column] != NO_CENTRE:
        return _staircase_height(credits, credits.last_step[column, left], cut, len(credits.steps))
    least, first = np.inf, model.first[column]
    for cell in range(box[column, 0], min(box[column, 1] + 1, model.odd[column])):
        if goes_left(model.sides, cut, cell) == left:
            is_set = credits.cell_stamp[first + cell] == credits.counts[1]
            least = min(least, credits.by_cell[first + cell] if is_set else 0.0)
    return least


@inlined
def _staircase_height(credits: Credits, step: int, cut: int, below: int) -> float:
    """Return the highest step nearer to the point than `cut`, or at it with an index `below`."""
    height = 0.0
    while step >= 0:
        other = credits.steps[step, CUT]
        is_nearer = other > cut if credits.steps[step, GOES_LEFT] else other < cut
        if is_nearer or (other == cut and step < below):
            height = max(height, credits.heights[step])
        step = credits.steps[step, PREVIOUS]
    return height


@inlined
def _raise_credit(
    model: Model, prices: Prices, box: Ints, path: Ints, turn: int, height: float, credits: Credits
) -> None:
    """Raise to `height` the credit, in this tree, of the cells that take a turn."""
    column, cut, left = path[turn, COLUMN], path[turn, CUT], path[turn, GOES_LEFT]
    if cut >= 0 and prices.centre[column] != NO_CENTRE:
        step, steps = credits.counts[0], credits.steps
        steps[step, COLUMN], steps[step, CUT], steps[step, GOES_LEFT] = column, cut, left
        steps[step, PREVIOUS], credits.heights[step] = credits.last_step[column, left], height
        credits.last_step[column, left], credits.counts[0] = step, step + 1
        return
    for cell in range(box[column, 0], min(box[column, 1] + 1, model.odd[column])):
        at = model.first[column] + cell
        before = credits.by_cell[at] if credits.cell_stamp[at] == credits.counts[1] else 0.0
        if goes_left(model.sides, cut, cell) == left and height > before:
            credits.by_cell[at], credits.cell_stamp[at] = height, credits.counts[1]
            credits.differences[at] += height - before
            credits.differences[at + 1] -= height - before


@inlined
def _finish_tree(model: Model, box: Ints, credits: Credits) -> None:
    """Add the current tree's staircases to the differences, and start on a new tree."""
    steps, differences = credits.steps, credits.differences
    for step in range(credits.counts[0]):
        column, cut, left = steps[step, COLUMN], steps[step, CUT], steps[step, GOES_LEFT]
        rise = credits.heights[step] - _staircase_height(
            credits, credits.last_step[column, left], cut, step
        )
        first, edge = model.first[column], min(max(cut, box[column, 0]), box[column, 1])
        if rise > 0 and left:
            differences[first + box[column, 0]] += rise
        if rise > 0:
            differences[first + edge] += -rise if left else rise
    for step in range(credits.counts[0]):
        credits.last_step[steps[step, COLUMN], steps[step, GOES_LEFT]] = -1
    credits.counts[0], credits.counts[1] = 0, credits.counts[1] + 1
