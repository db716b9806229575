"""What a model expects of each of its columns."""

import json
import re
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

from ratherthan.files.results import Kind
from ratherthan.models.forms import UnreadableError
from ratherthan.models.pipelines import Encoding, sklearn_name

# Stands for each character of a category's name that XGBoost did not save.
LOST = "\ufffd"


@dataclass(frozen=True, slots=True)
class Input:
    """One of a model's columns. If neither flag is set, the model does not say what it takes."""

    name: str | None
    is_number: bool = False
    is_category: bool = False
    categories: tuple[Any, ...] | None = None  # those of training, where the model keeps them
    is_native: bool = False  # takes a pandas category column

    @property
    def parse_as(self) -> Kind | None:
        """The kind to read a file's text as; None leaves it to detection."""
        if self.is_number:
            return "number"
        return "category" if any(isinstance(c, str) for c in self.categories or ()) else None


def model_inputs(model: Any) -> list[Input]:
    """List a model's columns in its order; none for a function, which says nothing."""
    model = _unwrap(model)
    inputs = _booster_inputs(model)
    if inputs is None:
        inputs = _pipeline_inputs(model)
    names = [wanted.name for wanted in inputs]
    # The names that libraries make up for the columns of an array.
    if any(names == [f"{stem}{i}" for i in range(len(names))] for stem in ("Column_", "")):
        return [replace(wanted, name=None) for wanted in inputs]
    return inputs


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
    first = model
    while sklearn_name(first) == "Pipeline":
        first = next(step for _, step in first.steps if step not in (None, "passthrough"))
    names = getattr(first, "feature_names_in_", None)
    count = getattr(first, "n_features_in_", 0) if names is None else len(names)
    encoding = Encoding(model, count)
    final = _unwrap(encoding.estimator)
    try:
        numbers = set(encoding.sources().tolist()) if _takes_only_numbers(final) else set()
    except UnreadableError:
        numbers = set()
    inputs = []
    for index in range(count):
        name = None if names is None else str(names[index])
        if index not in encoding.categorical:
            inputs.append(Input(name, is_number=index in numbers))
            continue
        known = encoding.categorical[index]
        categories = None if known is None else tuple(sorted(set(known) - {None}, key=_order))
        is_native = sklearn_name(model) == "HistGradientBoostingClassifier"
        inputs.append(Input(name, False, True, categories, is_native and names is not None))
    return inputs


def _order(value: Any) -> tuple[bool, Any]:
    return isinstance(value, str), value


def _takes_only_numbers(estimator: Any) -> bool:
    if (inputs := _booster_inputs(estimator)) is not None:
        return all(wanted.is_number for wanted in inputs)
    # An ensemble of other models may hold pipelines that take text.
    holds_models = {"estimator", "estimators", "steps"} & set(getattr(estimator, "__dict__", ()))
    is_forest = type(estimator).__module__ == "sklearn.ensemble._forest"
    return bool(sklearn_name(estimator)) and (is_forest or not holds_models)


def _booster_inputs(model: Any) -> list[Input] | None:
    libraries = {kind.__module__.partition(".")[0] for kind in type(model).__mro__}
    if "catboost" in libraries:
        return _catboost_inputs(model)
    if hasattr(model, "get_booster"):
        booster = model.get_booster()
    else:
        booster = getattr(model, "booster_", None) or getattr(model, "booster", model)
    library = type(booster).__module__.partition(".")[0]
    if library == "xgboost":
        return _xgboost_inputs(booster)
    return _lightgbm_inputs(booster) if library == "lightgbm" else None


def _catboost_inputs(model: Any) -> list[Input]:
    # CatBoost keeps only hashes of its categories.
    coded, texts = model.get_cat_feature_indices(), model.get_text_feature_indices()
    return [
        Input(name, index not in (*coded, *texts), index in coded, is_native=index in coded)
        for index, name in enumerate(model.feature_names_ or ())
    ]


def _xgboost_inputs(booster: Any) -> list[Input]:
    count = booster.num_features()
    names = booster.feature_names or [None] * count
    coded = [kind == "c" for kind in booster.feature_types or [""] * count]
    saved = []
    if any(coded):
        trees = json.loads(booster[:1].save_raw("json"))["learner"]["gradient_booster"]
        saved = trees.get("gbtree", trees)["model"].get("cats", {}).get("enc", [])
    return [
        Input(name, False, True, _xgboost_categories(saved[index]) if saved else None, bool(saved))
        if coded[index]
        else Input(name, is_number=True)
        for index, name in enumerate(names)
    ]


def _xgboost_categories(saved: dict[str, Any]) -> tuple[Any, ...]:
    if "offsets" not in saved:
        return tuple(saved["values"])
    # Offsets count characters but cut bytes, so each accent loses the list its last byte.
    text = bytes(value % 256 for value in saved["values"]).decode(errors="ignore")
    return tuple(text[low:high].ljust(high - low, LOST) for low, high in pairwise(saved["offsets"]))


def _lightgbm_inputs(booster: Any) -> list[Input]:
    names = booster.feature_name()
    lists = booster.pandas_categorical or []
    stated = re.search(
        r"^\[categorical_feature: ([\d,]+)\]",
        booster.model_to_string(num_iteration=1),
        re.MULTILINE,
    )
    coded = sorted(map(int, stated[1].split(","))) if stated else []
    if not lists:
        return [Input(name, is_number=True) for name in names]
    if len(coded) != len(lists):
        # An ordered category has a list but counts as a number, so its place is not saved.
        return [Input(name) for name in names]
    categories = dict(zip(coded, map(tuple, lists), strict=True))
    return [
        Input(name, False, True, categories[index], True) if index in coded else Input(name, True)
        for index, name in enumerate(names)
    ]
