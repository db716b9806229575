"""Bare boosters and ONNX graphs, made to look like scikit-learn classifiers."""

import copy
import json
import re
from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from ratherthan.arrays import Array, Floats
from ratherthan.errors import DataError, ModelError
from ratherthan.tables.columns import plain


def as_classifier(model: Any, data: pd.DataFrame | None = None) -> Any:
    """Wrap a model that needs it, and return any other as it is. `model` is never altered.

    Given the table, the result spells columns and categories as the table does, which
    matters where a format loses them: LightGBM turns spaces into underscores, and XGBoost
    cuts non-ASCII category lists short.

    Raises
    ------
    ModelError
        If a booster does not predict one class a row.
    """
    kind = (type(model).__module__.partition(".")[0], type(model).__name__)
    if kind == ("xgboost", "Booster"):
        model = XGBoostModel(model)
    elif kind == ("lightgbm", "Booster"):
        model = LightGBMModel(model)
    elif kind in (("xgboost", "XGBClassifier"), ("xgboost", "XGBRFClassifier")):
        if model.__sklearn_is_fitted__() and "c" in (model.get_booster().feature_types or ()):
            model = XGBoostModel(model.get_booster(), missing=model.missing)
    elif kind == ("lightgbm", "LGBMClassifier"):
        if model.__sklearn_is_fitted__() and not callable(model.objective):
            model = LightGBMModel(model.booster_, classes=model.classes_)
    elif kind[0] == "catboost" and hasattr(model, "is_fitted") and model.is_fitted():
        model = _named_catboost(model)
    elif kind[0] in ("xgboost", "lightgbm") and kind[1].endswith(("Regressor", "Ranker")):
        raise not_a_classifier(kind[1])
    return model.matched(data) if isinstance(model, Adapter) and data is not None else model


def not_a_classifier(what: str) -> ModelError:
    """Word the refusal of a regressor or a ranker."""
    return ModelError(f"This {what} predicts numbers. Only classifiers can be explained.")


class Adapter(ABC):
    """What the adapters share. `feature_names_in_` exists only where the model has names."""

    classes_: Array

    def __init__(self, names: Sequence[str] | None, count: int) -> None:
        self.n_features_in_ = count
        if names:
            self.feature_names_in_ = np.array(names, dtype=object)

    @abstractmethod
    def predict(self, rows: Any) -> Array:
        """Return each row's class."""

    def matched(self, data: pd.DataFrame) -> "Adapter":
        """Return a copy that spells its columns as `data` does, where `data` has them."""
        twin = copy.copy(self)
        if hasattr(self, "feature_names_in_"):
            names = [_find(name, data.columns) for name in self.feature_names_in_]
            twin.feature_names_in_ = np.array(names, dtype=object)
        return twin

    def _select(self, rows: Any) -> pd.DataFrame:
        if isinstance(rows, pd.DataFrame) and hasattr(self, "feature_names_in_"):
            keys = [_find(name, rows.columns) for name in self.feature_names_in_]
            if missing := [key for key in keys if key not in rows.columns]:
                names = ", ".join(map(repr, missing))
                raise DataError(f"The model needs {names}, which the table lacks.")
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

    @abstractmethod
    def scores(self, encoded: Floats) -> Array:
        """Return each class's probability, or with two classes the second's."""

    def encode(self, rows: Any) -> Floats:
        """Return what the trees test: numbers, category codes, and NaN if empty or unseen."""
        frame = self._select(rows)
        encoded = np.empty(frame.shape)
        for index, (_, cells) in enumerate(frame.items()):
            if index in self.categories:
                positions, distinct = pd.factorize(cells)
                codes = self._codes(index, [plain(value) for value in distinct], cells.name)
                encoded[:, index] = np.array([*codes, np.nan])[positions]
            else:
                encoded[:, index] = _numbers(cells)
        return encoded

    def predict_proba(self, rows: Any) -> Array:
        """Return each class's probability for each row."""
        scores = self.scores(self.encode(rows))
        return np.column_stack([1 - scores, scores]) if scores.ndim == 1 else scores

    def predict(self, rows: Any) -> Array:
        return np.asarray(self.classes_[self.predict_proba(rows).argmax(axis=1)])

    def _codes(self, index: int, values: list[Any], column: Hashable) -> list[float]:
        code_of = {value: code for code, value in enumerate(self.categories[index])}
        return [code_of.get(value, np.nan) for value in values]


