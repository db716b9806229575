"""What a reader makes of a model: trees or additive scores over encoded features."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ratherthan.arrays import Array, Bools, Floats, Ints

# From the final estimator's input to its own scores.
Scorer = Callable[[Any], Any]
# From rows of some features' values, and those features' indices, to what they add to each class.
Added = Callable[[Floats, Ints], Floats]


class UnreadableError(Exception):
    """The model cannot be compiled. The message is shown as the reason for the opaque search."""


@dataclass(frozen=True, slots=True)
class Decision:
    """How summed scores become a label: add `base`, divide by `divisor`, take the greatest."""

    base: Floats
    divisor: Floats
    ties_to_last: bool
    scorer: Scorer  # the estimator's own scores, to check ours against
    scored: slice  # the classes that `scorer` gives; the others hold a constant cut-off

    def labels(self, scores: Floats) -> Ints:
        """Return the winning class's index for each row of final scores."""
        if self.ties_to_last:
            return scores.shape[1] - 1 - scores[:, ::-1].argmax(axis=1)  # type: ignore[no-any-return]
        return scores.argmax(axis=1)  # type: ignore[no-any-return]


@dataclass(frozen=True, slots=True)
class TreeEnsemble:
    """The nodes of all trees in flat arrays, in the order in which the library sums them."""

    decision: Decision
    roots: Ints
    feature: Ints  # negative at a leaf
    threshold: Floats
    empty_goes_left: Bools
    left: Ints
    right: Ints
    values: Floats  # a row of class scores for each node; only the leaves' are used
    compared_as: type[np.floating]
    category_set: Ints  # a row of `category_sets`, or negative for a threshold split
    category_sets: Bools  # the codes that go left; the last stands for all that are not listed
    also_empty: Floats | None = None  # a number that each split takes for a blank, or NaN
    sums_in_float32: bool = False

    def only(self, splits: Ints) -> "TreeEnsemble":
        """Return just these nodes, numbered anew, with what `goes_left` needs of them."""
        none = np.zeros(0, np.int64)
        return replace(
            self,
            roots=none,
            left=none,
            right=none,
            values=np.zeros((0, 0)),
            feature=self.feature[splits],
            threshold=self.threshold[splits],
            empty_goes_left=self.empty_goes_left[splits],
            category_set=self.category_set[splits],
            also_empty=None if self.also_empty is None else self.also_empty[splits],
        )

    def compared(self, encoded: Array) -> Floats:
        """Round encoded values as the library does before it tests them."""
        with np.errstate(over="ignore"):  # a number beyond float32 is infinite to the library too
            return encoded.astype(self.compared_as).astype(np.float64)

    def goes_left(self, nodes: Ints, encoded: Array) -> Bools:
        """Apply the splits at `nodes` to encoded values, as the library does. Shapes broadcast."""
        values = self.compared(encoded)
        empty = np.isnan(values)
        if self.also_empty is not None:
            empty = empty | (values == self.also_empty[nodes])
        left: Bools = values <= self.threshold[nodes]
        sets = self.category_set[nodes]
        if (sets >= 0).any():
            listed = (values >= 0) & (values < self.category_sets.shape[1])
            codes = np.where(listed, values, -1).astype(np.int64)
            left = np.where(sets >= 0, self.category_sets[sets, codes], left)
        return np.where(empty, self.empty_goes_left[nodes], left)


@dataclass(frozen=True, slots=True)
class AdditiveScores:
    """Class scores that are a sum of one function for each encoded feature."""

    decision: Decision
    added: Added
    matters: Bools  # by feature: whether it may weigh differently in some two classes
    is_linear: bool
    is_quadratic: bool = False


def starts(sizes: Sequence[int]) -> Ints:
    """Return where each part begins, when parts of these sizes are joined."""
    return np.cumsum([0, *sizes[:-1]], dtype=np.int64)


def class_values(
    values: Array, sizes: Sequence[int], trees_per_round: int, classes: Sequence[int] = ()
) -> Floats:
    """Give each tree's values to its class: the second of two, else as listed or in turn."""
    by_tree = np.array(classes) if classes else np.arange(len(sizes)) % trees_per_round
    if trees_per_round == 1:
        by_tree = by_tree + 1
    by_class = np.zeros((len(values), max(trees_per_round, 2)))
    by_class[np.arange(len(values)), np.repeat(by_tree, sizes)] = values
    return by_class


def category_table(sets: Sequence[Any]) -> Bools:
    """Turn lists of codes into rows of flags, with a last flag that none of them sets."""
    greatest = max((max(codes, default=0) for codes in sets), default=0)
    table = np.zeros((len(sets), greatest + 2), bool)
    for flags, codes in zip(table, sets, strict=True):
        flags[codes] = True
    return table
