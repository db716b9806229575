"""Boosters, ONNX graphs, functions and detectors, made to look like scikit-learn classifiers."""

from typing import Any

import numpy as np
import pandas as pd

from ratherthan.errors import ModelError
from ratherthan.models.adapters.base import Adapter, BoosterModel, not_a_classifier
from ratherthan.models.adapters.detector_model import AnomalyDetector
from ratherthan.models.adapters.function_model import ProbabilityFunction, as_probabilities
from ratherthan.models.adapters.lightgbm_model import LightGBMModel
from ratherthan.models.adapters.onnx_model import OnnxModel
from ratherthan.models.adapters.xgboost_model import CutName, XGBoostModel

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
    "not_a_classifier",
]


def as_classifier(model: Any, data: pd.DataFrame | None = None, *, as_saved: bool = True) -> Any:
    """Wrap a model that needs it, and return any other as it is. `model` is never altered.

    Given the table, the result spells columns and categories as the table does, which
    matters where a format loses them: LightGBM turns spaces into underscores, and XGBoost
    cuts non-ASCII category lists short.

    With `as_saved`, an `xgboost.Booster` read from an `XGBClassifier`'s file stands for that
    classifier. Any other predicts as its own `predict` does, with every tree.

    Raises
    ------
    ModelError
        If a booster does not predict one class a row.
    """
    kind = (type(model).__module__.partition(".")[0], type(model).__name__)
    if kind == ("xgboost", "Booster"):
        model = XGBoostModel(model, as_estimator=as_saved and "scikit_learn" in model.attributes())
    elif kind == ("lightgbm", "Booster"):
        model = LightGBMModel(model)
    elif kind in (("xgboost", "XGBClassifier"), ("xgboost", "XGBRFClassifier")):
        if model.__sklearn_is_fitted__() and "c" in (model.get_booster().feature_types or ()):
            missing = np.nan if model.missing is None else model.missing
            model = XGBoostModel(model.get_booster(), missing=missing, as_estimator=True)
    elif kind == ("lightgbm", "LGBMClassifier"):
        if model.__sklearn_is_fitted__() and not callable(model.objective):
            model = LightGBMModel(model.booster_, classes=model.classes_)
    elif kind[0] == "catboost" and hasattr(model, "is_fitted") and model.is_fitted():
        model = _named_catboost(model)
    elif kind[0] in ("xgboost", "lightgbm") and kind[1].endswith(("Regressor", "Ranker")):
        raise not_a_classifier(kind[1])
    return model.matched(data) if isinstance(model, Adapter) and data is not None else model


def _named_catboost(model: Any) -> Any:
    if type(model).__name__ in ("CatBoostRegressor", "CatBoostRanker") or not len(model.classes_):
        raise not_a_classifier("CatBoost model")
    if model.get_all_params().get("loss_function") in ("MultiLogloss", "MultiCrossEntropy"):
        raise ModelError("This CatBoost model predicts several targets. Explain one at a time.")
    if type(model).__name__ == "CatBoost":
        from catboost import to_classifier

        model = to_classifier(model)
    names = model.feature_names_
    # A saved or copied model reports 0 features, and none reports its names as scikit-learn does.
    model = model.copy()
    model._n_features_in = len(names)
    if names != list(map(str, range(len(names)))):
        model.feature_names_in_ = np.array(names, dtype=object)
    return model