@dataclass(frozen=True, slots=True, eq=False)
class CutName:
    """A category of which XGBoost kept only the length and perhaps the start."""

    start: str
    length: int

    def fits(self, value: Any) -> bool:
        return isinstance(value, str) and len(value) == self.length and value.startswith(self.start)


class XGBoostModel(BoosterModel):
    """An `xgboost.Booster`. It is given codes, since its own re-coding garbles non-ASCII names."""

    def __init__(self, booster: Any, *, missing: float = np.nan) -> None:
        super().__init__(booster.feature_names, booster.num_features())
        learner = json.loads(booster.save_config())["learner"]
        self.objective: str = learner["objective"]["name"]
        if not self.objective.startswith(("binary:", "multi:")):
            raise not_a_classifier(f"XGBoost model, with objective {self.objective},")
        sizes = learner["learner_model_param"]
        if int(sizes["num_target"]) > 1:
            raise ModelError("This XGBoost model predicts several targets. Explain one at a time.")
        self.classes_ = np.arange(max(int(sizes["num_class"]), 2))
        self.missing = missing
        self._is_linear = learner["gradient_booster"]["name"] == "gblinear"
        self._stored = _stored_categories(booster)
        self.categories = {index: _split_names(entry) for index, entry in self._stored.items()}
        best = booster.attr("best_iteration")
        self.booster = booster if best is None or self._is_linear else booster[: int(best) + 1]

    def matched(self, data: pd.DataFrame) -> "XGBoostModel":
        twin: Any = super().matched(data)
        twin.categories = dict(self.categories)
        types = list(self.booster.feature_types or ())
        for index, key in enumerate(getattr(twin, "feature_names_in_", ())):
            if key not in data.columns or types[index : index + 1] != ["c"]:
                continue
            cells = data[key]
            values = [plain(value) for value in cells.astype("category").cat.categories]
            if index in self._stored:
                twin.categories[index] = _restore_names(self._stored[index], values)
            elif isinstance(cells.dtype, pd.CategoricalDtype):
                twin.categories[index] = values  # the model holds no list, so codes are the table's
        return twin  # type: ignore[no-any-return]

    def _codes(self, index: int, values: list[Any], column: Hashable) -> list[float]:
        codes = super()._codes(index, values, column)
        cut = {c: n for c, n in enumerate(self.categories[index]) if isinstance(n, CutName)}
        for position in np.flatnonzero(np.isnan(codes)).tolist():
            fitting = [code for code, name in cut.items() if name.fits(values[position])]
            if len(fitting) == 1 and cut[fitting[0]].start:
                codes[position] = fitting[0]
            elif fitting:
                raise DataError(
                    f"XGBoost saved only part of the non-ASCII categories of {column!r}, so "
                    f"{values[position]!r} cannot be placed. Use a table whose {column!r} holds "
                    "exactly the categories that the model was trained on."
                )
        return codes

    def scores(self, encoded: Floats) -> Array:
        from scipy.special import expit, softmax

        raw = self.objective in ("binary:logitraw", "multi:softmax")
        if self._is_linear:
            from xgboost import DMatrix

            matrix = DMatrix(encoded, missing=self.missing)
            scores = self.booster.predict(matrix, output_margin=raw, validate_features=False)
        else:
            scores = self.booster.inplace_predict(
                encoded,
                predict_type="margin" if raw else "value",
                missing=self.missing,
                validate_features=False,
            )
        if raw:
            scores = expit(scores) if scores.ndim == 1 else softmax(scores, axis=1)
        return np.asarray(scores)


def _stored_categories(booster: Any) -> dict[int, dict[str, Any]]:
    if "c" not in (booster.feature_types or ()):
        return {}
    trees = json.loads(booster.save_raw("json"))["learner"]["gradient_booster"]
    entries = trees.get("gbtree", trees)["model"].get("cats", {}).get("enc", [])
    return {index: entry for index, entry in enumerate(entries) if entry["values"]}


