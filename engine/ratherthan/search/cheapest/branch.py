"""Branch and bound on effort, over boxes of cells in all columns at once.

A box's cheapest point either hits, or falls short on some margin. Making up that shortfall from
the columns' credits is a knapsack problem, whose linear relaxation bounds the box's effort.
"""

from typing import NamedTuple

import numpy as np

from ratherthan.arrays import Array, Floats, Ints
from ratherthan.search.cheapest.prune import blank_credits, leaf_margin, prune, way_of
from ratherthan.search.cheapest.structures import NO_CENTRE, Model, Prices, Stack, Trees
from ratherthan.search.deadline import is_raised
from ratherthan.search.kernels import inlined, kernel
from ratherthan.search.trees.structures import COLUMN, CUT, LEFT, RIGHT

DONE, FOUND, FULL, PAUSED = range(4)
# Covers the rounding of credits, which are below 2**58 and shared in floating point.
SHARING_SLACK = 65_536.0
MOST_ROUNDS = 20


class Offers(NamedTuple):
    """The cells that are worth their effort, column after column, and two choices among them.

    The first choice falls short, and the second gains enough. Each holds a cell for every column.
    """

    gains: Floats  # of every cell in the box
    cells: Ints
    ends: Ints
    choices: Ints  # a third line is for the choice being tried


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
        end = prune(model, prices, old, roots, stack.trees, end, box, point, room, margin, credits)
        stack.ends[top], refused = end, False
        _gather(model, prices, box, point, room, margin, credits.differences, offers)
        short = -totals[margin] - SHARING_SLACK * (len(roots) > 0)
        if totals[margin] >= 0:
            column, cut = _any_cut(model, stack.trees, roots, box, point)
        elif _shrink(model, prices, box, point, room, short, offers):
            column, cut = _best_cut(model, prices, box, point, offers)
        else:
            column, cut = -1, -1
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


@kernel
def _gather(
    model: Model,
    prices: Prices,
    box: Ints,
    point: Ints,
    room: float,
    margin: int,
    differences: Floats,
    offers: Offers,
) -> None:
    """Sum and clear the `differences`; list the cells that gain more than a cheaper neighbour."""
    gains, efforts, count = offers.gains, prices.efforts, 0
    for column in range(len(point)):
        first, running = model.first[column], 0.0
        low, high, own = first + box[column, 0], first + box[column, 1], first + point[column]
        for cell in range(low, high + 1):
            if len(model.roots):
                running, differences[cell] = running + differences[cell], 0.0
            else:
                running = float(model.added[margin, cell] - model.added[margin, own])
            gains[cell] = running
        gains[own] = differences[min(high + 1, first + model.odd[column])] = 0.0
        centre = first + prices.centre[column]
        for cell in range(low, high + 1):
            inner = cell + 1 if cell < centre else cell - 1
            if gains[cell] > 0 and efforts[cell] - efforts[own] < room:
                is_matched = low <= inner <= high and gains[inner] >= gains[cell]
                offers.cells[count] = cell
                count += centre < first or cell == centre or not is_matched
        offers.ends[column] = count


@inlined
def _choose(
    model: Model, prices: Prices, point: Ints, rate: float, offers: Offers, line: int
) -> tuple[float, float]:
    """Choose each column's best cell, a gain being worth `rate` in effort; return both sums."""
    gains, efforts = offers.gains, prices.efforts
    effort, gain, begin = 0.0, 0.0, 0
    for column in range(len(point)):
        chosen = own = model.first[column] + point[column]
        best = 0.0
        for offer in range(begin, offers.ends[column]):
            cell = offers.cells[offer]
            worth = gains[cell] - (efforts[cell] - efforts[own]) / rate
            chosen, best = (cell, worth) if worth > best else (chosen, best)
        offers.choices[line, column], begin = chosen, offers.ends[column]
        effort, gain = effort + (efforts[chosen] - efforts[own]), gain + gains[chosen]
    return effort, gain


@kernel
def _shrink(
    model: Model, prices: Prices, box: Ints, point: Ints, room: float, short: float, offers: Offers
) -> bool:
    """Say whether the shortfall may be made up within `room`, and trim the cells that cannot."""
    gains, efforts, choices = offers.gains, prices.efforts, offers.choices
    ample_effort, ample = _choose(model, prices, point, np.inf, offers, len(choices) - 2)
    if ample < short:
        return False
    scant_effort = scant = rate = bound = 0.0
    for column in range(len(point)):
        choices[0, column] = choices[2, column] = model.first[column] + point[column]
    for _ in range(MOST_ROUNDS):
        if ample_effort <= scant_effort:
            break
        rate = (ample_effort - scant_effort) / (ample - scant)
        effort, gain = _choose(model, prices, point, rate, offers, len(choices) - 1)
        bound = effort + rate * (short - gain)
        if bound >= room or not scant < gain < ample:
            break
        line = int(gain >= short)
        scant_effort, scant = (scant_effort, scant) if line else (effort, gain)
        ample_effort, ample = (effort, gain) if line else (ample_effort, ample)
        for column in range(len(point)):
            choices[line, column] = choices[2, column]
    if bound >= room:
        return False
    for column in range(len(point)):
        first, best = model.first[column], choices[2, column]
        dearest = efforts[first + point[column]] + room
        worst = efforts[best] - rate * gains[best] + (room - bound)
        for end, step in ((0, 1), (1, -1)):
            cell = first + box[column, end]
            while cell != best and (
                efforts[cell] >= dearest or efforts[cell] - rate * gains[cell] > worst
            ):
                cell += step
            box[column, end] = cell - first
    return True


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
