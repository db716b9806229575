"""Searches, thresholds and calibration around one model keep its proof."""

from functools import cache
from importlib.util import find_spec

import numpy as np
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import GradientBoostingClassifier, HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import (
    FixedThresholdClassifier,
    GridSearchCV,
    TunedThresholdClassifierCV,
)
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from engine.models.test_boosters import catboost, compare, lightgbm, table, xgboost
from engine.oracles.checks import check_explainer, check_row
from engine.samples import applicants, forest, one_hot
from ratherthan import Explainer

pytestmark = pytest.mark.filterwarnings("ignore:X does not have valid feature names")

MODELS = {
    "forest": (lambda: forest(5, None), "trees"),
    "exponential": (
        lambda: GradientBoostingClassifier(n_estimators=8, loss="exponential"),
        "trees",
    ),
    "histogram": (lambda: HistGradientBoostingClassifier(max_iter=6), "trees"),
    "xgboost": (xgboost, "trees"),
    "lightgbm": (lightgbm, "trees"),
    "catboost": (catboost, "trees"),
    "logistic": (LogisticRegression, "additive"),
    "naive Bayes": (GaussianNB, "additive"),
}


HAS_FROZEN = find_spec("sklearn.frozen") is not None


def frozen(model):
    return pytest.importorskip("sklearn.frozen").FrozenEstimator(model)


def calibrated(method):
    def wrap(fitted):
        if method == "temperature":
            pytest.importorskip("sklearn", minversion="1.8")
        if HAS_FROZEN:
            return CalibratedClassifierCV(frozen(fitted), method=method, cv=2)
        return CalibratedClassifierCV(fitted, method=method, cv="prefit")

    return wrap


def threshold_on_calibration(model):
    if HAS_FROZEN:
        inner = calibrated("isotonic")(model)
    else:  # the outer fit would clone a prefit model, and so unfit it
        inner = CalibratedClassifierCV(model, method="isotonic", cv=2, ensemble=False)
    return FixedThresholdClassifier(inner, threshold=0.8, pos_label=0)


WRAPPERS = {
    "frozen": frozen,
    # A forest of five whole trees often gives exactly 0.4 or 0.6.
    "fixed": lambda model: FixedThresholdClassifier(model, threshold=0.4),
    "first class": lambda model: FixedThresholdClassifier(model, threshold=0.6, pos_label=0),
    "tuned": lambda model: TunedThresholdClassifierCV(
        frozen(model) if HAS_FROZEN else model, cv=0.5, random_state=0
    ),
    "sigmoid": calibrated("sigmoid"),
    "isotonic": calibrated("isotonic"),
    "temperature": calibrated("temperature"),
    "threshold on calibration": threshold_on_calibration,
}


def assert_same_labels(explainer, model, data, method):
    """Hold the compiled copy's own label, ties included, against the model's on every row."""
    if method == "trees":
        ours = explainer.searcher.decision.labels(explainer.searcher.scores(explainer.table.sample))
        assert (np.array(explainer.classes)[ours] == model.predict(data)).all()


@cache
def fitted(kind):
    return one_hot(MODELS[kind][0]()).fit(*table())


@pytest.mark.parametrize("wrapper", WRAPPERS)
@pytest.mark.parametrize("kind", MODELS)
def test_the_outermost_predict_is_proved(kind, wrapper):
    data, target = table()
    model, (_, method) = WRAPPERS[wrapper](fitted(kind)).fit(data, target), MODELS[kind]
    explainer = Explainer(model, data)
    check_explainer(explainer, data, 3, method, ["city"])
    assert_same_labels(explainer, model, data, method)


@pytest.mark.parametrize("positive", ["approved", "declined"])
def test_a_threshold_on_a_margin(positive):
    data, target = applicants()
    model = FixedThresholdClassifier(LinearSVC(), threshold=0.7, pos_label=positive)
    explainer = compare(one_hot(model).fit(data, target), data, method="additive")
    assert explainer.verdict(0).cut_off is None


def test_a_typed_threshold_replaces_a_wrappers_and_passes_through_calibration():
    data, target = table()
    inner = CalibratedClassifierCV(one_hot(LinearSVC()), ensemble=False, cv=2)
    model = FixedThresholdClassifier(inner, threshold=0.9).fit(data, target)
    compare(
        model, data, lambda rows: model.predict_proba(rows)[:, 1] >= 0.2, "additive", threshold=0.2
    )


def test_a_prefit_threshold_wrapper_around_a_grid_search():
    pytest.importorskip("sklearn", minversion="1.6")
    data, target = applicants()
    search = GridSearchCV(one_hot(forest(3)), {"randomforestclassifier__max_depth": [2, 4]}, cv=2)
    compare(FixedThresholdClassifier(search.fit(data, target), threshold=0.3), data)


def test_a_grid_search_as_a_pipelines_last_step():
    data, target = table(3)
    search = GridSearchCV(make_pipeline(LinearSVC()), {"linearsvc__C": [0.1, 1]}, cv=2)
    explainer = compare(one_hot(search).fit(data, target), data, method="additive")
    assert explainer.verdict(0).probabilities is None


def test_one_temperature_keeps_several_classes_in_order():
    data, target = table(3)
    model = calibrated("temperature")(one_hot(LogisticRegression(max_iter=500)).fit(data, target))
    compare(model.fit(data, target), data, method="additive")


@pytest.mark.parametrize(
    ("wrap", "classes"),
    [
        (lambda: CalibratedClassifierCV(one_hot(xgboost())), 2),
        (lambda: CalibratedClassifierCV(one_hot(forest(3)), ensemble=False), 3),
    ],
)
def test_what_is_not_one_cut_off_is_searched_by_bounds(wrap, classes):
    data, target = table(classes)
    check_row(wrap().fit(data, target), data, 3, "bounds", ["city"])


def test_a_calibration_that_reverses_the_model_is_not_taken_for_a_cut_off():
    data, target = table()
    model = calibrated("sigmoid")(one_hot(forest(3)).fit(data, 1 - target)).fit(data, target)
    check_row(model, data, 3, "bounds", ["city"])
