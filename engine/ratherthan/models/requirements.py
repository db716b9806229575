"""Refuse what cannot be explained: unfitted models, and those with several targets."""

from typing import Any

import numpy as np

from ratherthan.errors import ModelError
from ratherthan.models.adapters import Adapter, is_catboost_regressor
from ratherthan.models.errors import several_targets
from ratherthan.models.wrappers import inherits, sklearn_name, take_apart

BOOSTER_BASES = {"xgboost": "XGBModel", "lightgbm": "LGBMModel", "catboost": "CatBoost"}


def is_detector(model: Any) -> bool:
    """Say whether a model is one of scikit-learn's anomaly detectors, or a pipeline to one."""
    return inherits(take_apart(model).estimator, "OutlierMixin")


def is_regressor(model: Any) -> bool:
    """Say whether a model declares that it gives scores. Only calling a function can tell."""
    estimator = take_apart(model).estimator
    if isinstance(estimator, Adapter):
        return estimator.is_regressor
    if inherits(estimator, "Pipeline"):
        return is_regressor(estimator.steps[-1][1])
    return (
        inherits(estimator, "RegressorMixin")
        or inherits(estimator, "XGBRanker", library="xgboost")
        or inherits(estimator, "LGBMRanker", library="lightgbm")
        or is_catboost_regressor(estimator)
    )


def check_is_model(model: Any) -> None:
    """Refuse what is not a fitted model that gives each row one label or one score."""
    kind = type(model).__name__
    if isinstance(model, type):
        raise ModelError(f"Pass a fitted {model.__name__}, not the class.")
    if is_detector(model):
        _check_detector(take_apart(model).estimator)
        return
    if not hasattr(model, "predict") and not callable(model):
        raise ModelError(f"A model needs a predict method, or must be a function; got a {kind}.")
    if any(inherits(model, base, library=library) for library, base in BOOSTER_BASES.items()):
        says_fitted = getattr(model, "is_fitted", None) or model.__sklearn_is_fitted__
        if not says_fitted():
            raise ModelError(f"This {kind} is not a fitted model. Call fit first.")
    if is_regressor(model):
        estimator = take_apart(model).estimator
        if sklearn_name(estimator) and not is_fitted(estimator):
            raise ModelError(f"This {kind} is not a fitted model. Call fit first.")
    elif sklearn_name(model):
        if not hasattr(model, "classes_"):
            raise ModelError(f"This {kind} is not a fitted model. Call fit first.")
        if np.ndim(model.classes_[0]) > 0:
            raise several_targets(kind)
        if len(model.classes_) < 2:
            raise ModelError(f"This {kind} was fitted on one class only, so it decides nothing.")


def is_fitted(estimator: Any) -> bool:
    """Say whether a scikit-learn estimator is fitted."""
    from sklearn.exceptions import NotFittedError
    from sklearn.utils.validation import check_is_fitted

    try:
        check_is_fitted(estimator)
    except NotFittedError:
        return False
    return True


def _check_detector(detector: Any) -> None:
    kind = type(detector).__name__
    if not getattr(detector, "novelty", True):
        raise ModelError(f"This {kind} cannot label a changed row. Fit it with novelty=True.")
    if not is_fitted(detector):
        raise ModelError(f"This {kind} is not fitted. Call fit first.")
