"""Look for ever smaller changes that hit, by local search and without proof.

Problem
    Find a small change quickly, when proving the smallest may take longer than the budget.
Method
    Hill climbing on the margins, one column a step. After a hit, one change fewer is allowed. At a
    local optimum, a few random columns are reset, and barred from the next move. A rare class may
    hold only a few small regions, so until the first hit a local optimum leads to a restart, near
    one of the leaves that most favour the target.
Invariant
    Every point yielded is a certain hit, and changes fewer columns than the one before. Random
    numbers are seeded, so answers repeat.
Cost
    One call of `greedy.score_moves` a step.
"""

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

# The chance of accepting a local optimum that is worse than the last one.
ACCEPT_WORSE = 0.15


def swaps(forest: Forest, context: RowContext, columns: Sequence[int]) -> Iterator[Ints | None]:
    """Take one step for each item yielded: a point of cells if it is a new best, or else None."""
    own, rng = context.own, random.Random(0)
    move_columns, cells = _moves(forest, columns)
    rows = forest.first_cell[move_columns] + cells
    # No move leads to a spare cell, so `score_moves` puts the point's own margins there.
    rows = np.append(rows, forest.first_cell[0] + forest.cell_count[0])
    point, allowance, barred = own.copy(), len(columns), list[int]()
    optimum, optimum_score = point.copy(), -np.inf
    restarts = _restarts(forest, context, columns, rng)
    while allowance and len(cells):
        scores = _objective(score_moves(forest, context, point).take(rows, axis=0), context.rivals)
        is_changed = point != own
        is_open = is_changed | (np.count_nonzero(is_changed) < allowance)
        is_open[barred] = False
        move = np.where(is_open[move_columns], scores[:-1], -np.inf).argmax()
        score, best = scores[-1], None
        if is_open[move_columns[move]] and scores[move] > score:
            point[move_columns[move]], score, barred = cells[move], scores[move], []
            if score < 0:
                yield None
                continue
        changed = np.flatnonzero(point != own)
        if score >= 0 and replay_hits(forest, context, changed, point[changed]):
            best, allowance, optimum_score = point.copy(), max(len(changed) - 1, 0), -np.inf
        elif allowance == len(columns):
            point = next(restarts)
            yield None
            continue
        elif score >= optimum_score or rng.random() < ACCEPT_WORSE:
            optimum, optimum_score = point.copy(), score
        else:
            point, changed = optimum.copy(), np.flatnonzero(optimum != own)
        count = 1 if best is not None else rng.randint(1, 3)
        barred = rng.sample(changed.tolist(), min(count, len(changed)))
        point[barred] = own[barred]
        yield best


def _restarts(
    forest: Forest, context: RowContext, columns: Sequence[int], rng: random.Random
) -> Iterator[Ints]:
    """Yield starting points: the row, moved towards a leaf that strongly favours the target."""
    nodes, movable = forest.nodes, set(columns)
    splits, leaves = np.flatnonzero(nodes[:, COLUMN] >= 0), np.flatnonzero(nodes[:, COLUMN] < 0)
    parents = np.full(len(nodes), -1)
    parents[nodes[splits, LEFT]] = parents[nodes[splits, RIGHT]] = splits
    favour = (forest.values @ (context.wanted - context.wanted.mean()))[nodes[leaves, CUT]]
    best = leaves[np.argpartition(-favour, len(forest.roots) - 1)[: len(forest.roots)]].tolist()
    while True:
        point, node = context.own.copy(), rng.choice(best)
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


def _objective(margins: Ints, rivals: int) -> Floats:
    """Score rows of margins; 0 or more hits. Within a group, every shortfall counts."""
    if rivals == 1:
        return np.asarray(margins.max(axis=1), np.float64)
    shortfalls = np.minimum(margins, 0).astype(np.float64).reshape(-1, rivals) @ np.ones(rivals)
    return np.asarray(shortfalls.reshape(-1, margins.shape[1] // rivals).max(axis=1))
