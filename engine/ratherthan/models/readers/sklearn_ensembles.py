"""Read bagged and AdaBoosted trees, from scikit-learn and from imbalanced-learn."""

from dataclasses import replace
from typing import Any

import numpy as np

from ratherthan.arrays import Floats, Ints
from ratherthan.models.cut_offs import CutOff, log_odds_decision, score_decision
from ratherthan.models.forms import AdditiveScores, TreeEnsemble, UnreadableError
from ratherthan.models.readers.nodes import (
    Tree,
    by_class,
    ensemble,
    linear_scores,
    probability_decision,
    scored_only,
)
from ratherthan.models.readers.sklearn_trees import read_forest
from ratherthan.models.wrappers import inherits, sklearn_name, take_apart


def read_bagging(model: Any, cut_off: CutOff | None) -> TreeEnsemble:
    """Read a bag of trees, which averages their probabilities as a forest does."""
    count, members = len(model.classes_), _members(model)
    decision = probability_decision(count, float(len(members)), cut_off, model.predict_proba)
    trees = []
    for member, drawn in zip(members, model.estimators_features_, strict=True):
        chances = np.zeros((member.tree_.node_count, count))
        chances[:, member.classes_] = member.tree_.value[:, 0, :]  # its rows may lack a class
        trees.append(_tree(member, scored_only(chances, decision), drawn))
    return ensemble(trees, decision, np.float32)


def read_bagged_regressors(model: Any, cut_off: CutOff | None) -> TreeEnsemble | AdditiveScores:
    """Read the mean of regression trees, or that of linear models, which is one too."""
    count, drawn = len(model.estimators_), model.estimators_features_
    if all(sklearn_name(each) and inherits(each, "LinearModel") for each in model.estimators_):
        weights = np.zeros((model.n_features_in_, 1))
        for member, features in zip(model.estimators_, drawn, strict=True):
            np.add.at(weights[:, 0], features, np.ravel(member.coef_) / count)
        start = np.mean([member.intercept_ for member in model.estimators_])
        return linear_scores(score_decision(float(start)), weights)
    trees = [
        _tree(member, by_class(member.tree_.value[:, 0, :]), features)
        for member, features in zip(_members(model), drawn, strict=True)
    ]
    return ensemble(trees, score_decision(0.0, divisor=count), np.float32)


def read_adaboost(model: Any, cut_off: CutOff | None) -> TreeEnsemble:
    """Read boosted trees, each of which casts a weighted vote."""
    count, weights = len(model.classes_), model.estimator_weights_
    trees = []
    for member, weight in zip(_members(model), weights, strict=False):  # boosting may stop early
        chances = member.tree_.value[:, 0, :]
        if getattr(model, "algorithm", None) == "SAMME.R":  # the default up to scikit-learn 1.5
            logs = np.log(chances.clip(np.finfo(float).eps))
            votes = (count - 1) * (logs - logs.mean(axis=1, keepdims=True))
        else:
            is_chosen = member.classes_[chances.argmax(axis=1), None] == model.classes_
            votes = np.where(is_chosen, weight, -1 / (count - 1) * weight)
        trees.append(_tree(member, by_class(np.diff(votes)) if count == 2 else votes))
    decision = log_odds_decision(
        np.zeros(count if count > 2 else 1), cut_off, model.decision_function
    )
    total = weights.sum()
    decision = replace(decision, base=decision.base * total, divisor=decision.divisor * total)
    return ensemble(trees, decision, np.float32)


def _members(model: Any) -> list[Any]:
    """Return an ensemble's trees, without the samplers that drew their rows."""
    trees = []
    for steps, member, wrappers in map(take_apart, model.estimators_):
        is_tree = sklearn_name(member) and inherits(member, "BaseDecisionTree")
        if steps or wrappers or not is_tree or getattr(member, "_preprocessor", None) is not None:
            raise UnreadableError(f"the members of its {type(model).__name__} are not plain trees")
        trees.append(member)
    return trees


def _tree(member: Any, values: Floats, drawn: Ints | None = None) -> Tree:
    """Return a member's nodes. It numbers only the features that were `drawn` for it."""
    tree = member.tree_
    feature = tree.feature if drawn is None else drawn[tree.feature.clip(0)]
    return Tree(
        np.where(tree.feature < 0, -1, feature).astype(np.int64),
        tree.threshold,
        tree.missing_go_to_left.astype(bool),
        tree.children_left,
        tree.children_right,
        values,
    )


READERS = {
    "sklearn.AdaBoostClassifier": read_adaboost,
    "sklearn.BaggingClassifier": read_bagging,
    "sklearn.BaggingRegressor": read_bagged_regressors,
    "imblearn.BalancedBaggingClassifier": read_bagging,
    "imblearn.BalancedRandomForestClassifier": read_forest,
    "imblearn.RUSBoostClassifier": read_adaboost,
}
