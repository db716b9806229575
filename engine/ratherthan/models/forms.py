"""What a reader makes of a model: trees or linear scores over encoded features."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ratherthan.arrays import Array, Bools, Floats, Ints


class UnreadableError(Exception):
    """The model cannot be compiled. The message is shown as the reason for the opaque search."""


@dataclass(frozen=True, slots=True)
class Decision:
    """How summed scores become a label: add `base`, divide by `divisor`, take the greatest."""

    base: Floats
    divisor: Floats
    ties_to_last: bool
    # The model's method that returns these scores, to check them against.
    method: Literal["predict_proba", "decision_function"]

    def labels(self, scores: Floats) -> Ints:
        """Return the winning class's number for each line of final scores."""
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
    values: Floats  # a line of class scores for each node; only the leaves' are used
    compared_as: type[np.floating]
    category_set: Ints  # a line of `category_sets`, or negative for a threshold split
    category_sets: Bools  # the codes that go left

    def goes_left(self, nodes: Ints, encoded: Array) -> Bools:
        """Apply the splits at `nodes` to encoded values, as the library does. Shapes broadcast."""
        values = encoded.astype(self.compared_as).astype(np.float64)
        empty = np.isnan(values)
        left: Bools = values <= self.threshold[nodes]
        sets = self.category_set[nodes]
        if (sets >= 0).any():
            codes = np.where(empty | (sets < 0), 0, values).astype(np.int64)
            left = np.where(sets >= 0, self.category_sets[sets, codes], left)
        return np.where(empty, self.empty_goes_left[nodes], left)


@dataclass(frozen=True, slots=True)
class LinearScores:
    """A weight for each encoded feature and class."""

    decision: Decision
    coefficients: Floats


def log_odds_decision(
    intercepts: Floats, threshold: float | None, *, zero_is_second: bool = False, scale: float = 1.0
) -> Decision:
    """Decide by the greatest score. A lone score is the second class's log-odds over `scale`."""
    if len(intercepts) > 1:
        return Decision(intercepts, np.ones(len(intercepts)), False, "decision_function")
    cut_off = 0.0 if threshold is None else np.log(threshold / (1 - threshold)) / scale
    ties_to_last = zero_is_second or threshold is not None
    return Decision(
        np.array([cut_off, intercepts[0]]), np.ones(2), ties_to_last, "decision_function"
    )
