"""An XGBoost booster as a classifier or a regressor, with its category names restored."""

import json
import math
from collections.abc import Hashable, Iterator
from itertools import pairwise
from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd

from ratherthan.arrays import Array, Floats
from ratherthan.errors import DataError
from ratherthan.models.adapters.base import BoosterModel, CutName
from ratherthan.models.errors import several_targets
from ratherthan.tables.columns import plain


class XGBoostModel(BoosterModel):
    """An `xgboost.Booster`. It is given codes, since its own re-coding garbles non-ASCII names.

    With `as_estimator` it predicts as an `XGBClassifier` around it does, which stops at the best
    iteration, and compares even a `binary:logitraw` margin with 0.5. `as_regressor` gives scores
    whatever the objective.
    """

    def __init__(
        self,
        booster: Any,
        *,
        missing: float = np.nan,
        as_estimator: bool = False,
        as_regressor: bool = False,
    ) -> None:
        super().__init__(booster.feature_names, booster.num_features())
        learner = json.loads(booster.save_config())["learner"]
        self.objective: str = learner["objective"]["name"]
        classifies = self.objective.startswith(("binary:", "multi:")) and not as_regressor
        sizes = learner["learner_model_param"]
        if int(sizes["num_target"]) > 1 or (int(sizes["num_class"]) > 1 and not classifies):
            raise several_targets("XGBoost model")
        if classifies:
            self.classes_ = np.arange(max(int(sizes["num_class"]), 2))
        self.missing = missing
        self._is_linear = learner["gradient_booster"]["name"] == "gblinear"
        self._stored = _stored_categories(booster)
        self.categories = {index: _split_names(entry) for index, entry in self._stored.items()}
        # Columns of numbers that are not the codes which the trees list.
        self._uncoded: list[Hashable] = []
        self._turns_at_half = as_estimator and self.objective == "binary:logitraw"
        best = booster.attr("best_iteration") if as_estimator else None
        self.booster = booster if best is None or self._is_linear else booster[: int(best) + 1]

    def matched(self, data: pd.DataFrame) -> Self:
        matched = super().matched(data)
        matched.categories, matched._uncoded = dict(self.categories), []
        categorical = self.categorical_features()
        for index, key in enumerate(getattr(matched, "feature_names_in_", ())):
            if key not in data.columns or index not in categorical:
                continue
            cells = data[key]
            values = [plain(value) for value in cells.astype("category").cat.categories]
            if index in self._stored:
                matched.categories[index] = _restore_names(self._stored[index], values)
            elif isinstance(cells.dtype, pd.CategoricalDtype):
                # The model holds no list, so its codes are the table's.
                matched.categories[index] = values
            elif index not in self.categories and not _may_be_codes(values, self.booster, index):
                matched._uncoded.append(key)
        return matched

    def categorical_features(self) -> list[int]:
        return [index for index, kind in enumerate(self.booster.feature_types or ()) if kind == "c"]

    def encode(self, rows: Any) -> Floats:
        if self._uncoded:
            raise DataError(
                f"This XGBoost model keeps no list of the categories of {self._uncoded[0]!r}, "
                "whose values are not its codes. Give that column the category type that it had "
                "in training, or train the model with XGBoost 3.1 or later."
            )
        return super().encode(rows)

    def _codes(self, index: int, values: list[Any], column: Hashable) -> list[float]:
        codes = super()._codes(index, values, column)
        cut = {c: n for c, n in enumerate(self.categories[index]) if isinstance(n, CutName)}
        whole = _whole_names(self._stored[index]) if cut else []
        for at in np.flatnonzero(np.isnan(codes)).tolist():
            fitting = [code for code, name in cut.items() if name.fits(values[at])]
            if values[at] in whole:
                codes[at] = whole.index(values[at])
            elif len(fitting) == 1 and cut[fitting[0]].start:
                codes[at] = fitting[0]
            elif fitting:
                raise DataError(
                    f"XGBoost saved only part of the non-ASCII categories of {column!r}, so "
                    f"{values[at]!r} cannot be placed. Use a table whose {column!r} holds "
                    "exactly the categories that the model was trained on."
                )
        return codes

    @property
    def cut_off(self) -> float:
        """The second of two classes' probability above which it is the label."""
        return 1 / (1 + math.exp(-0.5)) if self._turns_at_half else 0.5

    def predict(self, rows: Any) -> Array:
        if self.objective != "binary:logitraw" or self.is_regressor:
            return super().predict(rows)
        margins = self._output(self.encode(rows), is_margin=True)
        return (margins > (0.5 if self._turns_at_half else 0)).astype(np.int64)

    def scores(self, encoded: Floats) -> Array:
        from scipy.special import expit, softmax

        if self.objective not in ("binary:logitraw", "multi:softmax") or self.is_regressor:
            return self._output(encoded, is_margin=False)
        margins = self._output(encoded, is_margin=True)
        return np.asarray(expit(margins) if margins.ndim == 1 else softmax(margins, axis=1))

    def _output(self, encoded: Floats, *, is_margin: bool) -> Array:
        if self._is_linear:
            from xgboost import DMatrix

            matrix = DMatrix(encoded, missing=self.missing)
            output = self.booster.predict(matrix, output_margin=is_margin, validate_features=False)
        else:
            output = self.booster.inplace_predict(
                encoded,
                predict_type="margin" if is_margin else "value",
                missing=self.missing,
                validate_features=False,
            )
        return np.asarray(output)


