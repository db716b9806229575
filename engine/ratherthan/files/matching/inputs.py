"""What a model expects of each of its columns."""

from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from ratherthan.files.results import Kind
from ratherthan.models.adapters import BoosterModel, CutName, OnnxModel, XGBoostModel, as_classifier
from ratherthan.models.adapters.onnx_model import input_width
from ratherthan.models.features import Shape
from ratherthan.models.forms import UnreadableError
from ratherthan.models.input_columns import fitted_columns
from ratherthan.models.pipelines import Encoding
from ratherthan.models.wrappers import (
    first_step,
    inherits,
    is_catboost,
    members_of,
    sklearn_name,
    take_apart,
)

# Steps that may take text. scikit-learn's other steps take numbers alone.
_GENERAL_STEPS = (
    "ColumnTransformer", "FeatureUnion", "FunctionTransformer", "Pipeline", "SimpleImputer",
    "MissingIndicator", "_BaseEncoder", "DictVectorizer", "FeatureHasher", "_VectorizerMixin",
    "DummyClassifier",
)  # fmt: skip


@dataclass(frozen=True, slots=True)
class Input:
    """One of a model's columns. If neither flag is set, the model does not say what it takes."""

    name: str | None
    is_number: bool = False
    is_category: bool = False
    categories: tuple[Any, ...] | None = None  # those of training, where the model keeps them
    is_native: bool = False  # takes a pandas category column
    is_partial: bool = False  # some of the categories were not saved
    takes_empty: bool = False  # an empty cell was a category, or is imputed

    @property
    def is_listed(self) -> bool:
        """Whether the model says what it takes here."""
        return self.is_number or self.categories is not None

    @property
    def is_hashed(self) -> bool:
        """Whether it is a category of CatBoost's, which keeps no names."""
        return self.is_native and self.categories is None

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
    steps, estimator, _ = take_apart(model)
    inner = model if steps else estimator
    adapted = as_classifier(inner, data)
    # Adapting to the table also takes its spelling of the names.
    names = _names(inner)
    inputs = (
        _booster_inputs(adapted) or _onnx_inputs(adapted) or _pipeline_inputs(adapted, names, data)
    )
    return [replace(wanted, name=name) for wanted, name in zip(inputs, names, strict=True)]


def sort_key(value: Any) -> tuple[bool, Any]:
    """Put numbers before words."""
    return isinstance(value, str), value


def _first_step(model: Any) -> Any:
    return as_classifier(first_step(model))


def _names(model: Any) -> list[str | None]:
    """Name each of a model's columns, with None if it was fitted on an array."""
    names, width = fitted_columns(model)
    return [None] * (width or 0) if names is None else list(names)


def _pipeline_inputs(model: Any, names: list[str | None], data: pd.DataFrame) -> list[Input]:
    """List the columns of any other model, by tracing each through its steps."""
    if not names:
        return []
    has_all = all(name in data.columns for name in names)
    encoding = Encoding(model, len(names), data=data[names] if has_all else None)
    numbers = _number_columns(model, encoding, len(names))
    is_native = inherits(model, "HistGradientBoostingClassifier")
    inputs = []
    for index, name in enumerate(names):
        if index not in encoding.categorical:
            inputs.append(Input(name, is_number=index in numbers))
        elif index in encoding.native and name is not None:
            inputs.append(_native(name, encoding.native[index]))
        elif (known := encoding.categorical[index]) is None:
            inputs.append(Input(name, is_category=True))
        else:
            wanted = Input(
                name,
                is_category=True,
                categories=tuple(sorted(set(known) - {None}, key=sort_key)),
                is_native=is_native and name is not None,
                takes_empty=None in known,
            )
            inputs.append(wanted)
    return inputs


def _number_columns(model: Any, encoding: Encoding, count: int) -> set[int]:
    """Find the columns that reach, by known steps alone, something that takes only numbers."""
    first = _first_step(model)
    if _takes_only_numbers(first):
        return set(range(count))
    if members := members_of(first):
        whole = [member for member, inputs in members if inputs is None]
        found = [_number_columns(member, Encoding(member, count), count) for member in whole]
        return set().union(*found)
    try:
        features = encoding.features()
    except UnreadableError:
        return set()
    if not _takes_only_numbers(as_classifier(encoding.estimator)):
        return set()
    return {feature.column for feature in features if feature.shape != Shape.ANY}


def _takes_only_numbers(step: Any) -> bool:
    if inputs := _booster_inputs(step):
        return all(wanted.is_number for wanted in inputs)
    if members := members_of(step):
        return any(_takes_only_numbers(_first_step(member)) for member, _ in members)
    return bool(sklearn_name(step)) and not inherits(step, *_GENERAL_STEPS)


def _onnx_inputs(model: Any) -> list[Input]:
    """List a graph's columns; none for any other model."""
    if not isinstance(model, OnnxModel):
        return []
    return [
        Input(None, is_number="string" not in entry.type, is_category="string" in entry.type)
        for entry in model.session.get_inputs()
        for _ in range(input_width(entry))
    ]


def _booster_inputs(model: Any) -> list[Input]:
    """List a booster's columns; none for any other model."""
    is_xgboost = inherits(model, "XGBModel", library="xgboost")
    if not (is_xgboost or is_catboost(model) or isinstance(model, BoosterModel)):
        return []
    names = _names(model)
    if is_xgboost:
        kinds = model.get_booster().feature_types or [""] * len(names)
        return [Input(name, is_number=kind != "c") for name, kind in zip(names, kinds, strict=True)]
    if is_catboost(model):
        coded, texts = model.get_cat_feature_indices(), model.get_text_feature_indices()
        return [
            Input(
                name,
                is_number=index not in (*coded, *texts),
                is_category=index in coded,
                is_native=index in coded,
            )
            for index, name in enumerate(names)
        ]
    if isinstance(model, XGBoostModel):
        may_be_categories = model.categorical_features()
    else:
        # LightGBM may have category lists without saying which columns they belong to.
        has_unplaced_lists = model.booster.pandas_categorical and not model.categories
        may_be_categories = list(range(len(names))) if has_unplaced_lists else []
    return [
        _native(name, model.categories[index])
        if index in model.categories
        else Input(name, is_number=index not in may_be_categories)
        for index, name in enumerate(names)
    ]


def _native(name: str | None, categories: list[Any]) -> Input:
    """Describe a column that a booster takes as a pandas category."""
    whole = tuple(value for value in categories if not isinstance(value, CutName))
    is_whole = len(whole) == len(categories)
    return Input(
        name, is_category=True, categories=whole, is_native=is_whole, is_partial=not is_whole
    )
