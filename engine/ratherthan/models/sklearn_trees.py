"""Read scikit-learn's trees, forests and boosters."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ratherthan.arrays import Array, Floats
from ratherthan.models.cut_offs import CutOff, log_odds_decision
from ratherthan.models.forms import Decision, TreeEnsemble, UnreadableError, class_values, starts

CATEGORY_CODES = 256


def read_forest(model: Any, cut_off: CutOff | None) -> TreeEnsemble:
    """Read one tree, or a forest that averages its trees' probabilities."""
    trees = [member.tree_ for member in getattr(model, "estimators_", [model])]
    values = np.concatenate([tree.value[:, 0, :] for tree in trees])
    base, divisor = np.zeros(values.shape[1]), np.full(values.shape[1], float(len(trees)))
    ties_to_last, scored = False, slice(None)
    if cut_off is not None:
        # The other class becomes a constant for this one's probability to meet.
        other = 1 - cut_off.label
        values[:, other], base[other], divisor[other] = 0.0, cut_off.value, 1.0
        ties_to_last, scored = other == 0, slice(cut_off.label, cut_off.label + 1)
    decision = Decision(
        base, divisor, ties_to_last, lambda rows: model.predict_proba(rows)[:, scored], scored
    )
    return _join(trees, values, decision)


def read_gradient_boosting(model: Any, cut_off: CutOff | None) -> TreeEnsemble:
    """Read a GradientBoostingClassifier."""
    if model.init not in (None, "zero"):
        raise UnreadableError("its starting score comes from another model")
    start = model._raw_predict_init(np.zeros((1, model.n_features_in_)))[0]
    trees = [member.tree_ for member in model.estimators_.ravel()]
    steps = np.concatenate([model.learning_rate * tree.value[:, 0, 0] for tree in trees])
    values = class_values(steps, [tree.node_count for tree in trees], len(start))
    scale = 2.0 if model.loss == "exponential" else 1.0
    decision = log_odds_decision(
        start, cut_off, model.decision_function, zero_is_second=True, scale=scale
    )
    return _join(trees, values, decision)


def read_histogram_boosting(model: Any, cut_off: CutOff | None) -> TreeEnsemble:
    """Read a HistGradientBoostingClassifier, as it stands after its own preprocessor."""
    start = model._baseline_prediction[0]
    trees = [tree for iteration in model._predictors for tree in iteration]
    nodes = np.concatenate([tree.nodes for tree in trees])
    sizes = [len(tree.nodes) for tree in trees]
    bitsets = [tree.raw_left_cat_bitsets for tree in trees]
    first_node = np.repeat(starts(sizes), sizes)
    first_set = np.repeat(starts([len(sets) for sets in bitsets]), sizes)
    bits = np.concatenate(bitsets).astype("<u4").view(np.uint8)
    return TreeEnsemble(
        decision=log_odds_decision(start, cut_off, model.decision_function),
        roots=starts(sizes),
        feature=np.where(nodes["is_leaf"], -1, nodes["feature_idx"].astype(np.int64)),
        threshold=nodes["num_threshold"].copy(),
        empty_goes_left=nodes["missing_go_to_left"].astype(bool),
        left=first_node + nodes["left"],
        right=first_node + nodes["right"],
        values=class_values(nodes["value"], sizes, len(start)),
        compared_as=np.float64,
        category_set=np.where(nodes["is_categorical"], first_set + nodes["bitset_idx"], -1),
        category_sets=np.unpackbits(bits, bitorder="little").reshape(-1, CATEGORY_CODES) == 1,
    )


def _join(trees: Sequence[Any], values: Floats, decision: Decision) -> TreeEnsemble:
    def joined(attribute: str) -> Array:
        return np.concatenate([getattr(tree, attribute) for tree in trees])

    sizes = [tree.node_count for tree in trees]
    first_node = np.repeat(starts(sizes), sizes)
    return TreeEnsemble(
        decision=decision,
        roots=starts(sizes),
        feature=joined("feature").astype(np.int64),
        threshold=joined("threshold"),
        empty_goes_left=joined("missing_go_to_left").astype(bool),
        left=first_node + joined("children_left"),
        right=first_node + joined("children_right"),
        values=values,
        compared_as=np.float32,
        category_set=np.broadcast_to(np.int64(-1), sum(sizes)),
        category_sets=np.zeros((0, CATEGORY_CODES), dtype=bool),
    )
