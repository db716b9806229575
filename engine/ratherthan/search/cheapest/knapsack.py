"""Bound the effort of making up a margin's shortfall, when each column takes one of its cells.

At a given rate between gain and effort each column chooses alone, and every rate gives a bound.
"""

from typing import NamedTuple

import numpy as np

from ratherthan.arrays import Floats, Ints
from ratherthan.search.cheapest.structures import Model, Prices
from ratherthan.search.kernels import inlined, kernel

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
def gather(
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
def relax(
    model: Model, prices: Prices, point: Ints, room: float, short: float, offers: Offers
) -> tuple[float, float]:
    """Bound the effort of making up a shortfall. Also return what a gain is worth at that bound."""
    choices = offers.choices
    ample_effort, ample = _choose(model, prices, point, np.inf, offers, len(choices) - 2)
    if ample < short:
        return np.inf, 0.0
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
    return bound, rate


@inlined
def hardest(
    model: Model,
    prices: Prices,
    box: Ints,
    point: Ints,
    room: float,
    totals: Ints,
    differences: Floats,
    offers: Offers,
) -> int:
    """Return the margin of an additive model that takes the most effort to win."""
    found, most = 0, -np.inf
    for margin in range(len(totals)):
        if totals[margin] < 0 and most < room:
            gather(model, prices, box, point, room, margin, differences, offers)
            bound = relax(model, prices, point, room, float(-totals[margin]), offers)[0]
            found, most = (margin, bound) if bound > most else (found, most)
    return found


@inlined
def trim(
    model: Model,
    prices: Prices,
    box: Ints,
    point: Ints,
    room: float,
    spare: float,
    rate: float,
    offers: Offers,
) -> None:
    """Drop the cells at the box's ends that would raise its bound by more than it can `spare`."""
    gains, efforts, choices = offers.gains, prices.efforts, offers.choices
    for column in range(len(point)):
        first, best = model.first[column], choices[2, column]
        dearest = efforts[first + point[column]] + room
        worst = efforts[best] - rate * gains[best] + spare
        for end, step in ((0, 1), (1, -1)):
            cell = first + box[column, end]
            while cell != best and (
                efforts[cell] >= dearest or efforts[cell] - rate * gains[cell] > worst
            ):
                cell += step
            box[column, end] = cell - first
