"""The arrays in which the kernels take a row's graph."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ratherthan.arrays import Bools, Floats, Ints
from ratherthan.rules.graph.equations import Axis
from ratherthan.rules.row import RowRules
from ratherthan.tables.columns import KEEP

# The fields of a column. OWN is the position of the row's value or KEEP, and HOME the nearest one.
# A follower at HOME has the row's own value. It IS_ODD if the model tells those two apart.
SIZE, OWN, HOME, IS_ODD, FIRST_STRETCH, PAST_STRETCH, FIRST_FINITE, LAST_FINITE = range(8)
# The fields of an equation. CLASSES is 0 unless it chooses among unordered categories.
EFFECT, CLASSES, ORIGIN, FIRST_ARROW, PAST_ARROW = range(5)
# The fields of an arrow. After the row of what the row's own value adds come its WEIGHTS.
CAUSE, IS_TABLE, WEIGHTS = range(3)


class Graph(NamedTuple):
    """One row's equations, causes first. ORIGIN and WEIGHTS are rows of `weights`."""

    columns: Ints
    own_numbers: Floats
    stretches: Floats
    equations: Ints
    arrows: Ints
    weights: Floats


class Layout(NamedTuple):
    """The dimensions of a box: `size` changed columns, and then those that follow them.

    A *box* has the lowest and the highest position in each dimension, one after another.
    """

    columns: Ints
    size: int
    dims: Ints  # by column, its dimension or -1
    equations: Ints  # by dimension
    must_move: Bools  # by column, whether a change to it may not keep the row's own position
    scores: Floats  # room for the least and the greatest score of each class


class Prices(NamedTuple):
    """What each column's positions cost: `values[i]` holds from `edges[i]` up to the next edge."""

    first: Ints  # by column, its first edge; one more closes the last
    edges: Ints
    values: Floats
    centres: Ints  # by column, the position from which prices rise both ways; KEEP for categories


NO_PRICES = Prices(np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0), np.zeros(0, np.int64))


@dataclass(slots=True)
class Allowance:
    """What all views of one search may spend.

    With `prices`, `reach` yields each set's cheapest hit, if that costs under `price`.
    """

    work: int
    prices: Prices = NO_PRICES
    price: float = math.inf


def graph_of(rules: RowRules) -> Graph:
    """Lay out the equations of the columns that can follow in this row."""
    book, table = rules.book, rules.book.table
    columns, numbers = np.zeros((len(table.columns), 8), np.int64), np.zeros(len(table.columns))
    columns[:, SIZE] = [column.size for column in table.columns]
    columns[:, OWN] = columns[:, HOME] = rules.row.positions
    axes: dict[int, Axis] = {}
    equations, arrows, rows = list[list[int]](), list[list[int]](), list[Floats]()
    for effect in book.effects:
        equation, (home, origin) = effect.equation, rules.starts[effect.name]
        if home == KEEP:
            continue
        columns[effect.column, HOME], numbers[effect.column] = home, origin[0]
        classes, ends = len(origin) if equation.kind == "category" else 0, len(arrows)
        equations.append([effect.column, classes, len(rows), ends, ends + len(equation.terms)])
        rows.append(origin)
        axes[effect.column] = equation.axis
        for term, name in zip(equation.terms, equation.causes, strict=True):
            axes[term.axis.index], levels = term.axis, term.axis.levels
            rows.append(term.added(rules.own[name]))
            arrows.append([term.axis.index, levels is not None, len(rows)])
            rows.extend(term.weights if levels is None else term.added(levels))
    past = 0
    for index, axis in axes.items():
        first, past = past, past + len(axis.scale.stretches)
        columns[index, FIRST_STRETCH:] = first, past, axis.scale.first, axis.scale.last
    weights = np.zeros((len(rows), max(map(len, rows), default=1)))
    for place, row in enumerate(rows):
        weights[place, : len(row)] = row
    return Graph(
        columns,
        numbers,
        np.concatenate([np.zeros((0, 5)), *(axis.scale.stretches for axis in axes.values())]),
        np.array(equations, np.int64).reshape(-1, 5),
        np.array(arrows, np.int64).reshape(-1, 3),
        weights,
    )
