"""A model's trees as every proving peer gets them: split on the user's columns, by small codes.

A category's code is its place in the column. A number's code counts the cuts below it, among the
values that ratherthan may give it. So all search the same space, and a category is one change.
It is read from the model itself, not from ratherthan's copy, so that the peers check that too.
"""

import json
from typing import NamedTuple

import numpy as np

# Moves a tie to the first class, as the libraries do.
TIE = 1e-9


class Column(NamedTuple):
    """`values` has one for each code: for a number, the least that gets it."""

    name: str
    values: list
    is_numeric: bool
    importance: float

    def code(self, value):
        if self.is_numeric:
            return int(np.searchsorted(self.values, value, side="right")) - 1
        return self.values.index(value)


class Tree(NamedTuple):
    """Arrays by node. Go right if a number's code is at least `test`, or a category's equals it."""

    left: np.ndarray  # negative at a leaf
    right: np.ndarray
    column: np.ndarray
    test: np.ndarray
    scores: np.ndarray  # one for each class


class Ensemble(NamedTuple):
    """The label is the class whose `base` and leaves add up to the most."""

    columns: list[Column]
    trees: list[Tree]
    base: np.ndarray

    def encode(self, values):
        return [column.code(values[column.name]) for column in self.columns]

    def changes(self, own, codes):
        """Name the values of the `codes`, given by column, that are not the row's `own`."""
        return {
            self.columns[index].name: self.columns[index].values[code]
            for index, code in codes.items()
            if code != own[index]
        }


def read(pipeline, table):
    """Read `training.encoder` and a forest, gradient boosting or XGBoost, on our `Table`."""
    classifier = pipeline[-1]
    is_xgboost = hasattr(classifier, "get_booster")
    trees, base = _from_xgboost(classifier) if is_xgboost else _from_sklearn(classifier)
    # Until the end, `column` holds the encoded features and `test` the thresholds.
    features = np.concatenate([np.where(tree.left < 0, -1, tree.column) for tree in trees])
    thresholds = np.concatenate([tree.test for tree in trees])
    owners, tests = np.zeros((2, len(features)), dtype=int)

    domains = {column.name: column for column in table.columns}
    branches = {branch: names for branch, _, names in pipeline[0].transformers_}
    columns, start, importances = [], 0, classifier.feature_importances_
    for index, name in enumerate([*branches["numbers"], *branches["categories"]]):
        domain = domains[name]
        stop = start + (1 if domain.is_numeric else domain.size)
        nodes = (start <= features) & (features < stop)
        if domain.is_numeric:
            numbers = domain.numbers(np.arange(domain.size))
            # scikit-learn goes left when float32(x) <= threshold, and XGBoost when it is less.
            seen = numbers.astype(np.float32).astype(float)
            cuts = seen.searchsorted(thresholds[nodes], side="left" if is_xgboost else "right")
            firsts = np.union1d([0], cuts)
            values, tests[nodes] = numbers[firsts].tolist(), firsts.searchsorted(cuts)
        else:
            values, tests[nodes] = sorted(domain.values), features[nodes] - start
        owners[nodes] = index
        importance = float(importances[start:stop].sum())
        columns.append(Column(name, values, domain.is_numeric, importance))
        start = stop
    if start != classifier.n_features_in_:
        raise ValueError("The domains do not match the model's encoded features.")

    ends = np.cumsum([len(tree.left) for tree in trees])[:-1]
    parts = zip(trees, np.split(owners, ends), np.split(tests, ends), strict=True)
    trees = [tree._replace(column=owner, test=test) for tree, owner, test in parts]
    return Ensemble(columns, trees, base - TIE * np.arange(len(base)))


def _from_sklearn(classifier):
    sources = [estimator.tree_ for estimator in np.ravel(classifier.estimators_)]
    if hasattr(classifier, "learning_rate"):
        scores = [each.value[:, 0] * [0, classifier.learning_rate] for each in sources]
        base = np.log(classifier.init_.class_prior_)
    else:
        scores, base = [each.value[:, 0] for each in sources], np.zeros(classifier.n_classes_)
    return [
        Tree(each.children_left, each.children_right, each.feature, each.threshold, leaves)
        for each, leaves in zip(sources, scores, strict=True)
    ], base


def _from_xgboost(classifier):
    learner = json.loads(classifier.get_booster().save_raw("json"))["learner"]
    model, classes = learner["gradient_booster"]["model"], classifier.n_classes_
    base = np.array(json.loads(learner["learner_model_param"]["base_score"]))
    trees = []
    for tree, group in zip(model["trees"], model["tree_info"], strict=True):
        # A leaf's value stands where a split's threshold does.
        numbers = np.float32(tree["split_conditions"]).astype(float)
        scores = np.outer(numbers, np.eye(classes)[1 if classes == 2 else group])
        shape = (
            np.array(tree[key]) for key in ("left_children", "right_children", "split_indices")
        )
        trees.append(Tree(*shape, numbers, scores))
    return trees, np.log([1 - base[0], base[0]]) if classes == 2 else base
