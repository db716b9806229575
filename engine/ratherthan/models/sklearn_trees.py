"""Read scikit-learn's trees, forests and boosters."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ratherthan.arrays import Array, Floats
from ratherthan.models.forms import Decision, TreeEnsemble, UnreadableError, log_odds_decision

CATEGORY_CODES = 256


def read_forest(model: Any, threshold: float | None) -> TreeEnsemble:
    """Read one tree, or a forest that averages its trees' probabilities."""
    trees = [member.tree_ for member in getattr(model, "estimators_", [model])]
    values = np.concatenate([tree.value[:, 0, :] for tree in trees])
    base, divisor = np.zeros(values.shape[1]), np.full(values.shape[1], float(len(trees)))
    if threshold is not None:
        # The first class becomes a constant for the second's probability to meet.
        values[:, 0], base[0], divisor[0] = 0.0, threshold, 1.0
    return _join(trees, values, Decision(base, divisor, threshold is not None, "predict_proba"))


def read_gradient_boosting(model: Any, threshold: float | None) -> TreeEnsemble:
    """Read a GradientBoostingClassifier."""
    if model.init not in (None, "zero"):
        raise UnreadableError("its starting score comes from another model")
    start = model._raw_predict_init(np.zeros((1, model.n_features_in_)))[0]
    trees = [member.tree_ for member in model.estimators_.ravel()]
    values = _class_values(
        [model.learning_rate * tree.value[:, 0, 0] for tree in trees], len(start)
    )
    scale = 2.0 if model.loss == "exponential" else 1.0
    return _join(
        trees, values, log_odds_decision(start, threshold, zero_is_second=True, scale=scale)
    )


def read_histogram_boosting(model: Any, threshold: float | None) -> TreeEnsemble:
    """Read a HistGradientBoostingClassifier, as it stands after its own preprocessor."""
    start = model._baseline_prediction[0]
    trees = [tree for iteration in model._predictors for tree in iteration]
    nodes = np.concatenate([tree.nodes for tree in trees])
    sizes = [len(tree.nodes) for tree in trees]
    bitsets = [tree.raw_left_cat_bitsets for tree in trees]
    first_node = np.repeat(_starts(sizes), sizes)
    first_set = np.repeat(_starts([len(sets) for sets in bitsets]), sizes)
    bits = np.concatenate(bitsets).astype("<u4").view(np.uint8)
    return TreeEnsemble(
        decision=log_odds_decision(start, threshold),
        roots=_starts(sizes),
        feature=np.where(nodes["is_leaf"], -1, nodes["feature_idx"].astype(np.int64)),
        threshold=nodes["num_threshold"].copy(),
        empty_goes_left=nodes["missing_go_to_left"].astype(bool),
        left=first_node + nodes["left"],
        right=first_node + nodes["right"],
        values=_class_values([tree.nodes["value"] for tree in trees], len(start)),
        compared_as=np.float64,
        category_set=np.where(nodes["is_categorical"], first_set + nodes["bitset_idx"], -1),
        category_sets=np.unpackbits(bits, bitorder="little").reshape(-1, CATEGORY_CODES) == 1,
    )


def _join(trees: Sequence[Any], values: Floats, decision: Decision) -> TreeEnsemble:
    def joined(attribute: str) -> Array:
        return np.concatenate([getattr(tree, attribute) for tree in trees])

    sizes = [tree.node_count for tree in trees]
    first_node = np.repeat(_starts(sizes), sizes)
    return TreeEnsemble(
        decision=decision,
        roots=_starts(sizes),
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


def _class_values(by_tree: Sequence[Floats], trees_per_round: int) -> Floats:
    """Give each boosted tree's values to its class: the second of two, or each in turn."""
    classes = np.arange(len(by_tree)) % trees_per_round if trees_per_round > 1 else 1
    sizes = [len(values) for values in by_tree]
    node_classes = np.repeat(np.broadcast_to(classes, len(sizes)), sizes)
    values = np.zeros((sum(sizes), max(trees_per_round, 2)))
    values[np.arange(len(values)), node_classes] = np.concatenate(by_tree)
    return values


def _starts(sizes: Sequence[int]) -> Array:
    return np.cumsum([0, *sizes[:-1]], dtype=np.int64)
