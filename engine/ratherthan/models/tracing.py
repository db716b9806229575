"""Follow the user's columns through a pipeline's steps, and note which are taken as categories.

Only the wiring is read here. Values always come from the pipeline's own `transform`.
"""

import math
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from ratherthan.models.binning import Binning
from ratherthan.models.features import MIXED, Feature, Shape, chosen, repeated
from ratherthan.models.forms import UnreadableError
from ratherthan.models.unmixing import Branches
from ratherthan.models.wrappers import (
    BINNING,
    PIPELINES,
    class_name,
    inherits,
    is_catboost,
    is_identity,
    predicting_steps,
    sklearn_name,
)
from ratherthan.tables.columns import plain

# Each maps every feature to one feature.
SHAPES = {
    "MaxAbsScaler": Shape.STRAIGHT,
    "MinMaxScaler": Shape.STRAIGHT,
    "RobustScaler": Shape.STRAIGHT,
    "StandardScaler": Shape.STRAIGHT,
    "PowerTransformer": Shape.MONOTONE,
    "QuantileTransformer": Shape.MONOTONE,
    "Binarizer": Shape.BINNED,
}
MONOTONE_FUNCTIONS = {
    np.log, np.log1p, np.log2, np.log10, np.sqrt, np.cbrt, np.exp, np.expm1,
    np.tanh, np.arctan, np.arcsinh, np.negative, np.floor, np.ceil, np.rint, np.sign,
}  # fmt: skip
ROUNDING_FUNCTIONS = {np.floor, np.ceil, np.rint}
ENCODERS = ("OneHotEncoder", "OrdinalEncoder", "TargetEncoder")


class UnknownWidthError(UnreadableError):
    """Nothing says how many features a step gives."""


