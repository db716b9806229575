"""Find the hit of least effort, by branch and bound over boxes of cells in all columns at once.

Problem
    Each cell of each column has an effort. Find a point that wins every margin of a tree or
    additive model, and whose total effort is under a ceiling.
Method
    Depth-first search. A box's cheapest point either hits, or falls short on some margin. `prune`
    gives each cell a *credit*, which bounds what it can add to that margin. Making up the shortfall
    from credits is a knapsack problem, whose linear relaxation (`knapsack`) bounds the box's
    effort. A box that survives is trimmed, and split at its most promising column.
Invariant
    Every hit under the ceiling lies in a box on the stack. Margins are upper bounds, so the caller
    must confirm each point that is found, and may refuse it.
Cost
    Exponential in the columns at worst. Each box takes one pass over its pruned trees and its
    cells.
"""

import numpy as np

from ratherthan.arrays import Array, Ints
from ratherthan.search.cheapest.knapsack import Items, hardest_margin, list_items, relax, trim
from ratherthan.search.cheapest.prune import blank_credits, leaf_margin, point_goes_left, prune
from ratherthan.search.cheapest.structures import NO_CENTRE, Model, Prices, Stack, Trees
from ratherthan.search.deadline import is_raised
from ratherthan.search.kernels import inlined, kernel
from ratherthan.search.trees.structures import COLUMN, CUT, LEFT, RIGHT

DONE, FOUND, FULL, PAUSED = range(4)
# Covers the rounding of credits, which are below 2**58 and shared in floating point.
SHARING_SLACK = 65_536.0


@kernel
def advance(
    model: Model,
    prices: Prices,
    stack: Stack,
    ceiling: float,
    refused: bool,
    max_boxes: int,
    flag: Array,
) -> tuple[int, int]:
    """Resume the search. Return why it stopped, and how many boxes it opened.

    - FOUND: `stack.point` may hit, and costs under `ceiling`. Its box stays on top, so call again
      with a lower ceiling, or say that the point was `refused`.
    - FULL: the stack needs more room.
    - PAUSED: `max_boxes` were opened, or the deadline has passed.
    - DONE: no box is left.
    """
    cells, columns, point = len(prices.efforts), len(model.first), stack.point
    credits, totals = blank_credits(cells, columns), np.empty(len(model.start), np.int64)
    choices = np.empty((3, columns), np.int64)
    items = Items(np.empty(cells), np.empty(cells, np.int64), np.empty(columns, np.int64), choices)
    for opened in range(max_boxes):
        top = stack.height[0] - 1
        if top < 0 or is_raised(flag):
            return DONE if top < 0 else PAUSED, opened
        box, roots, end = stack.boxes[top], stack.roots[top], stack.ends[top]
        old = stack.trees if end else model.trees
        size = end - roots[0] if end else len(old.nodes)
        if top + 1 == len(stack.boxes) or end + size > len(stack.trees.nodes):
            return FULL, opened
        effort_left = ceiling - _cheapest_point(model, prices, box, point)
        if not effort_left > 0:
            stack.height[0], refused = top, False
            continue
        margin = _margins_at(model, old, roots, point, totals)
        if totals[margin] >= 0 and not refused:
            return FOUND, opened
        if not len(roots) and len(totals) > 1 and totals[margin] < 0:
            margin = hardest_margin(
                model, prices, box, point, effort_left, totals, credits.differences, items
            )
        end = prune(
            model, prices, old, roots, stack.trees, end, box, point, effort_left, margin, credits
        )
        stack.ends[top], refused = end, False
        list_items(model, prices, box, point, effort_left, margin, credits.differences, items)
        column = cut = -1
        if totals[margin] >= 0:
            column, cut = _any_cut(model, stack.trees, roots, box, point)
        else:
            shortfall = -totals[margin] - (SHARING_SLACK if len(roots) else 0.0)
            bound, rate = relax(model, prices, point, effort_left, shortfall, items)
            if bound < effort_left:
                trim(model, prices, box, point, effort_left, effort_left - bound, rate, items)
                column, cut = _best_cut(model, prices, box, point, items)
        if column < 0:
            stack.height[0] = top
        elif box[column, 0] < cut <= box[column, 1]:
            _split(stack, column, cut)
    return PAUSED, max_boxes


