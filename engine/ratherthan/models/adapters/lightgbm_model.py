"""A LightGBM booster as a classifier or a regressor."""

from typing import Any, Self

import numpy as np
import pandas as pd

from ratherthan.arrays import Array, Floats
from ratherthan.errors import DataError, ModelError
from ratherthan.models.adapters.base import BoosterModel
from ratherthan.models.adapters.lightgbm_categories import TrainingRange, pair_lists
from ratherthan.models.errors import several_targets
from ratherthan.tables.columns import plain

CLASSIFYING = ("binary", "cross_entropy", "multiclass", "multiclassova")
# LightGBM reads any number up to this size as 0.
LARGEST_ZERO = float(np.float32(1e-35))


def text_blocks(text: str) -> list[dict[str, str]]:
    """Return the fields of the header of a booster's text form, and then those of each tree."""
    blocks = text.partition("\nend of trees")[0].split("\nTree=")
    return [dict(line.split("=", 1) for line in b.split("\n") if "=" in line) for b in blocks]


class LightGBMModel(BoosterModel):
    """A `lightgbm.Booster`. It stops at its best iteration unasked, but ignores column names."""

    def __init__(
        self, booster: Any, *, classes: Array | None = None, as_regressor: bool = False
    ) -> None:
        names = booster.feature_name()
        named = names != [f"Column_{index}" for index in range(len(names))]
        super().__init__(names if named else None, len(names))
        header, *_ = text_blocks(booster.model_to_string(num_iteration=1))
        self.objective = header.get("objective", "custom").partition(" ")[0]
        self.booster, count = booster, booster.num_model_per_iteration()
        if classes is not None or (self.objective in CLASSIFYING and not as_regressor):
            if self.objective not in CLASSIFYING:
                raise ModelError(
                    f"A LightGBM classifier cannot have the objective {self.objective}."
                )
            self.classes_ = np.arange(max(count, 2)) if classes is None else np.asarray(classes)
        elif count > 1:
            raise several_targets("LightGBM model")
        self._seen = [TrainingRange.of(info) for info in header["feature_infos"].split()]
        self.declared = [i for i, seen in enumerate(self._seen) if seen and seen.is_categorical]
        self._lists = [list(map(plain, values)) for values in booster.pandas_categorical or ()]
        self._pair({})

    def matched(self, data: pd.DataFrame) -> Self:
        matched = super().matched(data)
        keys = getattr(matched, "feature_names_in_", range(self.n_features_in_))
        if self._lists and len(data) and not self._is_settled:
            unique = data.loc[:, ~data.columns.duplicated()]
            matched._pair({index: unique[key] for index, key in enumerate(keys) if key in unique})
        return matched

    def categorical_features(self) -> list[int]:
        return self.declared

    def _pair(self, columns: dict[int, "pd.Series[Any]"]) -> None:
        """Give each category list to its feature, using any of the table's `columns`."""
        self.categories, self._doubtful = (
            pair_lists(self._lists, self._seen, columns) if self._lists else ({}, [])
        )
        has_all = len(columns) == self.n_features_in_
        self._is_settled = not self._lists or (has_all and not self._doubtful)

    def encode(self, rows: Any) -> Floats:
        if isinstance(rows, np.ndarray) and rows.dtype.kind in "iu":
            rows = rows.astype(np.float32)  # as LightGBM converts an array, though not a frame
        model = self
        if not self._is_settled and len(frame := self._select(rows)):
            model = self.matched(frame)
            if model._doubtful:
                names = " or ".join(repr(frame.columns[index]) for index in model._doubtful)
                raise DataError(
                    f"This LightGBM model does not record whether its categories belong to {names}"
                    ". Give exactly the columns that had the category type in training that type."
                )
        encoded = BoosterModel.encode(model, rows)
        encoded[np.abs(encoded) <= LARGEST_ZERO] = 0.0
        return encoded

    def scores(self, encoded: Floats) -> Array:
        return np.asarray(self.booster.predict(encoded))
