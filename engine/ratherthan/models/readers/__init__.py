"""Read a fitted estimator as trees or additive scores, so that it can be searched exactly.

To add a family of models, write a module here whose `READERS` maps class names, as in
"sklearn.GaussianNB", to functions of the type `Reader`. Then list it in `FAMILIES`.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from ratherthan.models.adapters import BoosterModel, LightGBMModel, XGBoostModel
from ratherthan.models.cut_offs import CutOff, cut_off_of
from ratherthan.models.forms import AdditiveScores, TreeEnsemble, UnreadableError
from ratherthan.models.pipelines import Encoding
from ratherthan.models.readers import (
    catboost_trees,
    ebm_terms,
    naive_bayes,
    onnx_heads,
    scorecards,
    sklearn_ensembles,
    sklearn_linear,
    sklearn_trees,
)
from ratherthan.models.readers.lightgbm_trees import read_lightgbm
from ratherthan.models.readers.nodes import linear_scores
from ratherthan.models.readers.xgboost_trees import read_xgboost
from ratherthan.models.unmixing import Affine
from ratherthan.models.wrappers import CALIBRATED, class_name, package_of, sklearn_name

# From an estimator or its `Inside`, and any cut-off that replaces its own, to its trees or scores.
Reader = Callable[[Any, CutOff | None], TreeEnsemble | AdditiveScores]

FAMILIES = (
    catboost_trees,
    ebm_terms,
    naive_bayes,
    onnx_heads,
    scorecards,
    sklearn_ensembles,
    sklearn_linear,
    sklearn_trees,
)
READERS: dict[str, Reader] = {
    name: reader for family in FAMILIES for name, reader in family.READERS.items()
}


def read(encoding: Encoding, threshold: float | None, sample: Any) -> TreeEnsemble | AdditiveScores:
    """Read a model's final estimator, under its wrappers. `sample` is some of that one's input.

    Raises
    ------
    UnreadableError
        If no reader knows it.
    """
    estimator, booster = encoding.estimator, encoding.booster
    name = type(estimator).__name__
    is_adapter = isinstance(estimator, BoosterModel)
    if booster and not is_adapter and package_of(estimator) not in ("xgboost", "lightgbm"):
        raise UnreadableError(f"{name} is a subclass, and may predict in its own way")
    floats = np.float32 if isinstance(booster, XGBoostModel) else np.float64
    cut_off = cut_off_of(encoding.wrappers, threshold, floats)
    # These two come as several classes, which are all read through the booster's adapter.
    if isinstance(booster, XGBoostModel):
        is_sparse = hasattr(sample, "toarray") and not is_adapter  # an adapter makes it dense
        return read_xgboost(booster, cut_off, is_sparse=is_sparse)
    if isinstance(booster, LightGBMModel):
        return read_lightgbm(booster, cut_off)
    if reader := READERS.get(class_name(estimator)):
        form = reader(encoding.inside or estimator, cut_off)
        return form if encoding.mixing is None else _before_mixing(form, encoding.mixing)
    if sklearn_name(estimator) == CALIBRATED:
        count = len(estimator.calibrated_classifiers_)
        raise UnreadableError(f"it averages {count} calibrated models")
    what = name if hasattr(estimator, "predict") else "a function"
    raise UnreadableError(f"the inside of {what} cannot be read")


def _before_mixing(form: TreeEnsemble | AdditiveScores, mixing: Affine) -> AdditiveScores:
    """Rewrite a linear model of mixed features as one of the features themselves."""
    assert isinstance(form, AdditiveScores)
    mixed = np.arange(len(mixing.offset))
    weights, start = form.added(mixing.matrix, mixed), form.added(mixing.offset[None], mixed)[0]
    return linear_scores(replace(form.decision, base=form.decision.base + start), weights)
