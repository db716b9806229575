"""Call the user's own model on rows of a table. Every label in an answer comes from here.

A model that gives scores is a classifier once a line is drawn, whose two sides are its labels.
"""

import copy
import sys
from collections.abc import Callable, Hashable, Mapping, Sequence, Set
from contextlib import suppress
from functools import partial
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from ratherthan.arrays import Array, Floats, Ints
from ratherthan.bands import Band
from ratherthan.errors import ModelError, RatherThanError
from ratherthan.models import library_errors
from ratherthan.models.adapters import (
    Adapter,
    AnomalyDetector,
    ProbabilityFunction,
    XGBoostModel,
    as_classifier,
    as_probabilities,
)
from ratherthan.models.calls import Calls
from ratherthan.models.cut_offs import wrapper_cut_off
from ratherthan.models.errors import several_targets
from ratherthan.models.input_columns import match_columns, named_columns
from ratherthan.models.pipelines import Encoding
from ratherthan.models.requirements import check_is_model, is_detector, is_regressor
from ratherthan.models.unknown_values import accepted_anyway
from ratherthan.models.wrappers import THRESHOLD_WRAPPERS, library_name, sklearn_name
from ratherthan.tables.columns import plain
from ratherthan.tables.grouping import Grouping

# How many rows show whether a function gives labels, probabilities or scores.
TRIAL_ROWS = 1000

# Turns rows into the kind of table that a model takes: a frame, an array or a polars frame.
Container = Callable[[pd.DataFrame], Any]


