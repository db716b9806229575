"""Read scikit-learn's trees, forests and boosters."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ratherthan.arrays import Array, Bools, Floats, Ints
from ratherthan.models.cut_offs import CutOff, log_odds_decision, score_decision, turning_point
from ratherthan.models.forms import Decision, TreeEnsemble, UnreadableError, class_values, starts

CATEGORY_CODES = 256
# A tree's `split_kind`, from scikit-learn 1.10.
LISTED_CATEGORIES, HASHED_CATEGORIES = 1, 2
# The most pairs of a categorical split and a category that are listed.
MOST_CATEGORY_SIDES = 200_000_000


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


def read_regression_forest(model: Any, cut_off: CutOff | None) -> TreeEnsemble:
    """Read one regression tree, or a forest that averages them."""
    trees = [member.tree_ for member in getattr(model, "estimators_", [model])]
    values = np.concatenate([tree.value[:, 0, 0] for tree in trees])
    values = class_values(values, [tree.node_count for tree in trees], 1)
    return _join(trees, values, score_decision(0.0, divisor=len(trees)))


def read_isolation_forest(model: Any, cut_off: CutOff | None) -> TreeEnsemble:
    """Read an IsolationForest. A row is an anomaly if its paths are short enough in sum."""
    from sklearn.ensemble._iforest import _average_path_length

    usual = len(model.estimators_) * _average_path_length([model._max_samples])[0]
    if cut_off is not None or not usual:
        raise UnreadableError("its label does not follow from the length of its paths")
    trees = [member.tree_ for member in model.estimators_]
    lengths = np.concatenate(model._decision_path_lengths)
    lengths = lengths + np.concatenate(model._average_path_length_per_tree) - 1.0
    _, shortest = turning_point(lambda total: -(2 ** -(total / usual)) >= model.offset_, np.float64)
    decision = Decision(
        np.array([shortest, 0.0]),
        np.ones(2),
        True,
        lambda rows: -np.log2(-model.score_samples(rows)) * usual,
        slice(1, 2),
    )
    forest = _join(trees, np.column_stack([np.zeros(len(lengths)), lengths]), decision)
    if model._max_features == model.n_features_in_:
        return forest
    # Each tree numbers only the features that were drawn for it.
    drawn = zip(trees, model.estimators_features_, strict=True)
    feature = np.concatenate([features[tree.feature.clip(0)] for tree, features in drawn])
    return replace(forest, feature=np.where(forest.feature < 0, -1, feature))


def read_gradient_boosting(model: Any, cut_off: CutOff | None) -> TreeEnsemble:
    """Read a GradientBoostingClassifier or its regressor."""
    if model.init not in (None, "zero"):
        raise UnreadableError("its starting score comes from another model")
    start = model._raw_predict_init(np.zeros((1, model.n_features_in_)))[0]
    trees = [member.tree_ for member in model.estimators_.ravel()]
    steps = np.concatenate([model.learning_rate * tree.value[:, 0, 0] for tree in trees])
    values = class_values(steps, [tree.node_count for tree in trees], len(start))
    if not hasattr(model, "classes_"):
        return _join(trees, values, score_decision(start[0]))
    scale = 2.0 if model.loss == "exponential" else 1.0
    decision = log_odds_decision(
        start, cut_off, model.decision_function, zero_is_second=True, scale=scale
    )
    return _join(trees, values, decision)


def read_histogram_boosting(model: Any, cut_off: CutOff | None) -> TreeEnsemble:
    """Read a HistGradientBoostingClassifier or its regressor, after its own preprocessor."""
    start = model._baseline_prediction[0]
    trees = [tree for iteration in model._predictors for tree in iteration]
    nodes = np.concatenate([tree.nodes for tree in trees])
    sizes = [len(tree.nodes) for tree in trees]
    bitsets = [tree.raw_left_cat_bitsets for tree in trees]
    first_node = np.repeat(starts(sizes), sizes)
    first_set = np.repeat(starts([len(sets) for sets in bitsets]), sizes)
    bits = np.concatenate(bitsets).astype("<u4").view(np.uint8)
    if hasattr(model, "classes_"):
        decision = log_odds_decision(start, cut_off, model.decision_function)
    else:
        decision = score_decision(start[0], model._loss.link.inverse)
    return TreeEnsemble(
        decision=decision,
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
    """Put scikit-learn's trees into one set of flat arrays."""

    def joined(attribute: str) -> Array:
        return np.concatenate([getattr(tree, attribute) for tree in trees])

    sizes = [tree.node_count for tree in trees]
    first_node = np.repeat(starts(sizes), sizes)
    category_set, category_sets = _category_splits(trees)
    return TreeEnsemble(
        decision=decision,
        roots=starts(sizes),
        feature=joined("feature").astype(np.int64),
        threshold=np.where(category_set < 0, joined("threshold"), 0.0),
        empty_goes_left=joined("missing_go_to_left").astype(bool),
        left=first_node + joined("children_left"),
        right=first_node + joined("children_right"),
        values=values,
        compared_as=np.float32,
        category_set=category_set,
        category_sets=category_sets,
    )


