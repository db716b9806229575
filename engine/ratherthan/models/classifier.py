"""The user's own model: the last word on every label."""

import copy
from collections.abc import Callable, Collection, Hashable, Sequence
from numbers import Real
from typing import Any, Protocol

import numpy as np
import pandas as pd

from ratherthan.arrays import Array, Floats
from ratherthan.errors import DataError, ModelError
from ratherthan.models.adapters import Adapter, as_classifier
from ratherthan.models.cut_offs import wrapper_cut_off
from ratherthan.models.pipelines import Encoding
from ratherthan.models.wrappers import (
    CALIBRATED,
    THRESHOLD_WRAPPERS,
    library_name,
    sklearn_name,
    take_apart,
    wrapped,
)
from ratherthan.tables.columns import plain


class Grouping(Protocol):
    """A table in which some columns each stand for several of the model's."""

    @property
    def keys(self) -> Sequence[Hashable]:
        """The grouped table's columns."""

    @property
    def sources(self) -> Sequence[int]:
        """The grouped column behind each of the model's inputs."""

    @property
    def categorical(self) -> Collection[int]:
        """The columns that are groups."""

    def expand(self, frame: pd.DataFrame) -> pd.DataFrame:
        """Return grouped rows in the model's own columns."""


class Classifier:
    """Calls a model, or a function, on exactly the columns that it expects.

    `data` is the table, from which a booster recovers category names that its format cut short.
    """

    def __init__(
        self,
        model: Any,
        available: Sequence[Hashable],
        features: Sequence[Hashable] | None,
        threshold: float | None,
        grouping: Grouping | None = None,
        data: pd.DataFrame | None = None,
    ) -> None:
        self.model = model = as_classifier(model, data)
        _check_is_classifier(model)
        self.threshold = threshold
        self.keys = _match_columns(model, available, features)
        self._data = None if data is None else data[self.keys]
        self._encode_from(grouping)
        classes = getattr(model, "classes_", None)
        self.classes = None if classes is None else [plain(label) for label in classes]
        self.has_probabilities = self.classes is not None and hasattr(model, "predict_proba")
        # scikit-learn warns when a model that was fitted on an array is given names.
        self._takes_arrays = hasattr(model, "n_features_in_") and _named_columns(model) is None
        if threshold is not None:
            self._check_threshold(threshold)

    def regroup(self, grouping: Grouping) -> "Classifier":
        """Return a classifier of the same model that takes grouped rows."""
        grouped = copy.copy(self)
        grouped._encode_from(grouping)
        return grouped

    def _encode_from(self, grouping: Grouping | None) -> None:
        self._grouping = grouping
        if grouping is None:
            self.encoding = Encoding(self.model, len(self.keys), data=self._data)
        else:
            self.keys = list(grouping.keys)
            self.encoding = Encoding(
                self.model, len(self.keys), grouping.sources, grouping.categorical, self._data
            )
        # An adapter codes categories itself.
        native = {} if isinstance(self.model, Adapter) else self.encoding.native
        self._native = {self.keys[index]: pd.CategoricalDtype(native[index]) for index in native}

    def labels(self, frame: pd.DataFrame) -> Array:
        """Return the model's label for each row."""
        if self.threshold is not None:
            second = self.probabilities(frame)[:, 1] >= self.threshold
            return np.asarray(self.model.classes_)[second.astype(np.int64)]
        labels = np.asarray(self._call(getattr(self.model, "predict", self.model), frame))
        if labels.shape not in ((len(frame),), (len(frame), 1)):
            raise ModelError(
                f"The model must give one label a row, but gave shape {labels.shape} "
                f"for {len(frame)} rows."
            )
        if self.classes is None and labels.dtype.kind == "f" and (labels != labels.round()).any():
            raise ModelError("The model must give labels, but gave fractions or blanks.")
        return labels.ravel()

    @property
    def cut_off(self) -> float | None:
        """The second of two classes' probability at which the label turns, where that is known."""
        if self.classes is None or len(self.classes) != 2 or not self.has_probabilities:
            return None
        if self.threshold is not None:
            return self.threshold
        outermost = [*self.encoding.wrappers, self.encoding.estimator][0]
        if sklearn_name(outermost) in ("SVC", "NuSVC"):
            return None  # their probabilities are fitted apart from their labels
        if library_name(outermost, "catboost"):
            return float(outermost.get_probability_threshold())
        if sklearn_name(outermost) not in THRESHOLD_WRAPPERS:
            return 0.5
        cut_off = wrapper_cut_off(outermost)
        if cut_off.method == "decision_function":
            return None
        return float(cut_off.value if cut_off.label else 1 - cut_off.value)

    def probabilities(self, frame: pd.DataFrame) -> Floats:
        """Return each class's probability for each row."""
        return self.scores(self.model.predict_proba, frame)

    def scores(self, method: Callable[[Any], Any], frame: pd.DataFrame) -> Floats:
        """Return what a method that takes the model's input gives, one line a row."""
        return np.asarray(self._call(method, frame), dtype=np.float64).reshape(len(frame), -1)

    def inputs(self, frame: pd.DataFrame) -> Any:
        """Return rows as the final estimator receives them."""
        return self._call(self.encoding.inputs, frame)

    def encode(self, frame: pd.DataFrame) -> Floats:
        """Return the features that the final estimator sees."""
        return np.asarray(self._call(self.encoding.transform, frame))

    def _call(self, method: Callable[[Any], Any], frame: pd.DataFrame) -> Any:
        rows = frame.copy(deep=False) if self._native else frame
        # Boosters refuse text, and XGBoost misreads any list but its own.
        for key, dtype in self._native.items():
            codes = dtype.categories.get_indexer(pd.Index(frame[key], dtype=object))
            rows[key] = pd.Categorical.from_codes(codes, dtype=dtype)
        rows = self._grouping.expand(rows) if self._grouping else rows
        try:
            return method(rows.to_numpy() if self._takes_arrays else rows)
        except DataError:
            raise
        except Exception as error:
            # A user's model may raise anything.
            raise ModelError(self._explain(error, frame)) from error

    def _explain(self, error: Exception, frame: pd.DataFrame) -> str:
        """Word a failure in the user's columns; the model's own message counts encoded ones."""
        reason = str(error).strip().partition("\n")[0]
        if "unknown categor" in reason:
            for index, known in self.encoding.accepted.items():
                cells = frame.iloc[:, index]
                for value in map(plain, cells.unique()):
                    if known is not None and value not in known:
                        shown = "an empty cell" if value is None else repr(value)
                        return f"The model was not trained on {shown} in {cells.name!r}."
        if "NaN" in reason and (blank := [key for key in frame if frame[key].hasnans]):
            return f"The model cannot take the empty cells in {', '.join(map(repr, blank))}."
        return f"The model failed with {type(error).__name__}: {reason}"

    def _check_threshold(self, threshold: Any) -> None:
        if not (isinstance(threshold, Real) and 0 < float(threshold) < 1):
            raise ModelError(f"threshold must lie between 0 and 1, but is {threshold!r}.")
        if not self.has_probabilities or len(self.classes or ()) != 2:
            raise ModelError("threshold needs a model with two classes and predict_proba.")


