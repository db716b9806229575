"""Check the indices and shapes in a loaded model, which compiled code follows unchecked."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse

from ratherthan.arrays import Bools
from ratherthan.files.models import catboost_files, lightgbm_files, xgboost_files
from ratherthan.files.models.checks import check_tree, require, within
from ratherthan.files.models.limits import check_tree_count
from ratherthan.models.wrappers import all_parts, class_name

BITSET_WORDS = 8
# The kinds of split in a decision tree, from scikit-learn 1.10.
BY_THRESHOLD, BY_BITSET, BY_HASH = range(3)


def check(model: Any) -> None:
    """Refuse a model if any part of it is unsound, or if all together hold too many trees."""
    trees = 0
    # Inner parts come first, since checking an ensemble may call them.
    for part in reversed(list(all_parts(model))):
        name = class_name(part)
        if sparse.issparse(part) and hasattr(part, "check_format"):
            part.check_format(full_check=True)
        elif name in BOOSTERS:
            trees += BOOSTERS[name](part)
        elif name in ("scipy.BSpline", "scipy._BSpline"):
            _check_spline(part)
        elif name in ("sklearn.Tree", "sklearn.TreePredictor"):
            trees += 1
        elif name in _FITTED:
            fitted_attribute, check_part = _FITTED[name]
            if fitted_attribute in vars(part):
                check_part(part)
    check_tree_count(trees)


def _check_decision_tree(model: Any) -> None:
    tree = model.tree_
    require(class_name(tree) == "sklearn.Tree", "a decision tree holds no tree")
    require(0 < tree.node_count <= tree.capacity, "a tree miscounts its nodes")
    left = tree.children_left
    check_tree(left, tree.children_right, left != -1, tree.feature, model.n_features_in_)
    classes = np.max(getattr(model, "n_classes_", 1))
    require(
        tree.value.shape[1:] == (model.n_outputs_, classes), "a tree's leaves have the wrong shape"
    )
    nodes = tree.__getstate__()["nodes"]
    if "split_kind" in nodes.dtype.names:
        _check_categorical_splits(model, nodes[left != -1])


def _check_categorical_splits(model: Any, splits: Any) -> None:
    flags = _categorical_flags(model)
    counts = np.asarray(model.tree_._n_categories)
    kinds, features = splits["split_kind"], splits["feature"]
    require(counts.shape == flags.shape, "a tree and its model disagree on the features")
    require(
        np.array_equal(counts >= 0, flags)
        and np.isin(kinds, (BY_THRESHOLD, BY_BITSET, BY_HASH)).all()
        and np.array_equal(kinds != BY_THRESHOLD, flags[features]),
        "a tree's splits and its categorical features disagree",
    )
    listed = splits[kinds == BY_BITSET]
    sizes = counts[listed["feature"]]
    words = np.ascontiguousarray(listed["left_cat_bitset"], dtype="<u4")
    members = np.unpackbits(words.view(np.uint8), axis=1, bitorder="little")
    rows, categories = np.nonzero(members)
    require(
        within(sizes, members.shape[1] + 1) and (categories < sizes[rows]).all(),
        "a tree's bitset lists a category that does not exist",
    )


def _categorical_flags(model: Any) -> Bools:
    # The flags decide how wide a row is once its categories are coded.
    flags = getattr(model, "is_categorical_", None)
    flags = np.zeros(model.n_features_in_, dtype=bool) if flags is None else np.asarray(flags)
    require(
        flags.dtype == bool and flags.shape == (model.n_features_in_,), "it miscounts its features"
    )
    return flags


def _check_members(model: Any) -> None:
    _categorical_flags(model)
    # The ensemble checks a row's width once, and its trees then skip that.
    for member in np.array(model.estimators_, dtype=object).flat:
        require(
            _FITTED.get(class_name(member)) == _TREE
            and "tree_" in vars(member)
            and member.n_features_in_ == model.n_features_in_,
            "an ensemble and its trees disagree on the features",
        )


def _check_gradient_boosting(model: Any) -> None:
    _check_members(model)
    outputs = model.estimators_.shape[1]
    classes = len(getattr(model, "classes_", ()))
    require(
        outputs == model.n_trees_per_iteration_ == (classes if classes > 2 else 1),
        "its trees and its classes differ in number",
    )
    start = model._raw_predict_init(np.zeros((1, model.n_features_in_), dtype=np.float32))
    require(start.shape == (1, outputs), "its initial scores have the wrong shape")


def _check_histogram_boosting(model: Any) -> None:
    width = model.n_features_in_
    flags = np.asarray(model._bin_mapper.is_categorical_, dtype=bool)
    require(flags.shape == (width,), "it miscounts its features")
    for feature in np.flatnonzero(flags):
        known = model._bin_mapper.bin_thresholds_[feature]
        require(within(known, 32 * BITSET_WORDS), "a category does not fit its bitset")
    if (coder := model._preprocessor) is not None:
        coded = [len(indices) for indices in coder._transformer_to_input_indices.values()]
        require(sum(coded) == width, "it miscounts its features")
    for stage in model._predictors:
        require(len(stage) == model.n_trees_per_iteration_, "a round lacks some of its trees")
        for tree in stage:
            require(class_name(tree) == "sklearn.TreePredictor", "a round holds no tree")
            nodes, bitsets = tree.nodes, tree.raw_left_cat_bitsets
            splits = nodes["is_leaf"] == 0
            check_tree(nodes["left"], nodes["right"], splits, nodes["feature_idx"], width)
            listed = nodes[splits & (nodes["is_categorical"] != 0)]
            require(
                bitsets.shape[1:] == (BITSET_WORDS,)
                and within(listed["bitset_idx"], len(bitsets))
                and flags[listed["feature_idx"]].all(),
                "a tree points to a category bitset that does not exist",
            )


def _check_support_vectors(model: Any) -> None:
    count, classes = len(model.support_), len(model._n_support)
    pairs = classes * (classes - 1) // 2
    if model._impl in ("c_svc", "nu_svc"):
        are_counted = (
            classes == len(model.classes_) > 1
            and within(model._n_support, count + 1)
            and model._n_support.sum() == count
        )
    else:
        # libsvm stores a regressor or a detector as two classes, and never reads their counts.
        are_counted = classes == 2
    require(
        model.kernel != "precomputed"
        and model._impl == type(model)._impl
        and are_counted
        and model.support_vectors_.shape == (count, model.n_features_in_)
        and model._dual_coef_.shape == (classes - 1, count)
        and model._intercept_.shape == (pairs,)
        and {model._probA.shape, model._probB.shape} in ({(0,)}, {(pairs,)})
        and (not model._sparse or model._dual_coef_.data.size == (classes - 1) * count),
        "its support vectors do not match its columns, classes or coefficients",
    )


def _check_neighbours(model: Any) -> None:
    count, width = model._fit_X.shape
    settings = model.effective_metric_params_.values()
    require(
        width == model.n_features_in_
        and count == model.n_samples_fit_
        and all(set(np.shape(setting)) <= {width} for setting in settings),
        "its stored neighbours do not match its columns",
    )


def _check_labelled_neighbours(model: Any) -> None:
    _check_neighbours(model)
    require(
        len(model._y) == model.n_samples_fit_
        and (model.outputs_2d_ or within(model._y, len(model.classes_))),
        "its stored neighbours do not match its classes",
    )


def _check_envelope(model: Any) -> None:
    width = model.n_features_in_
    require(
        model.location_.shape == (width,) and model.get_precision().shape == (width, width),
        "its covariance does not match its columns",
    )


def _check_bins(model: Any) -> None:
    # Native code is given the address and the length of each list of cuts.
    def is_sound(level: Any) -> bool:
        if type(level) is not np.ndarray:
            return type(level) is dict
        return level.dtype == np.float64 and level.ndim == 1 and bool((np.diff(level) > 0).all())

    require(
        type(model.bins_) is list
        and all(type(levels) is list and all(map(is_sound, levels)) for levels in model.bins_),
        "its bins are neither rising cuts nor categories",
    )


def _check_spline(spline: Any) -> None:
    knots, degree = spline.t, spline.k
    require(
        knots.ndim == 1
        and (np.diff(knots) >= 0).all()
        and 0 <= degree < len(knots) - degree - 1 <= len(spline.c),
        "a spline's knots, degree and coefficients do not match",
    )


BOOSTERS: dict[str, Callable[[Any], int]] = {
    "xgboost.Booster": xgboost_files.check,
    "lightgbm.Booster": lightgbm_files.check,
    "catboost.CatBoost": catboost_files.check,
    "catboost.CatBoostClassifier": catboost_files.check,
    "catboost.CatBoostRegressor": catboost_files.check,
}

# An attribute that only a fitted model has, and the check. Ensembles also hold unfitted templates.
_TREE = ("tree_", _check_decision_tree)
_FITTED: dict[str, tuple[str, Callable[[Any], None]]] = {
    "sklearn.DecisionTreeClassifier": _TREE,
    "sklearn.DecisionTreeRegressor": _TREE,
    "sklearn.ExtraTreeClassifier": _TREE,
    "sklearn.ExtraTreeRegressor": _TREE,
    "sklearn.RandomForestRegressor": ("estimators_", _check_members),
    "sklearn.ExtraTreesRegressor": ("estimators_", _check_members),
    "sklearn.RandomForestClassifier": ("estimators_", _check_members),
    "sklearn.ExtraTreesClassifier": ("estimators_", _check_members),
    "sklearn.GradientBoostingClassifier": ("estimators_", _check_gradient_boosting),
    "sklearn.HistGradientBoostingClassifier": ("_predictors", _check_histogram_boosting),
    "sklearn.GradientBoostingRegressor": ("estimators_", _check_gradient_boosting),
    "sklearn.HistGradientBoostingRegressor": ("_predictors", _check_histogram_boosting),
    "sklearn.SVR": ("support_", _check_support_vectors),
    "sklearn.NuSVR": ("support_", _check_support_vectors),
    "sklearn.OneClassSVM": ("support_", _check_support_vectors),
    "sklearn.SVC": ("support_", _check_support_vectors),
    "sklearn.NuSVC": ("support_", _check_support_vectors),
    "sklearn.KNeighborsClassifier": ("_fit_X", _check_labelled_neighbours),
    "sklearn.KNeighborsRegressor": ("_fit_X", _check_neighbours),
    "sklearn.LocalOutlierFactor": ("_fit_X", _check_neighbours),
    "sklearn.NearestNeighbors": ("_fit_X", _check_neighbours),
    "sklearn.EllipticEnvelope": ("location_", _check_envelope),
    "imblearn.BalancedRandomForestClassifier": ("estimators_", _check_members),
    "interpret.ExplainableBoostingClassifier": ("bins_", _check_bins),
    "interpret.ExplainableBoostingRegressor": ("bins_", _check_bins),
}