def _category_splits(trees: Sequence[Any]) -> tuple[Ints, Bools]:
    """Return each node's row of category flags, or -1, and the rows: which codes go left."""
    count = int(getattr(trees[0], "_n_categories", np.zeros(1)).max())
    if count <= 0:
        nodes = sum(tree.node_count for tree in trees)
        return np.broadcast_to(np.int64(-1), nodes), np.zeros((0, CATEGORY_CODES), dtype=bool)
    kinds = np.concatenate([tree.split_kind for tree in trees])
    splits = np.isin(kinds, (LISTED_CATEGORIES, HASHED_CATEGORIES))
    if splits.sum() * count > MOST_CATEGORY_SIDES:
        raise UnreadableError("it has too many splits on too many categories to list")
    words = np.concatenate([tree._left_cat_bitset for tree in trees])[splits]
    is_hashed = kinds[splits] == HASHED_CATEGORIES
    goes_left = np.zeros((len(words), count + 1), dtype=bool)
    for code in range(count):
        listed = words[:, code % CATEGORY_CODES // 32] >> np.uint32(code % 32)
        goes_left[:, code] = np.where(is_hashed, _hash(words[:, 0] ^ np.uint32(code)), listed) & 1
    sets, set_of_split = np.unique(goes_left, axis=0, return_inverse=True)
    category_set = np.full(len(kinds), -1)
    category_set[splits] = set_of_split.ravel()
    return category_set, sets


def _hash(words: Array) -> Array:
    """Hash as a random split does, with Chris Wellons's lowbias32."""
    for shift, factor in ((16, 0x7FEB352D), (15, 0x846CA68B), (16, 1)):
        words = (words ^ (words >> np.uint32(shift))) * np.uint32(factor)
    return words


READERS = {
    "sklearn.DecisionTreeClassifier": read_forest,
    "sklearn.ExtraTreeClassifier": read_forest,
    "sklearn.RandomForestClassifier": read_forest,
    "sklearn.ExtraTreesClassifier": read_forest,
    "sklearn.GradientBoostingClassifier": read_gradient_boosting,
    "sklearn.HistGradientBoostingClassifier": read_histogram_boosting,
    "sklearn.DecisionTreeRegressor": read_regression_forest,
    "sklearn.ExtraTreeRegressor": read_regression_forest,
    "sklearn.RandomForestRegressor": read_regression_forest,
    "sklearn.ExtraTreesRegressor": read_regression_forest,
    "sklearn.GradientBoostingRegressor": read_gradient_boosting,
    "sklearn.HistGradientBoostingRegressor": read_histogram_boosting,
    "sklearn.IsolationForest": read_isolation_forest,
}