def _check_is_classifier(model: Any) -> None:
    kind = type(model).__name__
    if isinstance(model, type):
        raise ModelError(f"Pass a fitted {model.__name__}, not the class.")
    if not hasattr(model, "predict") and not callable(model):
        raise ModelError(f"A model needs a predict method, or must be a function; got a {kind}.")
    if any(library_name(model, library) for library in ("xgboost", "lightgbm", "catboost")):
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


def _first_step(model: Any) -> Any:
    steps, estimator, _ = take_apart(model)
    first = steps[0] if steps else estimator
    return _first_step(wrapped(first)) if sklearn_name(first) == CALIBRATED else first


def _named_columns(model: Any, available: Sequence[Hashable] = ()) -> list[Hashable] | None:
    first = _first_step(model)
    if library_name(first, "lightgbm") or library_name(first, "catboost"):
        first = as_classifier(first)
    if isinstance(first, Adapter):
        first = first.matched(pd.DataFrame(columns=list(dict.fromkeys(available))))
    names = getattr(first, "feature_names_in_", None)
    if names is None and not isinstance(first, Adapter):
        names = getattr(model, "feature_names_in_", None)
    return None if names is None else [plain(name) for name in names]


def _match_columns(
    model: Any, available: Sequence[Hashable], features: Sequence[Hashable] | None
) -> list[Hashable]:
    if isinstance(features, str):
        raise DataError(f"features is a list of columns; write [{features!r}].")
    keys = _named_columns(model, available) or list(available if features is None else features)
    if missing := [key for key in keys if key not in available]:
        raise DataError(f"The model needs {', '.join(map(repr, missing))}, which the table lacks.")
    if repeated := [key for key in keys if available.count(key) > 1 or keys.count(key) > 1]:
        raise DataError(f"The column {repeated[0]!r} appears more than once.")
    if not keys:
        raise DataError("The table has no columns for the model.")
    expected = getattr(model, "n_features_in_", len(keys))
    if expected != len(keys):
        raise DataError(
            f"The model takes {expected} columns and names none, but {len(keys)} were given. "
            "List them, in the model's order, with features=."
        )
    return keys
