"""Branch and bound on effort, over boxes of cells in all columns at once.

A box's cheapest point either hits, or falls short on some margin. Making up that shortfall from
the columns' credits is a knapsack problem, whose linear relaxation bounds the box's effort.
"""

import numpy as np

from ratherthan.arrays import Array, Ints
from ratherthan.search.cheapest.knapsack import Offers, gather, hardest, relax, trim
from ratherthan.search.cheapest.prune import blank_credits, leaf_margin, prune, way_of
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
    most: int,
    flag: Array,
) -> tuple[int, int]:
    """Open boxes until one's cheapest point may hit and costs under `ceiling`; also count them.

    That box stays on top. Call again with a lower ceiling, or say that the point was `refused`.
    """
    cells, columns, point = len(prices.efforts), len(model.first), stack.point
    credits, totals = blank_credits(cells, columns), np.empty(len(model.start), np.int64)
    choices = np.empty((3, columns), np.int64)
    offers = Offers(
        np.empty(cells), np.empty(cells, np.int64), np.empty(columns, np.int64), choices
    )
    for opened in range(most):
        top = stack.height[0] - 1
        if top < 0 or is_raised(flag):
            return DONE if top < 0 else PAUSED, opened
        box, roots, end = stack.boxes[top], stack.roots[top], stack.ends[top]
        old = stack.trees if end else model.trees
        size = end - roots[0] if end else len(old.nodes)
        if top + 1 == len(stack.boxes) or end + size > len(stack.trees.nodes):
            return FULL, opened
        room = ceiling - _cheapest(model, prices, box, point)
        if not room > 0:
            stack.height[0], refused = top, False
            continue
        margin = _add_up(model, old, roots, point, totals)
        if totals[margin] >= 0 and not refused:
            return FOUND, opened
        if not len(roots) and len(totals) > 1 and totals[margin] < 0:
            margin = hardest(model, prices, box, point, room, totals, credits.differences, offers)
        end = prune(model, prices, old, roots, stack.trees, end, box, point, room, margin, credits)
        stack.ends[top], refused = end, False
        gather(model, prices, box, point, room, margin, credits.differences, offers)
        column = cut = -1
        if totals[margin] >= 0:
            column, cut = _any_cut(model, stack.trees, roots, box, point)
        else:
            short = -totals[margin] - SHARING_SLACK * (len(roots) > 0)
            bound, rate = relax(model, prices, point, room, short, offers)
            if bound < room:
                trim(model, prices, box, point, room, room - bound, rate, offers)
                column, cut = _best_cut(model, prices, box, point, offers)
        if column < 0:
            stack.height[0] = top
        elif box[column, 0] < cut <= box[column, 1]:
            _split(stack, column, cut)
    return PAUSED, most


@inlined
def _cheapest(model: Model, prices: Prices, box: Ints, point: Ints) -> float:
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
def _add_up(model: Model, trees: Trees, roots: Ints, point: Ints, totals: Ints) -> int:
    """Put the point's margins in `totals`, and return the number of the least."""
    for margin in range(len(totals)):
        totals[margin] = model.start[margin]
        for column in range(len(point) * (len(roots) == 0)):
            totals[margin] += model.added[margin, model.first[column] + point[column]]
    for node in roots:
        while trees.nodes[node, COLUMN] >= 0:
            left = way_of(trees, model.sides, model.odd, point, node)
            node = trees.nodes[node, LEFT if left else RIGHT]
        for margin in range(len(totals)):
            totals[margin] += leaf_margin(model, trees.nodes[node, CUT], margin)
    least = 0
    for margin in range(len(totals)):
        least = margin if totals[margin] < totals[least] else least
    return least


@inlined
def _best_cut(
    model: Model, prices: Prices, box: Ints, point: Ints, offers: Offers
) -> tuple[int, int]:
    """Halve the greatest credit that the relaxation takes; if exact, the one it takes in part."""
    gains, choices, chosen, most, floor = offers.gains, offers.choices, 0, -1.0, 0.0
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
    """Cut a box in which the model may still vary; or return no column."""
    column = cut = -1
    for other in range(len(point) * (len(roots) == 0)):
        column = other if box[other, 0] < box[other, 1] else column
    for node in roots:
        if trees.nodes[node, COLUMN] >= 0:
            column, cut = trees.nodes[node, COLUMN], trees.nodes[node, CUT]
    if column >= 0 and not box[column, 0] < cut <= box[column, 1]:
        cut = point[column] + (point[column] < box[column, 1])
    return column, cut


@inlined
def _split(stack: Stack, column: int, cut: int) -> None:
    """Part the top box below a cell. The part without its cheapest point is opened first."""
    top, boxes = stack.height[0] - 1, stack.boxes
    for other in range(boxes.shape[1]):
        boxes[top + 1, other, 0], boxes[top + 1, other, 1] = (
            boxes[top, other, 0],
            boxes[top, other, 1],
        )
    for tree in range(stack.roots.shape[1]):
        stack.roots[top + 1, tree] = stack.roots[top, tree]
    lower, upper = (top, top + 1) if stack.point[column] < cut else (top + 1, top)
    boxes[lower, column, 1], boxes[upper, column, 0] = cut - 1, cut
    stack.ends[top + 1], stack.height[0] = stack.ends[top], top + 2