def _split_names(entry: dict[str, Any]) -> list[Any]:
    """Read a list saved from pandas: offsets count characters, yet as many *bytes* are kept."""
    if "offsets" not in entry:
        return list(entry["values"])
    text = bytes(value % 256 for value in entry["values"]).decode(errors="ignore")
    return [
        text[start:end] if end <= len(text) else CutName(text[start:end], end - start)
        for start, end in pairwise(entry["offsets"])
    ]


def _restore_names(entry: dict[str, Any], values: list[Any]) -> list[Any]:
    names = _split_names(entry)
    cut = [name for name in names if isinstance(name, CutName)]
    if not cut:
        return names
    # Saved from Arrow, the offsets count bytes and nothing is lost.
    stored = bytes(value % 256 for value in entry["values"])
    whole = [stored[a:b].decode(errors="replace") for a, b in pairwise(entry["offsets"])]
    if any(not value.isascii() for value in set(whole) & (set(values) - set(names))):
        return whole
    kept = names[: -len(cut)]
    known = set(kept)
    rest = [value for value in values if value not in known and any(n.fits(value) for n in cut)]
    if len(rest) == len(cut) and all(map(CutName.fits, cut, rest)):
        return kept + rest
    return names


class LightGBMModel(BoosterModel):
    """A `lightgbm.Booster`. It stops at its best iteration unasked, but ignores column names."""

    def __init__(self, booster: Any, *, classes: Array | None = None) -> None:
        names = booster.feature_name()
        named = names != [f"Column_{index}" for index in range(len(names))]
        super().__init__(names if named else None, len(names))
        text = booster.model_to_string(num_iteration=1)
        objective = re.search(r"^objective=(\w+)", text, re.MULTILINE)
        self.objective = objective[1] if objective else "custom"
        if self.objective not in ("binary", "cross_entropy", "multiclass", "multiclassova"):
            raise not_a_classifier(f"LightGBM model, with objective {self.objective},")
        self.booster = booster
        count = max(booster.num_model_per_iteration(), 2)
        self.classes_ = np.arange(count) if classes is None else np.asarray(classes)
        # The file has a list for each pandas category column, but does not say whose each is.
        self._lists = [list(map(plain, values)) for values in booster.pandas_categorical or ()]
        declared = re.search(r"^\[categorical_feature: ([\d,]+)\]", text, re.MULTILINE)
        self._declared = sorted(map(int, declared[1].split(","))) if declared else []
        self.categories = self._paired(self._declared)

    def matched(self, data: pd.DataFrame) -> "LightGBMModel":
        twin: Any = super().matched(data)
        keys = list(getattr(twin, "feature_names_in_", ()))
        if self._lists and keys and all(key in data.columns for key in keys):
            # Ordered categories have a list but are not declared; declared numbers have none.
            real = pd.api.types.is_numeric_dtype
            worded = [index for index, key in enumerate(keys) if not real(data[key].dtype)]
            both = sorted({*worded, *self._declared})
            twin.categories = self._paired(worded) or self._paired(both) or self.categories
        return twin  # type: ignore[no-any-return]

    def _paired(self, features: list[int]) -> dict[int, list[Any]]:
        fits = len(features) == len(self._lists)
        return dict(zip(features, self._lists, strict=True)) if fits else {}

    def scores(self, encoded: Floats) -> Array:
        if self._lists and not self.categories:
            raise DataError(
                "This LightGBM model does not record which columns held its categories. "
                "Give exactly those columns the category type."
            )
        return np.asarray(self.booster.predict(encoded))


def _named_catboost(model: Any) -> Any:
    if type(model).__name__ in ("CatBoostRegressor", "CatBoostRanker") or not len(model.classes_):
        raise not_a_classifier("CatBoost model")
    if model.get_all_params().get("loss_function") in ("MultiLogloss", "MultiCrossEntropy"):
        raise ModelError("This CatBoost model predicts several targets. Explain one at a time.")
    if type(model).__name__ == "CatBoost":
        from catboost import to_classifier

        model = to_classifier(model)
    names = model.feature_names_
    # A saved or copied model reports 0 features, and none reports its names as scikit-learn does.
    model = model.copy()
    model._n_features_in = len(names)
    if names != list(map(str, range(len(names)))):
        model.feature_names_in_ = np.array(names, dtype=object)
    return model


