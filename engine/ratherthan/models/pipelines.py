"""What a model makes of the user's columns before its final estimator decides."""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ratherthan.arrays import Floats, Ints
from ratherthan.errors import ModelError
from ratherthan.models.adapters import BoosterModel, XGBoostModel, booster_of
from ratherthan.models.features import MIXED, Feature, chosen
from ratherthan.models.forms import UnreadableError
from ratherthan.models.insides import Inside, inside_of
from ratherthan.models.sparse_rows import with_sparse_blanks, with_stored_zeros
from ratherthan.models.tracing import Tracer, width_taken
from ratherthan.models.unmixing import as_floats, is_linear, unmix
from ratherthan.models.wrappers import (
    inherits,
    is_catboost,
    members_of,
    package_of,
    predicting_steps,
    sklearn_name,
    take_apart,
)

# Their estimators leave the rows that they are given alone.
READ_ONLY_LIBRARIES = (
    "sklearn",
    "xgboost",
    "lightgbm",
    "catboost",
    "imblearn",
    "interpret",
    "ratherthan",
)


class _EstimatorInput(NamedTuple):
    """The features that the final estimator tests. `coder` computes them from its input."""

    features: list[Feature]
    booster: BoosterModel | None = None
    coder: Callable[[Any], Any] | None = None
    inside: Inside | None = None