class Tracer:
    """Follows features through steps, and gathers what the steps know of each column.

    `categorical` maps the columns that are taken as categories to their known values, and
    `accepted` to the only values that a strict encoder takes. None means that there is no list.
    `special` holds the numbers that a binning takes for codes.
    """

    def __init__(self) -> None:
        self.categorical: dict[int, Collection[Any] | None] = {}
        self.accepted: dict[int, Collection[Any] | None] = {}
        self.blank_is_none: set[int] = set()
        self.special: dict[int, set[float]] = {}
        self.may_write = False  # into the rows that it is given
        # The first reason for which some feature could not be followed.
        self.obstacle: str | None = None

    def take_as_category(
        self, feature: Feature, known: Collection[Any] | None = None, *, is_strict: bool = False
    ) -> None:
        """Note that a step takes a feature as a category; if strict, only the `known` ones."""
        column = feature.column
        if column == MIXED.column or feature.shape == Shape.BINNED:
            return  # a bin's column stays a number
        vocabulary = self.categorical.setdefault(column, None)
        accepted = self.accepted.setdefault(column, None)
        if feature.is_raw and known is not None:
            values = {*known, *feature.imputed}
            self.categorical[column] = values.union(vocabulary or ())
            if is_strict:
                self.accepted[column] = (
                    values if accepted is None else values.intersection(accepted)
                )

    def chain(
        self, steps: Sequence[Any], features: list[Feature], width: int | None
    ) -> list[Feature]:
        """Follow features through steps in turn. `width` is how many come out, if that is known."""
        steps = [step for step in steps if not is_identity(step)]
        unknown: UnknownWidthError | None = None
        for step, following in zip(steps, [*map(width_taken, steps[1:]), width], strict=False):
            if unknown is None:
                try:
                    features = self._step(step, features, following)
                except UnknownWidthError as error:
                    if len({feature.column for feature in features}) > 1:
                        raise
                    unknown = error
            elif following is not None:
                # Together, the steps since the last known width are a function of one column.
                features, unknown = [features[0].through(Shape.ANY)] * following, None
        if unknown is not None:
            raise unknown
        return features

    def encoder(self, encoder: Any, features: list[Feature]) -> list[Feature]:
        """Follow features through one of `ENCODERS`."""
        is_strict = getattr(encoder, "handle_unknown", None) == "error"
        for feature, categories in zip(features, encoder.categories_, strict=True):
            self.take_as_category(feature, set(map(plain, categories)), is_strict=is_strict)
            blanks = categories[pd.isna(categories)]
            if len(blanks) == 1 and blanks[0] is None and feature.is_raw:
                self.blank_is_none.add(feature.column)
        name, widths = sklearn_name(encoder), [1] * len(features)
        if name == "OneHotEncoder":
            widths = encoder._n_features_outs
        elif name == "TargetEncoder" and encoder.target_type_ == "multiclass":
            widths = [len(encoder.classes_)] * len(features)
        shape = Shape.STRAIGHT if is_strict and not encoder._infrequent_enabled else Shape.ANY
        return repeated([feature.through(shape) for feature in features], widths)

    def _step(self, step: Any, features: list[Feature], width: int | None) -> list[Feature]:
        """Return the features after one step. `width` is how many come out, if that is known."""
        if is_identity(step):
            return features
        if width_taken(step) not in (None, len(features)):
            raise _untraceable(step)
        traced = self._known_step(step, features, width)
        self.may_write |= traced is None or getattr(step, "copy", True) is False
        if traced is None:
            self._look_inside_subclass(step, features, width)
            if len({feature.column for feature in features}) != 1:
                name = type(step).__name__
                raise UnreadableError(f"its {name} step cannot be read column by column")
            # Whatever it does, it has no other column to mix in.
            traced = [features[0].through(Shape.ANY)] * (width or _width_given(step))
        if width not in (None, len(traced)):
            raise _untraceable(step)
        return traced

    def _known_step(
        self, step: Any, features: list[Feature], width: int | None
    ) -> list[Feature] | None:
        """Return the features after a step whose definition is known, or None for any other."""
        name = sklearn_name(step)
        if name == "FrozenEstimator":
            return self._step(step.estimator, features, width)
        if class_name(step) in PIPELINES:
            return self.chain(predicting_steps(step), features, width)
        if isinstance(step, Binning) or class_name(step) == BINNING:
            return self.binning(step if isinstance(step, Binning) else Binning(step), features)
        if isinstance(step, Branches):
            return [
                feature
                for _, inputs, steps, given in step.branches
                for feature in self.chain(steps, chosen(features, inputs), given)
            ]
        if name == "ColumnTransformer":
            return self._column_transformer(step, features)
        if name == "FeatureUnion":
            return self._feature_union(step, features, width)
        if name in SHAPES:
            shape = Shape.MONOTONE if getattr(step, "clip", False) else SHAPES[name]
            return _through(features, shape, merges=name == "QuantileTransformer")
        if name == "SimpleImputer":
            if step.missing_values is None:
                self.blank_is_none.update(each.column for each in features if each.is_raw)
            return _imputer(step, features)
        if name == "MissingIndicator":
            flags = [
                filled(plain(step.missing_values), feature).through(Shape.STRAIGHT)
                for feature in features
            ]
            return chosen(flags, step.features_)
        if name in ENCODERS:
            return self.encoder(step, features)
        if name == "KBinsDiscretizer":
            binned = [feature.through(Shape.BINNED) for feature in features]
            return binned if step.encode == "ordinal" else repeated(binned, step.n_bins_)
        if name == "SplineTransformer":
            widths = [step.n_features_out_ // len(features)] * len(features)
            return repeated([feature.through(Shape.ANY) for feature in features], widths)
        if name == "FunctionTransformer" and _is_elementwise(step):
            shape = Shape.MONOTONE if step.func in MONOTONE_FUNCTIONS else Shape.ANY
            mapped = _through(features, shape, merges=step.func in ROUNDING_FUNCTIONS)
            return [replace(feature, may_be_undefined=True) for feature in mapped]
        if name and hasattr(step, "get_support"):
            return chosen(features, step.get_support(indices=True))
        return None

    def binning(self, binning: Binning, features: list[Feature]) -> list[Feature]:
        """Follow features through optbinning's step."""
        if binning.n_features_in_ != len(features):
            raise UnreadableError("its binning cannot be traced to the table's columns")
        binned = []
        for index, codes, splits, categories in binning.variables():
            (feature,) = chosen(features, [index])
            numbers = [
                float(code) for code in codes if isinstance(code, Real) and math.isfinite(code)
            ]
            if categories is not None:
                self.take_as_category(feature, {*map(plain, [*categories, *codes]), None})
            elif feature.is_raw:
                self.special.setdefault(feature.column, set()).update(numbers)
            if splits is None or not feature.is_raw:
                binned.append(feature.through(Shape.ANY))
            else:
                # Two bins may have one weight of evidence, so their edges are marked.
                markers = (*feature.markers, *splits, *numbers)
                binned.append(replace(feature.through(Shape.BINNED), markers=markers))
        return binned

    def _look_inside_subclass(self, step: Any, features: list[Feature], width: int | None) -> None:
        """Learn a subclass's categories from its base. Its features may differ, so are not used."""
        obstacle = self.obstacle
        with suppress(UnreadableError, AttributeError):
            if inherits(step, "Pipeline"):
                self.chain(predicting_steps(step), features, width)
            elif inherits(step, "ColumnTransformer"):
                self._column_transformer(step, features)
            elif inherits(step, "FeatureUnion"):
                self._feature_union(step, features, width)
            elif inherits(step, *ENCODERS):
                self.encoder(step, features)
        self.obstacle = obstacle

    def _branch(self, step: Any, features: list[Feature], width: int) -> list[Feature]:
        """Follow one of several branches. The others go on, even if this one cannot be read."""
        try:
            return self._step(step, features, width)
        except UnreadableError as error:
            self.obstacle = self.obstacle or str(error)
            return [MIXED] * width

    def _column_transformer(self, transformer: Any, features: list[Feature]) -> list[Feature]:
        traced: list[Feature] = []
        for name, step, _ in transformer.transformers_:
            inputs = chosen(features, _inputs_of(transformer, name, step))
            outputs = transformer.output_indices_[name]
            if inputs and step != "drop":
                branch = self._branch(step, inputs, outputs.stop - outputs.start)
                traced += _weighted(transformer, name, branch)
        return _as_sparse(traced) if transformer.sparse_output_ else traced

    def _feature_union(
        self, union: Any, features: list[Feature], width: int | None
    ) -> list[Feature]:
        steps = {name: step for name, step in union.transformer_list if step != "drop"}
        parts: dict[str, list[Feature]] = {}
        obstacle = None
        for name, step in steps.items():
            try:
                parts[name] = self._step(step, features, None)
            except UnreadableError as error:
                obstacle = error
        if obstacle is not None:
            # The union's own width settles that of one part, or leaves each part one feature.
            unread = [name for name in steps if name not in parts]
            spare = (width or 0) - sum(map(len, parts.values()))
            if spare < len(unread) or len(unread) not in (1, spare):
                raise obstacle
            parts |= {
                name: self._branch(steps[name], features, spare // len(unread)) for name in unread
            }
        return _as_sparse([each for name in steps for each in _weighted(union, name, parts[name])])


def width_taken(step: Any) -> int | None:
    """Return how many features a fitted step takes, if it says."""
    if is_catboost(step):  # it reports 0 once saved or copied
        return len(step.feature_names_ or ()) or None
    return getattr(step, "n_features_in_", None) or None


def _inputs_of(transformer: Any, name: str, step: Any) -> list[int]:
    """List the inputs of a `ColumnTransformer`'s branch. A binning takes them in its own order."""
    inputs: list[int] = transformer._transformer_to_input_indices[name]
    first: Any = next(iter(predicting_steps(step)), None) if class_name(step) in PIPELINES else step
    if class_name(first) != BINNING or not hasattr(transformer, "feature_names_in_"):
        return inputs
    index_of = {transformer.feature_names_in_[index]: index for index in inputs}
    return [index_of[each] for each in first.variable_names if each in index_of]


def _width_given(step: Any) -> int:
    # A user's step may name other features than it gives, so only scikit-learn's are believed.
    if sklearn_name(step) not in ("", "FunctionTransformer"):
        with suppress(AttributeError):
            return len(step.get_feature_names_out())
    raise UnknownWidthError(
        f"its {type(step).__name__} step does not say how many features it gives"
    )


def _untraceable(step: Any) -> UnreadableError:
    return UnreadableError(
        f"its {type(step).__name__} step cannot be traced to the table's columns"
    )


def _through(features: list[Feature], shape: Shape, *, merges: bool) -> list[Feature]:
    """Return features after a step of this shape. A step that `merges` maps several values to one.

    A sparse matrix's absent cells skip the step, which may move stored ones onto or past them.
    """
    return [
        each.through(Shape.ANY if merges and each.may_be_sparse else shape) for each in features
    ]


def _as_sparse(features: list[Feature]) -> list[Feature]:
    return [replace(feature, may_be_sparse=True) for feature in features]


def _weighted(transformer: Any, name: str, features: list[Feature]) -> list[Feature]:
    if name in (transformer.transformer_weights or ()):
        return [feature.through(Shape.STRAIGHT) for feature in features]
    return features


def _imputer(imputer: Any, features: list[Feature]) -> list[Feature]:
    imputed = [filled(plain(imputer.missing_values), feature) for feature in features]
    dropped = pd.isna(imputer.statistics_) & (not imputer.keep_empty_features)
    flagged = chosen(imputed, imputer.indicator_.features_ if imputer.add_indicator else [])
    kept = chosen(imputed, np.flatnonzero(~dropped))
    return kept + [feature.through(Shape.STRAIGHT) for feature in flagged]


def filled(marker: Any, feature: Feature) -> Feature:
    """Return a feature once its empty cells, or those with an imputer's marker, are replaced."""
    if feature.is_raw:
        markers = (*feature.markers, float(marker)) if isinstance(marker, Real) else feature.markers
        return replace(feature, markers=markers, imputed=(*feature.imputed, marker))
    is_reached = isinstance(marker, Real) or feature.may_be_undefined
    return feature.through(Shape.ANY) if is_reached else feature


def _is_elementwise(step: Any) -> bool:
    function = step.func
    is_plain = isinstance(function, np.ufunc) and function.nin == function.nout == 1
    return is_plain and not step.kw_args
