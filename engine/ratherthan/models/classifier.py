"""The user's own model: the last word on every label."""

from collections.abc import Callable, Hashable, Sequence
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from ratherthan.arrays import Array, Floats
from ratherthan.errors import DataError, ModelError
from ratherthan.models.pipelines import THRESHOLD_WRAPPERS, Encoding, sklearn_name
from ratherthan.tables.columns import plain


class Classifier:
    """Calls a model, or a function, on exactly the columns that it expects."""

    def __init__(
        self,
        model: Any,
        available: Sequence[Hashable],
        features: Sequence[Hashable] | None,
        threshold: float | None,
    ) -> None:
        _check_is_classifier(model)
        self.model = model
        self.threshold = threshold
        self.keys = _match_columns(model, available, features)
        self.encoding = Encoding(model, len(self.keys))
        classes = getattr(model, "classes_", None)
        self.classes = None if classes is None else [plain(label) for label in classes]
        self.has_probabilities = self.classes is not None and hasattr(model, "predict_proba")
        # scikit-learn warns when a model that was fitted on an array is given names.
        self._takes_arrays = hasattr(model, "n_features_in_") and _named_columns(model) is None
        if threshold is not None:
            self._check_threshold(threshold)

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
        last = self.encoding.estimator
        if sklearn_name(last) in ("SVC", "NuSVC"):
            return None  # their probabilities are fitted apart from their labels
        if sklearn_name(last) not in THRESHOLD_WRAPPERS:
            return 0.5
        if last.response_method == "decision_function":
            return None
        chosen = getattr(last, "best_threshold_", None)
        chosen = last.threshold if chosen is None else chosen
        cut_off = 0.5 if chosen == "auto" else float(chosen)
        scorer = getattr(last, "_curve_scorer", None)
        positive = scorer._get_pos_label() if scorer else last.pos_label
        return 1 - cut_off if positive == self.classes[0] else cut_off

    def probabilities(self, frame: pd.DataFrame) -> Floats:
        """Return each class's probability for each row."""
        return self.scores("predict_proba", frame)

    def scores(self, method: str, frame: pd.DataFrame) -> Floats:
        """Return what a scoring method gives, one line a row."""
        scores = self._call(getattr(self.model, method), frame)
        return np.asarray(scores, dtype=np.float64).reshape(len(frame), -1)

    def encode(self, frame: pd.DataFrame) -> Floats:
        """Return the features that the final estimator sees."""
        return np.asarray(self._call(self.encoding.transform, frame))

    def _call(self, method: Callable[[Any], Any], frame: pd.DataFrame) -> Any:
        try:
            return method(frame.to_numpy() if self._takes_arrays else frame)
        except Exception as error:
            # A user's model may raise anything.
            raise ModelError(self._explain(error, frame)) from error

    def _explain(self, error: Exception, frame: pd.DataFrame) -> str:
        """Word a failure in the user's columns; the model's own message counts encoded ones."""
        reason = str(error).strip().partition("\n")[0]
        if "unknown categor" in reason:
            for index, known in self.encoding.categorical.items():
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
    if sklearn_name(model):
        from sklearn.base import is_regressor

        if is_regressor(model):
            raise ModelError(f"This {kind} predicts numbers. Only classifiers can be explained.")
        if not hasattr(model, "classes_"):
            raise ModelError(f"This {kind} is not a fitted classifier. Call fit first.")
        if np.ndim(model.classes_[0]) > 0:
            raise ModelError(f"This {kind} predicts several targets. Explain one at a time.")


def _named_columns(model: Any) -> list[Hashable] | None:
    while sklearn_name(model) == "Pipeline":
        model = next(step for _, step in model.steps if step not in (None, "passthrough"))
    names = getattr(model, "feature_names_in_", None)
    return None if names is None else [plain(name) for name in names]


def _match_columns(
    model: Any, available: Sequence[Hashable], features: Sequence[Hashable] | None
) -> list[Hashable]:
    if isinstance(features, str):
        raise DataError(f"features is a list of columns; write [{features!r}].")
    keys = _named_columns(model) or list(available if features is None else features)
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
