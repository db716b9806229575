"""What the adapters share: finding a saved model's columns in a table, and coding them."""

import copy
import re
from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from ratherthan.arrays import Array, Floats
from ratherthan.errors import DataError
from ratherthan.models.errors import missing_columns
from ratherthan.tables.columns import plain


@dataclass(frozen=True, slots=True, eq=False)
class CutName:
    """A category of which XGBoost kept only the length and perhaps the start."""

    start: str
    length: int

    def fits(self, value: Any) -> bool:
        return isinstance(value, str) and len(value) == self.length and value.startswith(self.start)


class Adapter(ABC):
    """A model of another format, with the interface of a scikit-learn classifier or regressor.

    `feature_names_in_` exists only where the model has names. A model's fingerprint covers its
    adapter's class name and attribute names, so renaming one makes saved work report another model.
    """

    classes_: Array

    def __init__(self, names: Sequence[str] | None, count: int) -> None:
        self.n_features_in_ = count
        if names:
            self.feature_names_in_ = np.array(names, dtype=object)

    @property
    def is_regressor(self) -> bool:
        """Whether it is known to give scores, and so has no `classes_`."""
        return False

    @abstractmethod
    def predict(self, rows: Any) -> Array:
        """Return each row's class, or its score."""

    def matched(self, data: pd.DataFrame) -> Self:
        """Return a copy that spells its columns as `data` does, where `data` has them."""
        matched = copy.copy(self)
        if hasattr(self, "feature_names_in_"):
            names = [_find_column(name, data.columns) for name in self.feature_names_in_]
            matched.feature_names_in_ = np.array(names, dtype=object)
        return matched

    def _select(self, rows: Any) -> pd.DataFrame:
        """Return the model's columns, in its order."""
        if isinstance(rows, pd.DataFrame) and hasattr(self, "feature_names_in_"):
            keys = [_find_column(name, rows.columns) for name in self.feature_names_in_]
            if missing := [key for key in keys if key not in rows.columns]:
                raise missing_columns(missing)
            return rows if keys == list(rows.columns) else rows[keys]
        frame = pd.DataFrame(rows.toarray() if hasattr(rows, "toarray") else rows)
        if frame.shape[1] != self.n_features_in_:
            raise DataError(
                f"The model takes {self.n_features_in_} columns, but {frame.shape[1]} were given."
            )
        return frame


class BoosterModel(Adapter):
    """A booster, with only the trees that count after early stopping.

    `categories` lists each categorical feature's training values in the order of their codes.
    """

    booster: Any
    categories: dict[int, list[Any]]

    @property
    def is_regressor(self) -> bool:
        return not hasattr(self, "classes_")

    @abstractmethod
    def scores(self, encoded: Floats) -> Array:
        """Return each class's probability, with two classes the second's, or else the score."""

    @abstractmethod
    def categorical_features(self) -> list[int]:
        """List the features that the trees split as categories."""

    def whole_categories(self) -> dict[int, list[Any] | None]:
        """Map each categorical feature to its training values, or to None if some are not known."""
        whole: dict[int, list[Any] | None] = dict.fromkeys(self.categorical_features())
        for index, names in self.categories.items():
            whole[index] = None if any(isinstance(name, CutName) for name in names) else names
        return whole

    def encode(self, rows: Any) -> Floats:
        """Return what the trees test: numbers, category codes, and NaN if empty or unseen."""
        frame = self._select(rows)
        encoded = np.empty(frame.shape)
        for index, (_, cells) in enumerate(frame.items()):
            if index in self.categories:
                value_of_row, distinct = pd.factorize(cells)
                codes = self._codes(index, [plain(value) for value in distinct], cells.name)
                encoded[:, index] = np.array([*codes, np.nan])[value_of_row]
            else:
                encoded[:, index] = as_numbers(cells)
        return encoded

    def predict_proba(self, rows: Any) -> Array:
        """Return each class's probability for each row."""
        scores = self.scores(self.encode(rows))
        return np.column_stack([1 - scores, scores]) if scores.ndim == 1 else scores

    def predict(self, rows: Any) -> Array:
        if self.is_regressor:
            return self.scores(self.encode(rows))
        return np.asarray(self.classes_[self.predict_proba(rows).argmax(axis=1)])

    def _codes(self, index: int, values: list[Any], column: Hashable) -> list[float]:
        code_of = {value: code for code, value in enumerate(self.categories[index])}
        return [code_of.get(value, np.nan) for value in values]


def as_numbers(cells: "pd.Series[Any]") -> Floats:
    """Return a column as floats, or say that the model cannot take its text."""
    try:
        return cells.to_numpy(dtype=np.float64, na_value=np.nan)
    except (TypeError, ValueError):
        raise DataError(
            f"{cells.name!r} holds text, but the model takes numbers there and lists no "
            "categories for it. Give the column as it was encoded for training."
        ) from None


def _find_column(name: Hashable, columns: "pd.Index[Any]") -> Hashable:
    """Return the column that a saved name stands for, or the name if none does."""
    if name in columns:
        return name
    alike = [key for key in columns if _simplified(key) == _simplified(name)]
    if len(alike) > 1:
        raise DataError(f"The model's {name!r} could be {alike[0]!r} or {alike[1]!r}. Rename one.")
    return alike[0] if alike else name


def _simplified(name: Hashable) -> str:
    # LightGBM and ONNX exporters write underscores for spaces and punctuation.
    return re.sub(r"\W", "_", str(name)).strip("_").casefold()