class OnnxModel(Adapter):
    """An ONNX Runtime session with one input for all columns, or one named input for each."""

    def __init__(self, session: Any, classes: Sequence[Any], *, has_probabilities: bool) -> None:
        """`has_probabilities` is what the graph suggests. A trial row, if accepted, decides."""
        self.session = session
        self._inputs = session.get_inputs()
        self._widths = [(list(entry.shape[1:]) or [1])[0] for entry in self._inputs]
        for entry, width in zip(self._inputs, self._widths, strict=True):
            if len(entry.shape) > 2 or not isinstance(width, int) or "tensor" not in entry.type[:6]:
                raise ModelError(
                    f"The ONNX input {entry.name!r} has shape {entry.shape}. "
                    "Export the model with inputs of shape [None, number of columns]."
                )
        named = len(self._inputs) > 1 and set(self._widths) == {1}
        names = [entry.name for entry in self._inputs] if named else None
        super().__init__(names, sum(self._widths))
        self.classes_ = np.array(classes)
        self._has_probabilities = has_probabilities
        try:
            labels, scores = self._run(np.zeros((1, self.n_features_in_), dtype=np.int64))
        except Exception as error:
            # The runtime's errors share no base class. A strict encoder refuses a made-up row.
            if "Unknown Category" in str(error) and classes:
                return
            raise
        if scores is not None and scores.shape[1] > 1:
            self.classes_ = np.array(classes or range(scores.shape[1]))
            # Margins come under the same output name as probabilities do.
            self._has_probabilities = bool((scores >= 0).all() and abs(scores.sum() - 1) < 1e-4)
        elif labels is None:
            raise not_a_classifier("ONNX model")
        elif not classes:
            del self.classes_

    @property
    def predict_proba(self) -> Any:
        """The method, where the graph gives probabilities."""
        if not self._has_probabilities:
            raise AttributeError("This ONNX model gives no probabilities.")
        return lambda rows: self._run(rows)[1]

    def predict(self, rows: Any) -> Array:
        labels, scores = self._run(rows)
        return np.asarray(self.classes_[scores.argmax(axis=1)] if labels is None else labels)

    def _run(self, rows: Any) -> tuple[Any, Any]:
        frame = self._select(rows)
        if self._inputs[0].shape[:1] == [1] and len(frame) > 1:
            runs = [self._run(frame.iloc[[row]]) for row in range(len(frame))]
            labels, scores = (
                None if part[0] is None else np.concatenate(part)
                for part in zip(*runs, strict=True)
            )
            return labels, scores
        spans = pairwise(np.cumsum([0, *self._widths]))
        feed = {
            entry.name: _tensor(frame.iloc[:, start:end], entry)
            for entry, (start, end) in zip(self._inputs, spans, strict=True)
        }
        labels = scores = None
        for output in self.session.run(None, feed):
            if isinstance(output, list):
                output = pd.DataFrame(output)[self.classes_.tolist()].to_numpy()
            if output.dtype.kind != "f":
                labels = output.ravel() if labels is None else labels
            elif scores is None:
                scores = output.reshape(len(frame), -1)
        return labels, scores


def _tensor(frame: pd.DataFrame, entry: Any) -> Array:
    kind = entry.type.removeprefix("tensor(").removesuffix(")")
    if kind == "string":
        cells = frame.astype(object).where(frame.notna(), "").to_numpy().astype(str).astype(object)
    else:
        cells = np.column_stack([_numbers(column) for _, column in frame.items()])
        dtype = np.dtype("float32" if kind == "float" else kind)
        if dtype.kind != "f" and (cells != np.rint(cells)).any():
            raise DataError(f"The ONNX input {entry.name!r} takes only filled, whole numbers.")
        cells = cells.astype(dtype)
    return cells if len(entry.shape) == 2 else cells.ravel()


def _numbers(cells: "pd.Series[Any]") -> Floats:
    try:
        return cells.to_numpy(dtype=np.float64, na_value=np.nan)
    except (TypeError, ValueError):
        raise DataError(
            f"{cells.name!r} holds text, but the model takes numbers there and lists no "
            "categories for it. Give the column as it was encoded for training."
        ) from None


def _find(name: Hashable, columns: "pd.Index[Any]") -> Hashable:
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