class Classifier:
    """Calls a model, or a function, on exactly the columns that it expects.

    Parameters
    ----------
    available
        The table's columns. `keys` holds those that the model takes, in its order.
    features
        The columns, in order, of a model that names none.
    threshold
        The probability from which the second of two classes is the label.
    data
        The table. The model is tried on it, and a booster recovers category names from it.
    sparse
        The types of the columns that were sparse in the user's own table.
    tries_polars
        Whether a model that fails on pandas is offered a polars frame.
    calls
        The limits on calls to the model.

    Attributes
    ----------
    gives_scores
        Whether the model's output is taken as a score. `line` then gives the labels, if it is set.
    takes_line
        Whether it can be taken so, as a function's whole numbers or probabilities can too.
    usual_scores
        What such a model gives for a sample of the table, ascending.
    """

    def __init__(
        self,
        model: Any,
        available: Sequence[Hashable],
        features: Sequence[Hashable] | None,
        threshold: float | None,
        *,
        data: pd.DataFrame | None = None,
        sparse: Mapping[Hashable, pd.SparseDtype] | None = None,
        tries_polars: bool = False,
        calls: Calls | None = None,
    ) -> None:
        self.calls = calls or Calls()
        self._adapted = model = as_classifier(model, data, as_saved=False)
        check_is_model(model)
        self.model: Any = AnomalyDetector(model) if is_detector(model) else model
        self.threshold = threshold
        self.gives_scores = self.takes_line = is_regressor(model)
        self.usual_scores: Floats = np.zeros(0)
        self.line: Band | None = None
        self._without_line: Classifier | None = None
        self.keys = match_columns(model, available, features)
        self._data = None if data is None else data[self.keys]
        self._also_accepted: dict[Hashable, set[Any]] = {}
        self._trace_encoding(None)
        # Only XGBoost tells an absent cell from 0, and only once a step has made a sparse matrix.
        is_behind_steps = self.encoding.estimator is not model
        tells_absent = is_behind_steps and isinstance(self.encoding.booster, XGBoostModel)
        self._sparse = dict(sparse or {}) if tells_absent else {}
        # CatBoost crashes the process on a polars column that it cannot take.
        tries_polars &= not library_name(self.encoding.estimator, "catboost")
        self._containers = _containers_for(model, tries_polars=tries_polars)
        self._container = self._containers[0]
        if self._data is not None and len(self._data):
            self._try_on(self._data)
        classes = None if self.gives_scores else getattr(self.model, "classes_", None)
        self.classes = None if classes is None else [plain(label) for label in classes]
        self._names: Array | None = None
        self.has_probabilities = self.classes is not None and self._gives_probabilities()
        if threshold is not None:
            self._check_threshold(threshold)

    def _try_on(self, data: pd.DataFrame) -> None:
        """Learn what only calling the model shows. A failure is left for a question to report."""
        predict = getattr(self.model, "predict", self.model)
        if self.gives_scores or not hasattr(self.model, "classes_"):
            spread = np.unique(np.linspace(0, len(data) - 1, TRIAL_ROWS).astype(np.int64))
            output = self._first_output(predict, data.iloc[spread])
            self._interpret(predict, output)
        elif len(self._containers) > 1 and self.encoding.may_refuse_container:
            self._first_output(predict, data.head(TRIAL_ROWS // 10))
        accepted = {self.keys[index]: only for index, only in self.encoding.accepted.items()}
        self._also_accepted = accepted_anyway(
            lambda rows: self._output(predict, rows), data, accepted
        )
        self._widen_accepted()

    def _interpret(self, predict: Callable[[Any], Any], output: Array) -> None:
        """Tell from a sample of its output what a model gives that lists no classes."""
        if output.dtype.kind in "iuf" and output.size == len(output):
            self.takes_line = True
            self.usual_scores = np.sort(output[np.isfinite(output)]).astype(np.float64)
        if self.gives_scores:
            if output.ndim and output.size > len(output):
                raise several_targets(type(self.model).__name__)
            return
        chances = as_probabilities(output)
        # A column of 0.0 and 1.0 is labels, unless a threshold says otherwise.
        if chances is not None and (
            self.threshold is not None or chances.size == output.size or (chances % 1).any()
        ):
            self.model = ProbabilityFunction(predict, chances.shape[1])
        else:
            self.gives_scores = bool((self.usual_scores % 1).any())

    def _first_output(self, predict: Callable[[Any], Any], rows: pd.DataFrame) -> Array:
        """Keep the first kind of table that the model takes, and return what it gives for it."""
        for container in self._containers:
            self._container = container
            for trial in (rows, rows.dropna()):
                with suppress(RatherThanError):
                    output = self._output(predict, trial)
                    if len(trial) and output.shape[:1] == (len(trial),):
                        return np.asarray(output)
        self._container = self._containers[0]
        return np.array(None)

    def _gives_probabilities(self) -> bool:
        booster = self.encoding.booster
        # XGBoost's own predict_proba gives such a model's margins.
        is_margin = isinstance(booster, XGBoostModel) and booster.objective == "binary:logitraw"
        if is_margin and not self.encoding.wrappers and not isinstance(self.model, Adapter):
            return False
        return hasattr(self.model, "predict_proba")

    def name_classes(self, names: Sequence[Any]) -> None:
        """Call the model's classes, in its order, by other labels from now on."""
        if self.classes is None:
            raise ModelError("classes needs a model that lists its own, or gives probabilities.")
        given = list(map(plain, names)) if pd.api.types.is_list_like(names) else [names]
        are_labels = all(isinstance(label, str | Real) for label in given)
        is_in_order = not isinstance(names, Mapping | Set)
        if not (are_labels and is_in_order and len(given) == len({*given}) == len(self.classes)):
            raise ModelError(
                f"The model has {len(self.classes)} classes, so list as many different labels for "
                f"them, in its order, and not {names!r}."
            )
        if list(map(repr, given)) != list(map(repr, self.classes)):
            self.classes, self._names = given, pd.Series(given).to_numpy()

    def against(self, line: Band | None, *, clearing: Band | None = None) -> "Classifier":
        """Return the model with a line's two sides as its labels, or with None as it was given.

        With `clearing`, that other line decides which of the two a row gets.
        """
        given = self._without_line or self
        if line is None:
            return given
        other = copy.copy(given)
        other.model, other._without_line = self._adapted, given
        other.gives_scores, other.has_probabilities, other.threshold = True, False, None
        other.line, other.classes = clearing or line, list(line.sides)
        other._names = np.array(other.classes, dtype=object)
        return other

    def labels_at(self, places: Ints) -> Array:
        """Return the labels of the classes at these places in the model's order."""
        return np.asarray(self.model.classes_ if self._names is None else self._names)[places]

    def regroup(self, grouping: Grouping) -> "Classifier":
        """Return a classifier of the same model that takes rows with one-hot columns joined."""
        grouped = copy.copy(self)
        grouped._trace_encoding(grouping)
        return grouped

    def _trace_encoding(self, grouping: Grouping | None) -> None:
        self._grouping = grouping
        if grouping is None:
            self.encoding = Encoding(self._adapted, len(self.keys), data=self._data)
        else:
            self.keys = list(grouping.keys)
            self.encoding = Encoding(
                self._adapted, len(self.keys), grouping.sources, grouping.categorical, self._data
            )
        self._widen_accepted()
        # An adapter codes categories itself.
        native = {} if isinstance(self.model, Adapter) else self.encoding.native
        self._native = {self.keys[index]: pd.CategoricalDtype(native[index]) for index in native}

    def _widen_accepted(self) -> None:
        """Add the values that the model proved to take although its encoders do not list them."""
        accepted = self.encoding.accepted
        for index, only in accepted.items():
            if only is not None:
                accepted[index] = {*only, *self._also_accepted.get(self.keys[index], ())}

    def labels(self, frame: pd.DataFrame) -> Array:
        """Return the model's label for each row. A score without a line is its own label."""
        return self.labels_of(self.outputs(frame))

    def labels_of(self, outputs: Array) -> Array:
        """Return the labels that follow from `outputs`."""
        if self.line is None:
            return outputs
        return self.labels_at(self.line.are_high(outputs).astype(np.int64))

    def outputs(self, frame: pd.DataFrame) -> Array:
        """Return the model's score for each row if it `gives_scores`, and else its label."""
        if self.threshold is not None:
            second = self.probabilities(frame)[:, 1] >= self.threshold
            return self.labels_at(second.astype(np.int64))
        labels = self._output(getattr(self.model, "predict", self.model), frame)
        if labels.shape not in ((len(frame),), (len(frame), 1)):
            raise ModelError(
                f"The model must give one {'score' if self.gives_scores else 'label'} a row, but "
                f"gave shape {labels.shape} for {len(frame)} rows."
            )
        if self.gives_scores:
            return _as_scores(labels.ravel(), frame)
        if self.classes is None and labels.dtype.kind == "f" and (labels != labels.round()).any():
            raise ModelError(
                "The model gave whole numbers for some rows, but fractions or blanks for others. "
                "If it gives a score, ask with at_least or at_most."
            )
        if self._names is None:
            return labels.ravel()
        return self.labels_at((labels.reshape(-1, 1) == self.model.classes_).argmax(axis=1))

    @property
    def cut_off(self) -> float | None:
        """The second of two classes' probability at which the label turns, where that is known."""
        if self.classes is None or len(self.classes) != 2 or not self.has_probabilities:
            return None
        if self.threshold is not None:
            return self.threshold
        if isinstance(self.model, XGBoostModel):
            return self.model.cut_off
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
        """Return what a method that takes the model's input gives, as a two-dimensional array."""
        return np.asarray(self._output(method, frame), dtype=np.float64).reshape(len(frame), -1)

    def inputs(self, frame: pd.DataFrame) -> Any:
        """Return rows as the final estimator receives them."""
        return self._call(self.encoding.inputs, frame)

    def encode(self, frame: pd.DataFrame) -> Floats:
        """Return the features that the final estimator sees."""
        return np.asarray(self._call(self.encoding.transform, frame))

    def _output(self, method: Callable[[Any], Any], frame: pd.DataFrame) -> Array:
        """Return what a method gives for each row, within the limits on calls."""
        call = partial(self._call, lambda rows: np.asarray(method(rows)))
        return self.calls.in_parts(call, frame)

    def _call(self, method: Callable[[Any], Any], frame: pd.DataFrame) -> Any:
        """Call a method on rows in the types, columns and kind of table that the model takes."""
        if frame.shape[1] > len(self.keys):  # a causal graph may have further columns
            frame = frame[self.keys]
        is_altered = self._native or self._sparse or self.encoding.blank_is_none
        may_write = self.encoding.may_write
        rows = frame.copy(deep=may_write) if may_write or is_altered else frame
        # Boosters refuse text, and XGBoost misreads any list but its own.
        for key, dtype in self._native.items():
            codes = dtype.categories.get_indexer(pd.Index(frame[key], dtype=object))
            rows[key] = pd.Categorical.from_codes(codes, dtype=dtype)
        for index in self.encoding.blank_is_none:
            cells = rows[self.keys[index]]
            if cells.dtype != object and cells.hasnans:  # only objects can be None
                rows[self.keys[index]] = cells.astype(object).where(cells.notna(), None)
        rows = self._grouping.expand(rows) if self._grouping else rows
        for key, sparse in self._sparse.items():
            if key in rows:
                rows[key] = pd.arrays.SparseArray(rows[key], fill_value=sparse.fill_value)
        try:
            return method(self._container(rows))
        except RatherThanError:
            raise
        except Exception as error:
            # A user's model may raise anything.
            raise ModelError(self._failure_message(error, frame)) from error

    def _failure_message(self, error: Exception, frame: pd.DataFrame) -> str:
        """Word a failure in the user's columns; the model's own message counts encoded ones."""
        if library_errors.is_unknown_category(error):
            for index, known in self.encoding.accepted.items():
                cells = frame.iloc[:, index]
                for value in map(plain, cells.unique()):
                    if known is not None and value not in known:
                        shown = "an empty cell" if value is None else repr(value)
                        return f"The model was not trained on {shown} in {cells.name!r}."
        blank = [key for key in frame if frame[key].hasnans]
        if blank and library_errors.is_about_empty_cells(error):
            return f"The model cannot take the empty cells in {', '.join(map(repr, blank))}."
        numbers = frame.select_dtypes("number")
        infinite = [key for key in numbers if numbers[key].isin([np.inf, -np.inf]).any()]
        if infinite and library_errors.is_about_infinity(error):
            return f"The model cannot take the infinite values in {', '.join(map(repr, infinite))}."
        return f"The model failed with {type(error).__name__}: {library_errors.first_line(error)}"

    def _check_threshold(self, threshold: Any) -> None:
        if self.gives_scores:
            raise ModelError(
                "threshold is for a probability, and this model gives a score. Ask with at_least "
                "or at_most instead."
            )
        if not (isinstance(threshold, Real) and 0 < float(threshold) < 1):
            raise ModelError(f"threshold must lie between 0 and 1, but is {threshold!r}.")
        if not self.has_probabilities or len(self.classes or ()) != 2:
            raise ModelError("threshold needs a model with two classes and predict_proba.")


def _as_scores(output: Array, frame: pd.DataFrame) -> Floats:
    """Refuse a blank, which lies on neither side of a line."""
    scores = np.asarray(pd.to_numeric(output, errors="coerce"), np.float64)
    if (lacking := np.isnan(scores)).any():
        blank = [key for key in frame if frame[key][lacking].hasnans]
        cause = f"empty cells in {', '.join(map(repr, blank))}" if blank else "some of these values"
        raise ModelError(f"The model gives no number for a row with {cause}.")
    return scores


def _containers_for(model: Any, *, tries_polars: bool) -> list[Container]:
    """List the kinds of table that a model may take, the likeliest first."""
    kinds: list[Container] = [_as_frame]
    if named_columns(model) is None:
        # scikit-learn warns when a model that was fitted on an array is given names.
        kinds.insert(0 if hasattr(model, "n_features_in_") else 1, pd.DataFrame.to_numpy)
    if tries_polars and "polars" in sys.modules:  # code that is written for polars has imported it
        kinds.append(sys.modules["polars"].from_pandas)
    return kinds


def _as_frame(rows: pd.DataFrame) -> pd.DataFrame:
    return rows
