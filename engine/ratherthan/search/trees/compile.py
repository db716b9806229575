"""Rewrite a tree model so that every split is on one of the user's own columns.

Problem
    The trees split on features that a pipeline has scaled, encoded or binned. The searches need
    splits on positions in the user's columns.
Method
    Each distinct split is pushed back through the pipeline. For a number, `Probe` finds the
    stretches on which the feature is monotone, and bisection finds where it crosses the threshold.
    Numbers that no split divides merge into one *cell*, and each category is a cell. A split that
    sends the low cells left is *plain*, and becomes one cut. Any other lists each cell's side.
Invariant
    Every position of a cell takes the same path through every tree, and it is the path that the
    model's own pipeline and comparison give.
Cost
    Once for each model: a few calls to the pipeline, and at worst one for each step of bisection.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ratherthan.arrays import Array, Bools, Floats, Ints
from ratherthan.models.features import Feature
from ratherthan.models.forms import Decision, TreeEnsemble, UnreadableError
from ratherthan.search.bits import packed
from ratherthan.search.probe import Encode, Probe
from ratherthan.search.trees.structures import (
    COLUMN,
    CUT,
    LEFT,
    RIGHT,
    UNITS_IN_FLOAT32_SCORE,
    UNITS_IN_SCORE,
    Forest,
)
from ratherthan.tables.columns import Column

# A model is refused if it needs a table of distinct splits by cells that is larger than this.
MOST_PAIRS = 50_000_000
# That table is filled a part at a time, as each pair takes some 50 bytes on the way.
PAIRS_TOGETHER = 100_000


class Tests(NamedTuple):
    """The model's distinct splits, kept to route a row's value that lies in no cell."""

    distinct: TreeEnsemble
    by_node: Array  # each node's index among them; arbitrary at a leaf

    def go_left(self, nodes: Ints, encoded: Floats) -> Bools:
        """Say which way the splits at `nodes` send one encoded row."""
        tests = self.by_node[nodes]
        return self.distinct.goes_left(tests, encoded[self.distinct.feature[tests]])


def compile_trees(
    trees: TreeEnsemble, features: Sequence[Feature], columns: list[Column], encode: Encode
) -> tuple[Forest, Tests]:
    """Rewrite `trees` over cells. `features` are what the trees see, and `encode` gives them."""
    sources = np.array([feature.column for feature in features], np.int64)
    is_leaf = trees.feature < 0
    nodes = np.empty((len(is_leaf), 4), np.int32)
    nodes[:, COLUMN] = np.where(is_leaf, -1, sources[np.maximum(trees.feature, 0)])
    nodes[:, CUT] = np.cumsum(is_leaf) - 1
    nodes[:, LEFT], nodes[:, RIGHT] = trees.left, trees.right

    splits = np.flatnonzero(~is_leaf)
    tests, test_index = _distinct(trees, splits, nodes)
    tested = nodes[tests, COLUMN].astype(np.int64)
    probe = Probe(columns, encode, features)
    on_number = np.array([column.is_numeric for column in columns])[tested]
    cuts = np.full(len(tests), -1)
    starts, cuts[on_number] = _cut_numbers(
        trees, tests[on_number], tested[on_number], columns, probe
    )
    bounds = [
        np.append(starts[index], column.size) if column.is_numeric else np.arange(column.size + 1)
        for index, column in enumerate(columns)
    ]
    listed = cuts < 0
    sides, cuts[listed] = _list_sides(trees, tests[listed], tested[listed], bounds, probe)
    nodes[splits, CUT] = cuts[test_index]

    decision = trees.decision
    values = trees.values[is_leaf]
    by_node = np.zeros(len(nodes), np.min_scalar_type(len(tests)))
    by_node[splits] = test_index
    forest = Forest(
        nodes=nodes,
        roots=trees.roots,
        depth=_depth(trees),
        sides=packed(sides),
        values=values,
        base=decision.base,
        divisor=decision.divisor,
        ties_to_last=decision.ties_to_last,
        sums_in_float32=trees.sums_in_float32,
        scale=scale_of(widest_sum(trees), decision, trees.sums_in_float32),
        cell_count=np.array([len(bound) - 1 for bound in bounds], np.int64),
        first_cell=np.cumsum([0, *map(len, bounds[:-1])], dtype=np.int64),
        limits=np.tile([0, np.iinfo(np.int64).max], (len(columns), 1)),
        **cell_arrays(columns, bounds),
    )
    return forest, Tests(trees.only(tests), by_node)


def widest_sum(trees: TreeEnsemble) -> float:
    """Bound the size of what the leaves add up to."""
    sizes = np.abs(trees.values).max(axis=1) * (trees.feature < 0)
    return float(np.maximum.reduceat(sizes, trees.roots).sum())


def scale_of(widest: float, decision: Decision, sums_in_float32: bool) -> float:
    """Return the units of margin in a score of 1. The greatest possible score sets them."""
    greatest = widest + np.abs(decision.base).max() * decision.divisor.max()
    units = UNITS_IN_FLOAT32_SCORE if sums_in_float32 else UNITS_IN_SCORE
    return float(units / 2.0 ** np.ceil(np.log2(greatest or 1.0)))


def cell_arrays(columns: Sequence[Column], bounds: Sequence[Ints]) -> dict[str, Any]:
    """Return a forest's per-cell arrays, given where each column's cells start and its size."""
    cells = list(zip(columns, bounds, strict=True))
    return {
        "cell_start": np.concatenate(bounds).astype(np.int64),
        "weight_before": np.concatenate([column.weight_below(bound) for column, bound in cells]),
        "rank_low": np.concatenate([column.ranks(bound) for column, bound in cells]),
        "rank_high": np.concatenate(
            [column.ranks(np.append(bound[1:] - 1, 0)) for column, bound in cells]
        ),
    }


def _distinct(trees: TreeEnsemble, splits: Ints, nodes: Array) -> tuple[Ints, Ints]:
    """Return one node for each distinct test, sorted by column, and each split's index in those."""
    fields = (trees.empty_goes_left, trees.category_set, trees.threshold, trees.feature)
    keys = [field[splits] for field in (*fields, nodes[:, COLUMN])]
    if trees.also_empty is not None:
        keys.insert(0, np.nan_to_num(trees.also_empty[splits], nan=np.inf))
    order = np.lexsort(keys)
    is_new = np.arange(len(splits)) == 0
    for key in keys:
        is_new[1:] |= key[order[1:]] != key[order[:-1]]
    test_index = np.empty(len(splits), np.int64)
    test_index[order] = np.cumsum(is_new) - 1
    return splits[order[is_new]], test_index


