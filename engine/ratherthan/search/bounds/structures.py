"""The arrays in which the kernels take a circuit."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ratherthan.arrays import Array, Bools, Floats, Ints

# DOUBT is a box in which nothing varies, and which rounding decides.
MISS, HIT, UNSURE, DOUBT = range(4)
# Covers the roundings of one step of the bounds' own arithmetic, as a share of its terms.
OWN_ROUNDING = 2.0**-50

# The fields of a layer. It has WIDTH inputs in `wires` from WIRES on, and `numbers` from NUMBERS
# on. Its trees' roots are the `links` from ROOTS to PAST_ROOTS.
OPERATION, FIRST, COUNT, WIRES, WIDTH, NUMBERS, ROOTS, PAST_ROOTS, IS_NARROW = range(9)
# The fields of a tree's node. WIRE is negative at a leaf. LISTED is where `numbers` holds a leaf's
# values, or the count and the sides of a split's categories; it is negative for a threshold.
WIRE, BLANK_GOES_LEFT, LISTED = range(3)
# The fields of a source. One without runs is a straight line in its column's number.
NODE, FIRST_RUN, PAST_RUN, FIRST_TURN, PAST_TURN = range(5)
# The fields of a column. Its RULER is the source that measures its range, or -1 for its number.
FIRST_SOURCE, PAST_SOURCE, FIRST_EDGE, PAST_EDGE, RULER, IS_ORDERED, IS_FLOAT32 = range(7)

# What is known of a node in a box. It lies from LOW to HIGH, or MAY_BE_BLANK; with LOW over HIGH
# it is blank. Unless it VARIES, the model computes one value for the whole box.
LOW, HIGH, MAY_BE_BLANK, VARIES = range(4)
# It is within ERROR of OFFSET plus its weighted inputs, of which the first two have slopes.
OFFSET, ERROR, SLOPE, OTHER_SLOPE = range(4, 8)
# Its WEIGHT in a margin, and the BLAME: how much of the margin's looseness comes through it.
WEIGHT, BLAME = range(8, 10)
# It is within RADIUS of CENTRE plus a multiple of each dimension, which runs from -1 to 1. The
# multiples are in the rows from TIED on, for at most MOST_TIED dimensions.
CENTRE, RADIUS, TIED = range(10, 13)
MOST_TIED = 6

# A margin lies from LEAST to MOST, and within SPREAD of MIDDLE plus each dimension's GAIN.
LEAST, MOST, MIDDLE, SPREAD = range(4)
# A dimension's LOOSENESS is its share of the blame. BEST and WORST are positions in it.
GAIN, LOOSENESS, BEST, WORST = range(4)
# The counters. LEADING is the margin on which the last box turned.
BOXES_LEFT, DOUBTS, LEADING, TREE_MODE, IS_WARY = range(5)
# Trees are walked WHOLE, or walked to note a shortcut past each split that a box decides.
WHOLE, NOTING, BY_SHORTCUTS = range(3)


class Network(NamedTuple):
    """A circuit's layers. The children of a tree's node are its two `links`."""

    layers: Ints
    errors: Floats  # by layer, the relative and the absolute error
    wires: Ints
    numbers: Floats
    splits: NDArray[np.int32]
    thresholds: Floats  # by node, its threshold, and a number that it takes for a blank
    links: NDArray[np.int32]


class Inputs(NamedTuple):
    """The *sources*, which are the nodes that follow one column, by column.

    A listed source has one value for each *run* of positions. Between its `turns`, which are
    runs, it is monotone. A column's `edges` are the positions at which any of its runs starts.
    """

    columns: Ints
    sources: Ints
    lines: Floats  # by source: its slope, its intercept and its error
    run_starts: Ints
    run_values: Floats
    turns: Ints
    edges: Ints
    scales: Ints  # with `stretches`, the columns' numbers, as in a `Graph`
    stretches: Floats


class Context(NamedTuple):
    """One row and one target, and room to work in.

    There is a margin for each of the `sought` classes against each of the `others`. A hit wins all
    the margins of some sought class.
    """

    own: Floats  # by source, the least and the greatest value that the row gives it
    sought: Ints
    others: Ints
    is_cause: Bools
    flag: Array
    counters: Ints
    nodes: Floats
    margins: Floats  # one more row holds the bounds of the lead
    dims: Floats  # by margin, field and dimension; one more has, as GAIN, whether a source varies
    tallies: Floats  # by wire: the looseness of the trees that first split on it, or a slope
    totals: Floats  # by category, or four for each support vector
    shortcuts: NDArray[np.int32]
    waiting: Ints
    # The points that the model itself has judged: ascending keys, each with its verdict. The
    # `doubts` are to be put to it: a key, the verdict that was assumed, and a point.
    rulings: Ints
    doubts: Ints
