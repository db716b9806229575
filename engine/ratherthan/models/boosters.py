"""Recognise XGBoost, LightGBM and CatBoost without importing them."""

from typing import Any

from ratherthan.models.adapters import BoosterModel, CutName, LightGBMModel, XGBoostModel
from ratherthan.models.wrappers import inherits

CLASSIFYING = ("binary:", "multi:")


def adapter_of(estimator: Any) -> BoosterModel | None:
    """Return the XGBoost or LightGBM booster that an estimator predicts with, if it has one."""
    if type(estimator) in (XGBoostModel, LightGBMModel):
        return estimator  # type: ignore[no-any-return]
    if inherits(estimator, "XGBClassifier", library="xgboost") and str(
        estimator.objective
    ).startswith(CLASSIFYING):
        missing = float("nan") if estimator.missing is None else estimator.missing
        return XGBoostModel(estimator.get_booster(), missing=missing, as_estimator=True)
    if inherits(estimator, "LGBMClassifier", library="lightgbm") and not callable(
        estimator.objective
    ):
        return LightGBMModel(estimator.booster_, classes=estimator.classes_)
    return None


def is_catboost(estimator: Any) -> bool:
    """Say whether an estimator is CatBoost's, or of a subclass."""
    return inherits(estimator, "CatBoost", library="catboost")


def categories_of(estimator: Any, adapter: BoosterModel | None) -> dict[int, list[Any] | None]:
    """Map each feature that a booster takes as a category to its training list, where whole."""
    if adapter is None:
        return dict.fromkeys(estimator.get_cat_feature_indices() if is_catboost(estimator) else ())
    if isinstance(adapter, LightGBMModel):
        declared = adapter.declared
    else:
        kinds = adapter.booster.feature_types or ()
        declared = [index for index, kind in enumerate(kinds) if kind == "c"]
    return dict.fromkeys(declared) | {
        index: None if any(isinstance(name, CutName) for name in names) else names
        for index, names in adapter.categories.items()
    }
