"""Boosters, ONNX graphs, functions and detectors, made to look like scikit-learn's models."""

import copy
from typing import Any

import numpy as np
import pandas as pd

from ratherthan.models.adapters.base import Adapter, BoosterModel, CutName
from ratherthan.models.adapters.function_model import (
    AnomalyDetector,
    ProbabilityFunction,
    as_probabilities,
)
from ratherthan.models.adapters.lightgbm_model import LightGBMModel
from ratherthan.models.adapters.onnx_model import OnnxModel
from ratherthan.models.adapters.scorecard_points import ScorecardPoints, is_scorecard_points
from ratherthan.models.adapters.xgboost_model import XGBoostModel
from ratherthan.models.errors import several_targets
from ratherthan.models.wrappers import (
    PIPELINES,
    SCORECARD,
    class_name,
    inherits,
    is_catboost,
    package_of,
)

__all__ = [
    "Adapter",
    "AnomalyDetector",
    "BoosterModel",
    "CutName",
    "LightGBMModel",
    "OnnxModel",
    "ProbabilityFunction",
    "XGBoostModel",
    "as_classifier",
    "as_probabilities",
    "booster_of",
    "is_catboost_regressor",
]

XGBOOST_SCORERS = ("XGBRegressor", "XGBRFRegressor", "XGBRanker")
LIGHTGBM_SCORERS = ("LGBMRegressor", "LGBMRanker")


def as_classifier(model: Any, data: pd.DataFrame | None = None, *, as_saved: bool = True) -> Any:
    """Give a booster the interface of scikit-learn's models. `model` is never altered.

    Parameters
    ----------
    model
        Any model. One that needs no adapter is returned as it is.
    data
        The table. The result then spells columns and categories as the table does, which matters
        where a format loses them: LightGBM turns spaces into underscores, and XGBoost cuts
        non-ASCII category lists short.
    as_saved
        Whether an `xgboost.Booster` read from the file of an `XGBClassifier` or `XGBRegressor`
        stands for that. Any other predicts as its own `predict` does, with every tree.

    Returns
    -------
    classifier
        An adapter with `predict`, and for a classifier `predict_proba` and `classes_`; or `model`.

    Raises
    ------
    ModelError
        If a booster predicts several targets.

    Examples
    --------
    >>> import xgboost
    >>> rows = xgboost.DMatrix([[0], [1]] * 10, label=[0, 1] * 10)
    >>> booster = xgboost.train({"objective": "binary:logistic", "nthread": 1}, rows, 1)
    >>> as_classifier(booster).predict([[0], [1]]).tolist()
    [0, 1]
    """
    package, name = package_of(model), type(model).__name__
    if (package, name) == ("xgboost", "Booster"):
        model = XGBoostModel(model, as_estimator=as_saved and "scikit_learn" in model.attributes())
    elif (package, name) == ("lightgbm", "Booster"):
        model = LightGBMModel(model)
    elif package == "xgboost" and name in ("XGBClassifier", "XGBRFClassifier", *XGBOOST_SCORERS):
        if model.__sklearn_is_fitted__() and "c" in (model.get_booster().feature_types or ()):
            model = booster_of(model) or model
    elif package == "lightgbm" and name in ("LGBMClassifier", *LIGHTGBM_SCORERS):
        if model.__sklearn_is_fitted__():
            model = booster_of(model) or model
    elif package == "catboost" and hasattr(model, "is_fitted") and model.is_fitted():
        model = _named_catboost(model)
    elif is_scorecard_points(model):
        model = ScorecardPoints(model.__self__)
    else:
        model = _with_scorecard_classes(model)
    return model.matched(data) if isinstance(model, Adapter) and data is not None else model


def booster_of(estimator: Any) -> BoosterModel | None:
    """Return the XGBoost or LightGBM booster that an estimator predicts with, if it has one."""
    if isinstance(estimator, BoosterModel):
        return estimator if type(estimator) in (XGBoostModel, LightGBMModel) else None
    if inherits(estimator, "XGBClassifier", library="xgboost"):
        classifies = str(estimator.objective).startswith(("binary:", "multi:"))
        return _xgboost_inside(estimator) if classifies else None
    if inherits(estimator, *XGBOOST_SCORERS, library="xgboost"):
        return _xgboost_inside(estimator, as_regressor=True)
    if inherits(estimator, *LIGHTGBM_SCORERS, library="lightgbm"):
        return LightGBMModel(estimator.booster_, as_regressor=True)
    is_lightgbm = inherits(estimator, "LGBMClassifier", library="lightgbm")
    if is_lightgbm and not callable(estimator.objective):
        return LightGBMModel(estimator.booster_, classes=estimator.classes_)
    return None


def is_catboost_regressor(estimator: Any) -> bool:
    """Say whether an estimator is CatBoost's, fitted, and without classes."""
    return is_catboost(estimator) and estimator.is_fitted() and not len(estimator.classes_)


def _with_scorecard_classes(model: Any) -> Any:
    """Return a copy of a scorecard, or of a pipeline to one, that lists its classes."""
    if class_name(model) == SCORECARD and hasattr(model.estimator_, "classes_"):
        model = copy.copy(model)
        model.classes_ = model.estimator_.classes_
    elif class_name(model) in PIPELINES and model.steps:
        *earlier, (name, last) = model.steps
        if (listing := _with_scorecard_classes(last)) is not last:
            model = copy.copy(model)
            model.steps = [*earlier, (name, listing)]
    return model


def _xgboost_inside(estimator: Any, *, as_regressor: bool = False) -> XGBoostModel:
    missing = np.nan if estimator.missing is None else estimator.missing
    booster = estimator.get_booster()
    return XGBoostModel(booster, missing=missing, as_estimator=True, as_regressor=as_regressor)


def _named_catboost(model: Any) -> Any:
    """Return a copy of a CatBoost model that reports its columns as scikit-learn does."""
    from catboost import CatBoostRegressor, to_classifier

    name, loss = type(model).__name__, model.get_all_params().get("loss_function")
    if loss in ("MultiLogloss", "MultiCrossEntropy"):
        raise several_targets("CatBoost model")
    # A file is read as a classifier, whatever it holds.
    if name == "CatBoostClassifier" and is_catboost_regressor(model):
        # Its loss says whether it predicts an exponential, and a blob does not restore that.
        model = CatBoostRegressor(loss_function=loss).load_model(blob=model._serialize_model())
    elif name == "CatBoost" and not is_catboost_regressor(model):
        model = to_classifier(model)
    names = model.feature_names_
    # A saved or copied model reports 0 features, and none reports its names as scikit-learn does.
    model = model.copy()
    model._n_features_in = len(names)
    if names != list(map(str, range(len(names)))):
        model.feature_names_in_ = np.array(names, dtype=object)
    return model
