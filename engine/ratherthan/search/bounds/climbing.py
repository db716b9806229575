"""Find changes that hit without proof, from the values that do best for each column."""

from collections.abc import Sequence
from itertools import islice, product

import numpy as np

from ratherthan.arrays import Ints
from ratherthan.search.bounds.runner import Runner
from ratherthan.search.bounds.structures import HIT
from ratherthan.search.graph.structures import Graph
from ratherthan.search.interface import Change

# The changes that are kept at each size, and the values that are tried in each column.
KEPT, NUMBERS_TRIED, CATEGORIES_TRIED = 6, 7, 50
MOST_CHOICES = 27


def climb(runner: Runner, graph: Graph, columns: Sequence[int], limits: Ints) -> list[Change]:
    """Grow the few changes that lead most by a column at a time, until some hit."""
    moves = [(c, at) for c in columns for at in _tried(runner, c, *limits[c].tolist())]
    steps, kept = np.array(moves, np.int64).reshape(-1, 1, 2), np.zeros((1, 0, 2), np.int64)
    for _ in columns:
        old, new = np.nonzero((kept[:, None, :, 0] != steps[None, :, :, 0]).all(axis=2))
        if not len(old):
            break
        grown = np.concatenate([kept[old], steps[new]], axis=1)
        grown = np.take_along_axis(grown, grown[:, :, :1].argsort(axis=1), axis=1)
        sets, positions = grown[:, :, 0].copy(), grown[:, :, 1]
        verdicts, leads = runner.judge(graph, sets, np.repeat(positions, 2, axis=1).copy())
        # The best change of each set, hits first.
        order = np.lexsort((-leads[:, 1], verdicts != HIT))
        best = order[np.sort(np.unique(sets[order], axis=0, return_index=True)[1])[:KEPT]]
        if len(hits := best[verdicts[best] == HIT]):
            return [Change(tuple(sets[i].tolist()), tuple(positions[i].tolist())) for i in hits]
        kept = grown[best]
    return []


def combine_best(runner: Runner, graph: Graph, sets: Ints, limits: Ints) -> list[Change]:
    """Try each set with three values a column: those that lead most alone, or a low and a high."""
    best = np.zeros((len(limits), 3), np.int64)
    for column in np.unique(sets).tolist():
        if tried := _tried(runner, column, *limits[column].tolist()):
            boxes = np.repeat(np.array(tried, np.int64)[:, None], 2, axis=1)
            leads = runner.judge(graph, np.full((len(tried), 1), column, np.int64), boxes)[1]
            best[column] = np.resize(boxes[np.argsort(-leads[:, 1], kind="stable"), 0], 3)
            if runner.table.columns[column].is_numeric:
                usual = np.percentile(runner.table.filled_sample[:, column], [2, 98])
                ends = np.clip(usual.astype(np.int64), *limits[column])
                best[column, 1:] = np.where(ends == runner.row.positions[column], tried[0], ends)
        else:
            sets = sets[(sets != column).all(axis=1)]
    found: list[Change] = []
    for choice in islice(product(range(3), repeat=sets.shape[1]), MOST_CHOICES):
        sets, positions = np.array(sets, np.int64, order="C"), best[sets, choice]
        hits = runner.judge(graph, sets, np.repeat(positions, 2, axis=1).copy())[0] == HIT
        pairs = zip(sets[hits].tolist(), positions[hits].tolist(), strict=True)
        found, sets = found + [Change(*map(tuple, pair)) for pair in pairs], sets[~hits]
    return found


def _tried(runner: Runner, index: int, low: int, high: int) -> list[int]:
    """Spread positions over a column's rows, and add the ends of its limits."""
    column = runner.table.columns[index]
    seen = column.seen[(low <= column.seen) & (column.seen <= high)]
    count = min(NUMBERS_TRIED if column.is_numeric else CATEGORIES_TRIED, len(seen))
    spread = seen[np.linspace(0, len(seen) - 1, count).astype(np.int64)].tolist()
    return sorted({*spread, low, high} - {int(runner.row.positions[index])}) if low <= high else []
