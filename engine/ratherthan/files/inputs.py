"""What a model expects of each of its columns."""

from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from ratherthan.files.results import Kind
from ratherthan.models.adapters import BoosterModel, CutName, XGBoostModel, as_classifier
from ratherthan.models.forms import UnreadableError
from ratherthan.models.pipelines import Encoding, sklearn_name


@dataclass(frozen=True, slots=True)
class Input:
    """One of a model's columns. If neither flag is set, the model does not say what it takes."""

    name: str | None
    is_number: bool = False
    is_category: bool = False
    categories: tuple[Any, ...] | None = None  # those of training, where the model keeps them
    is_native: bool = False  # takes a pandas category column
    is_partial: bool = False  # some of the categories were not saved

    @property
    def parse_as(self) -> Kind | None:
        """The kind to read a file's text as; None leaves it to detection."""
        if self.is_number:
            return "number"
        has_words = self.is_partial or any(isinstance(c, str) for c in self.categories or ())
        return "category" if has_words else None


def model_inputs(model: Any, data: pd.DataFrame) -> list[Input]:
    """List a model's columns in its order; none for a function, which says nothing.

    `data` supplies the categories that a model's format loses.
    """
    inner = _unwrap(model)
    adapted = as_classifier(inner, data)
    inputs = _booster_inputs(adapted) or _pipeline_inputs(adapted)
    # Adapting to the table also took its spelling of the names.
    names = _names(as_classifier(inner))
    return [replace(wanted, name=name) for wanted, name in zip(inputs, names, strict=True)]


def _names(model: Any) -> list[str | None]:
    while sklearn_name(model) == "Pipeline":
        model = as_classifier(next(s for _, s in model.steps if s not in (None, "passthrough")))
    names = getattr(model, "feature_names_in_", None)
    return [None] * getattr(model, "n_features_in_", 0) if names is None else list(map(str, names))


def _unwrap(model: Any) -> Any:
    """Reach the model inside searches, calibration and thresholds, which pass columns on."""
    name = sklearn_name(model)
    if hasattr(model, "best_estimator_"):
        return _unwrap(model.best_estimator_)
    if name == "CalibratedClassifierCV" and hasattr(model, "calibrated_classifiers_"):
        return _unwrap(model.calibrated_classifiers_[0].estimator)
    if name in ("FixedThresholdClassifier", "TunedThresholdClassifierCV", "FrozenEstimator"):
        return _unwrap(vars(model).get("estimator_", model.estimator))
    if name == "Pipeline":
        steps = [step for _, step in model.steps if step not in (None, "passthrough")]
        return _unwrap(steps[0]) if len(steps) == 1 else model
    return model


def _pipeline_inputs(model: Any) -> list[Input]:
    names = _names(model)
    encoding = Encoding(model, len(names))
    final = as_classifier(_unwrap(encoding.estimator))
    try:
        numbers = set(encoding.sources().tolist()) if _takes_only_numbers(final) else set()
    except UnreadableError:
        numbers = set()
    inputs = []
    for index, name in enumerate(names):
        if index not in encoding.categorical:
            inputs.append(Input(name, is_number=index in numbers))
            continue
        known = encoding.categorical[index]
        categories = None if known is None else tuple(sorted(set(known) - {None}, key=_order))
        is_native = sklearn_name(model) == "HistGradientBoostingClassifier"
        inputs.append(Input(name, False, True, categories, is_native and name is not None))
    return inputs


def _order(value: Any) -> tuple[bool, Any]:
    return isinstance(value, str), value


def _takes_only_numbers(estimator: Any) -> bool:
    if inputs := _booster_inputs(estimator):
        return all(wanted.is_number for wanted in inputs)
    # An ensemble of other models may hold pipelines that take text.
    holds_models = {"estimator", "estimators", "steps"} & set(getattr(estimator, "__dict__", ()))
    is_forest = type(estimator).__module__ == "sklearn.ensemble._forest"
    return bool(sklearn_name(estimator)) and (is_forest or not holds_models)


def _booster_inputs(model: Any) -> list[Input]:
    """List a booster's columns; none for any other model."""
    library = type(model).__module__.partition(".")[0]
    if library not in ("catboost", "xgboost") and not isinstance(model, BoosterModel):
        return []
    names = _names(model)
    if library == "xgboost":  # one with categories would have been adapted
        return [Input(name, is_number=True) for name in names]
    if library == "catboost":
        coded, texts = model.get_cat_feature_indices(), model.get_text_feature_indices()
        return [
            Input(name, index not in (*coded, *texts), index in coded, is_native=index in coded)
            for index, name in enumerate(names)
        ]
    if isinstance(model, XGBoostModel):
        unlisted = [kind == "c" for kind in model.booster.feature_types or [""] * len(names)]
    else:
        unlisted = [bool(model.booster.pandas_categorical) and not model.categories] * len(names)
    return [
        _native(name, model.categories[index])
        if index in model.categories
        else Input(name, is_number=not unlisted[index])
        for index, name in enumerate(names)
    ]


def _native(name: str | None, categories: list[Any]) -> Input:
    whole = tuple(value for value in categories if not isinstance(value, CutName))
    is_whole = len(whole) == len(categories)
    return Input(name, False, True, whole, is_native=is_whole, is_partial=not is_whole)
