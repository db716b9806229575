"""Trace each feature that a pipeline's last step sees back to one of the user's columns.

Only the wiring is read here. Values always come from the pipeline's own `transform`.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from numbers import Real
from typing import Any, cast

import numpy as np
import pandas as pd

from ratherthan.arrays import Floats, Ints
from ratherthan.models import boosters
from ratherthan.models.adapters import BoosterModel
from ratherthan.models.features import Feature, Shape, chosen, repeated
from ratherthan.models.forms import UnreadableError
from ratherthan.models.wrappers import CALIBRATED, is_identity, sklearn_name, take_apart, wrapped
from ratherthan.tables.columns import plain

__all__ = ["Encoding", "sklearn_name"]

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
    *(np.log, np.log1p, np.log2, np.log10, np.sqrt, np.cbrt, np.exp, np.expm1),
    *(np.tanh, np.arctan, np.arcsinh, np.negative, np.floor, np.ceil, np.rint, np.sign),
}
ENCODERS = {"OneHotEncoder", "OrdinalEncoder", "TargetEncoder"}


class Encoding:
    """The steps between the user's columns and the final estimator.

    `sources` gives the column behind each of the model's inputs, and `grouped` the columns that
    stand for several of them. From `data`, the inputs, a booster learns to spell its categories.
    """

    def __init__(
        self,
        model: Any,
        count: int,
        sources: Sequence[int] | None = None,
        grouped: Collection[int] = (),
        data: pd.DataFrame | None = None,
    ) -> None:
        self._steps, self.estimator, self.wrappers = take_apart(model)
        self.booster = boosters.adapter_of(self.estimator)
        # Columns that the model treats as categories, with those it was trained on where known.
        self.categorical: dict[int, Collection[Any] | None] = dict.fromkeys(grouped)
        # Columns that reach a booster as pandas categories, with its list for each.
        self.native: dict[int, list[Any]] = {}
        self._coder: Callable[[Any], Any] | None = self.booster.encode if self.booster else None
        self._obstacle: str | None = None
        columns = range(count) if sources is None else sources
        self._input_of = {column: index for index, column in enumerate(columns)}
        features = [Feature(column, column not in grouped) for column in columns]
        try:
            features = self._trace_chain(self._steps, features, _width_taken(self.estimator))
            self._features = self._trace_estimator(features, data)
        except UnreadableError as error:
            self._obstacle = str(error)

    def features(self) -> list[Feature]:
        """Describe each encoded feature.

        Raises
        ------
        UnreadableError
            If some step may mix columns.
        """
        if self._obstacle:
            raise UnreadableError(self._obstacle)
        return self._features

    def sources(self) -> Ints:
        """Return the column behind each encoded feature, or raise as `features` does."""
        return np.array([feature.column for feature in self.features()], dtype=np.int64)

    def inputs(self, rows: Any) -> Any:
        """Return rows as the final estimator receives them."""
        for step in self._steps:
            rows = step.transform(rows)
        return rows

    def transform(self, rows: Any) -> Floats:
        """Return the numbers that the final estimator makes of rows."""
        rows = self._coder(self.inputs(rows)) if self._coder else self.inputs(rows)
        if isinstance(rows, pd.DataFrame):
            return rows.to_numpy(dtype=np.float64, na_value=np.nan)
        return np.asarray(rows.toarray() if hasattr(rows, "toarray") else rows, np.float64)

    def _trace_estimator(self, features: list[Feature], data: pd.DataFrame | None) -> list[Feature]:
        estimator, name = self.estimator, sklearn_name(self.estimator)
        if _width_taken(estimator) not in (None, len(features)):
            raise UnreadableError("its features cannot be traced to the table's columns")
        if name == "HistGradientBoostingClassifier" and estimator._preprocessor is not None:
            # It codes the categorical features and moves them to the front.
            self._coder = estimator._preprocessor.transform
            encoder = estimator._preprocessor.named_transformers_["encoder"]
            coded = chosen(features, np.flatnonzero(estimator.is_categorical_))
            numbers = chosen(features, np.flatnonzero(~estimator.is_categorical_))
            return self._trace_encoder(encoder, coded) + numbers
        arriving = None
        if data is not None and (self.booster or name == CALIBRATED):
            # A raw feature's column is just one input; the others' cells are not read.
            arriving = data.iloc[:, [self._input_of[feature.column] for feature in features]]
        if self.booster and arriving is not None and hasattr(self.booster, "feature_names_in_"):
            named = arriving.set_axis(self.booster.feature_names_in_, axis=1)
            self.booster = cast(
                BoosterModel, self.booster.matched(named.loc[:, [each.is_raw for each in features]])
            )
            self._coder = self.booster.encode
        if name == CALIBRATED:
            # An average is searched from outside, but its members still say what is a code.
            member = Encoding(wrapped(estimator), len(features), data=arriving)
            for index in member.categorical:
                self._take_as_names(features[index], None)  # a fold may have missed a category
            lists = member.native.items()
            self.native = {features[i].column: names for i, names in lists if features[i].is_raw}
        elif name == "CategoricalNB":
            for feature in features:
                self._take_as_names(feature, None)
        for index, names in boosters.categories_of(estimator, self.booster).items():
            self._take_as_names(features[index], names)
            if names is not None and features[index].is_raw:
                self.native[features[index].column] = names
        return features

    def _trace_chain(
        self, steps: Sequence[Any], features: list[Feature], width: int | None
    ) -> list[Feature]:
        steps = [step for step in steps if not is_identity(step)]
        for step, following in zip(steps, [*map(_width_taken, steps[1:]), width], strict=False):
            features = self._trace(step, features, following)
        return features

    def _trace(self, step: Any, features: list[Feature], width: int | None) -> list[Feature]:
        """Follow features through one step. `width` is how many come out, if that is known."""
        name = sklearn_name(step)
        if is_identity(step):
            return features
        if name == "FrozenEstimator":
            return self._trace(step.estimator, features, width)
        if name == "Pipeline":
            return self._trace_chain([inner for _, inner in step.steps], features, width)
        if name == "ColumnTransformer":
            return self._trace_branches(step, features)
        if name == "FeatureUnion":
            parts = [inner for _, inner in step.transformer_list if inner != "drop"]
            return [each for inner in parts for each in self._trace(inner, features, None)]
        if name in SHAPES:
            shape = Shape.MONOTONE if getattr(step, "clip", False) else SHAPES[name]
            return [feature.through(shape) for feature in features]
        if name == "SimpleImputer":
            return _trace_imputer(step, features)
        if name == "MissingIndicator":
            flags = [_filled(step, feature).through(Shape.STRAIGHT) for feature in features]
            return chosen(flags, step.features_)
        if name in ENCODERS:
            return self._trace_encoder(step, features)
        if name == "KBinsDiscretizer":
            binned = [feature.through(Shape.BINNED) for feature in features]
            return binned if step.encode == "ordinal" else repeated(binned, step.n_bins_)
        if name == "SplineTransformer":
            widths = [step.n_features_out_ // len(features)] * len(features)
            return repeated([feature.through(Shape.ANY) for feature in features], widths)
        if name == "FunctionTransformer" and _is_elementwise(step):
            shape = Shape.MONOTONE if step.func in MONOTONE_FUNCTIONS else Shape.ANY
            return [replace(each.through(shape), may_be_undefined=True) for each in features]
        if name and hasattr(step, "get_support"):
            return chosen(features, step.get_support(indices=True))
        if len({feature.column for feature in features}) == 1:
            # Whatever it does, it has no other column to mix in.
            return [features[0].through(Shape.ANY)] * (width or len(features))
        raise UnreadableError(f"its {type(step).__name__} step cannot be read column by column")

    def _trace_branches(self, transformer: Any, features: list[Feature]) -> list[Feature]:
        traced: list[Feature] = []
        obstacle = None
        for name, step, _ in transformer.transformers_:
            inputs = chosen(features, transformer._transformer_to_input_indices[name])
            outputs = transformer.output_indices_[name]
            try:
                if inputs and step != "drop":
                    traced += self._trace(step, inputs, outputs.stop - outputs.start)
            except UnreadableError as error:
                obstacle = error  # the other branches still say which columns are categories
        if obstacle:
            raise obstacle
        return traced

    def _trace_encoder(self, encoder: Any, features: list[Feature]) -> list[Feature]:
        for feature, categories in zip(features, encoder.categories_, strict=True):
            self._take_as_names(feature, {plain(value) for value in categories.tolist()})
        name, widths = sklearn_name(encoder), [1] * len(features)
        if name == "OneHotEncoder":
            widths = encoder._n_features_outs
        elif name == "TargetEncoder" and encoder.target_type_ == "multiclass":
            widths = [len(encoder.classes_)] * len(features)
        merges = getattr(encoder, "handle_unknown", None) != "error" or encoder._infrequent_enabled
        shape = Shape.ANY if merges else Shape.STRAIGHT
        return repeated([feature.through(shape) for feature in features], widths)

    def _take_as_names(self, feature: Feature, known: Collection[Any] | None) -> None:
        if feature.is_raw and known is not None:
            self.categorical[feature.column] = known
        elif feature.shape != Shape.BINNED:  # a bin's column stays a number
            self.categorical.setdefault(feature.column, None)


def _trace_imputer(imputer: Any, features: list[Feature]) -> list[Feature]:
    filled = [_filled(imputer, feature) for feature in features]
    dropped = pd.isna(imputer.statistics_) & (not imputer.keep_empty_features)
    flagged = chosen(filled, imputer.indicator_.features_ if imputer.add_indicator else [])
    kept = chosen(filled, np.flatnonzero(~dropped))
    return kept + [feature.through(Shape.STRAIGHT) for feature in flagged]


def _filled(imputer: Any, feature: Feature) -> Feature:
    """Return a feature once its empty cells, or those with the imputer's marker, are replaced."""
    marker = imputer.missing_values
    if not isinstance(marker, Real) or pd.isna(float(marker)):
        return feature.through(Shape.ANY) if feature.may_be_undefined else feature
    if feature.is_raw:
        return replace(feature, markers=(*feature.markers, float(marker)))
    return feature.through(Shape.ANY)


def _is_elementwise(step: Any) -> bool:
    function = step.func
    is_plain = isinstance(function, np.ufunc) and function.nin == function.nout == 1
    return is_plain and not step.kw_args


def _width_taken(step: Any) -> int | None:
    return getattr(step, "n_features_in_", None) or None
