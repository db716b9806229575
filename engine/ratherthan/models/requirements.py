"""What a model must be to be explained, and which columns it needs."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ratherthan.errors import DataError, ModelError
from ratherthan.models.adapters import Adapter, as_classifier
from ratherthan.models.wrappers import (
    CALIBRATED,
    ENSEMBLES,
    inherits,
    library_name,
    members_of,
    predicting_steps,
    sklearn_name,
    take_apart,
)
from ratherthan.tables.columns import plain

BOOSTER_BASES = {"xgboost": "XGBModel", "lightgbm": "LGBMModel", "catboost": "CatBoost"}


def is_detector(model: Any) -> bool:
    """Say whether a model is one of scikit-learn's anomaly detectors, or a pipeline to one."""
    return inherits(take_apart(model).estimator, "OutlierMixin")


def check_is_classifier(model: Any) -> None:
    """Refuse what is not a fitted model that gives each row one label."""
    kind = type(model).__name__
    if isinstance(model, type):
        raise ModelError(f"Pass a fitted {model.__name__}, not the class.")
    if is_detector(model):
        _check_detector(take_apart(model).estimator)
        return
    if not hasattr(model, "predict") and not callable(model):
        raise ModelError(f"A model needs a predict method, or must be a function; got a {kind}.")
    if any(inherits(model, base, library=library) for library, base in BOOSTER_BASES.items()):
        is_fitted = getattr(model, "is_fitted", None) or model.__sklearn_is_fitted__
        if not is_fitted():
            raise ModelError(f"This {kind} is not a fitted classifier. Call fit first.")
    if sklearn_name(model):
        from sklearn.base import is_regressor

        if is_regressor(model):
            raise ModelError(f"This {kind} predicts numbers. Only classifiers can be explained.")
        if not hasattr(model, "classes_"):
            raise ModelError(f"This {kind} is not a fitted classifier. Call fit first.")
        if np.ndim(model.classes_[0]) > 0:
            raise ModelError(f"This {kind} predicts several targets. Explain one at a time.")
        if len(model.classes_) < 2:
            raise ModelError(f"This {kind} was fitted on one class only, so it decides nothing.")


def _check_detector(detector: Any) -> None:
    from sklearn.exceptions import NotFittedError
    from sklearn.utils.validation import check_is_fitted

    kind = type(detector).__name__
    if not getattr(detector, "novelty", True):
        raise ModelError(f"This {kind} cannot label a changed row. Fit it with novelty=True.")
    try:
        check_is_fitted(detector)
    except NotFittedError:
        raise ModelError(f"This {kind} is not fitted. Call fit first.") from None


def _first_step(model: Any) -> Any:
    steps, estimator, _ = take_apart(model)
    first = steps[0] if steps else estimator
    if inherits(first, "Pipeline") and (inner := predicting_steps(first)):
        return _first_step(inner[0])
    if inherits(first, CALIBRATED, *ENSEMBLES) and library_name(first, "sklearn"):
        # These report their first member's names, which a booster may have respelt.
        member = _first_step(members_of(first)[0].model)
        return member if library_name(member, "lightgbm") or inherits(first, CALIBRATED) else first
    return first


def named_columns(model: Any, available: Sequence[Hashable] = ()) -> list[Hashable] | None:
    """List the columns that a model names, as `available` spells them; None if it names none."""
    first = _first_step(model)
    if library_name(first, "lightgbm") or library_name(first, "catboost"):
        first = as_classifier(first)
    if isinstance(first, Adapter):
        first = first.matched(pd.DataFrame(columns=list(dict.fromkeys(available))))
    names = getattr(first, "feature_names_in_", None)
    if names is None and not isinstance(first, Adapter):
        names = getattr(model, "feature_names_in_", None)
    return None if names is None else [plain(name) for name in names]


def match_columns(
    model: Any, available: Sequence[Hashable], features: Sequence[Hashable] | None
) -> list[Hashable]:
    """List the model's columns in its order, or say which the table lacks."""
    if isinstance(features, str):
        raise DataError(f"features is a list of columns; write [{features!r}].")
    keys = named_columns(model, available) or list(available if features is None else features)
    if missing := [key for key in keys if key not in available]:
        raise DataError(f"The model needs {', '.join(map(repr, missing))}, which the table lacks.")
    if repeated := [key for key in keys if available.count(key) > 1 or keys.count(key) > 1]:
        raise DataError(f"The column {repeated[0]!r} appears more than once.")
    if not keys:
        raise DataError("The table has no columns for the model.")
    expected = getattr(model, "n_features_in_", None) or len(keys)
    if expected != len(keys):
        raise DataError(
            f"The model takes {expected} columns and names none, but {len(keys)} were given. "
            "List them, in the model's order, with features=."
        )
    return keys