def _cut_numbers(
    trees: TreeEnsemble, tests: Ints, column: Ints, columns: list[Column], probe: Probe
) -> tuple[list[Ints], Ints]:
    """Return the first position of each column's cells, and each test's CUT if it is plain.

    A test is plain when it sends all the low numbers left and all the others right.
    """
    feature, threshold = trees.feature[tests], trees.threshold[tests]
    blank = np.full(len(tests), np.nan) if trees.also_empty is None else trees.also_empty[tests]
    on_sets = trees.category_set[tests] >= 0
    starts = [np.zeros(1, np.int64) for _ in columns]
    tests_by_column = {
        i: slice(*np.searchsorted(column, [i, i + 1])) for i in np.unique(column).tolist()
    }
    # One entry for each threshold and monotone stretch: column, feature, low, high, threshold.
    parts = [np.zeros((5, 0))]
    for index, its_tests in tests_by_column.items():
        low = starts[index] = probe.stretches(index, np.unique(feature[its_tests]))
        high = np.append(low[1:], columns[index].size) - 1
        # A number that counts as empty gets a cell of its own, from two more thresholds.
        empties = np.column_stack([feature[its_tests], blank[its_tests]])[
            ~np.isnan(blank[its_tests])
        ]
        empty_feature, empty_value = np.unique(empties, axis=0).T
        features = np.concatenate([feature[its_tests], empty_feature, empty_feature])
        thresholds = np.concatenate(
            [threshold[its_tests], empty_value, np.nextafter(empty_value, -np.inf)]
        )
        _check_pairs(len(thresholds) * len(low) * len(parts[0]))
        fields = np.broadcast_arrays(index, features, low[:, None], high[:, None], thresholds)
        parts.append(np.reshape(fields, (5, -1)))
    *integers, thresholds = np.concatenate(parts, axis=1)
    entry_column, entry_feature, low, high = np.array(integers, np.int64)
    crossings, least, greatest = _crossings(
        trees, probe, entry_column, entry_feature, low, high, thresholds
    )
    varies = (least < greatest) | (least > greatest)
    if varies[np.isin(entry_feature, feature[on_sets])].any():
        raise UnreadableError("it takes a transformed number for a category")

    # Every crossing starts a cell. Only a column with one stretch can have plain tests.
    cuts = np.full(len(tests), -1)
    for index, its_tests in tests_by_column.items():
        entries = slice(*np.searchsorted(entry_column, [index, index + 1]))
        is_one_stretch = len(starts[index]) == 1
        starts[index] = np.union1d(
            starts[index], crossings[entries][crossings[entries] <= high[entries]]
        )
        if is_one_stretch:
            first = slice(entries.start, entries.start + its_tests.stop - its_tests.start)
            is_plain = (least[first] <= greatest[first]) & ~on_sets[its_tests]
            is_plain &= ~(
                (least[first] <= blank[its_tests]) & (blank[its_tests] <= greatest[first])
            )
            first_right = np.where(least[first] <= threshold[its_tests], crossings[first], 0)
            cuts[its_tests] = np.where(is_plain, np.searchsorted(starts[index], first_right), -1)
    return starts, cuts


