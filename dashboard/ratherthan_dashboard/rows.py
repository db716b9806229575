"""Finding rows in a table."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ratherthan.arrays import Array


class RowFinder:
    """Filters rows by their text, the model's label, and whether that label was wrong."""

    def __init__(
        self, values: pd.DataFrame, predicted: "pd.Series[Any]", recorded: "pd.Series[Any]"
    ) -> None:
        self.values = values
        self.predicted = predicted
        self.recorded = recorded

    def find(self, words: str = "", predicted: Any = None, wrong: bool = False) -> "pd.Index[Any]":
        """Return the rows that hold every word. A row whose id was typed comes first."""
        labels = self.predicted.to_numpy(dtype=object)
        allowed = np.ones(len(labels), dtype=bool)
        if predicted is not None:
            allowed &= labels == predicted
        if wrong:
            allowed &= labels != self.recorded.to_numpy(dtype=object)
        index = self.values.index
        if not words.strip():
            return index[allowed]
        named = allowed & (self._ids == words.strip())
        for word in words.casefold().split():
            allowed &= self._holding(word)
        return index[np.concatenate([np.flatnonzero(named), np.flatnonzero(allowed & ~named)])]

    def _holding(self, word: str) -> Array:
        found = np.zeros(len(self.values), dtype=bool)
        for codes, texts, numeric in self._columns:
            # 36 should not find 1360. The extra False is for empty cells, whose code is -1.
            hits = texts == word if numeric else np.char.find(texts, word) >= 0
            found |= np.append(hits, False)[codes]
        return found

    @cached_property
    def _ids(self) -> Array:
        return np.array([str(label) for label in self.values.index])

    @cached_property
    def _columns(self) -> list[tuple[Array, Array, bool]]:
        """Each column's distinct texts, so that a search reads each of them once."""
        columns = []
        for _, cells in self.values.items():
            codes, distinct = pd.factorize(cells)
            numeric = pd.api.types.is_any_real_numeric_dtype(cells.dtype)
            texts = [str(v).removesuffix(".0") if numeric else str(v).casefold() for v in distinct]
            columns.append((codes, np.array(texts, dtype=str), numeric))
        return columns