@inlined
def _cheapest_point(model: Model, prices: Prices, box: Ints, point: Ints) -> float:
    """Put the box's cheapest cells in `point`, and return their effort."""
    total, efforts = 0.0, prices.efforts
    for column in range(len(point)):
        low, high, first = box[column, 0], box[column, 1], model.first[column]
        cell = high if high == model.odd[column] else min(max(prices.centre[column], low), high)
        if prices.centre[column] == NO_CENTRE:
            for other in range(low, high + 1):
                cell = other if efforts[first + other] < efforts[first + cell] else cell
        point[column], total = cell, total + efforts[first + cell]
    return total


@inlined
def _margins_at(model: Model, trees: Trees, roots: Ints, point: Ints, totals: Ints) -> int:
    """Put the point's margins in `totals`, and return the index of the least."""
    for margin in range(len(totals)):
        totals[margin] = model.start[margin]
        if not len(roots):
            for column in range(len(point)):
                totals[margin] += model.added[margin, model.first[column] + point[column]]
    for node in roots:
        while trees.nodes[node, COLUMN] >= 0:
            left = point_goes_left(trees, model.sides, model.odd, point, node)
            node = trees.nodes[node, LEFT if left else RIGHT]
        for margin in range(len(totals)):
            totals[margin] += leaf_margin(model, trees.nodes[node, CUT], margin)
    least = 0
    for margin in range(len(totals)):
        least = margin if totals[margin] < totals[least] else least
    return least


@inlined
def _best_cut(
    model: Model, prices: Prices, box: Ints, point: Ints, items: Items
) -> tuple[int, int]:
    """Return the column on which the relaxation relies most, and the cell at which to cut it.

    For trees that is the column with the greatest credit, cut where half of it is reached. An
    additive model's credits are tight, so it is the column that the relaxation takes only in part.
    """
    gains, choices, chosen, most, floor = items.gains, items.choices, 0, -1.0, 0.0
    for column in range(len(point)):
        if not box[column, 0] <= point[column] <= box[column, 1]:
            return column, -1  # the trimmed box has a new cheapest point, and is opened again
        least = 0.0 if len(model.roots) else gains[choices[0, column]]
        if gains[choices[1, column]] - least > most:
            chosen, most, floor = column, gains[choices[1, column]] - least, least
    first, own = model.first[chosen], point[chosen]
    cell = min(max(choices[1, chosen] - first, box[chosen, 0]), box[chosen, 1])
    if own == model.odd[chosen] or cell == own:
        return chosen, own + (own < box[chosen, 1])
    step = 1 if cell < own else -1
    while (
        prices.centre[chosen] != NO_CENTRE
        and cell + step != own
        and gains[first + cell + step] > floor + most / 2
    ):
        cell += step
    return chosen, cell + (cell < own)


@inlined
def _any_cut(model: Model, trees: Trees, roots: Ints, box: Ints, point: Ints) -> tuple[int, int]:
    """Return some column and cut at which the model may vary within the box, or else -1 twice."""
    column = cut = -1
    if not len(roots):
        for other in range(len(point)):
            column = other if box[other, 0] < box[other, 1] else column
    for node in roots:
        if trees.nodes[node, COLUMN] >= 0:
            column, cut = trees.nodes[node, COLUMN], trees.nodes[node, CUT]
    if column >= 0 and not box[column, 0] < cut <= box[column, 1]:
        cut = point[column] + (point[column] < box[column, 1])
    return column, cut


@inlined
def _split(stack: Stack, column: int, cut: int) -> None:
    """Split the top box below `cut`. The half without its cheapest point is opened first."""
    top, boxes = stack.height[0] - 1, stack.boxes
    for other in range(boxes.shape[1]):
        boxes[top + 1, other, 0] = boxes[top, other, 0]
        boxes[top + 1, other, 1] = boxes[top, other, 1]
    for tree in range(stack.roots.shape[1]):
        stack.roots[top + 1, tree] = stack.roots[top, tree]
    lower, upper = (top, top + 1) if stack.point[column] < cut else (top + 1, top)
    boxes[lower, column, 1], boxes[upper, column, 0] = cut - 1, cut
    stack.ends[top + 1], stack.height[0] = stack.ends[top], top + 2
