"""The arrays that the search for the cheapest hit works on, for tree and additive models alike.

Margins are integers, and are won at 0 or more. Cells are as in `trees.structures.Forest`.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ratherthan.arrays import Bools, Floats, Ints
from ratherthan.search.bits import Masks

# The `centre` of a column whose efforts follow no order.
NO_CENTRE = -1


class Trees(NamedTuple):
    """Nodes laid out as a `Forest`'s, and for each whether the row's spare cell goes left."""

    nodes: NDArray[np.int32]
    spare_left: Bools


def blank_trees(size: int) -> Trees:
    """Return room for so many nodes."""
    return Trees(np.empty((size, 4), np.int32), np.empty(size, bool))


class Model(NamedTuple):
    """One row's margins: `start`, plus a leaf of each tree, plus what each column's cell adds.

    Each column has one spare cell after its last, for an own value that lies in no other.
    """

    winners: Ints
    losers: Ints
    start: Ints
    added: Ints  # by margin and cell; no cells for a tree model
    first: Ints  # where each column's cells start
    odd: Ints  # by column, its spare cell
    # The rest are a `Forest`'s. An additive model has no trees.
    trees: Trees = blank_trees(0)
    roots: Ints = np.zeros(0, np.int64)
    depth: int = 0
    sides: Masks = np.zeros(0, np.uint64)
    values: Floats = np.zeros((0, 0))
    scale: float = 1.0


class Prices(NamedTuple):
    """Each cell's effort. A number's efforts only rise on either side of its `centre` cell."""

    efforts: Floats
    centre: Ints


class Stack(NamedTuple):
    """The boxes still to open. The kernel resumes from it after a hit or a pause.

    Each box has its own pruned copy of the trees, which fills `trees` up to its entry of `ends`.
    An end of 0 stands for the model's own trees.
    """

    height: Ints
    boxes: Ints  # by box and column, the lowest and highest cell
    roots: Ints
    ends: Ints
    trees: Trees
    point: Ints  # the cheapest cells of the box last opened
