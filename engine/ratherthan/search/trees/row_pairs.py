"""The tree search, on a forest that keeps only the splits at which two rows part."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from ratherthan.arrays import Bools, Ints
from ratherthan.models.classifier import Classifier
from ratherthan.search.deadline import Deadline
from ratherthan.search.interface import Target
from ratherthan.search.opaque.row_pairs import MOST_MARGINS, RowPairSearch, decide
from ratherthan.search.row_pair import COPY, RowPair, mixed_points
from ratherthan.search.trees.placement import Placement
from ratherthan.search.trees.reach import whole_box
from ratherthan.search.trees.regions import Region, axes_of, narrow, tabulate_margins
from ratherthan.search.trees.structures import (
    COLUMN,
    CUT,
    DOUBT,
    LEFT,
    RIGHT,
    UNIT,
    Forest,
    all_go_left,
)
from ratherthan.search.trees.walk import restrict
from ratherthan.tables.table import Row

# About this many sets are ruled out by each bound that is worked out.
SETS_A_BOUND = 8


class TreeRowPairSearch(RowPairSearch):
    """Exact for every size of set."""

    def __init__(
        self,
        placement: Placement,
        classifier: Classifier,
        pair: RowPair,
        target: Target,
        deadline: Deadline,
    ) -> None:
        super().__init__(classifier, pair, target, deadline)
        two_cells = _TwoCells(placement, pair)
        self._forest, self.columns = two_cells.forest, two_cells.columns
        self._search = two_cells.start(pair.own, target, deadline)
        self.most_tabulated = MOST_MARGINS // (len(placement.classes) - 1)

    def hits(self, copied: Bools) -> Bools:
        return self._search.hits(mixed_points(copied))

    def proves(self, size: int) -> bool:
        return True

    def cost(self, size: int, count: int) -> int:
        return math.comb(count, size) // SETS_A_BOUND

    def candidates(self, size: int, columns: Sequence[int]) -> Iterator[Ints]:
        return self._search.candidates(size, columns)

    def may_hit(self, columns: Sequence[int]) -> bool:
        return bool(columns) and any(self._search.reach(np.array([columns]), minimise_effort=False))

    def _estimate(self, columns: Sequence[int]) -> tuple[Bools, Bools]:
        context, chosen = self._search.context, np.array(columns, dtype=np.int64)
        box = whole_box(self._forest, chosen)
        region = Region(box, restrict(self._forest, context, chosen, box), context.start)
        region, _, _ = narrow(region, box)
        axes, _ = axes_of(region)
        grid = tabulate_margins(region, axes, 0)
        # As `judge` does: a sum's low bits count the leaves that were rounded up.
        possible, certain = grid >= 0, grid >= DOUBT * (len(self._forest.roots) + 1)
        close = np.nonzero(possible & ~certain)
        certain[close] = grid[close] >= DOUBT * (grid[close] & (UNIT - 1))
        # A column on which no score depends has one segment, for both of its values.
        hits, unsure = (
            np.broadcast_to(flags.reshape(axes.shape[::-1]), (2,) * len(chosen)).flatten()
            for flags in decide(possible, certain, context.rivals)
        )
        return hits, unsure


class _TwoCells(Placement):
    """A compiled model with two cells a column: the row's own value, then the other row's."""

    def __init__(self, placement: Placement, pair: RowPair) -> None:
        vars(self).update(vars(placement))
        rows = [placement.place(row) for row in (pair.own, pair.other)]
        nodes, roots = _parting_splits(placement.forest, rows, pair.copying([pair.copyable]))
        width = len(pair.columns)
        self.forest = placement.forest._replace(
            nodes=nodes.astype(np.int32),
            roots=roots,
            cell_count=np.full(width, 2),
            first_cell=3 * np.arange(width),
            cell_start=np.tile(np.arange(3), width),
            weight_before=np.zeros(3 * width),
            rank_low=np.zeros(3 * width),
            rank_high=np.zeros(3 * width),
        )
        self.columns = [column for column in np.unique(nodes[:, COLUMN]).tolist() if column >= 0]

    def place(self, row: Row) -> tuple[Ints, Bools]:
        return np.zeros(len(row.values), np.int64), self._no_odd_values


def _parting_splits(
    forest: Forest, rows: list[tuple[Ints, Bools]], copyable: Bools
) -> tuple[Ints, Ints]:
    """Return the nodes and roots of trees whose splits send the first row left, the other right."""
    trees = len(forest.roots)
    # Each walker will fill one link: a root, or else a branch of a node that is kept.
    walkers, links = forest.roots, np.arange(trees)
    kept, kept_links, count = [], [], 0
    while len(walkers):
        column = forest.nodes[walkers, COLUMN]
        own, other = (_follow(forest, walkers, *row) for row in rows)
        parts = (column >= 0) & (own != other) & copyable[0, column]
        keep = parts | (column < 0)
        kept.append(walkers[keep])
        kept_links.append(links[keep])
        branches = trees + 2 * (count + np.flatnonzero(parts[keep]))
        count += len(kept[-1])
        walkers = np.concatenate([own[~keep], own[parts], other[parts]])
        links = np.concatenate([links[~keep], branches, branches + 1])
    leads_to = np.zeros(trees + 2 * count, np.int64)
    leads_to[np.concatenate(kept_links)] = np.arange(count)
    nodes = forest.nodes[np.concatenate(kept)].astype(np.int64)
    nodes[nodes[:, COLUMN] >= 0, CUT] = COPY
    nodes[:, [LEFT, RIGHT]] = leads_to[trees:].reshape(-1, 2)
    return nodes, leads_to[:trees]


def _follow(forest: Forest, at: Ints, own: Ints, spare_left: Bools) -> Ints:
    """Return the child to which each split sends a row. Leaves give nothing of use."""
    column, cut, left, right = forest.nodes[at].T
    cell = own[column]
    is_odd = (cell == forest.cell_count[column]) & (column >= 0)
    goes_left = all_go_left(forest, cut, cell)
    goes_left[is_odd] = spare_left[at[is_odd]]
    return np.asarray(np.where(goes_left, left, right))
