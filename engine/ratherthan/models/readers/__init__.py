"""Which reader understands which model."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ratherthan.models.adapters import BoosterModel, LightGBMModel, XGBoostModel
from ratherthan.models.cut_offs import CutOff, cut_off_of
from ratherthan.models.forms import AdditiveScores, TreeEnsemble, UnreadableError
from ratherthan.models.pipelines import Encoding
from ratherthan.models.readers import naive_bayes
from ratherthan.models.readers.catboost_trees import read_catboost
from ratherthan.models.readers.lightgbm_trees import read_lightgbm
from ratherthan.models.readers.sklearn_linear import read_linear
from ratherthan.models.readers.sklearn_trees import (
    read_forest,
    read_gradient_boosting,
    read_histogram_boosting,
    read_isolation_forest,
)
from ratherthan.models.readers.xgboost_trees import read_xgboost
from ratherthan.models.wrappers import CALIBRATED, library_name, sklearn_name

READERS: dict[str, Callable[[Any, CutOff | None], TreeEnsemble | AdditiveScores]] = {
    "DecisionTreeClassifier": read_forest,
    "ExtraTreeClassifier": read_forest,
    "RandomForestClassifier": read_forest,
    "ExtraTreesClassifier": read_forest,
    "GradientBoostingClassifier": read_gradient_boosting,
    "HistGradientBoostingClassifier": read_histogram_boosting,
    "IsolationForest": read_isolation_forest,
    "LogisticRegression": read_linear,
    "LogisticRegressionCV": read_linear,
    "LinearDiscriminantAnalysis": read_linear,
    "LinearSVC": read_linear,
    "Perceptron": read_linear,
    "RidgeClassifier": read_linear,
    "RidgeClassifierCV": read_linear,
    "SGDClassifier": read_linear,
    "BernoulliNB": naive_bayes.read_bernoulli,
    "CategoricalNB": naive_bayes.read_categorical,
    "ComplementNB": naive_bayes.read_counts,
    "GaussianNB": naive_bayes.read_gaussian,
    "MultinomialNB": naive_bayes.read_counts,
}


def read(encoding: Encoding, threshold: float | None, sample: Any) -> TreeEnsemble | AdditiveScores:
    """Read a model's final estimator, under its wrappers. `sample` is some of that one's input.

    Raises
    ------
    UnreadableError
        If no reader knows it.
    """
    estimator, booster = encoding.estimator, encoding.booster
    kind = type(estimator)
    is_adapter = isinstance(estimator, BoosterModel)
    is_the_librarys = library_name(estimator, "xgboost") or library_name(estimator, "lightgbm")
    if booster and not is_adapter and not is_the_librarys:
        raise UnreadableError(f"{kind.__name__} is a subclass, and may predict in its own way")
    floats = np.float32 if isinstance(booster, XGBoostModel) else np.float64
    cut_off = cut_off_of(encoding.wrappers, threshold, floats)
    sample = None if is_adapter else sample  # an adapter converts its input first
    if isinstance(booster, XGBoostModel):
        return read_xgboost(booster, cut_off, sample)
    if isinstance(booster, LightGBMModel):
        return read_lightgbm(booster, cut_off)
    if library_name(estimator, "catboost"):
        return read_catboost(estimator, cut_off)
    if sklearn_name(estimator) == CALIBRATED:
        count = len(estimator.calibrated_classifiers_)
        raise UnreadableError(f"it averages {count} calibrated models")
    reader = READERS.get(sklearn_name(estimator))
    if reader is None:
        name = kind.__name__ if hasattr(estimator, "predict") else "a function"
        raise UnreadableError(f"the inside of {name} cannot be read")
    return reader(estimator, cut_off)
