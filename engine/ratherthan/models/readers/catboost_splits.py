"""Rewrite CatBoost's splits on categories as splits on one feature each.

Problem
    A split may test a target statistic of several features' joint value. The search needs each
    split to be on one column.
Method
    Each split is tabulated over its features' values, and the table written as a *diagram*: tests
    of one feature each, which end in yes or no. The diagrams replace the splits in every tree. A
    path carries the values that are still possible, as bits, and skips the tests that they settle.
Invariant
    A row reaches a copy of the leaf that it reaches in CatBoost's own tree.
Cost
    Linear in the nodes that result. Those multiply with each combination in a tree.
"""

from typing import Any, NamedTuple

import numpy as np

from ratherthan.arrays import Array, Bools, Floats, Ints
from ratherthan.models.forms import UnreadableError, category_table
from ratherthan.models.insides.catboost_codes import (
    TOO_COMBINED,
    CatBoostCodes,
    Statistics,
    is_category,
    joint_keys,
)
from ratherthan.models.readers.nodes import MOST_NODES

# Where a diagram ends, and what stands for the diagram of a tree's leaf.
NO, YES, LEAF = -1, -2, -3
MOST_TESTS = 200_000
TREES_A_BATCH = 20


class Axis(NamedTuple):
    """A feature's values in a split's table: for each, the codes, or the side of a `border`."""

    feature: int
    values: list[list[int]]
    border: float = 0.0
    first_bit: int = 0  # of its values in a path's bits; 0 if paths do not follow it
    is_category: bool = True


class Expanded(NamedTuple):
    """Trees whose nodes each have a test of the diagrams, or copy one of the model's leaves."""

    roots: Ints
    test: Ints  # negative at a leaf
    copied: Ints
    left: Ints
    right: Ints


