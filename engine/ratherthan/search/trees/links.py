"""Build the rules' links into a forest, so that the tree search obeys them exactly.

A link makes some columns, the *followers*, functions of one source column. Each split on a follower
is rewritten as a split on the source, whose cells are refined until no split divides one.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ratherthan.arrays import Bools, Ints
from ratherthan.search.bits import packed
from ratherthan.search.trees.compile import MOST_PAIRS, cell_arrays
from ratherthan.search.trees.structures import (
    COLUMN,
    CUT,
    LEFT,
    RIGHT,
    Forest,
    RowContext,
    all_go_left,
)
from ratherthan.tables.columns import Column


def write_links(
    forest: Forest, context: RowContext, index: int, column: Column, followers: Mapping[int, Ints]
) -> tuple[Forest, Ints, Bools] | None:
    """Return the new forest, with the `own` and `spare_left` of the row's context in it.

    `index` is the source `column`, and each follower has a position for every one of the source's.
    The row's own value goes in the spare cell, as its followers' values need not fit the formula.
    Returns None if the splits would be too many to list.
    """
    moving = {index: np.arange(column.size), **followers}
    cells = {c: _starts(forest, c).searchsorted(at, "right") - 1 for c, at in moving.items()}
    starts = np.flatnonzero(np.any([np.diff(each, prepend=-1) for each in cells.values()], axis=0))
    nodes, sides = forest.nodes.copy(), [forest.sides]
    spare_left = (
        context.spare_left.copy() if len(context.spare_left) else np.zeros(len(nodes), dtype=bool)
    )
    for moved, at in cells.items():
        splits, along = np.flatnonzero(forest.nodes[:, COLUMN] == moved), at[starts]
        cuts, steps = forest.nodes[splits, CUT], np.diff(along)
        if context.own[moved] < forest.cell_count[moved]:
            spare_left[splits] = all_go_left(forest, cuts, context.own[moved])
        nodes[splits, COLUMN] = index
        # A plain split stays plain if its column is monotone in the source.
        is_plain = (cuts >= 0) & ((steps >= 0).all() or (steps <= 0).all())
        plain, listed = splits[is_plain], splits[~is_plain]
        if (steps >= 0).all():
            nodes[plain, CUT] = along.searchsorted(cuts[is_plain])
        else:
            nodes[plain, CUT] = (-along).searchsorted(-cuts[is_plain], "right")
            nodes[plain, LEFT], nodes[plain, RIGHT] = nodes[plain, RIGHT], nodes[plain, LEFT]
            spare_left[plain] ^= True
        tests, test_index = np.unique(cuts[~is_plain], return_inverse=True)
        if len(tests) * len(along) > MOST_PAIRS // 8:
            return None
        nodes[listed, CUT] = ~(64 * sum(map(len, sides)) + test_index * len(along))
        sides.append(packed(all_go_left(forest, tests[:, None], along).ravel()))

    # The source's new cells go after all the others.
    first_cell, cell_count = forest.first_cell.copy(), forest.cell_count.copy()
    own = context.own.copy()
    first_cell[index] = len(forest.cell_start)
    cell_count[index] = own[index] = len(starts)
    added = cell_arrays([column], [np.append(starts, column.size)])
    grown: dict[str, Any] = {k: np.append(getattr(forest, k), more) for k, more in added.items()}
    linked = forest._replace(
        nodes=nodes,
        sides=np.concatenate(sides),
        first_cell=first_cell,
        cell_count=cell_count,
        **grown,
    )
    return linked, own, spare_left


def _starts(forest: Forest, column: int) -> Ints:
    """Return the first position of each of a column's cells."""
    return forest.cell_start[forest.first_cell[column] :][: forest.cell_count[column]]