def _crossings(
    trees: TreeEnsemble,
    probe: Probe,
    column: Ints,
    feature: Ints,
    low: Ints,
    high: Ints,
    threshold: Floats,
) -> tuple[Ints, Floats, Floats]:
    """Find where monotone features first cross thresholds after `low`; past `high` if never.

    Also returns each feature's values at `low` and at `high`.
    """
    is_new = np.diff([feature, low], prepend=-1).any(axis=0)
    firsts, same = np.flatnonzero(is_new), np.cumsum(is_new) - 1
    at_low, at_high = (
        trees.compared(probe(column[firsts], end[firsts], feature[firsts]))[same]
        for end in (low, high)
    )
    starts_left = at_low <= threshold
    crosses = starts_left != (at_high <= threshold)
    before, after = np.where(crosses, low, high), np.where(crosses, high, high + 1)

    # Bisect. Scalers are straight lines, so trying the positions around where a straight line
    # would cross nearly always ends the search.
    with np.errstate(all="ignore"):
        guess = probe.interpolate(column, low, high, (threshold - at_low) / (at_high - at_low))
    guesses = [guess, guess + 1, guess - 1, guess + 2, guess - 8, guess + 8]
    while (pending := np.flatnonzero(after - before > 1)).size:
        trial = guesses.pop(0) if guesses else (before + after) // 2
        trial = np.clip(trial[pending], before[pending] + 1, after[pending] - 1)
        left = trees.compared(probe(column[pending], trial, feature[pending])) <= threshold[pending]
        stays = left == starts_left[pending]
        before[pending[stays]], after[pending[~stays]] = trial[stays], trial[~stays]
    return after, at_low, at_high


def _list_sides(
    trees: TreeEnsemble, tests: Ints, column: Ints, bounds: list[Ints], probe: Probe
) -> tuple[Bools, Ints]:
    """Return the side to which each test sends each of its column's cells, and the tests' CUTs."""
    counts = np.array([len(bound) - 1 for bound in bounds], np.int64)[column]
    offsets = np.concatenate([[0], np.cumsum(counts)])
    _check_pairs(offsets[-1])
    sides = np.zeros(offsets[-1], dtype=bool)
    axes = {index: bounds[index][:-1] for index in np.unique(column).tolist()}
    for cells, encoded in probe.side_by_side(axes):
        step = max(PAIRS_TOGETHER // len(cells), 1)
        for first in range(0, len(tests), step):
            some = slice(first, first + step)
            left = trees.goes_left(tests[some, None], encoded[:, trees.feature[tests[some]]].T)
            exists = cells < counts[some, None]
            sides[(offsets[:-1][some, None] + cells)[exists]] = left[exists]
    return sides, ~offsets[:-1]


def _check_pairs(count: int) -> None:
    if count > MOST_PAIRS:
        raise UnreadableError("its splits cut a column into too many pieces to list")


def _depth(trees: TreeEnsemble) -> int:
    depth, level = 0, trees.roots
    while (level := level[trees.feature[level] >= 0]).size:
        depth, level = depth + 1, np.concatenate([trees.left[level], trees.right[level]])
    return depth