class Encoding:
    """The steps between the user's columns and the final estimator.

    `sources` gives the column behind each of the model's inputs, and `grouped` the columns that
    stand for several of them. From `data`, the inputs, a booster learns to spell its categories.

    Attributes
    ----------
    categorical
        The columns that some part of the model treats as categories, each with the values that
        the model knows there, or None if it does not say. An imputer's marker is known, and so
        is None, a blank, where one was a category or is imputed.
    accepted
        The same columns, each with the only values that the model accepts, or None for any.
    native
        The columns that reach a booster as pandas categories, with its list for each.
    blank_is_none
        The columns whose blanks were None in training, which scikit-learn tells from NaN.
    inside
        The estimator, opened, if it codes its own input in a way that can be followed.
    mixing
        What affine steps such as PCA make of the features before a linear estimator, or None.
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
        self._tracer = tracer = Tracer()
        self.categorical, self.accepted = tracer.categorical, tracer.accepted
        self.blank_is_none = tracer.blank_is_none
        self._unmixed, self.mixing = (
            unmix(self._steps) if is_linear(self.estimator) else (self._steps, None)
        )
        self.native: dict[int, list[Any]] = {}
        columns = range(count) if sources is None else sources
        self._data = data
        self._input_of = {column: index for index, column in enumerate(columns)}
        for column in grouped:
            tracer.take_as_category(Feature(column))
        features = [Feature(column, is_raw=column not in grouped) for column in columns]
        try:
            if self.mixing is None:
                self._final = self._trace(self._steps, self.estimator, features)
            else:
                width = len(self.mixing.matrix)
                self._final = _EstimatorInput(tracer.chain(self._unmixed, features, width))
        except UnreadableError as error:
            tracer.obstacle = tracer.obstacle or str(error)
            self._final = _EstimatorInput([], booster_of(self.estimator))
        self.booster, self.inside = self._final.booster, self._final.inside

    @property
    def may_refuse_container(self) -> bool:
        """Whether the kind of table may matter, as it does to a user's own step."""
        if is_catboost(self.estimator):
            return True  # it refuses the floats that an array makes of its codes
        has_parts = bool(self._steps or members_of(self.estimator))
        return has_parts or inherits(self.estimator, "Pipeline")

    @property
    def may_write(self) -> bool:
        """Whether the model may write into its input, as a user's own code or `copy=False` can."""
        return self._tracer.may_write or self._tracer.obstacle is not None

    def features(self) -> list[Feature]:
        """Describe each encoded feature.

        Raises
        ------
        UnreadableError
            If some step may mix columns.
        """
        if self._tracer.obstacle:
            raise UnreadableError(self._tracer.obstacle)
        return self._final.features

    def sources(self) -> Ints:
        """Return the column behind each encoded feature, or raise as `features` does."""
        return np.array([feature.column for feature in self.features()], dtype=np.int64)

    def codes_in(self, data: pd.DataFrame) -> dict[str, list[float]]:
        """List, by name, the numbers in each column's range that the model takes for codes.

        Zero stays a quantity, as a balance that is paid off is, though it may have its own bin.
        """
        codes = {}
        for index, special in self._tracer.special.items():
            cells = data.iloc[:, index].dropna()
            if cells.dtype.kind in "iuf" and not cells.isin(special - {0}).all():
                low, high = cells.min(), cells.max()
                codes[str(cells.name)] = [code for code in special - {0} if low <= code <= high]
        return {name: sorted(held) for name, held in codes.items() if held}

    def inputs(self, rows: Any) -> Any:
        """Return rows as the final estimator receives them."""
        return _through(self._steps, rows)

    def transform(self, rows: Any) -> Floats:
        """Return the numbers that the final estimator makes of rows, before any `mixing`."""
        rows = _through(self._unmixed, rows)
        if isinstance(self.booster, XGBoostModel) and hasattr(rows, "toarray"):
            return with_stored_zeros(rows, self.booster.missing)
        if sklearn_name(self.estimator) == "IsolationForest" and hasattr(rows, "toarray"):
            return with_sparse_blanks(rows)
        return as_floats(self._final.coder(rows) if self._final.coder else rows)

    def _trace(self, steps: list[Any], estimator: Any, features: list[Feature]) -> _EstimatorInput:
        """Follow the features through `steps` and into `estimator`."""
        tracer, width = self._tracer, width_taken(estimator)
        tracer.may_write |= package_of(estimator) not in READ_ONLY_LIBRARIES
        features = tracer.chain(steps, features, width)
        if width not in (None, len(features)):
            raise UnreadableError("its features cannot be traced to the table's columns")
        if getattr(estimator, "_preprocessor", None) is not None:
            return self._trace_own_encoder(estimator, features)
        if inside := inside_of(estimator):
            return _EstimatorInput(inside.trace(tracer, features), None, inside.encode, inside)
        with suppress(AttributeError):  # a subclass need not keep what its base would
            self._trace_members(estimator, features)
        if inherits(estimator, "CategoricalNB"):
            for feature in features:
                tracer.take_as_category(feature)
        booster = self._matched(booster_of(estimator), features)
        for index, names in booster.whole_categories().items() if booster else ():
            tracer.take_as_category(features[index], names)
            if names is not None and features[index].is_raw and not features[index].imputed:
                self.native[features[index].column] = names
        return _EstimatorInput(features, booster, booster.encode if booster else None)

    def _trace_own_encoder(self, estimator: Any, features: list[Feature]) -> _EstimatorInput:
        """Follow features into scikit-learn's trees that code their own categories."""
        is_boosting = inherits(estimator, "BaseHistGradientBoosting")
        if not is_boosting and not inherits(estimator, "BaseDecisionTree", "BaseForest"):
            return _EstimatorInput(features)
        indices = np.flatnonzero(estimator.is_categorical_)
        encoder = estimator._preprocessor.transformers_[0][1]
        coded = self._tracer.encoder(encoder, chosen(features, indices))
        if is_boosting:  # it moves the categories to the front
            numbers = chosen(features, np.flatnonzero(~estimator.is_categorical_))
            return _EstimatorInput(coded + numbers, coder=estimator._preprocessor.transform)
        coded_at = dict(zip(indices.tolist(), coded, strict=True))
        features = [coded_at.get(index, feature) for index, feature in enumerate(features)]
        return _EstimatorInput(features, coder=partial(estimator._preprocess_X, reset=False))

    def _trace_members(self, estimator: Any, features: list[Feature]) -> None:
        """Learn the categories from the parts of an ensemble or a subclass, which is not read."""
        if inherits(estimator, "Pipeline") and (steps := predicting_steps(estimator)):
            self._trace_member(steps[:-1], steps[-1], features)
        for member, inputs in members_of(estimator):
            taken = (
                features if inputs is None else [features[i] if i >= 0 else MIXED for i in inputs]
            )
            self._trace_member([], member, taken)

    def _trace_member(self, before: list[Any], member: Any, features: list[Feature]) -> None:
        steps, estimator, _ = take_apart(member)
        with suppress(UnreadableError, ModelError):
            self._trace([*before, *steps], estimator, features)

    def _matched(
        self, booster: BoosterModel | None, features: list[Feature]
    ) -> BoosterModel | None:
        """Let a booster take its categories' spelling from the columns that reach it unchanged."""
        if booster is None or self._data is None:
            return booster
        names = getattr(booster, "feature_names_in_", range(len(features)))
        cells = {
            name: self._data.iloc[:, self._input_of[feature.column]].array
            for name, feature in zip(names, features, strict=True)
            if feature.is_raw
        }
        return booster.matched(pd.DataFrame(cells, copy=False))


def _through(steps: list[Any], rows: Any) -> Any:
    for step in steps:
        rows = step.transform(rows)
    return rows
