"""Bound the effort of making up a margin's shortfall.

Problem
    A multiple-choice knapsack: each column takes one cell, which has a gain and an effort. Find the
    least effort whose gains add up to the shortfall.
Method
    Lagrangian relaxation. At a given *rate*, the effort that a unit of gain is worth, each column
    chooses alone. One choice that gains too little and one that gains enough are kept, and the
    slope between them is the next rate.
Invariant
    Every rate gives a lower bound, so stopping early is safe.
Cost
    At most `MAX_ROUNDS` passes over the cells that are worth their effort.
"""

from typing import NamedTuple

import numpy as np

from ratherthan.arrays import Floats, Ints
from ratherthan.search.cheapest.structures import Model, Prices
from ratherthan.search.kernels import inlined, kernel

MAX_ROUNDS = 20


class Items(NamedTuple):
    """The knapsack's items, which are the cells worth their effort, and three choices among them.

    A choice holds a cell for every column. The first gains too little, the second gains enough,
    and the third is the one being tried.
    """

    gains: Floats  # of every cell in the box
    cells: Ints  # the items, column after column
    ends: Ints  # where each column's items end
    choices: Ints


@kernel
def list_items(
    model: Model,
    prices: Prices,
    box: Ints,
    point: Ints,
    effort_left: float,
    margin: int,
    differences: Floats,
    items: Items,
) -> None:
    """Fill in the gains, and list the affordable cells that gain more than a cheaper neighbour.

    For trees, the gains are the running sums of `differences`, which is cleared for its next use.
    """
    gains, efforts, count = items.gains, prices.efforts, 0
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
            if gains[cell] > 0 and efforts[cell] - efforts[own] < effort_left:
                is_dominated = low <= inner <= high and gains[inner] >= gains[cell]
                items.cells[count] = cell
                count += centre < first or cell == centre or not is_dominated
        items.ends[column] = count


@inlined
def _choose(
    model: Model, prices: Prices, point: Ints, rate: float, items: Items, choice: int
) -> tuple[float, float]:
    """Put each column's best cell at `rate` in row `choice`. Return the added effort and gain."""
    gains, efforts = items.gains, prices.efforts
    effort, gain, begin = 0.0, 0.0, 0
    for column in range(len(point)):
        chosen = own = model.first[column] + point[column]
        best = 0.0
        for item in range(begin, items.ends[column]):
            cell = items.cells[item]
            net_gain = gains[cell] - (efforts[cell] - efforts[own]) / rate
            chosen, best = (cell, net_gain) if net_gain > best else (chosen, best)
        items.choices[choice, column], begin = chosen, items.ends[column]
        effort, gain = effort + (efforts[chosen] - efforts[own]), gain + gains[chosen]
    return effort, gain


@kernel
def relax(
    model: Model, prices: Prices, point: Ints, effort_left: float, shortfall: float, items: Items
) -> tuple[float, float]:
    """Return a lower bound on the effort of making up a shortfall, and the rate that gives it."""
    choices = items.choices
    high_effort, high_gain = _choose(model, prices, point, np.inf, items, len(choices) - 2)
    if high_gain < shortfall:
        return np.inf, 0.0
    low_effort = low_gain = rate = bound = 0.0
    for column in range(len(point)):
        choices[0, column] = choices[2, column] = model.first[column] + point[column]
    for _ in range(MAX_ROUNDS):
        if high_effort <= low_effort:
            break
        rate = (high_effort - low_effort) / (high_gain - low_gain)
        effort, gain = _choose(model, prices, point, rate, items, len(choices) - 1)
        bound = effort + rate * (shortfall - gain)
        if bound >= effort_left or not low_gain < gain < high_gain:
            break
        if gain >= shortfall:
            choice, high_effort, high_gain = 1, effort, gain
        else:
            choice, low_effort, low_gain = 0, effort, gain
        for column in range(len(point)):
            choices[choice, column] = choices[2, column]
    return bound, rate


@inlined
def hardest_margin(
    model: Model,
    prices: Prices,
    box: Ints,
    point: Ints,
    effort_left: float,
    totals: Ints,
    differences: Floats,
    items: Items,
) -> int:
    """Return the margin of an additive model that takes the most effort to win."""
    found, most = 0, -np.inf
    for margin in range(len(totals)):
        if totals[margin] < 0 and most < effort_left:
            list_items(model, prices, box, point, effort_left, margin, differences, items)
            bound = relax(model, prices, point, effort_left, float(-totals[margin]), items)[0]
            found, most = (margin, bound) if bound > most else (found, most)
    return found


@inlined
def trim(
    model: Model,
    prices: Prices,
    box: Ints,
    point: Ints,
    effort_left: float,
    spare: float,
    rate: float,
    items: Items,
) -> None:
    """Drop the cells at the box's ends that would raise its bound by more than it can `spare`."""
    gains, efforts, choices = items.gains, prices.efforts, items.choices
    for column in range(len(point)):
        first, best = model.first[column], choices[2, column]
        max_effort = efforts[first + point[column]] + effort_left
        worst = efforts[best] - rate * gains[best] + spare
        for end, step in ((0, 1), (1, -1)):
            cell = first + box[column, end]
            while cell != best and (
                efforts[cell] >= max_effort or efforts[cell] - rate * gains[cell] > worst
            ):
                cell += step
            box[column, end] = cell - first