class Diagrams:
    """The diagrams of a model's splits, whose tests are numbered together."""

    def __init__(self, codes: CatBoostCodes) -> None:
        self._codes, info = codes, codes.saved["features_info"]
        self._numbers, self._categories = (
            info.get("float_features", []),
            info["categorical_features"],
        )
        # Bit 0 is always set. A feature's last code stands for all values that are not known.
        self._first_bits = np.cumsum([1, *(len(each) + 1 for each in codes.hashes)]).tolist()
        combined = dict.fromkeys(
            (element["float_feature_index"], np.float32(element["border"]))
            for table in codes.statistics.values()
            for element in table.elements
            if "float_feature_index" in element
        )
        self._bit_of = {test: self._first_bits[-1] + 2 * at for at, test in enumerate(combined)}
        self._words = (self._first_bits[-1] + 2 * len(combined) + 63) // 64
        self._tests: list[tuple[int, float, int, int, int]] = []
        self._sides: list[tuple[int, int]] = []
        self._sets: dict[tuple[int, ...], int] = {}
        self._known: dict[Any, int] = {}
        self.of_split = np.array([*self._all_splits(info), LEAF])

    def tests(self) -> tuple[Ints, Floats, Ints, Bools]:
        """Return each test's feature, border and row of category flags, and those rows."""
        feature, border, category_set, _, _ = map(np.array, zip(*self._tests, strict=True))
        return feature, border, category_set, ~category_table([*map(list, self._sets)])

    def expand(self, roots: Ints, split: Ints, left: Ints, right: Ints) -> Expanded:
        """Put the diagrams in the place of the splits of some trees. A leaf's split is -1."""
        onward = np.array([test[3:] for test in self._tests], np.int64).reshape(-1, 2)
        raw = b"".join(side.to_bytes(8 * self._words) for pair in self._sides for side in pair)
        sides = np.frombuffer(raw, np.uint64).reshape(-1, 2, self._words)
        model = self.of_split[split], np.column_stack([left, right])
        parts, count = [], 0
        for first in range(0, len(roots), TREES_A_BATCH):
            batch = roots[first : first + TREES_A_BATCH]
            # Later trees are seldom smaller, so twice a batch's share of the limit is too much.
            allowed = min(2 * MOST_NODES * (first + len(batch)) // len(roots), MOST_NODES)
            part = _expanded(batch, *model, onward, sides, allowed - count)
            parts.append(
                part._replace(
                    roots=part.roots + count, left=part.left + count, right=part.right + count
                )
            )
            count += len(part.test)
        return Expanded(*map(np.concatenate, zip(*parts, strict=True)))

    def _all_splits(self, info: dict[str, Any]) -> list[int]:
        """Draw every split, in the order in which the model numbers them."""
        no_or_yes = np.array([False, True])
        axes = [
            self._above(index, border)
            for index, feature in enumerate(self._numbers)
            for border in feature["borders"] or ()
        ] + [
            self._equal(index, value)
            for index, feature in enumerate(self._categories)
            for value in feature.get("values", ())
        ]
        drawn = [self._draw([axis], no_or_yes, key) for key, axis in enumerate(axes)]
        for statistic in info.get("ctrs", ()):
            table = self._codes.statistics[statistic["identifier"]]
            values = _tabulated(statistic, table, self._codes.hashes)
            # Short axes go first: they are the likeliest to be settled already.
            order = np.argsort(values.shape, kind="stable")
            axes = [self._axis(table.elements[place]) for place in order]
            drawn += [
                self._draw(
                    axes, values.transpose(order) > np.float32(border), statistic["identifier"]
                )
                for border in statistic["borders"]
            ]
        return drawn

    def _axis(self, element: dict[str, Any]) -> Axis:
        if "float_feature_index" in element:
            return self._above(element["float_feature_index"], element["border"])
        index = element["cat_feature_index"]
        if not is_category(element):
            return self._equal(index, element["value"])
        codes = range(len(self._codes.hashes[index]) + 1)
        return self._category_axis(index, [[code] for code in codes])

    def _above(self, index: int, border: float) -> Axis:
        feature, exact = self._numbers[index]["flat_feature_index"], np.float32(border)
        return Axis(feature, [[0], [1]], float(exact), self._bit_of.get((index, exact), 0), False)

    def _equal(self, index: int, value: int) -> Axis:
        is_it = np.append(self._codes.hashes[index] == value, False)
        return self._category_axis(
            index, [np.flatnonzero(side).tolist() for side in (~is_it, is_it)]
        )

    def _category_axis(self, index: int, values: list[list[int]]) -> Axis:
        feature = self._categories[index]["flat_feature_index"]
        return Axis(feature, values, first_bit=self._first_bits[index])

    def _draw(self, axes: list[Axis], table: Bools, key: Any) -> int:
        """Return the first test of a table's diagram. Equal tables with one `key` share theirs."""
        cells = table.tobytes()
        if 0 not in cells or 1 not in cells:
            return YES if cells[0] else NO
        if (key, cells) not in self._known:
            alike: dict[bytes, tuple[Bools, list[int]]] = {}
            for part, codes in zip(table, axes[0].values, strict=True):
                alike.setdefault(part.tobytes(), (part, []))[1].extend(codes)
            branches = [(self._draw(axes[1:], part, key), codes) for part, codes in alike.values()]
            self._known[key, cells] = self._choose(axes[0], branches)
        return self._known[key, cells]

    def _choose(self, axis: Axis, branches: list[tuple[int, list[int]]]) -> int:
        """Return the first of the tests that lead each group of an axis's codes to its diagram."""
        if len(branches) == 1:
            return branches[0][0]
        if len(self._tests) > MOST_TESTS:
            raise UnreadableError(TOO_COMBINED)
        halves = branches[: len(branches) // 2], branches[len(branches) // 2 :]
        codes = [[code for _, group in half for code in group] for half in halves]
        category_set = -1
        if axis.is_category:
            # The codes that go right are listed, so the last, which stands for others, goes left.
            if sum(map(len, axis.values)) - 1 in codes[1]:
                halves, codes = halves[::-1], codes[::-1]
            category_set = self._sets.setdefault(tuple(sorted(codes[1])), len(self._sets))
        left, right = (self._choose(axis, half) for half in halves)
        self._tests.append((axis.feature, axis.border, category_set, left, right))
        bits = [sum(1 << axis.first_bit + code for code in side) for side in codes]
        self._sides.append((bits[0], bits[1]) if axis.first_bit else (1, 1))
        return len(self._tests) - 1


def _tabulated(statistic: dict[str, Any], table: Statistics, hashes: list[Ints]) -> Array:
    """Return a statistic at every joint value. A feature's last place is for unknown values."""
    counts = np.vstack([table.counts, np.zeros(table.counts.shape[1])])
    kind, target = statistic["ctr_type"], statistic["target_border_idx"]
    if kind in ("Counter", "FeatureFreq"):
        share, total = counts[:, 0], np.full(len(counts), table.denominator)
    elif kind in ("BinarizedTargetMeanValue", "FloatTargetMeanValue"):
        share, total = counts.T
    else:
        share = counts[:, target] if kind == "Buckets" else counts[:, target + 1 :].sum(axis=1)
        total = counts.sum(axis=1)
    names = "prior_numerator", "prior_denomerator", "shift", "scale"
    above, below, shift, scale = (np.float32(statistic[name]) for name in names)
    values = (
        (share.astype(np.float32) + above) / (total.astype(np.float32) + below) + shift
    ) * scale
    keys = joint_keys(table.elements, hashes)
    rows = np.where(np.isin(keys, table.keys), table.keys.searchsorted(keys), -1)
    padding = [(0, int(is_category(element))) for element in table.elements]
    return np.asarray(values[np.pad(rows, padding, constant_values=-1)])


def _expanded(
    roots: Ints, diagram: Ints, children: Ints, onward: Ints, sides: Array, most: int
) -> Expanded:
    """Follow all paths of some trees at once. A path fills a *slot*: a root, or a node's side."""
    node, test, tree = roots, diagram[roots], np.arange(len(roots))
    slot, possible = tree, np.full((len(roots), sides.shape[2]), ~np.uint64(0))
    always = np.frombuffer((1).to_bytes(8 * sides.shape[2]), np.uint64)
    made, count = [], 0
    while len(node):
        while len(ended := np.flatnonzero((test == NO) | (test == YES))):
            node = node.copy()
            node[ended] = children[node[ended], (test[ended] == YES).astype(np.int64)]
            test[ended] = diagram[node[ended]]
        is_leaf = test == LEAF
        can_go = np.zeros((len(node), 2), bool)
        can_go[~is_leaf] = (possible[~is_leaf, None] & sides[test[~is_leaf]]).any(axis=2)
        is_made = is_leaf | can_go.all(axis=1)
        number = count + np.cumsum(is_made) - 1
        made.append([each[is_made] for each in (tree, slot, test, node)])
        if (count := count + int(is_made.sum())) > most:
            raise UnreadableError(TOO_COMBINED)
        path, side = np.nonzero(can_go)
        slot = np.where(is_made[path], len(roots) + 2 * number[path] + side, slot[path])
        possible = possible[path] & ~sides[test[path], 1 - side] | always
        node, tree, test = node[path], tree[path], onward[test[path], side]
    tree, slot, test, node = map(np.concatenate, zip(*made, strict=True))
    order = np.argsort(tree, kind="stable")
    filling = np.zeros(len(roots) + 2 * count, np.int64)
    filling[slot[order]] = np.arange(count)
    left, right = filling[len(roots) :].reshape(-1, 2)[order].T
    return Expanded(filling[: len(roots)], test[order], node[order], left, right)
