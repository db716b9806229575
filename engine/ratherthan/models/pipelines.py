"""Trace each feature that a pipeline's last step sees back to one of the user's columns.

Only the wiring is read here. Values always come from the pipeline's own `transform`.
"""

from collections.abc import Collection
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from ratherthan.arrays import Floats, Ints
from ratherthan.models.forms import UnreadableError
from ratherthan.tables.columns import plain

# Each maps a feature to one feature, and never turns a greater number into a smaller one.
SCALERS = {"MaxAbsScaler", "MinMaxScaler", "RobustScaler", "StandardScaler"}
THRESHOLD_WRAPPERS = {"FixedThresholdClassifier", "TunedThresholdClassifierCV"}


def sklearn_name(step: Any) -> str:
    """Name a scikit-learn class without importing it. A subclass may act otherwise, so has none."""
    return type(step).__name__ if type(step).__module__.startswith("sklearn.") else ""


@dataclass(frozen=True, slots=True)
class _Feature:
    column: int
    is_raw: bool = True


class Encoding:
    """The steps between the user's columns and the final estimator."""

    def __init__(self, model: Any, column_count: int) -> None:
        *self._steps, self.estimator = _flatten(model)
        # Columns that the model treats as categories, with those it was trained on where known.
        self.categorical: dict[int, Collection[Any] | None] = {}
        self._obstacle: str | None = None
        self._features = [_Feature(column) for column in range(column_count)]
        try:
            for step in self._steps:
                self._features = self._trace(step, self._features)
            if sklearn_name(self.estimator) == "HistGradientBoostingClassifier":
                self._trace_native_categories()
            self._find_wrapped_categories()
        except UnreadableError as error:
            self._obstacle = str(error)

    def sources(self) -> Ints:
        """Return the column behind each encoded feature.

        Raises
        ------
        UnreadableError
            If some step may mix columns.
        """
        if self._obstacle:
            raise UnreadableError(self._obstacle)
        return np.array([feature.column for feature in self._features], dtype=np.int64)

    def transform(self, inputs: Any) -> Floats:
        """Encode rows as the final estimator receives them."""
        for step in self._steps:
            inputs = step.transform(inputs)
        if isinstance(inputs, pd.DataFrame):
            return inputs.to_numpy(dtype=np.float64, na_value=np.nan)
        return np.asarray(inputs.toarray() if hasattr(inputs, "toarray") else inputs, np.float64)

    def _find_wrapped_categories(self) -> None:
        """A wrapper is searched from outside, but the pipeline within still says what is a code."""
        name = sklearn_name(self.estimator)
        if name in THRESHOLD_WRAPPERS:
            members = [getattr(self.estimator, "estimator_", self.estimator.estimator)]
        elif name == "CalibratedClassifierCV":
            members = [fold.estimator for fold in self.estimator.calibrated_classifiers_]
        else:
            return
        for index, known in Encoding(members[0], len(self._features)).categorical.items():
            feature = self._features[index]
            # One fold may have missed a rare category.
            is_whole = feature.is_raw and len(members) == 1
            self.categorical.setdefault(feature.column, known if is_whole else None)

    def _trace_native_categories(self) -> None:
        preprocessor = self.estimator._preprocessor
        if preprocessor is None:
            return
        # It codes the categorical features and moves them to the front.
        flagged = list(zip(self._features, self.estimator.is_categorical_, strict=True))
        coded = [feature for feature, is_categorical in flagged if is_categorical]
        numbers = [feature for feature, is_categorical in flagged if not is_categorical]
        self._features = self._trace(preprocessor.named_transformers_["encoder"], coded) + numbers
        self._steps.append(preprocessor)

    def _trace(self, step: Any, features: list[_Feature]) -> list[_Feature]:
        name = sklearn_name(step)
        if _is_identity(step):
            return features
        if name == "Pipeline":
            for _, inner in step.steps:
                features = self._trace(inner, features)
            return features
        if name == "ColumnTransformer":
            return self._trace_branches(step, features)
        if name in SCALERS:
            return [replace(feature, is_raw=False) for feature in features]
        if name == "SimpleImputer":
            return _trace_imputer(step, features)
        if name in ("OneHotEncoder", "OrdinalEncoder"):
            return self._trace_encoder(step, features)
        if name and hasattr(step, "get_support"):
            return [features[index] for index in step.get_support(indices=True)]
        raise UnreadableError(f"its {type(step).__name__} step cannot be read column by column")

    def _trace_branches(self, transformer: Any, features: list[_Feature]) -> list[_Feature]:
        traced: list[_Feature] = []
        obstacle = None
        if any(weight < 0 for weight in (transformer.transformer_weights or {}).values()):
            obstacle = UnreadableError("a negative weight reverses some of its columns")
        for name, step, _ in transformer.transformers_:
            chosen = [features[index] for index in transformer._transformer_to_input_indices[name]]
            try:
                traced += self._trace(step, chosen) if chosen and step != "drop" else []
            except UnreadableError as error:
                obstacle = error  # the other branches still say which columns are categories
        if obstacle:
            raise obstacle
        return traced

    def _trace_encoder(self, encoder: Any, features: list[_Feature]) -> list[_Feature]:
        for feature, categories in zip(features, encoder.categories_, strict=True):
            if feature.is_raw:
                self.categorical[feature.column] = {plain(value) for value in categories.tolist()}
            else:
                self.categorical.setdefault(feature.column, None)
        one_hot = sklearn_name(encoder) == "OneHotEncoder"
        widths = encoder._n_features_outs if one_hot else [1] * len(features)
        return [
            replace(feature, is_raw=False)
            for feature, width in zip(features, widths, strict=True)
            for _ in range(width)
        ]


def _trace_imputer(imputer: Any, features: list[_Feature]) -> list[_Feature]:
    if isinstance(imputer.missing_values, Real) and not pd.isna(float(imputer.missing_values)):
        raise UnreadableError(f"its imputer takes {imputer.missing_values} to mean empty")
    dropped = pd.isna(imputer.statistics_) & (not imputer.keep_empty_features)
    kept = [
        feature for feature, is_dropped in zip(features, dropped, strict=True) if not is_dropped
    ]
    flagged = imputer.indicator_.features_ if imputer.add_indicator else []
    return kept + [replace(features[index], is_raw=False) for index in flagged]


def _is_identity(step: Any) -> bool:
    if sklearn_name(step) == "FunctionTransformer":
        return step.func is None
    return step is None or (isinstance(step, str) and step == "passthrough")


def _flatten(model: Any) -> list[Any]:
    if sklearn_name(model) and hasattr(model, "best_estimator_"):
        return _flatten(model.best_estimator_)
    if sklearn_name(model) == "FrozenEstimator":
        return _flatten(model.estimator)
    if sklearn_name(model) != "Pipeline":
        return [model]
    return [inner for _, step in model.steps if not _is_identity(step) for inner in _flatten(step)]