def category_splits(tree: dict[str, Any]) -> Iterator[tuple[int, list[int]]]:
    """Yield each categorical split of a tree in JSON form: its node, and the codes going right."""
    fields = (tree[f"categories_{field}"] for field in ("nodes", "segments", "sizes"))
    for node, first, count in zip(*fields, strict=True):
        yield node, tree["categories"][first : first + count]


def _saved_trees(booster: Any) -> Any:
    """Return the part of a booster's JSON form that holds its trees and categories."""
    outer = json.loads(booster.save_raw("json"))["learner"]["gradient_booster"]
    return outer.get("gbtree", outer)["model"]


def _stored_categories(booster: Any) -> dict[int, dict[str, Any]]:
    if "c" not in (booster.feature_types or ()):
        return {}
    entries = _saved_trees(booster).get("cats", {}).get("enc", [])
    return {index: entry for index, entry in enumerate(entries) if entry["values"]}


def _may_be_codes(values: list[Any], booster: Any, feature: int) -> bool:
    """Say whether a column's values may be a feature's category codes.

    They are not if they lack a code that the trees list, and also go beyond all of those.
    """
    if not all(isinstance(value, Real) for value in values):
        return False
    listed: set[int] = set()
    for tree in _saved_trees(booster).get("trees", ()):
        for node, codes in category_splits(tree):
            if tree["split_indices"][node] == feature:
                listed.update(codes)
    return listed <= set(values) or max(values, default=0) <= max(listed)


def _split_names(entry: dict[str, Any]) -> list[Any]:
    """Read a list as 3.2 saves it from pandas: offsets count characters, yet *bytes* are kept."""
    if "offsets" not in entry:
        return list(entry["values"])
    text = bytes(value % 256 for value in entry["values"]).decode(errors="ignore")
    return [
        text[start:end] if end <= len(text) else CutName(text[start:end], end - start)
        for start, end in pairwise(entry["offsets"])
    ]


def _whole_names(entry: dict[str, Any]) -> list[str]:
    """Read a list as 3.4 saves it, or 3.2 from Arrow: offsets count bytes, and nothing is lost.

    A model does not say which way it was saved, so the values in the table decide.
    """
    stored = bytes(value % 256 for value in entry["values"])
    return [stored[a:b].decode(errors="replace") for a, b in pairwise(entry["offsets"])]


def _restore_names(entry: dict[str, Any], values: list[Any]) -> list[Any]:
    """Complete the names that were cut short from a table's `values`, if they fit exactly."""
    names = _split_names(entry)
    cut = [name for name in names if isinstance(name, CutName)]
    if not cut:
        return names
    whole = _whole_names(entry)
    if len({*whole} & {*values}) > len({*names} & {*values}):
        return whole
    kept = names[: -len(cut)]
    known = set(kept)
    rest = [value for value in values if value not in known and any(n.fits(value) for n in cut)]
    if len(rest) == len(cut) and all(map(CutName.fits, cut, rest)):
        return kept + rest
    return names
