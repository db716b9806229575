"""Look for ever smaller changes that hit, without proof, by swapping columns in and out."""

import random
from collections.abc import Iterator, Sequence

import numpy as np

from ratherthan.arrays import Floats, Ints
from ratherthan.search.trees.greedy import score_moves
from ratherthan.search.trees.structures import (
    COLUMN,
    CUT,
    LEFT,
    RIGHT,
    Forest,
    RowContext,
    replay_hits,
)

# How often a peak that is lower than the last one is moved to all the same.
WANDERING = 0.15


def swaps(forest: Forest, context: RowContext, columns: Sequence[int]) -> Iterator[Ints | None]:
    """Take one step for each item, endlessly. An item is a point of cells if it is a new best.

    Each step makes the best move. At a peak some columns are put back, and others get a turn.
    A rare class may hold only a few pockets, so until the first hit, peaks are left by leaps.
    """
    own, chance = context.own, random.Random(0)
    owners, cells = _moves(forest, columns)
    lines = forest.first_cell[owners] + cells
    # A column's spare cell is moved to by nothing, so its line holds the point's own margins.
    lines = np.append(lines, forest.first_cell[0] + forest.cell_count[0])
    point, allowance, barred = own.copy(), len(columns), list[int]()
    peak, peak_height = point.copy(), -np.inf
    leaps = _leaps(forest, context, columns, chance)
    while allowance and len(cells):
        heights = _heights(
            score_moves(forest, context, point).take(lines, axis=0), context.need_all
        )
        is_changed = point != own
        is_open = is_changed | (np.count_nonzero(is_changed) < allowance)
        is_open[barred] = False
        move = np.where(is_open[owners], heights[:-1], -np.inf).argmax()
        height, best = heights[-1], None
        if is_open[owners[move]] and heights[move] > height:
            point[owners[move]], height, barred = cells[move], heights[move], []
            if height < 0:
                yield None
                continue
        changed = np.flatnonzero(point != own)
        if height >= 0 and replay_hits(forest, context, changed, point[changed]):
            best, allowance, peak_height = point.copy(), max(len(changed) - 1, 0), -np.inf
        elif allowance == len(columns):
            point = next(leaps)
            yield None
            continue
        elif height >= peak_height or chance.random() < WANDERING:
            peak, peak_height = point.copy(), height
        else:
            point, changed = peak.copy(), np.flatnonzero(peak != own)
        count = 1 if best is not None else chance.randint(1, 3)
        barred = chance.sample(changed.tolist(), min(count, len(changed)))
        point[barred] = own[barred]
        yield best


def _leaps(
    forest: Forest, context: RowContext, columns: Sequence[int], chance: random.Random
) -> Iterator[Ints]:
    """Yield the row, moved each time towards one of the leaves that most favour the target."""
    nodes, movable = forest.nodes, set(columns)
    splits, leaves = np.flatnonzero(nodes[:, COLUMN] >= 0), np.flatnonzero(nodes[:, COLUMN] < 0)
    parents = np.full(len(nodes), -1)
    parents[nodes[splits, LEFT]] = parents[nodes[splits, RIGHT]] = splits
    favour = (forest.values @ (context.wanted - context.wanted.mean()))[nodes[leaves, CUT]]
    best = leaves[np.argpartition(-favour, len(forest.roots) - 1)[: len(forest.roots)]].tolist()
    while True:
        point, node = context.own.copy(), chance.choice(best)
        while (parent := parents[node]) >= 0:
            column, cut, left, _ = nodes[parent].tolist()
            if column in movable and cut >= 0 and (point[column] < cut) != (node == left):
                low, high = forest.limits[column]
                cell = cut - (node == left)
                if low <= cell <= min(high, forest.cell_count[column] - 1):
                    point[column] = cell
            node = parent
        yield point


def _moves(forest: Forest, columns: Sequence[int]) -> tuple[Ints, Ints]:
    """List each cell within its column's limits, as the columns and the cells."""
    chosen = np.array(columns, np.int64)
    low, high = forest.limits[chosen].T
    counts = (np.minimum(high, forest.cell_count[chosen] - 1) + 1 - low).clip(min=0)
    firsts = np.cumsum(counts) - counts
    return chosen.repeat(counts), np.arange(counts.sum()) + (low - firsts).repeat(counts)


def _heights(margins: Ints, need_all: bool) -> Floats:
    """Rate lines of margins; 0 or more hits. Where all must be won, every shortfall counts."""
    if margins.shape[1] == 1 or not need_all:
        return np.asarray(margins.max(axis=1), np.float64)
    return np.minimum(margins, 0).astype(np.float64) @ np.ones(margins.shape[1])
