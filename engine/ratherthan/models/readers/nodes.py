"""What several readers share: single trees and weights, and how they become a model's form."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ratherthan.arrays import Bools, Floats, Ints
from ratherthan.models.cut_offs import CutOff
from ratherthan.models.forms import (
    AdditiveScores,
    Decision,
    Scorer,
    TreeEnsemble,
    category_table,
    starts,
)

# The most nodes that a reader writes out for a model that holds them in a shorter form.
MOST_NODES = 8_000_000


class Tree(NamedTuple):
    """One tree's nodes, numbered from its root, with the fields of a `TreeEnsemble`."""

    feature: Ints
    threshold: Floats
    empty_goes_left: Bools
    left: Ints
    right: Ints
    values: Floats


def ensemble(
    trees: Sequence[Tree], decision: Decision, compared_as: type[np.floating]
) -> TreeEnsemble:
    """Join trees whose splits are all thresholds."""
    nodes = Tree(*map(np.concatenate, zip(*trees, strict=True)))
    sizes = [len(tree.feature) for tree in trees]
    first_node = np.repeat(starts(sizes), sizes)
    return TreeEnsemble(
        decision=decision,
        roots=starts(sizes),
        feature=nodes.feature,
        threshold=nodes.threshold,
        empty_goes_left=nodes.empty_goes_left,
        left=first_node + nodes.left,
        right=first_node + nodes.right,
        values=nodes.values,
        compared_as=compared_as,
        category_set=np.full(len(first_node), -1),
        category_sets=category_table([]),
    )


def linear_scores(decision: Decision, weights: Floats) -> AdditiveScores:
    """Describe scores that are the features times `weights`, which has a row for each."""
    weights = by_class(weights)
    return AdditiveScores(
        decision,
        lambda encoded, features: encoded @ weights[features],
        matters=np.ptp(weights, axis=1) > 0,
        is_linear=True,
    )


def by_class(scores: Floats) -> Floats:
    """Give a lone column of scores to the second of two classes."""
    return np.column_stack([np.zeros(len(scores)), scores]) if scores.shape[1] == 1 else scores


def probability_decision(
    count: int, divisor: float, cut_off: CutOff | None, probabilities: Scorer
) -> Decision:
    """Decide among `count` classes whose sums, over `divisor`, are their probabilities.

    Under a cut-off the other class is a constant, so its leaves must be 0: see `scored_only`.
    """
    base, divisors = np.zeros(count), np.full(count, divisor)
    if cut_off is None:
        return Decision(base, divisors, False, probabilities, slice(None))
    other, scored = 1 - cut_off.label, slice(cut_off.label, cut_off.label + 1)
    base[other], divisors[other] = cut_off.value, 1.0
    return Decision(base, divisors, other == 0, lambda rows: probabilities(rows)[:, scored], scored)


def scored_only(values: Floats, decision: Decision) -> Floats:
    """Return leaves' values without those of a class that stands for a cut-off."""
    kept = np.zeros_like(values)
    kept[:, decision.scored] = values[:, decision.scored]
    return kept
