"""Finding rows in a table."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ratherthan import Array

# Titled columns to list before the rows' own values, such as each model's labels.
ExtraColumns = Sequence[tuple[str, "pd.Series[Any]"]]


class RowFinder:
    """Filters rows by their text, the model's label, and whether that label was wrong.

    Nothing is predicted or indexed until a filter needs it, so a large table opens at once.
    """

    def __init__(
        self,
        values: pd.DataFrame,
        predict: Callable[[], "pd.Series[Any]"],
        recorded: "pd.Series[Any] | None",
        ids: "pd.Series[Any] | None" = None,
    ) -> None:
        self._values = values
        self._predict = predict
        self._recorded = recorded
        self._ids = ids

    def find(self, words: str = "", predicted: Any = None, wrong: bool = False) -> "pd.Index[Any]":
        """Return the rows that hold every word. A row whose id was typed comes first."""
        index = self._values.index
        allowed = np.ones(len(index), dtype=bool)
        if predicted is not None:
            allowed &= self._predicted == predicted
        if wrong and self._recorded is not None:
            known = self._recorded.notna().to_numpy()
            allowed &= known & (self._predicted != self._recorded.to_numpy(dtype=object))
        if not words.strip():
            return index[allowed]
        named = allowed & (self._names == words.strip().casefold()).to_numpy(dtype=bool)
        for word in words.casefold().split():
            allowed &= self._holding(word)
        return index[np.concatenate([np.flatnonzero(named), np.flatnonzero(allowed & ~named)])]

    def _holding(self, word: str) -> Array:
        found = np.zeros(len(self._values), dtype=bool)
        if self._ids is not None:
            found |= self._names.str.contains(word, regex=False).to_numpy(dtype=bool)
        # Numbers match whole: 36 should not find 1360.
        if not pd.isna(number := pd.to_numeric(word, errors="coerce")):
            for _, cells in self._values.items():
                if _is_numeric(cells):
                    found |= (cells == float(number)).to_numpy(dtype=bool, na_value=False)
        for codes, texts in self._texts:
            # The extra False is for empty cells, whose code is -1.
            found |= np.append(texts.str.contains(word, regex=False), False)[codes]
        return found

    @cached_property
    def _predicted(self) -> Array:
        return self._predict().to_numpy(dtype=object)

    @cached_property
    def _names(self) -> "pd.Series[str]":
        ids = self._values.index.to_series() if self._ids is None else self._ids
        return ids.astype("str").fillna("").str.casefold()

    @cached_property
    def _texts(self) -> list[tuple[Array, "pd.Index[str]"]]:
        """Each column's distinct texts, so that a search reads each of them once."""
        coded = (pd.factorize(cells) for _, cells in self._values.items() if not _is_numeric(cells))
        return [(codes, pd.Index(texts).astype("str").str.casefold()) for codes, texts in coded]


def _is_numeric(cells: "pd.Series[Any]") -> bool:
    return pd.api.types.is_any_real_numeric_dtype(cells.dtype)
