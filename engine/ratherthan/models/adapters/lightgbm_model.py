"""A LightGBM booster as a classifier."""

import re
from typing import Any

import numpy as np
import pandas as pd

from ratherthan.arrays import Array, Floats
from ratherthan.errors import DataError
from ratherthan.models.adapters.base import BoosterModel, not_a_classifier
from ratherthan.tables.columns import plain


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
